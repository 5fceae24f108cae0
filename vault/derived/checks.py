"""What this machine found when it last held the pages against their files. It is a cache, kept in the catalogue."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from pydantic import BaseModel

from vault.derived.catalogue import Catalogue

Found = TypeVar("Found", bound=BaseModel)


class Checks(Generic[Found]):
    """Records of one kind, by key. Each has the stamp of what it was made from, and holds while that is the same."""

    def __init__(self, catalogue: Catalogue, kind: type[Found]) -> None:
        self.catalogue, self.kind, self.table = catalogue, kind, f"checks_{kind.__name__}"
        catalogue.database.execute(f"CREATE TABLE IF NOT EXISTS {self.table} (key TEXT PRIMARY KEY, stamp, found)")

    def stamps(self) -> dict[str, str]:
        return dict(self.catalogue.database.execute(f"SELECT key, stamp FROM {self.table}"))

    def get(self, key: str) -> Found | None:
        rows = self.catalogue.column(f"SELECT found FROM {self.table} WHERE key = ?", key)
        return self.kind.model_validate_json(rows[0]) if rows else None

    def all(self) -> dict[str, Found]:
        rows = self.catalogue.database.execute(f"SELECT key, found FROM {self.table}")
        return {key: self.kind.model_validate_json(found) for key, found in rows}

    def put(self, records: Mapping[str, tuple[str, Found]]) -> None:
        rows = [(key, stamp, found.model_dump_json(exclude_defaults=True)) for key, (stamp, found) in records.items()]
        if rows:
            with self.catalogue.writing():
                self.catalogue.database.executemany(f"REPLACE INTO {self.table} VALUES (?, ?, ?)", rows)
