"""Errors that a user can act on. Each message is one line that names the cause and the cure."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class SourcebookError(Exception):
    """Shown to the user as it is, with no traceback."""


class InputError(SourcebookError):
    """A bad note, plan, flag or setting: exit status 2, HTTP 422."""


class NotFoundError(InputError):
    """No such run, page or conflict: exit status 2, HTTP 404."""


class StaleError(SourcebookError):
    """The request was overtaken, as by another answer to the same pause: HTTP 409."""


class OutageError(SourcebookError):
    """A service is down or refuses us. The run fails and can be resumed; this is never a gap."""


class UnreadableError(SourcebookError):
    """One file or web page cannot be used. It is skipped with this reason."""


class VaultError(SourcebookError):
    """The vault, or a named file in it, cannot be read or written. The file is left as it is."""


class EncoderError(SourcebookError):
    """An encoder cannot be downloaded or loaded. Keyword search goes on without it."""


class CancelledError(SourcebookError):
    """The user cancelled the run while it was working."""


class BusyError(SourcebookError):
    """A limit on the queue or on the rate of requests is reached: HTTP 429."""

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after  # seconds


@contextmanager
def tolerate_missing_encoder(warn: Callable[[str], object] | None = None, meanwhile: str = "") -> Iterator[None]:
    """Leave the block if it needs an encoder that cannot be loaded, so that the code after it can do without.

    `warn` is told the cause and the cure, and then `meanwhile`, such as "results are ordered less well".
    """
    try:
        yield
    except EncoderError as error:
        if warn:
            warn(f"{error} Until then, {meanwhile}." if meanwhile else str(error))
