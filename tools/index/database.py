"""A SQLite file of derived data, shared by threads and processes, and thrown away when it is damaged."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from domain.errors import SourcebookError

_BUSY_SECONDS = 120
_PRAGMAS = "pragma journal_mode = wal; pragma synchronous = normal; pragma cache_size = -32000;"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED


class Database:
    """Opened on first use. A changed schema takes a new file name, so there are no migrations."""

    def __init__(self, path: Path, schema: str) -> None:
        self._path, self._schema = path, schema
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                self._connection = self._connection or self._open()
                yield self._connection
            except (sqlite3.OperationalError, OSError) as error:
                cure = "Check that the state folder is writable and that the disk has room"
                raise SourcebookError(f"The index {self._path} cannot be used ({error}). {cure}.") from error
            except sqlite3.DatabaseError as error:
                if not _is_damage(error):
                    raise
                self._discard()
                raise SourcebookError("A damaged index was deleted. Resume the run to rebuild it.") from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction. It takes the write lock at once, since SQLite never waits to upgrade a reader."""
        with self.reading() as connection, connection:
            connection.execute("begin immediate")
            yield connection

    def _open(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._path}.lock"):  # switching to WAL does not wait for other processes
            try:
                return self._connect()
            except sqlite3.DatabaseError as error:
                if not _is_damage(error):
                    raise
                self._discard()
                return self._connect()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        weakref.finalize(self, connection.close)
        connection.executescript(f"{_PRAGMAS} {self._schema}")
        return connection

    def _discard(self) -> None:
        self._connection = None
        for suffix in ("-wal", "-shm", ""):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
