"""The researcher's tools, over one run's library and the vault."""

import posixpath
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from domain.claim import Evidence
from domain.decoding import clean
from domain.errors import InputError, NotFoundError, VaultError
from domain.protocols import Cache, Encoders, Journal
from domain.settings import Settings
from domain.source import Document, Listed, Passage
from domain.text import stem, stems, terms
from tools.index import CachedEncoders
from tools.library import open_library
from tools.lookup.documents import filter_documents, find_document, is_pattern, list_documents
from tools.lookup.references import References, is_reference, parse_range
from tools.lookup.replies import Catalog, Entry, Excerpt, Known, Outline, Reading, Recollection, Results
from tools.lookup.searching import Searcher, check_queries
from tools.lookup.sections import add_neighbours, find_passages, find_section, format_path, list_sections
from tools.lookup.trimming import fit
from tools.permits import permit_links
from vault.statuses import Statuses

if TYPE_CHECKING:
    from vault.reader import VaultReader
    from vault.store import Vault

PAGE_CHARACTERS = 9000
_SEARCH_CHARACTERS = 18_000  # with its headings, a reply stays under what assistants' shells cut off
_OUTLINED = 120
_WITHDRAWN = "(The user has since made this passage private.)"


class Lookup:
    """The researcher's tools. Passages whose references are in `sent` were shown before, and come back shortened.

    The vault and the encoders are imported on first use, so that a command which only reads starts quickly.
    """

    def __init__(
        self,
        sources: Sequence[str],
        settings: Settings,
        cache: Cache,
        journal: Journal,
        refresh: bool,
        patience: float | None = None,
        struck: Sequence[str] = (),
    ) -> None:
        self.settings, self.journal, self._has_sources = settings, journal, bool(sources)
        self.library = open_library(
            sources, settings, cache, journal, lambda path: self._pages.is_ours(path), refresh, patience, struck
        )
        self.references = References(self.library, journal)

    @cached_property
    def vault(self) -> "Vault":
        from vault.store import Vault

        return Vault(self.settings)

    @cached_property
    def _pages(self) -> "VaultReader":
        from vault.reader import VaultReader

        return VaultReader(self.settings)

    @cached_property
    def encoders(self) -> Encoders:
        return open_encoders(self.settings)

    def documents(self, match: str = "", offset: int = 0) -> Catalog:
        return list_documents(self.library, Statuses(self.settings.vault), clean(match), offset)

    def search(
        self,
        queries: Sequence[str],
        limit: int | None = None,
        within: str = "",
        exact: bool = False,
        offset: int = 0,
        sent: Collection[str] = (),
        characters: int = _SEARCH_CHARACTERS,
        papers: bool = False,
    ) -> Results:
        """Return the passages that match each query.

        `within` is a document, a folder or a pattern. With `exact`, or in double quotes, a query is a phrase.
        With `papers`, the source `web` also asks the indexes of scholarly papers.
        """
        results = Results(passages=[], queries=check_queries(queries, offset))
        searcher = Searcher(self.library, lambda: self.encoders, within, self._narrow(within), results.warnings)
        if not within:
            self.library.gather(results.queries, "extract" if papers else "survey")
        had, statuses = set(sent), Statuses(self.settings.vault)
        for query in results.queries:
            hits, search = searcher.run(query, exact, limit, offset)
            results.searches.append(search)
            listed = {each.origin: each for each in self.library.catalog([hit.source for hit in hits])} if hits else {}
            for hit in hits:
                about = listed.get(hit.origin) or Listed(source=hit.source, origin=hit.origin, title=hit.title, words=0)
                excerpt = self._make_excerpt(hit.source, about, hit.passage, statuses).model_copy(
                    update={"query": query}
                )
                results.passages.append(excerpt.reminder() if excerpt.ref in had else excerpt)
                had.add(excerpt.ref)
        results.passages = fit(results.passages, characters)
        seen = stems(" ".join(f"{each.title} {each.section} {each.text}" for each in results.passages))
        unseen = [word for word in terms(" ".join(results.queries)) if stem(word) not in seen]
        results.absent = [word for word in unseen if not self.library.mentions(word)]
        message = f"Searched for: {'; '.join(results.queries)}"
        self.journal.emit("search", message, queries=results.queries, found=len(results.passages))
        return results

    def outline(self, source: str, section: str = "") -> Outline:
        document = self._resolve_document(source)
        listed = list(enumerate(list_sections(document), 1))
        if section:
            outer = find_section(document, section)
            listed = [(number, each) for number, each in listed if outer.first <= each.first <= each.last <= outer.last]
        shown, depth = listed, max((len(each.headings) for _, each in listed), default=0)
        while len(shown) > _OUTLINED and len(fewer := [pair for pair in shown if len(pair[1].headings) < depth]) > 2:
            shown, depth = fewer, depth - 1
        label = self.references.to(document.id, document.origin, 1).rpartition("-")[0]
        entries = [
            Entry(number=n, section=s.name, heading=s.heading, words=s.words, range=f"{label}-{s.first}..{s.last}")
            for n, s in shown[: 4 * _OUTLINED]
        ]
        return Outline(
            source=self.library.name_of(document.origin),
            title=document.title,
            sections=entries,
            date=document.published,
            status=Statuses(self.settings.vault).describe(document.origin, document.id, document.status),
            omitted=len(listed) - len(entries),
        )

    def read(
        self, source: str, section: str = "", sent: Collection[str] = (), characters: int = PAGE_CHARACTERS
    ) -> Reading:
        """Return a page of passages from a document, a section, a range, or a reference with its neighbours."""
        source, section = _strip_brackets(source), _strip_brackets(section)
        if is_reference(reference := section or source):
            document, passage = self.references.resolve(reference)
            wanted, sent = add_neighbours(document, passage, characters), ()
        elif span := parse_range(section or source):
            document, passage = self.references.resolve(span[0])
            wanted = list(document.passages[passage.number - 1 : span[1]])
        else:
            document = self._resolve_document(source)
            wanted = find_passages(document, section) if section else list(document.passages)
        reading = self._build_page(document, wanted, sent, characters)
        if self._has_changed(document):
            reading.warnings.append(f"{reading.source} has changed or gone since. This is the text that it had.")
        heading = reading.passages[0].section
        message = f"Read {reading.source}: {heading}"
        self.journal.emit("read", message, origin=document.origin, title=document.title, section=heading)
        return reading

    def view(self, source: str, page: str) -> bytes:
        """Return a PNG of a PDF's page, by the number that it is cited by."""
        from tools.lookup.viewing import choose_page, show_page

        return show_page(choose_page(self._resolve_document(source), page), self.library, self.journal, self.settings)

    def record_view(self, source: str, page: str, seen: str) -> Reading:
        """Return what the researcher saw on a page that it has viewed, as passages that a draft may cite."""
        from tools.lookup.viewing import choose_page, record_seen

        document = record_seen(choose_page(self._resolve_document(source), page), seen, self.journal)
        self.library.adopt(document)
        if self.library.document(document.id).passages != document.passages:  # its id is made of its words alone
            raise InputError("You gave the very same words for another page. Say what sets this page apart.")
        return self._build_page(document, list(document.passages), (), 2 * PAGE_CHARACTERS)

    def recall(self, question: str) -> Recollection:
        from tools import wiki  # imported late: a command that only reads needs no NumPy

        reply = wiki.ask(wiki.WikiSearch(self.vault, self.encoders, self.settings), question)
        statements = [Known(text=each.text, page=each.page, refs=self.citable(each.evidence)) for each in reply.claims]
        statements += [Known(text=note.text, page=note.page, users_own=True) for note in reply.notes]
        self.journal.emit("recall", f"Asked the vault: {reply.question}")
        return Recollection(
            statements=statements, pages=[result.page for result in reply.related], outdated=reply.outdated
        )

    def citable(self, evidence: Sequence[Evidence], anywhere: bool = False) -> list[str]:
        """Return references for the quotes whose sources belong to this run, and add their captures to its library.

        With `anywhere`, or in a run that names no source and so stands on the wiki, every standing quote has one.
        """
        refs, anywhere = [], anywhere or not self._has_sources
        for item in (item for item in evidence if (anywhere or self.library.covers(item.origin)) and not item.falls):
            try:
                self.library.adopt(self.vault.capture(item))
            except VaultError as error:
                self.journal.warn(str(error))
            else:
                refs.append(self.references.to(item.source, item.origin, item.passage))
        return list(dict.fromkeys(refs))

    def _has_changed(self, document: Document) -> bool:
        if "://" in document.origin or not self.library.covers(document.origin) or document.passages[0].from_image:
            return False
        try:
            return self.library.find(document.origin).id != document.id
        except NotFoundError:
            return True

    def _narrow(self, within: str) -> list[str]:
        """Return the ids of the documents to search, or none for all."""
        if not is_pattern(within):
            return [self._resolve_document(within).id] if within else []
        if not (fitting := filter_documents(self.library, within)):
            raise NotFoundError(f"No document fits {within[:200]}. The list of documents has their names.")
        return [each.source for _, each in fitting]

    def _resolve_document(self, source: str) -> Document:
        if not (source := _strip_brackets(source)):
            raise InputError("No source is named. Give one as search names it, or a reference.")
        reference = span[0] if (span := parse_range(source)) else source
        is_named = not is_reference(reference)
        document = find_document(self.library, source) if is_named else self.references.resolve(reference)[0]
        if not document.passages:
            raise NotFoundError(f"{source} holds no text. Use another source.")
        return document

    def _build_page(self, document: Document, wanted: list[Passage], sent: Collection[str], characters: int) -> Reading:
        from vault.privacy import is_withdrawn  # imported late, like the rest of the vault

        reading = Reading(source=self.library.name_of(document.origin), passages=[], total=len(document.passages))
        linked, statuses = {reading.source}, Statuses(self.settings.vault)
        if sum(len(passage.text) for passage in wanted) <= 1.3 * characters:  # spares a call for the last few lines
            characters *= 2
        for passage in [passage for passage in wanted if not passage.is_header] or wanted:
            if is_withdrawn(document.origin, passage.text):  # a capture has the text as it was
                passage = passage.model_copy(update={"text": _WITHDRAWN, "links": ()})
            excerpt = self._make_excerpt(document.id, document, passage, statuses)
            excerpt.links = [name for name in self._resolve_links(passage, reading.source) if name not in linked]
            linked.update(excerpt.links)
            excerpt = excerpt.reminder() if excerpt.ref in sent else excerpt
            characters -= len(excerpt.text) + len(excerpt.ref)
            if characters < 0 and reading.passages:
                reading.next = f"{excerpt.ref}..{wanted[-1].number}"
                break
            reading.passages.append(excerpt)
        return reading

    def _resolve_links(self, passage: Passage, source: str) -> list[str]:
        """Return the passage's links as the names or addresses under which their targets can be read."""
        files = (link.partition("#")[0] for link in passage.links)
        folder = posixpath.dirname(source)
        return list(
            dict.fromkeys(f if "://" in f else posixpath.normpath(posixpath.join(folder, f)) for f in files if f)
        )

    def _make_excerpt(self, source: str, document: Document | Listed, passage: Passage, statuses: Statuses) -> Excerpt:
        permit_links(self.journal, passage)
        return Excerpt(
            ref=self.references.to(source, document.origin, passage.number),
            source=self.library.name_of(document.origin),
            title=document.title,
            date=document.published,
            status=statuses.describe(document.origin, source, document.status),
            section=format_path(document.title, passage.headings),
            text=passage.text,
            kind=passage.kind,
            place=passage.location,
            columns=list(passage.columns),
        )


def open_encoders(settings: Settings) -> Encoders:
    from tools.encoders import load_encoders

    assert settings.state is not None
    return CachedEncoders(load_encoders(settings), settings.state / "index", reranker_name=settings.reranker)


def _strip_brackets(name: str) -> str:
    """Return the name cleaned, and without the `[^…]` in which a reference or a range was shown."""
    name = clean(name).strip()
    return re.sub(r"\[\^([^\[\]]*)\]", r"\1", name) if name.startswith("[^") else name
