"""The run store as files in the state folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from domain.errors import OutageError
from service.store.database import Database

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

BUSY_SECONDS = 60
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# What it costs to do without each file.
_LOSSES = {
    "runs.sqlite": "the list of runs, and unfinished ones, are lost",
    "checkpoints.sqlite": "unfinished runs start again from their notes",
    "queue.sqlite": "nothing is lost",
}


class Sqlite(Database):
    outages = (sa.exc.OperationalError, sqlite3.OperationalError)

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.queue_url = sa.URL.create("sqlite", database=str(folder / "queue.sqlite")).render_as_string()
        url = sa.URL.create("sqlite", database=str(folder / "runs.sqlite"))
        self.engine = sa.create_engine(
            url, connect_args={"timeout": BUSY_SECONDS}, max_overflow=-1, hide_parameters=True
        )
        sa.event.listen(
            self.engine, "handle_error", lambda met: self._raise_if_damaged("runs.sqlite", met.original_exception)
        )

    def insert(self, table: sa.Table) -> sqlite.Insert:
        return sqlite.insert(table)

    @contextmanager
    def try_lock(self, name: str) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        lock = FileLock(self._lock_file(name), thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            yield False
            return
        try:
            yield True
        finally:
            lock.release()

    def retire_lock(self, name: str) -> None:
        with suppress(PermissionError):  # Windows deletes no file that is open, as a held lock's is
            self._lock_file(name).unlink(missing_ok=True)

    def check(self) -> None:
        for name in (name for name in _LOSSES if (self.folder / name).exists()):
            with self._open_file(name) as file:
                if file.execute("pragma quick_check(1)").fetchall() != [("ok",)]:
                    raise self._build_damage_error(name)

    def _lock_file(self, name: str) -> Path:
        return self.folder / "locks" / f"{name}.lock"

    @contextmanager
    def _saver(self, lock: object) -> "Iterator[BaseCheckpointSaver[str]]":
        from langgraph.checkpoint.sqlite import SqliteSaver

        with self._open_file("checkpoints.sqlite") as file:
            yield SqliteSaver(file)

    @contextmanager
    def _open_file(self, name: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.folder / name, BUSY_SECONDS, check_same_thread=False)) as file:
                yield file
        except sqlite3.DatabaseError as error:
            self._raise_if_damaged(name, error)
            raise

    def _raise_if_damaged(self, name: str, error: BaseException) -> None:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
            raise self._build_damage_error(name) from error

    def _build_damage_error(self, name: str) -> OutageError:
        return OutageError(
            f"{self.folder / name} is damaged. Stop Sourcebook, then restore that file from a backup, or delete it "
            f"with any -wal and -shm file of its name: {_LOSSES[name]}, and the vault is not affected."
        )

    def _begin_migration(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("pragma journal_mode=wal")
        connection.exec_driver_sql("begin immediate")  # Python's driver opens no transaction for DDL
