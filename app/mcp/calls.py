"""Keeps every call within the clients' time limits, without losing the work of one that takes longer."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from mcp.server.mcpserver.exceptions import ToolError

LIMIT_SECONDS = 50.0  # most clients give up on a call after 60
_KEPT_SECONDS = 300  # for which a late reply waits to be asked for; after that it may be stale
_THREADS = 40  # as many as the SDK lets call at once


@dataclass
class _Call:
    reply: Future[Any]
    ended: float = float("inf")


class Calls:
    """Runs each call in a thread. One that outlasts the limit goes on, and the same call made again gets its reply."""

    def __init__(self) -> None:
        self._pool = ThreadPoolExecutor(_THREADS, "tool")
        self._lock = threading.Lock()
        self._late: dict[str, _Call] = {}

    def run(self, key: str, work: Callable[[], Any]) -> Any:
        with self._lock:
            self._late = {k: call for k, call in self._late.items() if time.monotonic() < call.ended + _KEPT_SECONDS}
            call = self._late.pop(key, None) or self._start(work)
        if wait([call.reply], LIMIT_SECONDS).done:
            return call.reply.result()
        with self._lock:
            self._late[key] = call
        raise ToolError("It is still working. Make the same call again for the reply; nothing is done twice.")

    def _start(self, work: Callable[[], Any]) -> _Call:
        call = _Call(self._pool.submit(work))
        call.reply.add_done_callback(lambda _: setattr(call, "ended", time.monotonic()))
        return call
