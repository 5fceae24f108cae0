"""A SQLite file of derived data, shared by threads and processes, and rebuilt when it is damaged."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from domain.errors import SourcebookError
from vault.storage.disposable import connect, discard, is_damage


class _Seal:
    """A record of the file's size and time after our last write. The slow integrity check runs only on a mismatch."""

    def __init__(self, file: Path) -> None:
        self._file, self._record = file, Path(f"{file}.seal")

    def is_intact(self) -> bool:
        try:
            return self._record.read_bytes() == self._read_state()
        except OSError:
            return False

    def renew(self) -> None:
        with suppress(OSError):  # without the record, the next opening runs an integrity check
            if not self.is_intact():
                self._record.write_bytes(self._read_state())

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Wrap a write of our own, and renew the seal afterwards if it was intact before."""
        was_intact = self.is_intact()
        yield
        if was_intact:
            self.renew()

    def _read_state(self) -> bytes:
        status = self._file.stat()
        return f"{status.st_size} {status.st_mtime_ns}".encode()


class Database:
    """A SQLite file that is opened on first use.

    It has no migrations: a changed schema takes the next number, as in `name-2.sqlite`.
    """

    def __init__(self, path: Path, schema: str) -> None:
        self._path, self._schema, self._seal = path, schema, _Seal(path)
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
                if not is_damage(error):
                    raise
                self._discard()
                for seal in self._path.parent.glob("*.seal"):  # what harmed one file may have harmed the others
                    seal.unlink(missing_ok=True)
                cure = "Try again, or resume the run, and it is rebuilt"
                raise SourcebookError(f"The index {self._path} was damaged, and is deleted. {cure}.") from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Yield the connection in one transaction. It locks at once, as SQLite never waits to upgrade a reader."""
        with self.reading() as connection, self._seal.kept(), connection:
            connection.execute("begin immediate")
            yield connection

    def _open(self) -> sqlite3.Connection:
        if not self._path.exists():
            self._delete_older_schemas()
        schema = f"pragma cache_size = -32000; {self._schema}"
        connection = connect(self._path, schema, check=not self._seal.is_intact())
        self._seal.renew()
        weakref.finalize(self, _close, connection, self._seal)
        return connection

    def _discard(self) -> None:
        if self._connection:
            self._connection.close()  # Windows deletes no open file
        self._connection = None
        discard(self._path)

    def _delete_older_schemas(self) -> None:
        name, _, number = self._path.stem.rpartition("-")
        for older in range(1, int(number)):
            for file in self._path.parent.glob(f"{name}-{older}.sqlite*"):
                with suppress(PermissionError):  # on Windows, an older Sourcebook may still have it open
                    file.unlink(missing_ok=True)


def _close(connection: sqlite3.Connection, seal: _Seal) -> None:
    with seal.kept():  # closing moves the write-ahead log into the file
        connection.close()
