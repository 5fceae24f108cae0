"""Keyword search over passages, on SQLite FTS5.

A collection is a named set of entries: a folder's files, the pages that a run has read, the vault's pages.
A document is stored once, however many entries hold it.
"""

import json
import math
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from domain.paper import Paper
from domain.source import Document, Hit, Listed, Passage
from domain.text import digest, terms, words
from tools.index.database import Database

_SHIFT = 28  # a passage's rowid is its document's key, then its number
_MAX_TERMS = 64
_K1, _B = 2.5, 0.75  # BM25's saturation and length normalisation, for whole documents
_KEEP_SECONDS = 30 * 86_400
_SCHEMA = """
create table if not exists documents (key integer primary key, id text unique, title text, layout text, size integer,
                                      seen real);
create table if not exists passages (key integer primary key, passage text);
create table if not exists entries (collection text, origin text, stamp text, document integer, published text,
                                    problem text, primary key (collection, origin)) without rowid;
create index if not exists entries_by_document on entries (document, collection);
create table if not exists details (document integer, origin text, status text, words integer,
                                    primary key (document, origin)) without rowid;
create table if not exists papers (document integer primary key, paper text);
create table if not exists collections (name text primary key, used real);
create virtual table if not exists terms using fts5(
    title, headings, body, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'");
"""
_IN_COLLECTIONS = """collection in (select value from json_each(:collections))
    and origin not in (select value from json_each(:hidden))"""
_VISIBLE = f"select document from entries where {_IN_COLLECTIONS} and document is not null"
_CHOSEN = "from documents where id in (select value from json_each(:within))"
_NARROWED = "(:within = '[]' or id in (select value from json_each(:within)))"
# The bounds let FTS5 skip the rest of the index.
_WITHIN = f"""and rowid >> {_SHIFT} in (select key {_CHOSEN})
    and rowid between (select min(key) << {_SHIFT} {_CHOSEN}) and (select (max(key) + 1) << {_SHIFT} {_CHOSEN})"""
# Asked for each match rather than listed up front, so that a query's cost does not grow with the collection.
_MATCHING = f"""from terms where terms match :match and exists
    (select 1 from entries where document = terms.rowid >> {_SHIFT} and +{_IN_COLLECTIONS})"""


class Entry(NamedTuple):
    """One file or page. `stamp` changes when it does; an unreadable one has a `problem` and no document."""

    origin: str
    stamp: str
    document: Document | None
    problem: str = ""


def _join_words(text: str) -> str:
    return " ".join(words(text))


def _quote_phrase(text: str) -> str:
    """Return the text as a quoted FTS5 phrase. A lone CJK character becomes a prefix, as pairs are what is stored."""
    spaced = _join_words(text)
    return f'"{spaced}"' + ("*" if len(spaced) == 1 and spaced >= "\u3040" else "")


def _compute_row_range(key: int) -> tuple[int, int]:
    return key << _SHIFT, ((key + 1) << _SHIFT) - 1


class PassageIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._database = Database(folder / "passages-2.sqlite", _SCHEMA)
        self.hidden: list[str] = []  # origins that this reader's queries pass over; other readers still see them

    def _bind_scope(self, collections: Sequence[str]) -> dict[str, str]:
        return {"collections": json.dumps(list(collections)), "hidden": json.dumps(self.hidden)}

    def updating(self, collection: str) -> AbstractContextManager[object]:
        """Return a lock to hold while updating the collection, so that two runs do not read the same files."""
        from filelock import FileLock

        with self._database.writing() as db:
            db.execute("replace into collections values (?, ?)", (collection, time.time()))
        return FileLock(self._folder / f"update-{digest(collection, length=2)}.lock")

    def stamps(self, collection: str) -> dict[str, str]:
        """Return the stamp of each of the collection's entries, by origin."""
        with self._database.reading() as db:
            return dict(db.execute("select origin, stamp from entries where collection = ?", (collection,)))

    def source_at(self, collections: Sequence[str], origin: str, stamp: str | None = None) -> str | None:
        """Return the id of the document at this origin, or None. If a stamp is given, the entry's must match it."""
        query = f"""select id from entries join documents on key = document
                    where {_IN_COLLECTIONS} and origin = :origin and stamp = coalesce(:stamp, stamp)"""
        values = {**self._bind_scope(collections), "origin": origin, "stamp": stamp}
        with self._database.reading() as db:
            found = db.execute(query, values).fetchone()
        return str(found[0]) if found else None

    def find_copies(self, collections: Sequence[str], origins: Iterable[str]) -> set[str]:
        """Return every origin in the collections, hidden or not, that holds the same document as one of these."""
        query = """with own as (select origin, document from entries
                                where collection in (select value from json_each(:collections)))
                   select origin from own where document in
                   (select document from own where origin in (select value from json_each(:origins)))"""
        values = {"collections": json.dumps(list(collections)), "origins": json.dumps(list(origins))}
        with self._database.reading() as db:
            return {origin for (origin,) in db.execute(query, values)}

    def problems(self, collection: str) -> dict[str, str]:
        """Return why entries could not be read, by origin."""
        query = "select origin, problem from entries where collection = ? and problem != '' order by origin"
        with self._database.reading() as db:
            return dict(db.execute(query, (collection,)))

    def put(self, collection: str, entries: Iterable[Entry]) -> None:
        with self._database.writing() as db:
            db.execute("replace into collections values (?, ?)", (collection, time.time()))
            for origin, stamp, document, problem in entries:
                _release(db, collection, origin)
                key = _store(db, document) if document else None
                published = document.published.isoformat() if document and document.published else None
                row = (collection, origin, stamp, key, published, problem)
                db.execute("insert into entries values (?, ?, ?, ?, ?, ?)", row)
                if document:
                    details = (key, origin, document.status, sum(len(p.text.split()) for p in document.passages))
                    db.execute("replace into details values (?, ?, ?, ?)", details)
                    paper = document.paper and document.paper.model_dump_json(exclude_defaults=True)
                    db.execute("replace into papers values (?, ?)", (key, paper))

    def remove(self, collection: str, origins: Iterable[str]) -> None:
        with self._database.writing() as db:
            for origin in origins:
                _release(db, collection, origin)

    def prune(self, max_age: float = _KEEP_SECONDS) -> None:
        """Forget collections that have not been used, and documents that no entry has held, for that many seconds."""
        before = (time.time() - max_age,)
        with self._database.writing() as db:
            db.execute("delete from entries where collection in (select name from collections where used < ?)", before)
            db.execute("delete from collections where used < ?", before)
            unheld = (
                "select key from documents where seen < ? and not exists (select 1 from entries where document = key)"
            )
            for (key,) in db.execute(unheld, before).fetchall():
                _erase(db, key)
                db.execute("delete from documents where key = ?", (key,))
                db.execute("delete from details where document = ?", (key,))
                db.execute("delete from papers where document = ?", (key,))

    def search(self, collections: Sequence[str], query: str, limit: int, within: Sequence[str] = ()) -> list[Hit]:
        """Return passages with any of the query's words, best first by BM25. `within` limits it to document ids."""
        wanted = (terms(query) or words(query))[:_MAX_TERMS]
        if not wanted:
            return []
        narrowed = _WITHIN if within else ""
        ranking = f"select rowid, -bm25(terms) as score {_MATCHING} {narrowed} order by score desc, rowid limit :limit"
        values = {
            "match": " OR ".join(map(_quote_phrase, wanted)),
            **self._bind_scope(collections),
            "within": json.dumps(list(within)),
            "limit": limit,
        }
        found = f"""select id, (select min(origin) from entries where document = d.key and +{_IN_COLLECTIONS}),
                           title, passage, score
                    from ({ranking}) r cross join passages p on p.key = r.rowid
                    cross join documents d on d.key = r.rowid >> {_SHIFT} order by score desc, id, p.key"""
        with self._database.reading() as db:
            return _parse_hits(db.execute(found, values))

    def scan(
        self, collections: Sequence[str], matches: Callable[[str], bool], limit: int, within: Sequence[str] = ()
    ) -> list[Hit]:
        """Return the passages whose text or nearest heading matches, by origin and in order. It reads them all."""
        query = f"""select id, origin, title, passage, 0
                    from (select document, min(origin) as origin from entries where {_IN_COLLECTIONS} group by 1)
                    cross join documents d on d.key = document
                    cross join passages p on p.key between d.key << {_SHIFT} and ((d.key + 1) << {_SHIFT}) - 1
                    where {_NARROWED} and matches(coalesce(json_extract(passage, '$.headings[#-1]'), '')
                                                  || ' ¶ ' || json_extract(passage, '$.text'))
                    order by origin, p.key limit :limit"""
        values = {**self._bind_scope(collections), "within": json.dumps(list(within)), "limit": limit}
        with self._database.reading() as db:
            db.create_function("matches", 1, matches)
            return _parse_hits(db.execute(query, values))

    def catalog(self, collections: Sequence[str], within: Sequence[str] = ()) -> list[Listed]:
        """List the collections' documents, sorted by origin."""
        query = f"""select distinct id, origin, title, coalesce(words, 0), published, coalesce(status, '')
                    from entries join documents on key = document left join details using (document, origin)
                    where {_IN_COLLECTIONS} and {_NARROWED} order by origin"""
        values = {**self._bind_scope(collections), "within": json.dumps(list(within))}
        with self._database.reading() as db:
            rows = db.execute(query, values).fetchall()
        return [Listed(**dict(zip(Listed.model_fields, row, strict=True))) for row in rows]

    def status_of(self, source: str, origin: str) -> str | None:
        """Return the status, such as "draft", that the document last declared at this origin, or None."""
        query = "select status from documents join details on document = key where id = ? and origin = ?"
        with self._database.reading() as db:
            found = db.execute(query, (source, origin)).fetchone()
        return str(found[0]) if found else None

    def history(self, prefix: str) -> list[tuple[str, str]]:
        """Return the id and origin of each stored document whose id has this prefix, even an outdated one."""
        query = """select id, origin from documents join details on document = key where id between :id and :id || 'g'
                   union select id, origin from documents join entries on document = key
                   where id between :id and :id || 'g'"""
        with self._database.reading() as db:
            return db.execute(query, {"id": prefix}).fetchall()

    def rank_documents(self, collections: Sequence[str], query: str, limit: int) -> dict[str, float]:
        """Return whole documents' BM25 scores by id, best first. A word counts once for each passage with it."""
        values = self._bind_scope(collections)
        counting = f"select rowid >> {_SHIFT}, count(*) from terms where terms match ? group by 1"
        with self._database.reading() as db:
            listed = db.execute(f"select key, id, size from documents where key in ({_VISIBLE})", values).fetchall()
            postings = [db.execute(counting, (_quote_phrase(term),)).fetchall() for term in terms(query)[:_MAX_TERMS]]
        ids, sizes = {key: source for key, source, _ in listed}, {key: size for key, _, size in listed}
        usual = sum(sizes.values()) / max(len(sizes), 1)
        scores: defaultdict[str, float] = defaultdict(float)
        for posting in postings:
            matching = [(key, count) for key, count in posting if key in ids]
            idf = math.log(1 + (len(ids) - len(matching) + 0.5) / (len(matching) + 0.5))
            for key, count in matching:
                scores[ids[key]] += idf * count / (count + _K1 * (1 - _B + _B * sizes[key] / usual))
        return dict(sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))[:limit])

    def mentions(self, collections: Sequence[str], phrase: str) -> int:
        """Count the passages that hold the phrase, in any inflection, or whose title or headings do."""
        values = {"match": _quote_phrase(phrase), **self._bind_scope(collections)}
        with self._database.reading() as db:
            return int(db.execute(f"select count(*) {_MATCHING}", values).fetchone()[0])

    def size(self, collections: Sequence[str]) -> int:
        """Count the passages in the collections."""
        query = f"select total(size) from documents where key in ({_VISIBLE})"
        with self._database.reading() as db:
            return int(db.execute(query, self._bind_scope(collections)).fetchone()[0])

    def document(self, collections: Sequence[str], source: str, origin: str | None = None) -> Document | None:
        """Return the document with this id, or None. Given `origin`, it is found even outside the collections."""
        query = f"""select key, title, origin, published from documents left join entries
                    on document = key and +{_IN_COLLECTIONS} where id = :id order by origin = :origin desc, origin"""
        values = {**self._bind_scope(collections), "id": source, "origin": origin}
        with self._database.reading() as db:
            key, title, held_at, published = db.execute(query, values).fetchone() or (None,) * 4
            if key is None or not (origin := origin or held_at):
                return None
            rows = db.execute(
                "select passage from passages where key between ? and ?", _compute_row_range(key)
            ).fetchall()
            (stated,) = db.execute("select max(paper) from papers where document = ?", (key,)).fetchone()
        status, paper = self.status_of(source, origin) or "", Paper.model_validate_json(stated) if stated else None
        passages = tuple(Passage.model_validate_json(passage) for (passage,) in rows)
        return Document(origin=origin, title=title, passages=passages, published=published, status=status, paper=paper)


def _parse_hits(rows: sqlite3.Cursor) -> list[Hit]:
    return [
        Hit(source=source, origin=origin, title=title, passage=Passage.model_validate_json(passage), score=score)
        for source, origin, title, passage, score in rows
    ]


def _release(db: sqlite3.Connection, collection: str, origin: str) -> None:
    """Drop an entry. Its document stays until it is pruned, because a run may have been shown it."""
    entry = "from entries where collection = ? and origin = ?"
    db.execute(
        f"update documents set seen = ? where key = (select document {entry})", (time.time(), collection, origin)
    )
    db.execute(f"delete {entry}", (collection, origin))


def _store(db: sqlite3.Connection, document: Document) -> int:
    stored = [passage.model_dump_json(exclude_defaults=True) for passage in document.passages]
    layout = digest(*stored)  # the id leaves out headings and page numbers, which an edit may change alone
    row = (document.id, document.title, len(stored), time.time())
    db.execute("insert or ignore into documents (id, title, size, seen) values (?, ?, ?, ?)", row)
    key, known = db.execute("select key, layout from documents where id = ?", (document.id,)).fetchone()
    if known != layout:
        if known:
            _erase(db, key)
        db.execute("update documents set layout = ? where key = ?", (layout, key))
        first, title = key << _SHIFT, _join_words(document.title)
        db.executemany("insert into passages values (?, ?)", enumerate(stored, first + 1))
        db.executemany(
            "insert into terms (rowid, title, headings, body) values (?, ?, ?, ?)",
            (
                (first + p.number, title, _join_words(" ".join((*p.headings, *p.columns))), _join_words(p.text))
                for p in document.passages
                if not p.is_header  # its words are found through its rows
            ),
        )
    return int(key)


def _erase(db: sqlite3.Connection, key: int) -> None:
    db.execute("delete from passages where key between ? and ?", _compute_row_range(key))
    db.execute("delete from terms where rowid between ? and ?", _compute_row_range(key))
