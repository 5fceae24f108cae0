"""Runs and their events. Every change of status is one conditional update, so rivals cannot both win."""

import logging
import time
from collections.abc import Callable, Collection
from itertools import pairwise
from typing import Any, TypedDict

import sqlalchemy as sa

from domain.decoding import clean
from domain.errors import InputError, NotFoundError
from domain.records import LASTING
from domain.run import Json, Outcome, Request, Status
from domain.text import digest
from service.store.database import Database
from service.store.metrics import tally_event
from service.store.tables import events, records, runs

log = logging.getLogger(__name__)
Row = sa.Row[*tuple[Any, ...]]
ACTIVE = ("queued", "running")
FINISHED = ("done", "aborted")
# Kinds of record that belong to the run as users read it. All others are the graph's working records.
SHOWN, WARNING, STEERING = READ_KINDS = ("run.shown", "run.warning", "run.steering")


class Expected(TypedDict, total=False):
    """What a run's row must still hold for a change to be made."""

    status: Collection[Status]  # any of them
    turn: int
    pause_id: str
    cancelled: bool


class RunStore:
    def __init__(self, database: Database, redact: Callable[[str], str]) -> None:
        self.database, self.redact = database, redact

    def create(self, run_id: str, request: Request, key: str | None = None, **columns: object) -> bool:
        """Insert a new run. Return False if the id or the idempotency key is taken."""
        now = time.time()
        values = {"status": "queued", "created": now, "updated": now, "idempotency_key": key} | columns
        insert = self.database.insert(runs).values(id=run_id, request=request.model_dump(mode="json"), **values)
        with self.database.engine.begin() as connection:
            if created := bool(connection.execute(insert.on_conflict_do_nothing().returning(runs.c.id)).first()):
                self._append(connection, run_id, "status", "Received the note", {"status": values["status"]})
        return created

    def row(self, ref: str) -> Row:
        """Return the run with this id or unique id prefix. Raise if there is none, or more than one."""
        found = []
        if ref.isascii() and ref.isprintable() and len(ref) >= 4:
            found = self.rows(runs.c.id == ref) or self.rows(runs.c.id.startswith(ref, autoescape=True), limit=2)
        if not found:
            raise NotFoundError(f"There is no run {ref!r}. `sourcebook runs` lists them.")
        if len(found) > 1:
            raise InputError(f"Several runs begin with {ref}. Give more of the id.")
        return found[0]

    def rows(self, *conditions: sa.ColumnElement[bool], limit: int | None = None) -> list[Row]:
        """Return the runs that meet the conditions, newest first."""
        order = runs.c.created.desc(), runs.c.id.desc()
        return self.database.read(sa.select(runs).where(*conditions).order_by(*order).limit(limit))

    def ids(self, *conditions: sa.ColumnElement[bool]) -> list[str]:
        """Return the ids of the runs that meet the conditions, oldest first."""
        return [row.id for row in self.database.read(sa.select(runs.c.id).where(*conditions).order_by(runs.c.created))]

    def find_by_key(self, key: str) -> Row | None:
        """Return the run that was started with this idempotency key."""
        return next(iter(self.rows(runs.c.idempotency_key == digest(key))), None)

    def list_recent(self, status: Status | None, limit: int, after: Row | None = None) -> list[Row]:
        """Return runs newest first, of one status if it is given, and starting behind the run `after`."""
        conditions = [runs.c.status == status] if status else []
        if after:
            conditions.append(sa.tuple_(runs.c.created, runs.c.id) < (after.created, after.id))
        return self.rows(*conditions, limit=limit)

    def list_unpruned_ids(self) -> list[str]:
        """Return the finished runs that still have checkpoints, except those of Studio."""
        return self.ids(~runs.c.pruned, runs.c.status.in_(FINISHED), ~runs.c.studio)

    def list_by_id(self, run_ids: Collection[str]) -> list[Row]:
        return self.rows(runs.c.id.in_(run_ids))

    def list_under_way(self) -> list[Row]:
        """Return the runs that are queued, running or waiting for an answer."""
        return self.rows(runs.c.status.in_((*ACTIVE, "waiting")))

    def list_stuck(self, quiet_since: float) -> list[Row]:
        """Return the runs that wait or have failed, and the active ones that have been quiet since that time."""
        stalled = runs.c.status.in_(ACTIVE) & (runs.c.updated <= quiet_since)
        return self.rows(runs.c.status.in_(("waiting", "failed")) | stalled)

    def list_ended(self, outcomes: Collection[Outcome], since: float) -> list[Row]:
        return self.rows(runs.c.outcome.in_(outcomes), runs.c.updated > since)

    def list_active_ids(self, quiet_since: float | None = None) -> list[str]:
        """Return the queued and running runs, oldest first, except those that Studio moves."""
        is_quiet = sa.true() if quiet_since is None else runs.c.updated < quiet_since
        return self.ids(runs.c.status.in_(ACTIVE), ~runs.c.studio, is_quiet)

    def was_answered(self, run_id: str) -> bool:
        """Return whether the run has ever gone from a pause back into the queue."""
        statuses = [event.data.get("status") for event in self.events(run_id) if event.kind == "status"]
        return ("waiting", "queued") in pairwise(statuses)

    def interrupt(self, run_id: str, turn: int, message: str) -> None:
        """Mark the run as failed, if it is still running in this turn."""
        self.move(run_id, "failed", message, {"status": ["running"], "turn": turn})

    def ping(self) -> None:
        """Raise one of the database's `outages` if it cannot be reached."""
        self.database.read(sa.select(runs.c.id).limit(1))

    def count(self, status: Status) -> int:
        return int(self.database.read(sa.select(sa.func.count()).where(runs.c.status == status))[0][0])

    def move(self, run_id: str, status: Status, message: str, only_if: Expected | None = None, **columns: Any) -> bool:
        """Change the status and record its event, if the run is still as expected. Return whether it was."""
        expected: dict[str, Any] = dict(only_if or {})
        conditions = [runs.c[name].in_(value if name == "status" else [value]) for name, value in expected.items()]
        message = self.redact(clean(message))
        values = {"status": status, "error": message if status == "failed" else None} | columns
        with self.database.engine.begin() as connection:
            if not connection.execute(runs.update().where(runs.c.id == run_id, *conditions).values(values)).rowcount:
                return False
            self._append(connection, run_id, "status", message, {"status": status, "outcome": columns.get("outcome")})
        level = logging.WARNING if status == "failed" else logging.INFO
        log.log(level, "%s", message, extra={"run_id": run_id, "status": status})
        return True

    def update(self, run_id: str, **columns: object) -> None:
        self.database.write(runs.update().where(runs.c.id == run_id).values(columns))

    def emit(self, run_id: str, kind: str, message: str, data: Json) -> None:
        data = {name: self.redact(value) if isinstance(value, str) else value for name, value in data.items()}
        with self.database.engine.begin() as connection:
            self._append(connection, run_id, kind, self.redact(clean(message)), data)

    def events(self, run_id: str, after: int = 0) -> list[Row]:
        return self.database.read(events.select().where(events.c.run_id == run_id, events.c.id > after).order_by("id"))

    def records(self, run_ids: list[str], *kinds: str) -> list[Row]:
        """Return the runs' records of the named kinds, or of all kinds if none is named."""
        query = records.select().where(records.c.run_id.in_(run_ids), records.c.kind.in_(kinds) if kinds else sa.true())
        return self.database.read(query.order_by("id"))

    def forget_working_records(self, before: float) -> None:
        """Delete the working records and events of runs that ended before that time. Changes of status stay."""
        old = sa.select(runs.c.id).where(runs.c.status.in_(FINISHED), runs.c.updated < before)
        self.database.write(
            records.delete().where(records.c.run_id.in_(old), records.c.kind.not_in([*READ_KINDS, LASTING]))
        )
        self.database.write(events.delete().where(events.c.run_id.in_(old), events.c.kind != "status"))

    def _append(self, connection: sa.Connection, run_id: str, kind: str, message: str, data: Json) -> None:
        # Numbering under the run's row lock makes events visible in order, which a sequence would not.
        now = time.time()
        changes = {"last_event": runs.c.last_event + 1, "updated": now} | ({"crashes": 0} if kind == "step" else {})
        numbered = runs.update().where(runs.c.id == run_id).values(changes).returning(runs.c.last_event)
        number = connection.execute(numbered).scalar_one()
        connection.execute(
            events.insert().values(run_id=run_id, id=number, time=now, kind=kind, message=message, data=data)
        )
        if (counting := tally_event(self.database, kind, data)) is not None:
            connection.execute(counting)
