"""What the search knows of each file, in SQLite: its passages by keyword, its tags, its days and its vector."""

import heapq
import json
import uuid
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from domain.settings import Settings
from domain.source import Document, Hit
from tools.index import Entry, PassageIndex
from tools.index.database import Database
from tools.wiki import files

Vector = NDArray[np.float32]

_BATCH = 200  # files in one transaction, so that a kill loses little
_GRACE_SECONDS = 600  # a replaced text is kept this long, for searches that are under way
# A `source` is a document's id. It follows the words, so a moved file keeps its vector.
_SCHEMA = """
create table if not exists files (path text primary key, stamp text, source text, kind text, problem text)
    without rowid;
create index if not exists files_by_source on files (source);
create table if not exists tags (tag text, path text, primary key (tag, path)) without rowid;
create index if not exists tags_by_path on tags (path);
create table if not exists days (day text, path text, primary key (day, path)) without rowid;
create index if not exists days_by_path on days (path);
create table if not exists vectors (embedder text, source text, vector blob, primary key (embedder, source));
create table if not exists edition (one integer primary key, token text);
"""
_AMONG = "in (select value from json_each(?))"
_UNEMBEDDED = "from files where source != '' and source not in (select source from vectors where embedder = ?)"


class Place(NamedTuple):
    path: str
    source: str
    kind: files.Kind


class FileIndex:
    """The search index of the vault's files. It is apart from the runs' index, whose word counts it would skew."""

    def __init__(self, root: Path, folder: Path, settings: Settings) -> None:
        self._root, self._settings = root, settings
        self._collection = f"vault:{root}"
        self._passages = PassageIndex(folder)
        self.database = Database(folder / "files-1.sqlite", _SCHEMA)

    def synchronize(self) -> None:
        """Update the index for every file that was added, changed, moved or deleted."""
        if not self._find_stale(files.read_stamps(self._root)):
            return
        with self._passages.updating(self._collection):
            stale = sorted(self._find_stale(stamps := files.read_stamps(self._root)))
            for start in range(0, len(stale), _BATCH):
                paths = stale[start : start + _BATCH]
                self._replace(
                    paths, [files.read(self._root, p, stamps[p], self._settings) for p in paths if p in stamps]
                )
            self._passages.prune(_GRACE_SECONDS)
            with self.database.writing() as db:
                if db.execute("delete from vectors where source not in (select source from files)").rowcount:
                    db.execute("replace into edition values (1, ?)", (uuid.uuid4().hex,))

    def _find_stale(self, stamps: dict[str, str]) -> set[str]:
        """Return the paths whose stamp differs in either database. A kill may have come between the two writes."""
        with self.database.reading() as db:
            ours = dict(db.execute("select path, stamp from files"))
        known = (each for each in (ours, self._passages.stamps(self._collection)) if each != stamps)
        return {path for each in known for path, _ in each.items() ^ stamps.items()}

    def _replace(self, paths: list[str], read: list[files.File]) -> None:
        self._passages.remove(self._collection, set(paths) - {file.path for file in read})
        self._passages.put(self._collection, [Entry(file.path, file.stamp, file.document) for file in read])
        rows = ((f.path, f.stamp, f.document.id if f.document else "", f.kind, f.problem) for f in read)
        with self.database.writing() as db:
            for table in ("files", "tags", "days"):
                db.execute(f"delete from {table} where path {_AMONG}", (json.dumps(paths),))
            db.executemany("insert into files values (?, ?, ?, ?, ?)", rows)
            db.executemany("insert into tags values (?, ?)", ((tag, file.path) for file in read for tag in file.tags))
            db.executemany("insert into days values (?, ?)", ((day, file.path) for file in read for day in file.days))

    def clear(self) -> None:
        with self._passages.updating(self._collection):
            self._passages.remove(self._collection, self._passages.stamps(self._collection))
            self._passages.prune(0)
            with self.database.writing() as db:
                for table in ("files", "tags", "days", "vectors", "edition"):
                    db.execute(f"delete from {table}")

    def column(self, query: str, *values: object) -> list[str]:
        with self.database.reading() as db:
            return [row[0] for row in db.execute(query, values)]

    def count(self) -> int:
        return int(self.column("select count(*) from files where source != ''")[0])

    def problems(self) -> list[str]:
        return self.column(
            "select 'Skipped ' || path || ': ' || problem || '.' from files where problem != '' limit 20"
        )

    def places(self, sources: Iterable[str]) -> list[Place]:
        query = f"select path, source, kind from files where source {_AMONG} order by path"
        with self.database.reading() as db:
            return [Place(*row) for row in db.execute(query, (json.dumps(list(sources)),))]

    def pages(self) -> dict[str, str]:
        """Return the source of each page that we wrote, by its path."""
        with self.database.reading() as db:
            return dict(db.execute("select path, source from files where kind = 'page' order by path"))

    def dated(self, day: date) -> list[str]:
        """Return the sources of the notes about that day."""
        return self.column("select source from days cross join files using (path) where day = ?", str(day))

    def matches(self, query: str, limit: int) -> list[Hit]:
        return self._passages.search([self._collection], query, limit)

    def mentions(self, phrase: str) -> int:
        return self._passages.mentions([self._collection], phrase)

    def document(self, source: str) -> Document | None:
        return self._passages.document([self._collection], source)

    def document_at(self, path: str) -> Document | None:
        return self.document("".join(self.column("select source from files where path = ?", path)))

    def unembedded(self, embedder: str) -> list[str]:
        """Return the sources that have no vector from this embedder yet, the most recently changed first."""
        return list(dict.fromkeys(self.column(f"select source {_UNEMBEDDED} order by stamp desc", embedder)))

    def embedded(self, embedder: str) -> list[str]:
        return self.column("select source from vectors where embedder = ?", embedder)

    def vectors(self, embedder: str, sources: Collection[str]) -> dict[str, Vector]:
        query = f"select source, vector from vectors where embedder = ? and source {_AMONG}"
        with self.database.reading() as db:
            rows = db.execute(query, (embedder, json.dumps(list(sources))))
            return {source: np.frombuffer(vector, np.float32) for source, vector in rows}

    def rank(self, embedder: str, query: Vector, candidates: Collection[str], others: int) -> dict[str, float]:
        """Return the query's cosine with the `others` nearest files, and with each candidate that has a vector."""
        with self.database.reading() as db:
            rows = dict(db.execute("select source, vector from vectors where embedder = ?", (embedder,)))
        matrix = np.frombuffer(b"".join(rows.values()), np.float32).reshape(len(rows), len(query))
        cosines = dict(zip(rows, (matrix @ query).tolist(), strict=True))
        wanted = [*heapq.nlargest(others, cosines, key=cosines.__getitem__), *candidates]
        return {source: cosines[source] for source in wanted if source in cosines}

    def put_vectors(self, embedder: str, vectors: Mapping[str, Vector]) -> None:
        rows = ((embedder, source, vector.astype(np.float32).tobytes()) for source, vector in vectors.items())
        with self.database.writing() as db:
            db.executemany("replace into vectors values (?, ?, ?)", rows)
            db.execute("replace into edition values (1, ?)", (uuid.uuid4().hex,))

    def edition(self) -> str:
        """Return a token that changes whenever the stored vectors do."""
        return "".join(self.column("select token from edition")) or "empty"
