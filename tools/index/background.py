"""Updates the index while a search is answered from what has been read so far."""

import atexit
import threading
from collections.abc import Callable

from domain.errors import CancelledError

_LONGEST_START = 20  # seconds; the first file also waits for the readers to load
_LONGEST_STOP = 2


class BackgroundUpdate:
    """Runs `update` in a thread. It is given a function to call between files, with whether reading has begun."""

    def __init__(self, update: Callable[[Callable[[bool], None]], None]) -> None:
        self._begun, self._stopping = threading.Event(), threading.Event()
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._run, args=(update,), daemon=True)
        atexit.register(self._stop)
        self._thread.start()

    def wait(self, seconds: float) -> None:
        """Wait for the end, but only for that long after the first file."""
        self._begun.wait(_LONGEST_START)
        self._thread.join(seconds)

    def has_ended(self) -> bool:
        """Return whether every file has been read. Raises the error that stopped the update, if one did."""
        if self._thread.is_alive():
            return False
        if self._error:
            raise self._error
        return True

    def _run(self, update: Callable[[Callable[[bool], None]], None]) -> None:
        try:
            update(self._note_progress)
        except Exception as error:  # noqa: BLE001 (`has_ended` raises it in the caller's thread)
            self._error = error
        finally:
            self._begun.set()
            if not self._stopping.is_set():
                atexit.unregister(self._stop)

    def _note_progress(self, has_begun: bool) -> None:
        if has_begun:
            self._begun.set()
        if self._stopping.is_set():
            raise CancelledError("Sourcebook is closing.")

    def _stop(self) -> None:
        """Let the update save what it has read, before the program ends."""
        self._stopping.set()
        self._thread.join(_LONGEST_STOP)
