"""One run's durable record, as the graph and its tools use it."""

import uuid
from typing import Any, Unpack

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from domain.decoding import clean
from domain.errors import CancelledError
from domain.page import Scores
from domain.plan import Plan
from domain.records import EventKind, Record, Shown, T, Table
from domain.run import Json, Steering, Usage
from domain.text import digest
from service.store.runs import SHOWN, STEERING, WARNING, RunStore
from service.store.tables import records, runs

_STEERING = Table(STEERING, Steering)
_NOT_INHERITED = [(SHOWN, name) for name in ("outcome", "statements", "addresses")]
SHOWN_PLAN, SHOWN_SCORES = Table(SHOWN, Plan)["plan"], Table(SHOWN, Scores)["scores"]


class StoredJournal:
    def __init__(self, store: RunStore, run_id: str) -> None:
        self.store, self.database, self.run_id = store, store.database, run_id

    def emit(self, kind: EventKind, message: str, **data: Any) -> None:
        self.store.emit(self.run_id, kind, message, data)

    def warn(self, message: str) -> None:
        message = self.store.redact(clean(message))
        if self._get(WARNING, message) is None:
            self._put(WARNING, {message: {}})
            self.emit("warning", message)

    def count(self, **usage: float) -> None:
        if usage:
            self.store.update(self.run_id, **{name: runs.c[name] + amount for name, amount in usage.items()})

    def usage(self) -> Usage:
        return Usage.model_validate(self.store.row(self.run_id), from_attributes=True)

    def show(self, **fields: Unpack[Shown]) -> None:
        self._put(SHOWN, to_jsonable_python(fields))

    def save(self, record: Record[T], value: T) -> None:
        self._put(record.table.name, {record.key: record.table.dump(value)})

    def load(self, record: Record[T]) -> T | None:
        stored = self._get(record.table.name, record.key)
        return None if stored is None else record.table.parse(stored)

    def load_all(self, table: Table[T]) -> dict[str, T]:
        return {row.key: table.parse(row.value) for row in self.store.records([self.run_id], table.name)}

    def inherit(self, run_id: str) -> None:
        """Copy another run's records, such as its draft and sources, except its outcome, warnings and steering."""
        for row in self.store.records([run_id]):
            if row.kind not in (WARNING, STEERING) and (row.kind, row.key) not in _NOT_INHERITED:
                self._put(row.kind, {row.key: row.value})

    def steer(self, steering: Steering) -> None:
        self.save(_STEERING[uuid.uuid4().hex], steering)

    def steering(self) -> list[Steering]:
        return list(self.load_all(_STEERING).values())

    def check_cancelled(self) -> None:
        # Once its page is out, a run that called itself aborted would be lying.
        if self.store.ids(runs.c.id == self.run_id, runs.c.cancelled) and not self._get(SHOWN, "page"):
            raise CancelledError("The run was cancelled.")

    def _get(self, kind: str, key: str) -> Any:
        query = sa.select(records.c.value).filter_by(run_id=self.run_id, kind=kind, digest=digest(key))
        return next((row.value for row in self.database.read(query)), None)

    def _put(self, kind: str, entries: Json) -> None:
        insert = self.database.insert(records)
        upsert = insert.on_conflict_do_update(
            index_elements=["run_id", "kind", "digest"], set_={"value": insert.excluded.value}
        )
        with self.database.engine.begin() as connection:
            for key, value in entries.items():
                row = {"run_id": self.run_id, "kind": kind, "digest": digest(key), "key": key, "value": value}
                connection.execute(upsert, row)
