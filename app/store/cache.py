"""JSON that outlives a run."""

import time

import sqlalchemy as sa

from app.store.database import Database
from app.store.tables import cache
from domain.run import Json
from domain.text import digest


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
        self.database.write(cache.delete().where(cache.c.stored < before))
