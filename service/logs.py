"""Logs that carry the run's id and never a key."""

import json
import logging
import re
import sys
from collections.abc import Callable
from contextvars import ContextVar
from datetime import UTC, datetime

from domain.addresses import hide_credentials
from domain.settings import Settings
from service.config import list_secrets

current_run: ContextVar[str | None] = ContextVar("current_run", default=None)
# Our own log follows the setting. Libraries stay at "warning": below it they print addresses, queries and prompts.
_OURS = ("app", "features", "service", "graphs", "tools", "vault", "quality")


def make_redactor(settings: Settings) -> Callable[[str], str]:
    """Return a function that hides the settings' keys, and the credentials of addresses, in a text."""
    # A short key could be part of a word, so it is hidden only where it stands alone.
    patterns = [
        re.escape(key) if len(key) >= 8 else rf"(?<!\w){re.escape(key)}(?!\w)" for key in list_secrets(settings)
    ]
    pattern = re.compile("|".join(patterns) or "(?!)")
    return lambda text: pattern.sub("[hidden]", hide_credentials(text))


class Formatter(logging.Formatter):
    def __init__(self, settings: Settings, as_json: bool) -> None:
        super().__init__()
        self.redact, self.as_json = make_redactor(settings), as_json

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "run_id": getattr(record, "run_id", None) or current_run.get(),
            "status": getattr(record, "status", None) if record.name.startswith(("app.", "service.")) else None,
            "message": self.redact(record.getMessage()),
            "traceback": self.redact(self.formatException(record.exc_info)) if record.exc_info else None,
        }
        present = {name: value for name, value in fields.items() if value}
        if self.as_json:
            return json.dumps(present)
        trace = present.pop("traceback", "")
        return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "", f"{' '.join(present.values())}\n{trace}".rstrip())


def log_to_stderr(settings: Settings) -> None:
    as_json = settings.log_format == "json" or (settings.log_format == "auto" and not sys.stderr.isatty())
    _install(logging.StreamHandler(), Formatter(settings, as_json))
    for name in _OURS:
        logging.getLogger(name).setLevel(settings.log_level.upper())


def log_to_file(settings: Settings) -> None:
    """Send warnings and tracebacks to `sourcebook.log` in the state folder, to keep a command's terminal clean."""
    from logging.handlers import RotatingFileHandler

    assert settings.state
    handler = RotatingFileHandler(settings.state / "sourcebook.log", "a", 2_000_000, 1, "utf-8", delay=True)
    logging.raiseExceptions = False  # or a full disk would put the log's own traceback on the terminal
    _install(handler, Formatter(settings, as_json=False))


def _install(handler: logging.Handler, formatter: Formatter) -> None:
    handler.setFormatter(formatter)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
