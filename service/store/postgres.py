"""The run store in PostgreSQL, shared by any number of processes."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import psycopg
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from domain.errors import InputError
from domain.text import digest
from service.store.database import Database

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

# The server frees a vanished machine's locks once these probes go unanswered: in a minute, not in two hours.
_KEEP_ALIVE = "set tcp_keepalives_idle = 30; set tcp_keepalives_interval = 10; set tcp_keepalives_count = 3"


class Postgres(Database):
    outages = (sa.exc.OperationalError, sa.exc.InterfaceError, psycopg.OperationalError, psycopg.InterfaceError)

    def __init__(self, address: str) -> None:
        url = _parse_url(address)
        self.queue_url = url.render_as_string(hide_password=False)
        self.engine = sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 10},
            pool_pre_ping=True,
            hide_parameters=True,
        )

    def insert(self, table: sa.Table) -> postgresql.Insert:
        return postgresql.insert(table)

    def has_lost_touch(self, error: BaseException) -> bool:
        cause = getattr(error, "orig", error)
        # No SQLSTATE: the server never answered. Class 08 is a connection fault, and 57P a shutdown.
        is_driver_fault = isinstance(cause, psycopg.OperationalError | psycopg.InterfaceError)
        return is_driver_fault and (getattr(cause, "sqlstate", None) or "08").startswith(("08", "57P"))

    @contextmanager
    def try_lock(self, name: str) -> Iterator[psycopg.Connection[Any] | None]:
        key = int(digest("sourcebook", name, length=15), 16)
        with closing(psycopg.connect(self.queue_url, autocommit=True, connect_timeout=10)) as session:
            session.execute(_KEEP_ALIVE)
            held = session.execute("select pg_try_advisory_lock(%s)", [key]).fetchone() == (True,)
            yield session if held else None

    @contextmanager
    def _saver(self, lock: psycopg.Connection[Any]) -> "Iterator[BaseCheckpointSaver[str]]":
        from langgraph.checkpoint.postgres import PostgresSaver

        # On the lock's own session, so that a worker which has lost the lock cannot write a checkpoint.
        yield PostgresSaver(lock)


def _parse_url(address: str) -> sa.URL:
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if not url or url.get_backend_name() not in ("postgres", "postgresql"):
        raise InputError("SOURCEBOOK_DATABASE_URL is not valid. Write it as postgresql://user:password@host/database.")
    return url.set(drivername="postgresql")
