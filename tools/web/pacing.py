"""Spacing out requests to a server that asks for it. Shared by all the runs in a process."""

import threading
import time

_lock = threading.Lock()
_next_turn: dict[str, float] = {}


def wait_turn(server: str, seconds_apart: float) -> None:
    with _lock:
        now = time.monotonic()
        turn = max(now, _next_turn.get(server, now))
        _next_turn[server] = turn + seconds_apart
    time.sleep(turn - now)
