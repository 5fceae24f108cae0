"""Keeping to a server's rate limit. Shared by all the runs in a process."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import NamedTuple

from domain.protocols import Journal
from domain.settings import Settings

WIKIPEDIA_ADVICE = "it allows more with your email address in SOURCEBOOK_WEB_CONTACT"
_NOTICEABLE_SECONDS = 5
_TRIES = 3
_LONGEST_WAIT = 10  # seconds; beyond that, the next provider or page is the better bet


class Limit(NamedTuple):
    """A rate limit: at most `requests` in any span of `seconds`, and at most `at_once` at the same time."""

    requests: int
    seconds: float
    at_once: int
    advice: str = ""  # how to raise it


# As each service publishes them. A minute has a second to spare, since requests take varying times to arrive.
LIMITS = {
    "wikipedia": Limit(10, 61, 3, WIKIPEDIA_ADVICE),
    "wikipedia with a contact": Limit(200, 61, 3),
    "arxiv": Limit(1, 3, 1),
    "openalex": Limit(10, 1, 10),
    "tavily": Limit(100, 61, 16),
    "duckduckgo": Limit(1, 1, 1),  # it publishes none, but blocks bursts
}


@dataclass
class _Queue:
    places: threading.Semaphore
    starts: deque[float]  # of the latest requests, and of those that are waiting
    lock: threading.Lock = field(default_factory=threading.Lock)


_queues: dict[tuple[str, Limit], _Queue] = {}


@contextmanager
def respect_rate_limit(provider: str, settings: Settings, journal: Journal) -> Iterator[None]:
    """Wait until the provider's rate limit allows the request inside this block. A long wait is announced."""
    known = provider == "wikipedia" and settings.web_contact
    if not (limit := LIMITS.get(f"{provider} with a contact" if known else provider)):
        yield
        return

    def wait(seconds: float) -> None:
        if seconds > _NOTICEABLE_SECONDS and limit.advice:
            journal.warn(f"{provider} allows {limit.requests} requests a minute, which slows this run; {limit.advice}.")
        pause(seconds, provider, journal)

    with _take_turn(getattr(settings, f"{provider}_url"), limit, wait):
        yield


def throttle(server: str, limit: Limit) -> None:
    with _take_turn(server, limit, sleep):
        pass


@contextmanager
def _take_turn(server: str, limit: Limit, wait: Callable[[float], None]) -> Iterator[None]:
    fresh = _Queue(threading.Semaphore(limit.at_once), deque(maxlen=limit.requests))
    queue = _queues.setdefault((server, limit), fresh)
    with queue.places:
        with queue.lock:
            now = monotonic()
            start = max(now, queue.starts[0] + limit.seconds) if len(queue.starts) == limit.requests else now
            queue.starts.append(start)
        wait(start - now)
        yield


def back_off(server: str, attempt: int, retry_after: float | None, settings: Settings) -> float | None:
    """Return the seconds to wait before asking a busy server again, or None to give up."""
    longest = max(_LONGEST_WAIT, LIMITS[server].seconds if server in LIMITS else 0)
    if attempt == _TRIES or (retry_after or 0) > longest:
        return None
    return retry_after or settings.web_retry_seconds * 2.0 ** (attempt - 1)


def pause(seconds: float, server: str, journal: Journal) -> None:
    """Sleep for that long, announcing a long wait and stopping if the run is cancelled."""
    if seconds > _NOTICEABLE_SECONDS:
        journal.emit("wait", f"Waiting {seconds:.0f} s for the rate limit of {server}", seconds=seconds)
    for _ in range(steps := math.ceil(seconds)):
        journal.check_cancelled()
        sleep(seconds / steps)
