from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr

from domain.settings.base import CommaList, Group


class ServiceSettings(Group):
    """Runs and serving"""

    settings_file: Path | None = None
    """A file of `NAME=value` lines to read in place of your own settings file."""
    sources: CommaList = ["web"]
    """What a run reads when no `--source` is given: folders, files, URLs and search providers."""
    state: Path | None = None
    """Folder for runs, checkpoints and indexes. By default, one for each vault in the user's state folder."""
    database_url: SecretStr | None = None
    """PostgreSQL in place of SQLite."""
    keep_days: float = Field(default=30, gt=0)
    """Cached pages and replies, and the working records of finished runs, are deleted after this many days."""
    concurrency: int = Field(default=2, ge=0, le=256)
    """Runs that each `serve` or `worker` process works on at once. With 0, `serve` only queues them."""
    drain_seconds: float = Field(default=25, ge=0)
    """How long a stopping process waits for its runs. Another process continues those that are left."""
    token: SecretStr | None = None
    """Bearer token; required when serving beyond loopback."""
    server_names: CommaList = []
    """Host names, besides loopback, that the server goes by. With a token and none listed, any is accepted."""
    max_body_bytes: int = Field(default=2_000_000, ge=1000)
    """A larger request body gets 413."""
    max_queued: int = Field(default=1000, ge=1)
    """With this many runs queued, a request for another gets 429."""
    rate_limit: int = Field(default=6000, ge=0)
    """Requests a minute from one address to one process, beyond which it gets 429. 0 sets no limit."""
    aws_secrets: CommaList = []
    """For Lambda and `agentcore`: secrets in AWS Secrets Manager, each a JSON object of variables, which prevail."""
    queue_url: str | None = None
    """For Lambda: the SQS queue that feeds the worker."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """How much `serve` and `worker` log."""
    log_format: Literal["auto", "json", "text"] = "auto"
    """`auto` is text on a terminal, and one JSON object a line elsewhere."""
