from pathlib import Path

from domain.settings.base import Group


class VaultSettings(Group):
    """The vault"""

    vault: Path = Path("~/KnowledgeVault")
    """The vault, created on first use. It may be an existing Obsidian vault, or a folder in one."""
    git_dir: Path | None = None
    """Keep the vault's git directory here, for example outside a synced folder."""
    share_repository: bool = False
    """Commit a new vault to the git repository that its folder lies in. By default it gets one of its own."""
