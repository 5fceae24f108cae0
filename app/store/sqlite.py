"""The run store as files in the state folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from app.store.database import Database

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

BUSY_SECONDS = 60


class Sqlite(Database):
    outages = (sa.exc.OperationalError, sqlite3.OperationalError)

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.queue_url = sa.URL.create("sqlite", database=str(folder / "queue.sqlite")).render_as_string()
        url = sa.URL.create("sqlite", database=str(folder / "runs.sqlite"))
        self.engine = sa.create_engine(
            url, connect_args={"timeout": BUSY_SECONDS}, max_overflow=-1, hide_parameters=True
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
        self._lock_file(name).unlink(missing_ok=True)

    def _lock_file(self, name: str) -> Path:
        return self.folder / "locks" / f"{name}.lock"

    @contextmanager
    def _saver(self, lock: object) -> "Iterator[BaseCheckpointSaver[str]]":
        from langgraph.checkpoint.sqlite import SqliteSaver

        with closing(
            sqlite3.connect(self.folder / "checkpoints.sqlite", BUSY_SECONDS, check_same_thread=False)
        ) as file:
            yield SqliteSaver(file)

    def _begin_migration(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("pragma journal_mode=wal")
        connection.exec_driver_sql("begin immediate")  # Python's driver opens no transaction for DDL
