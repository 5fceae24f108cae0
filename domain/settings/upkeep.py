import re
from datetime import time
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt, SecretStr

from domain.settings.base import CommaList, Group


def _parse_time_of_day(value: object) -> object:
    if isinstance(value, time):
        return value
    typed = f"{value:.2f}" if isinstance(value, float) else str(value)  # YAML reads 8.30 as a number
    if not (found := re.fullmatch(r"(\d\d?)(?:[:.h](\d\d)(?::\d\d)?)?\s*(?:([ap])\.?m\.?)?", typed.strip().lower())):
        raise ValueError("write a time of day, like 23:45")
    hour = int(found[1])
    if found[3]:
        hour = hour % 12 + (12 if found[3] == "p" else 0)
    return time(hour, int(found[2] or 0))


def _validate_vault_folder(value: str) -> str:
    parts = value.replace("\\", "/").removeprefix("./").rstrip("/").split("/")
    if any(not part or part.startswith((".", "~")) for part in parts) or parts[0] in ("raw", "wiki", "meta"):
        raise ValueError("name a folder of your own inside the vault, like inbox")
    return "/".join(parts)


class UpkeepSettings(Group):
    """Upkeep"""

    upkeep_schedule: str = "* * * * *"
    """When `serve` looks for upkeep that is due, in cron's notation."""
    adopted_credibility: float = Field(default=3.0, ge=0, le=4)
    """The least rating that adopting a page gives its sites. From 3.5, their quotes count as verified."""

    notify_urls: SecretStr | None = None
    """Apprise URLs that receive signals and the digest, parted by spaces or commas."""
    public_url: str | None = Field(default=None, pattern=r"^https?://[^\s@]+$")
    """Where links in notifications lead. By default, the port that `serve` listens on, or 8000, on 127.0.0.1."""
    digest_time: Annotated[time, BeforeValidator(_parse_time_of_day)] = time(23, 45)
    """When the daily digest goes out, in the machine's time zone (`TZ`)."""
    idle_medium_days: PositiveFloat = 3
    """A run that has been idle for this long is a medium signal."""
    idle_high_days: PositiveFloat = 14
    """A run that has been idle for this long is a high signal."""
    signal_repeat_hours: NonNegativeFloat = 6
    """The same signal goes out at most once in this time."""
    due_medium_hours: PositiveFloat = 72
    """A medium signal is due this long after it went out, and is then repeated once."""
    due_high_hours: PositiveFloat = 48
    """The same for a high signal."""
    monitor_days: int = Field(default=30, ge=1, le=3650)
    """Days from one assessment of a falsification monitor to the next."""

    inbox_folder: Annotated[str, AfterValidator(_validate_vault_folder)] = "inbox"
    """The folder in the vault whose notes become plans."""
    inbox_settle_seconds: NonNegativeFloat = 20
    """A note is read only once it has not changed for this long."""
    inbox_max_waiting: PositiveInt = 20
    """While this many plans from the inbox wait for you, further notes are not planned."""
    feeds: CommaList = []
    """Addresses of RSS and Atom feeds."""
    feed_minutes: PositiveFloat = 60
    """How often each feed is polled."""
    feed_max_items: PositiveInt = 10
    """The most items that one poll of one feed puts in the inbox. The rest wait for the next."""
    feed_similarity: float = Field(default=0.4, ge=0, le=1)
    """Cosine from which a feed item bears on a page or inquiry. Depends on the embedder."""
