"""What one run may cite: its folders and files, and the web pages that it has read itself."""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from domain.addresses import has_lost_credentials, strip_credentials
from domain.errors import NotFoundError, UnreadableError
from domain.protocols import Cache, Journal, Library
from domain.records import Table
from domain.settings import Settings
from domain.source import PROVIDERS, Document, Gathered, Hit, Listed, Phase
from domain.text import digest
from tools.bibliographies import Bibliographies
from tools.folder_scan import FolderScan
from tools.index import Entry, PassageIndex
from tools.permits import find_permitted, is_offline, permit_addresses
from tools.reading import make_stamp, read_file
from tools.reading.admission import explain_link_refusal
from tools.reading.masking import mask_document
from tools.source_names import find_origin, is_url, list_roots, shorten_origin

if TYPE_CHECKING:
    from tools.web import Web


@dataclass(frozen=True)
class _Page:
    id: str


@dataclass(frozen=True)
class _File:
    key: str  # of its text in the cache
    origin: str
    is_masked: bool = False  # earlier releases kept the text as it was


_DOCUMENTS = Table("library.document", Document, sparse=True)  # by id
_FILES = Table("library.file", _File)  # by id
_PAGES = Table("library.page", _Page)  # by address
_TRIED = Table("library.named", dict[str, bool])  # by address


def open_library(
    sources: Sequence[str],
    settings: Settings,
    cache: Cache,
    journal: Journal,
    is_ours: Callable[[Path], bool],
    refresh: bool = False,
    patience: float | None = None,
    struck: Sequence[str] = (),
) -> Library:
    """Return a run's library over provider names, URLs and absolute paths. Nothing is read until it is needed.

    With `patience`, it waits only that many seconds for its folders, and then answers from what has been read.
    The documents named in `struck` are no part of it.
    """
    return _RunLibrary(sources, settings, cache, journal, is_ours, refresh, patience, struck)


class _RunLibrary:
    def __init__(
        self,
        sources: Sequence[str],
        settings: Settings,
        cache: Cache,
        journal: Journal,
        is_ours: Callable[[Path], bool],
        refresh: bool,
        patience: float | None,
        struck: Sequence[str],
    ) -> None:
        if settings.state is None:
            raise ValueError("settings.state must be set before a library is opened")
        self._settings, self._cache, self._journal = settings, cache, journal
        self._is_ours, self._refresh = is_ours, refresh
        self._providers = [source for source in sources if source in PROVIDERS]
        self._urls = {strip_credentials(source): source for source in sources if is_url(source)}
        self._roots = list_roots(sources)
        self._index = PassageIndex(settings.state / "index")
        self._folders = FolderScan(self._roots, self._index, settings, journal, is_ours, patience, struck)
        self._pages = f"run:{journal.run_id}"
        self._origins: dict[str, str] = {}  # of every document shown, by id
        self._documents: dict[str, Document] = {}
        self._asked: dict[str, str] = {}  # the file that was last asked for by name, by its document's id
        self._lock = threading.RLock()
        self._is_ready = False
        self._mentions: dict[str, int] = {}
        self._bibliographies = Bibliographies(self._roots, settings, journal.warn)
        self._failures: dict[str, str] = {}  # why a file that was asked for could not be read, by path

    @property
    def online(self) -> bool:
        return bool(self._providers)

    def gather(self, queries: Sequence[str], phase: Phase = "survey") -> Gathered:
        if not self.online or is_offline(self._journal):
            return Gathered()
        addresses, documents = self._web.gather(queries, phase)
        permit_addresses(self._journal, addresses)
        self._store_pages(documents)
        return Gathered(addresses=addresses, read=[document.origin for document in documents])

    def read(self, origins: Sequence[str]) -> list[Document]:
        origins = [origin for origin in origins if not self.is_struck(origin)]
        asked = [origin for origin in origins if is_url(origin) and not is_offline(self._journal)]
        urls = [url for url in map(self._restore_credentials, asked) if url]
        pages = self._web.read(urls) if urls else []
        self._store_pages(pages)
        files = [self._read_file(Path(origin)) for origin in origins if not is_url(origin)]
        return pages + [document for document in files if document]

    def fetch(self, addresses: Sequence[str]) -> dict[str, Document | UnreadableError]:
        whole = {each: self._urls.get(each, each) for each in addresses if not is_offline(self._journal)}
        readable = [url for url in whole.values() if not has_lost_credentials(url)]
        readings = self._web.read_each(readable) if readable else {}
        self._store_pages([each for each in readings.values() if isinstance(each, Document)])
        keyed = UnreadableError("its address holds a key, which is sent only if you name the whole address as a source")
        return {address: readings.get(url, keyed) for address, url in whole.items()}

    def _restore_credentials(self, address: str) -> str | None:
        """Return the address with its credentials put back, or warn and return None if they were not kept."""
        if not has_lost_credentials(address):
            return address
        if not (whole := self._urls.get(address) or find_permitted(self._journal, address)):
            self._journal.warn(f"Skipped {address}: its credentials are not kept. Name the whole address as a source.")
        return whole

    def search(self, query: str, limit: int, within: Sequence[str] = ()) -> list[Hit]:
        return self._record_origins(self._index.search(self._prepare_collections(), query, limit, within))

    def scan(self, matches: Callable[[str], bool], limit: int, within: Sequence[str] = ()) -> list[Hit]:
        return self._record_origins(self._index.scan(self._prepare_collections(), matches, limit, within))

    def catalog(self, within: Sequence[str] = ()) -> list[Listed]:
        return self._index.catalog(self._prepare_collections(), within)

    def history(self, prefix: str) -> list[tuple[str, str]]:
        return self._index.history(prefix)

    def _record_origins(self, hits: list[Hit]) -> list[Hit]:
        hits = list(map(self._name_asked_file, hits))
        self._origins.update((hit.source, hit.origin) for hit in hits)
        return hits

    def _name_asked_file(self, hit: Hit) -> Hit:
        asked = self._asked.get(hit.source, hit.origin)
        if asked == hit.origin or self._index.source_at(self._prepare_collections(), asked) != hit.source:
            return hit
        return hit.model_copy(update={"origin": asked})

    def rank_documents(self, query: str, limit: int) -> dict[str, float]:
        return self._index.rank_documents(self._prepare_collections(), query, limit)

    def mentions(self, phrase: str) -> int:
        with self._lock:
            if phrase not in self._mentions:
                self._mentions[phrase] = self._index.mentions(self._prepare_collections(), phrase)
            return self._mentions[phrase]

    def size(self) -> int:
        return self._index.size(self._prepare_collections())

    def document(self, source: str, origin: str | None = None) -> Document:
        if source not in self._documents:
            if origin:
                self._origins.setdefault(source, origin)
            self._documents[source] = self._bibliographies.describe(self._load_document(source))
        return self._documents[source]

    def adopt(self, document: Document) -> None:
        if not self._journal.load(_DOCUMENTS[document.id]):
            self._journal.save(_DOCUMENTS[document.id], document)

    def covers(self, origin: str) -> bool:
        if self.is_struck(origin):
            return False
        if is_url(origin):
            return self.online or strip_credentials(origin) in self._urls or bool(self._journal.load(_PAGES[origin]))
        return ".." not in Path(origin).parts and any(map(Path(origin).is_relative_to, self._roots))

    def is_struck(self, origin: str) -> bool:
        return origin in self._folders.struck

    def name_of(self, origin: str) -> str:
        return shorten_origin(self._roots, origin)

    def origin_of(self, name: str) -> str | None:
        return find_origin(self._roots, self._folders.list_stamps(), name)

    def find(self, name: str) -> Document:
        if not self._is_ready and (document := self._find_indexed(name)):
            return document
        origin = name if is_url(name) else self.origin_of(name.partition("#")[0]) or self.origin_of(name)
        if origin and self.is_struck(origin):
            raise NotFoundError(f"The user struck {name} from the plan. Use another source.")
        if origin is None or not self.covers(origin):
            self._refuse_skipped(name)
            raise NotFoundError(f"{name} is not among this run's sources. Use a name from the list of documents.")
        if source := self._index.source_at(self._prepare_collections(), origin):
            return self._open_asked(source, origin)
        if not (read := self.read([self._require_permitted(origin) if is_url(origin) else origin])):
            self._refuse_skipped(origin)
            raise NotFoundError(f"{name} cannot be read; the run's warnings say why. Use another source.")
        return read[0]

    def _open_asked(self, source: str, origin: str) -> Document:
        """Return the document at this origin. Files with the same text share an id, which now stands for this one."""
        document = self.document(source, origin)
        if is_url(origin):
            return document
        self._asked[source] = origin
        if document.origin != origin and (own := self._index.document(list(map(str, self._roots)), source, origin)):
            self._store_file(own)
            document = self._documents[source] = self._bibliographies.describe(own)
        return document

    def _require_permitted(self, address: str) -> str:
        if whole := self._urls.get(strip_credentials(address)) or find_permitted(self._journal, address):
            return whole
        raise NotFoundError("Only an address from the user's note, a search result or a source can be read.")

    def _refuse_skipped(self, name: str) -> None:
        """Raise `NotFoundError` with the reason, if this is a file that the scan left out or could not read."""
        for root, listing in self._folders.listings.items():
            for path in (root / name, root.parent / name):
                if self.covers(str(path)) and path.is_relative_to(root) and os.path.lexists(path):
                    reason = (self._index.problems(str(root)) | self._failures).get(str(path)) or listing.explain(path)
                    if reason:
                        raise NotFoundError(f"{self.name_of(str(path))} was skipped: {reason.rstrip('.')}.")

    def fingerprint(self) -> str:
        with self._lock:
            self._mentions = {}
            stamps = self._folders.list_stamps(afresh=True)  # the files may have changed while the run waited
            return digest(*(f"{path} {stamp}" for path, stamp in sorted(stamps.items())))

    @cached_property
    def _web(self) -> "Web":
        from tools.web import Web  # imported late: a run over folders needs no HTTP client

        only_urls = () if self._roots else list(self._urls.values())
        return Web(self._providers, self._settings, self._cache, self._journal, self._refresh, only_urls=only_urls)

    def _prepare_collections(self) -> list[str]:
        """Return the names of the run's collections in the index, and fill them on first use."""
        with self._lock:
            if not self._is_ready:
                self._folders.list_stamps()
                self._restore_pages()
                self._is_ready = not (self._urls and is_offline(self._journal))  # those are read after approval
            if self._folders.follow_update():
                self._mentions.clear()
        return [*map(str, self._roots), self._pages]

    def count_unread(self) -> int:
        return self._folders.unread

    def _restore_pages(self) -> None:
        """Index again the run's web pages that the index lacks, and read the named URLs that were not yet tried."""
        pages = self._journal.load_all(_PAGES)
        indexed = self._index.stamps(self._pages)
        if lost := [page.id for origin, page in pages.items() if indexed.get(origin) != page.id]:
            self._index_pages([self._load_document(source) for source in lost])
        if unread := [url for url in self._urls.values() if not self._journal.load(_TRIED[url])]:
            read = self.read(unread)
            for url in unread if read else ():
                self._journal.save(_TRIED[url], {"tried": True})

    def _store_pages(self, pages: Sequence[Document]) -> None:
        for page in pages:
            self.adopt(page)
            self._journal.save(_PAGES[page.origin], _Page(page.id))
        if pages:
            self._index_pages(pages)

    def _index_pages(self, pages: Sequence[Document]) -> None:
        self._index.put(self._pages, [Entry(page.origin, page.id, page) for page in pages])
        self._index.prune()
        with self._lock:
            self._mentions.clear()

    def _read_file(self, path: Path) -> Document | None:
        if not self.covers(str(path)) or self._is_ours(path) or self._folders.note.is_in(path):
            return None
        if document := self._find_unchanged(path):
            return document
        try:
            self._require_inside(path)
            document = read_file(path, self._settings)
        except UnreadableError as error:
            self._failures[str(path)] = str(error)
            self._journal.warn(f"Skipped {path}: {str(error).rstrip('.')}.")
            return None
        self._store_file(document)
        return self._documents.setdefault(document.id, self._bibliographies.describe(document))

    def _require_inside(self, path: Path) -> None:
        """Raise `UnreadableError` if the path leads out of the source folders, or to a hidden or secret file."""
        refusals = [explain_link_refusal(path, root) for root in self._roots if path.is_relative_to(root)]
        if all(refusals):
            raise UnreadableError(refusals[0])

    def _find_indexed(self, name: str) -> Document | None:
        """Return the named file from the index without a new scan, or None if it changed since this run's scan."""
        for root in self._roots:
            for path in (root / name, root.parent / name):
                if os.path.isfile(path) and self.covers(str(path)) and not self._folders.note.is_in(path):  # noqa: PTH113
                    source = self._index.source_at([str(root)], str(path), make_stamp(path.stat(), self._settings))
                    is_known = source and self._folders.has_scanned(root)
                    return self._open_asked(source, str(path)) if source and is_known else None
        return None

    def _find_unchanged(self, path: Path) -> Document | None:
        """Return the file's already loaded document, or None if there is none or the file has changed."""
        held = [document for document in list(self._documents.values()) if document.origin == str(path)]
        if (
            len(held) != 1
            or self._index.source_at(self._prepare_collections(), str(path)) != held[0].id
            or not path.is_file()
        ):
            return None
        scanned = self._folders.list_stamps().get(str(path))
        return held[0] if make_stamp(path.stat(), self._settings) == scanned else None

    def _load_document(self, source: str) -> Document:
        """Load a document by its id from the journal, the cache or the index, or raise `NotFoundError`."""
        if page := self._journal.load(_DOCUMENTS[source]):
            return page
        if (kept := self._journal.load(_FILES[source])) and (body := self._cache.get("document", kept.key)):
            status = self._index.status_of(source, kept.origin)  # it can change while the words stay the same
            stored = Document.model_validate(body if status is None else body | {"status": status})
            if kept.is_masked or mask_document(stored) is stored:
                return stored
            raise NotFoundError(f"{kept.origin} was read before keys and passwords were masked. Start a new run.")
        origin = kept.origin if kept else self._origins.get(source)
        indexed = self._index.document([*map(str, self._roots), self._pages], source, origin) if origin else None
        if document := indexed or self._index.document(self._prepare_collections(), source, origin):
            self._store_file(document)
            return document
        raise NotFoundError(f"The source {origin or source} has changed or gone since it was read. Start a new run.")

    def _store_file(self, document: Document) -> None:
        """Save a file's text in the run store, once for all runs, so that it outlives the file and the index."""
        key = digest(
            document.id, document.origin, str(document.published), document.status, str(document.paper), length=32
        )
        if self._cache.get("document", key) is None:
            self._cache.put("document", key, document.model_dump(mode="json", exclude_defaults=True))
        self._journal.save(_FILES[document.id], _File(key, document.origin, is_masked=True))
