"""A cache of JSON values in the run store, shared by all runs."""

import time

import sqlalchemy as sa

from domain.run import Json
from domain.text import digest
from service.store.database import Database
from service.store.runs import FINISHED
from service.store.tables import cache, records, runs

_BATCH = 1000  # a statement takes only so many parameters


class StoredCache:
    def __init__(self, database: Database) -> None:
        self.database = database

    def get(self, kind: str, key: str, max_age: float | None = None) -> Json | None:
        query = sa.select(cache.c.value).where(cache.c.kind == kind, cache.c.digest == digest(key))
        if max_age is not None:
            query = query.where(cache.c.stored >= time.time() - max_age)
        return next((row.value for row in self.database.read(query)), None)

    def put(self, kind: str, key: str, value: Json) -> None:
        insert = self.database.insert(cache).values(kind=kind, digest=digest(key), stored=time.time(), value=value)
        fresh = {"stored": insert.excluded.stored, "value": insert.excluded.value}
        self.database.write(insert.on_conflict_do_update(index_elements=["kind", "digest"], set_=fresh))

    def prune(self, before: float) -> None:
        """Delete the entries stored before that time, except the text of files that an unfinished run has read."""
        unfinished = sa.select(runs.c.id).where(runs.c.status.not_in(FINISHED))
        read = sa.select(records.c.value).where(records.c.kind == "library.file", records.c.run_id.in_(unfinished))
        needed = {digest(row.value["key"]) for row in self.database.read(read)}
        old, is_file = cache.c.stored < before, cache.c.kind == "document"
        self.database.write(cache.delete().where(old, ~is_file))
        files = self.database.read(sa.select(cache.c.digest).where(old, is_file))
        spent = [row.digest for row in files if row.digest not in needed]
        for start in range(0, len(spent), _BATCH):
            self.database.write(cache.delete().where(is_file, cache.c.digest.in_(spent[start : start + _BATCH])))
