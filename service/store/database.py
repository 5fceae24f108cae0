"""What SQLite and PostgreSQL have in common: a current schema, locks that die with their process, checkpoints."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from domain.errors import InputError, OutageError
from service.store.tables import REVISION, metadata

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from sqlalchemy.dialects import postgresql, sqlite


class Database(ABC):
    engine: sa.Engine
    queue_url: str  # where DBOS keeps its tables
    outages: tuple[type[Exception], ...]  # what it raises when it is down, locked or full
    _has_checkpoint_tables = False

    @abstractmethod
    def insert(self, table: sa.Table) -> "sqlite.Insert | postgresql.Insert":
        """Return an insert statement in this database's dialect, which has `on_conflict_do_update`."""

    @abstractmethod
    def try_lock(self, name: str) -> AbstractContextManager[Any]:
        """Try to take the named lock without waiting. The context gives a true value if this caller holds it."""

    @abstractmethod
    def _saver(self, lock: Any) -> "AbstractContextManager[BaseCheckpointSaver[str]]": ...

    def has_lost_touch(self, error: BaseException) -> bool:
        """Return whether the error is a broken connection to the database, and so no fault of the work in hand."""
        return False

    def retire_lock(self, name: str) -> None:  # noqa: B027
        """Remove what is left of a lock that guards nothing any more."""

    def check(self) -> None:  # noqa: B027
        """Raise `OutageError` if the store's files are damaged. A database server is not checked."""

    @contextmanager
    def lock(self, name: str, wait: float = 0) -> Iterator[Any]:
        # Polled, since a session blocked on an advisory lock would deadlock with CREATE INDEX CONCURRENTLY.
        deadline = time.monotonic() + wait
        while True:
            with self.try_lock(name) as held:
                if held or time.monotonic() >= deadline:
                    yield held
                    return
            time.sleep(0.05)

    @contextmanager
    def changing_schema(self) -> Iterator[None]:
        with self.lock("schema", wait=300) as held:
            if not held:
                raise OutageError("Another process has been upgrading the run store for five minutes. Stop it first.")
            yield

    @contextmanager
    def checkpointer(self, lock: Any) -> "Iterator[BaseCheckpointSaver[str]]":
        """Open LangGraph's checkpoint saver for the holder of `lock`, creating its tables on first use."""
        with self._saver(lock) as saver:
            if not self._has_checkpoint_tables:
                with self.changing_schema():
                    saver.setup()  # type: ignore[attr-defined]
                self._has_checkpoint_tables = True
            yield saver

    def read(self, query: sa.Executable) -> list[sa.Row[*tuple[Any, ...]]]:
        with self.engine.connect() as connection:
            return list(connection.execute(query))

    def write(self, statement: sa.Executable) -> int:
        """Execute the statement in a transaction, and return the number of rows changed."""
        with self.engine.begin() as connection:
            return connection.execute(statement).rowcount

    def revision(self) -> str | None:
        with self.engine.connect() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            return connection.execute(sa.text("select version_num from alembic_version")).scalar()

    def migrate(self) -> None:
        if (revision := self.revision()) == REVISION:
            return
        if revision and revision > REVISION:
            raise InputError("The run store was written by a newer Sourcebook. Upgrade this one.")
        with self.changing_schema(), self.engine.begin() as connection:
            self._begin_migration(connection)
            if sa.inspect(connection).has_table("alembic_version"):
                _upgrade(connection)
            else:  # a new store needs no Alembic, which is slow to import
                metadata.create_all(connection)
                connection.execute(sa.text("create table alembic_version (version_num varchar(32) primary key)"))
                connection.execute(sa.text("insert into alembic_version values (:head)"), {"head": REVISION})

    def _begin_migration(self, connection: sa.Connection) -> None:  # noqa: B027
        """Prepare the connection so that a migration is applied atomically. By default, nothing is needed."""


def _upgrade(connection: sa.Connection) -> None:
    from alembic import command, config

    alembic = config.Config(attributes={"connection": connection})
    alembic.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
    command.upgrade(alembic, "head")


def cause_of(error: BaseException) -> str:
    """Return the first line of the database driver's error, without the SQL statement and its parameters."""
    return str(getattr(error, "orig", error)).strip().partition("\n")[0]
