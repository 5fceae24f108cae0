"""The reading tools as every way in offers them, with warnings about the sources."""

import time
from collections.abc import Callable, Sequence

from domain.records import Table
from domain.source import Document
from service.runs.lookup_journal import LookupJournal
from service.runs.service import RunService
from tools.lookup import Catalog, Lookup, Outline, Reading, Recollection, Results
from tools.lookup.documents import find_document
from tools.permits import permit_addresses

WARNED = Table("reader", list[str])["warned"]  # with no run, each is said once a day, or when nothing is found
_FRESH_SECONDS = 120  # a server looks at a run's folders again after this long


class Reader:
    """The tools for an assistant. It forgets what it has sent, since a run may have a second reader, who starts fresh.

    `list_warnings` gives all of the run's. Those that are not yet `told` go out with the next reply.
    """

    def __init__(
        self, runs: RunService, lookup: Lookup, list_warnings: Callable[[], list[str]], told: Sequence[str]
    ) -> None:
        self._runs, self.lookup, self._list_warnings, self._told = runs, lookup, list_warnings, list(told)
        self._opened = time.monotonic()

    def documents(self, match: str = "", offset: int = 0) -> Catalog:
        catalog = self.lookup.documents(match, offset)
        catalog.warnings += self._take_warnings(repeat=not catalog.total and not match) + self._describe_unread()
        return catalog

    def search(
        self,
        queries: Sequence[str],
        limit: int | None = None,
        within: str = "",
        exact: bool = False,
        offset: int = 0,
        papers: bool = False,
    ) -> Results:
        results = self.lookup.search(queries, limit, within, exact, offset, papers=papers)
        results.warnings += self._take_warnings(repeat=not (results.passages or within or exact))
        results.warnings += self._describe_unread()
        return results

    def outline(self, source: str, section: str = "") -> Outline:
        return self.lookup.outline(source, section)

    def read(self, source: str, section: str = "") -> Reading:
        reading = self.lookup.read(source, section)
        reading.warnings += self._take_warnings()
        return reading

    def view(self, source: str, page: str) -> bytes:
        return self.lookup.view(source, page)

    def record_view(self, source: str, page: str, seen: str) -> Reading:
        return self.lookup.record_view(source, page, seen)

    def permit(self, address: str) -> None:
        """Let the tools read an address that the user has typed."""
        permit_addresses(self.lookup.journal, [address])

    def recall(self, question: str) -> Recollection:
        from service.watching.check import try_check_sources  # imported late, so that reading starts quickly

        warnings = try_check_sources(self._runs)
        return self.lookup.recall(question).model_copy(update={"warnings": warnings})

    def find(self, name: str) -> tuple[Document, str]:
        """Return the document of this name or title, with the name that the tools give it."""
        document = find_document(self.lookup.library, name)
        return document, self.lookup.library.name_of(document.origin)

    def _describe_unread(self) -> list[str]:
        if not (count := self.lookup.library.count_unread()):
            return []
        files = "1 file is" if count == 1 else f"{count:,} files are"
        return [f"{files} still to be read, so this answer may lack something. Ask again in a while."]

    @property
    def is_fresh(self) -> bool:
        return time.monotonic() - self._opened < _FRESH_SECONDS

    @property
    def is_complete(self) -> bool:
        """Whether every file had been read for the last answer."""
        return not self.lookup.library.count_unread()

    def _take_warnings(self, repeat: bool = False) -> list[str]:
        """Return the warnings not yet told. With no run to show them, `repeat` returns all of them again."""
        warnings, journal = self._list_warnings(), self.lookup.journal
        untold = [warning for warning in warnings if warning not in self._told]
        self._told += untold
        if not isinstance(journal, LookupJournal):
            return untold
        if untold:
            journal.save(WARNED, self._told)
        return list(warnings) if repeat else untold
