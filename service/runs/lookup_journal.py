"""The journal for looking things up with no run."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from domain.protocols import Cache
from domain.records import Record, T, Table
from domain.run import Steering, Usage
from domain.text import digest


class LookupJournal:
    """Its records lie in the cache, so references last for the day. It counts and shows nothing."""

    def __init__(self, cache: Cache, sources: Sequence[str], on_progress: Callable[[str], None] | None) -> None:
        self._cache, self.run_id = cache, "lookup-" + digest(str(date.today()), *sorted(sources), length=16)
        self.warnings: list[str] = []
        self._on_progress = on_progress

    def save(self, record: Record[T], value: T) -> None:
        self._cache.put("lookup", self._key(record), record.table.dump(value))

    def load(self, record: Record[T]) -> T | None:
        stored = self._cache.get("lookup", self._key(record))
        return None if stored is None else record.table.parse(stored)

    def load_all(self, table: Table[T]) -> dict[str, T]:
        return {}

    def _key(self, record: Record[T]) -> str:
        return f"{self.run_id} {record.table.name} {record.key}"

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def emit(self, kind: str, message: str, **data: Any) -> None:
        if kind == "index" and self._on_progress:
            self._on_progress(message)

    def count(self, **usage: float) -> None: ...

    def show(self, **fields: Any) -> None: ...

    def check_cancelled(self) -> None: ...

    def usage(self) -> Usage:
        return Usage()

    def steering(self) -> list[Steering]:
        return []
