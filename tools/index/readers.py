"""Reads many files at once, on every core: quick ones first, and scans last."""

import threading
from collections.abc import Callable, Collection, Generator
from contextlib import suppress
from pathlib import Path
from queue import Empty, PriorityQueue, SimpleQueue

from tools.index.passages import Entry
from tools.reading.formats import PDF, get_format_by_name
from tools.reading.isolation import CORES
from tools.reading.scans import is_scan

_TEXT, _PDF, _SCAN = range(3)
_PAUSE_SECONDS = 0.2


def read_entries(
    paths: Collection[str], read: Callable[[str], Entry], on_scan: Callable[[], None] = lambda: None
) -> Generator[Entry | None, None, None]:
    """Yield each file's entry as it is ready, and None now and then while none is. Closing it stops the reading."""
    waiting: PriorityQueue[tuple[int, str]] = PriorityQueue()
    ready: SimpleQueue[Entry | BaseException] = SimpleQueue()
    closed = threading.Event()
    for path in paths:
        waiting.put((_PDF if get_format_by_name(Path(path).name) is PDF else _TEXT, path))

    def work() -> None:
        try:
            while not closed.is_set():
                turn, path = waiting.get_nowait()
                if turn != _SCAN and is_scan(Path(path)):
                    on_scan()
                    waiting.put((_SCAN, path))
                else:
                    ready.put(read(path))
        except Empty:
            return
        except BaseException as error:  # noqa: BLE001 (it is raised again in the caller's thread)
            ready.put(error)

    # Not a ThreadPoolExecutor, whose threads would keep a command from ending until a long scan is read.
    for _ in range(min(CORES, len(paths))):
        threading.Thread(target=work, daemon=True).start()
    try:
        left = len(paths)
        while left:
            result = None
            with suppress(Empty):
                result = ready.get(timeout=_PAUSE_SECONDS)
                left -= 1
            if isinstance(result, BaseException):
                raise result
            yield result
    finally:
        closed.set()
