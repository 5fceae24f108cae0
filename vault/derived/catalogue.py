"""A cache of what the vault's files say, so that no operation has to read them all. It can be deleted at any time."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

from domain.errors import VaultError
from domain.note import split_frontmatter
from domain.tags import tag_key
from vault.obsidian import frontmatter
from vault.obsidian.notes import find_links, find_tags, key_tags
from vault.pages.ledger import Entry, Ledger, read_ledger
from vault.storage.disk import list_files, mark_in, parse_modified_time, read_text, signature
from vault.storage.disposable import connect
from vault.storage.names import ledger_path, name_key, stem

EDITION = 3  # raise it when what is cached changes, so that a new cache is made
_SCHEMA = """
CREATE TABLE IF NOT EXISTS pages (
    id TEXT PRIMARY KEY, path TEXT, recorded TEXT, signature TEXT, updated TEXT, entry TEXT, problem TEXT);
CREATE INDEX IF NOT EXISTS places ON pages (path, recorded, id);
CREATE INDEX IF NOT EXISTS ages ON pages (id, updated);
CREATE TABLE IF NOT EXISTS notes (path TEXT PRIMARY KEY, signature TEXT, mark TEXT);
CREATE TABLE IF NOT EXISTS keys (
    kind TEXT, value TEXT, owner TEXT, spelling TEXT, PRIMARY KEY (kind, value, owner)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS owners ON keys (owner, kind);
CREATE TABLE IF NOT EXISTS stamp (id INTEGER PRIMARY KEY, signature TEXT);
"""
_SIGNATURE = "SELECT signature FROM pages WHERE id = ?"


class Catalogue:
    """An SQLite cache of the vault's pages and notes, and of the keys by which they are looked up.

    In the table `pages`, `path` is where the file is now, and `recorded` is where its ledger says. Empty means deleted.
    The key `tag` holds a page's own tags. `under` and `note-tag` hold all by which Obsidian finds a file of ours, or a
    note of the user's.
    """

    def __init__(self, root: Path, database: sqlite3.Connection) -> None:
        self.root, self.database = root, database

    def column(self, query: str, *values: object) -> list[str]:
        return [row[0] for row in self.database.execute(query, values)]

    @contextmanager
    def writing(self) -> Iterator[None]:
        if self.database.in_transaction:
            yield
            return
        self.database.execute("BEGIN IMMEDIATE")
        with self.database:
            yield

    def refresh(self) -> None:
        """Update the cache for every ledger or page that has changed on disk."""
        stamp = signature(self.root / "meta/pages")
        ids = {name[:-5] for name in list_files(self.root / "meta/pages", ".json") if re.match(r"p-\w+\.json", name)}
        known = {row[0]: row[1:] for row in self.database.execute("SELECT id, path, signature FROM pages")}
        stale = ids ^ known.keys()
        stale |= {name for name, (path, seen) in known.items() if not path or seen != self._signature(name, path)}
        if stale or [stamp] != self.column("SELECT signature FROM stamp"):
            self.reread(stale, stamp)

    def refresh_places(self, files: Iterable[str] | None = None) -> None:
        """Update the cache for changed ledgers and, if `files` is given, for moved pages.

        It is quicker than `refresh`.
        """
        if [signature(self.root / "meta/pages")] != self.column("SELECT signature FROM stamp"):
            self.refresh()
        elif files is not None and (lost := self._list_page_paths().difference(files)):
            self.reread(name for path in lost for name in self.column("SELECT id FROM pages WHERE path = ?", path))

    def _list_page_paths(self) -> set[str]:
        joined = self.column("SELECT group_concat(path, '//') FROM pages")[0]  # much quicker than a row for each
        return set() if joined is None else set(joined.split("//"))

    def refresh_page(self, page_id: str) -> None:
        path = self.path(page_id)
        if not path or [self._signature(page_id, path)] != self.column(_SIGNATURE, page_id):
            self.reread([page_id])

    def _signature(self, page_id: str, path: str) -> str:
        return signature(f"{self.root}/{ledger_path(page_id)}") + "/" + signature(f"{self.root}/{path}")

    def reread(self, ids: Iterable[str], stamp: str | None = None) -> None:
        with self.writing():
            lost = [ledger for page_id in list(ids) if (ledger := self._reread(page_id))]
            if lost:
                self.refresh_notes()
            for ledger in lost:
                path = self.find_marked(ledger.id, ledger.path)
                seen = self._signature(ledger.id, path)
                self.put(ledger, path, read_text(self.root / path) or "" if path else "", seen)
            if stamp is not None:
                self.database.execute("REPLACE INTO stamp VALUES (1, ?)", (stamp,))

    def _reread(self, page_id: str) -> Ledger | None:
        """Cache one page again. Return its ledger if the file is not at the recorded path, and None otherwise."""
        self._forget("pages", "id", page_id)
        try:
            if not (ledger := read_ledger(self.root, page_id)):
                return None
            seen = self._signature(page_id, ledger.path)
            text = read_text(self.root / ledger.path)
        except (VaultError, OSError) as error:
            self.database.execute("INSERT INTO pages VALUES (?, '', '', '', '', '', ?)", (page_id, str(error)))
            return None
        if text is None or not ledger.owns(text):
            return ledger
        self.put(ledger, ledger.path, text, seen)
        return None

    def put(self, ledger: Ledger, path: str, markdown: str, seen: str = "") -> None:
        self._forget("pages", "id", ledger.id)
        self._forget("notes", "path", path)
        page = ledger.as_edited(markdown)
        entry = page.as_entry().model_copy(update={"path": path}).model_dump_json(fallback=str)
        row = (page.id, path, "" if page.missing else page.path, seen, page.updated.isoformat(), entry)
        self.database.execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, '')", row)
        if not path:
            return
        self._add_keys(page.id, "tag", ((tag_key(tag), tag) for tag in page.tags if not page.moved_to))
        if not page.moved_to:
            self._add_keys(page.id, "under", key_tags(find_tags(page.tags, frontmatter.split(markdown)[1])).items())
        self._add_links(page.id, markdown)
        keys = {
            "name": [page.title.casefold(), stem(path).casefold()],
            **page.lookup_keys(),
        }
        if ledger.is_stale(markdown):
            keys["state"] = ["merged"]  # like a page that git has merged, it is rendered again by the next write
        for kind, values in keys.items():
            self._add_keys(page.id, kind, ((value, "") for value in values))

    def refresh_notes(self, files: Iterable[str] | None = None) -> None:
        """Update the cache for the Markdown files that are not pages. Captures and run notes are skipped by default."""
        others = set(list_files(self.root) if files is None else files) - self._list_page_paths()
        now = {path: signature(f"{self.root}/{path}") for path in others}
        known = dict(self.database.execute("SELECT path, signature FROM notes"))
        if stale := {path for path, _ in now.items() ^ known.items()}:
            with self.writing():
                for path in stale:
                    self._forget("notes", "path", path)
                    if path in now:
                        self._put_note(path, now[path])

    def _put_note(self, path: str, seen: str) -> None:
        try:
            text = read_text(self.root / path) or ""
        except OSError:
            return  # a note that cannot be read has no tags or links to offer
        mark = mark_in(text)
        self.database.execute("INSERT INTO notes VALUES (?, ?, ?)", (path, seen, mark))
        if mark not in ("index", "log"):  # these two link to everything, and change with every commit
            self._add_links(path, text)
        if mark not in ("index", "log", "capture", "note"):
            properties, body = split_frontmatter(text)
            tags = key_tags(find_tags(properties.get("tags"), body))
            self._add_keys(path, "under" if mark else "note-tag", tags.items())

    def _add_links(self, owner: str, markdown: str) -> None:
        """Key the file by each name that it links to. The spelling holds the targets as written, one on each line."""
        targets: dict[str, list[str]] = {}
        for target in dict.fromkeys(find_links(markdown)):
            targets.setdefault(name_key(target), []).append(target)
        self._add_keys(owner, "link", ((name, "\n".join(each)) for name, each in targets.items()))

    def _add_keys(self, owner: str, kind: str, pairs: Iterable[tuple[str, str]]) -> None:
        rows = ((kind, value, owner, spelling) for value, spelling in pairs if value)
        self.database.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?, ?, ?)", rows)

    def _forget(self, table: str, key: str, owner: str) -> None:
        self.database.execute(f"DELETE FROM {table} WHERE {key} = ?", (owner,))
        self.database.execute("DELETE FROM keys WHERE owner = ?", (owner,))

    def find_marked(self, mark: str, recorded: str) -> str:
        """Return the path of the moved file that carries this id, or "" if there is none.

        Among copies, the original is taken to be the one still in that folder, or else the one written first.
        """
        rows = self.database.execute("SELECT path, signature FROM notes WHERE mark = ?", (mark,))
        folder = recorded.rpartition("/")[0]
        ranked = ((path.rpartition("/")[0] != folder, parse_modified_time(seen), path) for path, seen in rows)
        return min(ranked, default=(0, 0, ""))[2]

    def copies(self) -> dict[str, str]:
        """Return the path of each copy of a page (a second file with its id), mapped to the page's own path."""
        query = "SELECT n.path, p.path FROM notes AS n JOIN pages AS p ON mark = id WHERE p.path NOT IN ('', n.path)"
        return dict(self.database.execute(query))

    def owners(self, kind: str, value: str) -> list[str]:
        return self.column("SELECT owner FROM keys WHERE kind = ? AND value = ?", kind, value)

    def list_links(self, name: str) -> list[tuple[str, str]]:
        """Return the linking file's path and the target as written, for each link to a file with this `name_key`."""
        rows = self.database.execute("SELECT owner, spelling FROM keys WHERE kind = 'link' AND value = ?", (name,))
        return [(self.path(owner) or owner, target) for owner, targets in rows for target in targets.split("\n")]

    def count_due(self, today: date) -> int:
        return int(self.column("SELECT count(*) FROM keys WHERE kind = 'review' AND value <= ?", str(today))[0])

    def list_citations(self) -> list[tuple[str, str, str]]:
        """Return the page's id, the origin and the document's id for each document that a page cites."""
        rows = self.database.execute("SELECT owner, value FROM keys WHERE kind = 'source'")
        return [(page, *key.rsplit("\n", 1)) for page, key in rows]

    def signatures(self) -> dict[str, str]:
        """Return a string for each existing page that changes with its ledger or its file, by the page's id."""
        return dict(self.database.execute("SELECT id, signature FROM pages WHERE path != ''"))

    def path(self, page_id: str) -> str:
        return next(iter(self.column("SELECT path FROM pages WHERE id = ?", page_id)), "")

    def entry(self, page_id: str) -> Entry | None:
        rows = self.column("SELECT entry FROM pages WHERE id = ? AND path != ''", page_id)
        return Entry.model_validate_json(rows[0]) if rows else None

    def entries(self) -> list[Entry]:
        """Return the entries of all existing pages, the most recently updated first. Signposts are left out."""
        rows = self.column("SELECT entry FROM pages WHERE path != '' ORDER BY updated DESC, id")
        return [entry for row in rows if not (entry := Entry.model_validate_json(row)).moved_to]

    def problems(self) -> dict[str, str]:
        """Return the error for each ledger that cannot be read, by page id."""
        return dict(self.database.execute("SELECT id, problem FROM pages WHERE path = '' AND problem != ''"))


@contextmanager
def open_catalogue(root: Path, file: Path | None) -> Iterator[Catalogue]:
    try:
        with closing(connect(file, _SCHEMA)) as database:
            yield Catalogue(root, database)
    except sqlite3.DatabaseError as error:
        raise VaultError(f"Cannot use the cache {file}: {error}. Free some space or delete it, then retry.") from error
