"""Opens the tools for a run that waits for its draft, or for no run, and keeps them open between calls."""

import threading
from collections.abc import Callable, Sequence

from domain.errors import InputError, StaleError
from domain.problem import Feedback, SheetPart
from domain.protocols import Cache, Journal
from domain.run import Request
from domain.settings import Settings
from service.runs.lookup_journal import LookupJournal
from service.runs.reader import WARNED, Reader
from service.runs.service import RunService
from service.store.journal import SHOWN_PLAN, StoredJournal
from service.store.runs import WARNING, RunStore
from tools.lookup import Lookup

_PATIENCE_SECONDS = 10  # for a folder that is not yet read; assistants give up on a call after a minute
_KEPT = 8  # readers that a server keeps open


class Lookups:
    def __init__(self, settings: Settings, store: RunStore, cache: Cache, runs: RunService) -> None:
        self._settings, self._store, self._cache, self._runs = settings, store, cache, runs
        self._lock = threading.Lock()
        self._readers: dict[tuple[str, ...], Reader] = {}

    def reader(
        self,
        run: str | None,
        sources: Sequence[str] = (),
        wait: bool = False,
        on_progress: Callable[[str], None] | None = None,
    ) -> Reader:
        """Return the reading tools for a run's sources or, with no run, for those named or the default ones.

        Unless told to `wait`, they soon answer from the files that have been read, while the rest are being read.
        """
        if run and sources:
            raise InputError("A run reads only the sources of its plan. Name the run or sources, not both.")
        journal: Journal
        if run:
            journal, request = self._require_waiting(run)
            sources, refresh, struck = request.sources, request.refresh, request.unread
        else:
            sources, refresh, struck = self._runs.intake.choose_sources(sources), False, []
            journal = LookupJournal(self._cache, sources, on_progress)
        with self._lock:
            fresh = [(k, r) for k, r in self._readers.items() if r.is_fresh]
            self._readers = dict(fresh[-_KEPT:])
            if (key := (journal.run_id, str(wait), *sources)) not in self._readers:
                self._readers[key] = self._open_reader(sources, struck, journal, refresh, wait)
            return self._readers[key]

    def _open_reader(
        self, sources: Sequence[str], struck: Sequence[str], journal: Journal, refresh: bool, wait: bool
    ) -> Reader:
        patience = None if wait else _PATIENCE_SECONDS
        lookup = Lookup(sources, self._settings, self._cache, journal, refresh, patience, struck)
        if isinstance(journal, LookupJournal):
            return Reader(self._runs, lookup, lambda: journal.warnings, journal.load(WARNED) or [])

        def list_warnings() -> list[str]:
            return [record.key for record in self._store.records([journal.run_id], WARNING)]

        return Reader(self._runs, lookup, list_warnings, list_warnings())  # the run told these when research began

    def check(self, run: str, draft: str) -> Feedback:
        """Return the problems of a draft, and publish nothing. Its doubts then count as shown to the writer."""
        from service.runs import drafts  # imported late, so that reading starts quickly

        journal, request = self._require_waiting(run)
        return drafts.check_draft(draft, request, self._settings, journal, self._cache, self._find_open_lookup(journal))

    def _find_open_lookup(self, journal: Journal) -> Lookup | None:
        """Return the lookup that the run's researcher is reading with, if it is fresh and has read every file."""
        with self._lock:
            readers = [reader for key, reader in self._readers.items() if key[0] == journal.run_id]
        # Asking for its size makes a library look at its folders, if it has not yet.
        ready = (each for each in readers if each.is_fresh and each.lookup.library.size() and each.is_complete)
        return next((each.lookup for each in ready), None)

    def sheet(self, run: str, draft: str | None = None, part: int = 1) -> SheetPart:
        """Return a part of the second reader's sheet for this draft, or for the last one that got a sheet."""
        from service.runs import drafts

        journal, request = self._require_waiting(run)
        if request.kind == "factcheck":
            raise InputError("The check of a document has no second reader. Hand in the verdicts.")
        if draft is not None:
            drafts.prepare_sheet(draft, request, self._settings, journal, self._cache)
        return drafts.read_sheet(journal, part)

    def _require_waiting(self, run: str) -> tuple[Journal, Request]:
        """Return the journal of a run that waits for a draft, and its request with its plan. Any other run raises."""
        row = self._store.row(run)
        if row.status != "waiting" or (row.pause or {}).get("kind") != "research":
            state = f"waits at its {row.pause['kind']}" if row.status == "waiting" and row.pause else f"is {row.status}"
            raise StaleError(f"The run {state}. These tools serve an agent run once its plan is approved.")
        journal = StoredJournal(self._store, row.id)
        plan = journal.load(SHOWN_PLAN)
        assert plan, "a run shows its plan before it is approved"
        request = Request.model_validate(row.request)
        return journal, request.model_copy(update={"sources": plan.sources or request.sources, "proposal": plan})
