from pathlib import Path

from pydantic import SecretStr

from domain.settings.base import Group


class ServiceSettings(Group):
    """Runs and serving"""

    state: Path | None = None
    """Folder for runs, checkpoints and indexes. By default, one for each vault in the user's state folder."""
    database_url: SecretStr | None = None
    """PostgreSQL in place of SQLite."""
    token: SecretStr | None = None
    """Bearer token; required when serving beyond loopback."""
