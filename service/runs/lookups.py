"""The reading tools and the draft check as every way in uses them: for a run that waits, or with no run."""

import threading
import time
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from domain.errors import InputError, StaleError
from domain.note import Note
from domain.plan import Plan
from domain.problem import Feedback, SheetPart
from domain.protocols import Cache, Journal
from domain.records import Record, T, Table
from domain.run import Request, Steering, Usage
from domain.settings import Settings
from domain.source import Document
from domain.text import digest
from service.runs.service import RunService
from service.store.journal import SHOWN_PLAN, StoredJournal
from service.store.runs import WARNING, RunStore
from tools.lookup import Catalog, Lookup, Outline, Reading, Recollection, Results, open_lookup
from tools.lookup.documents import find_document
from tools.permits import permit_addresses

_WARNED = Table("reader", list[str])["warned"]  # with no run, each is said once a day, or when nothing is found
_PATIENCE_SECONDS = 10  # for a folder that is not yet read; assistants give up on a call after a minute
_FRESH_SECONDS, _KEPT = 120, 8  # a server looks at a run's folders again after this long; runs that it keeps open


class _NoRun:
    """A journal for looking things up with no run. Its records lie in the cache, so references last for the day."""

    def __init__(self, cache: Cache, sources: Sequence[str], on_progress: Callable[[str], None] | None) -> None:
        self._cache, self.run_id = cache, "lookup-" + digest(str(date.today()), *sorted(sources), length=16)
        self.warnings: list[str] = []
        self._on_progress = on_progress

    def save(self, record: Record[T], value: T) -> None:
        self._cache.put("lookup", self._key(record), record.table.dump(value))

    def load(self, record: Record[T]) -> T | None:
        stored = self._cache.get("lookup", self._key(record))
        return None if stored is None else record.table.parse(stored)

    def load_all(self, table: Table[T]) -> dict[str, T]:
        return {}

    def _key(self, record: Record[T]) -> str:
        return f"{self.run_id} {record.table.name} {record.key}"

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def emit(self, kind: str, message: str, **data: Any) -> None:
        if kind == "index" and self._on_progress:
            self._on_progress(message)

    def count(self, **usage: float) -> None: ...

    def show(self, **fields: Any) -> None: ...

    def check_cancelled(self) -> None: ...

    def usage(self) -> Usage:
        return Usage()

    def steering(self) -> list[Steering]:
        return []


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
        self, queries: Sequence[str], limit: int | None = None, within: str = "", exact: bool = False, offset: int = 0
    ) -> Results:
        results = self.lookup.search(queries, limit, within, exact, offset)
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
        if not isinstance(journal, _NoRun):
            return untold
        if untold:
            journal.save(_WARNED, self._told)
        return list(warnings) if repeat else untold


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
            journal, request, _ = self._require_waiting(run)
            sources, refresh = request.sources, request.refresh
        else:
            sources, refresh = self._runs.sources(sources), False
            journal = _NoRun(self._cache, sources, on_progress)
        with self._lock:
            fresh = [(k, r) for k, r in self._readers.items() if r.is_fresh]
            self._readers = dict(fresh[-_KEPT:])
            if (key := (journal.run_id, str(wait), *sources)) not in self._readers:
                self._readers[key] = self._open_reader(sources, journal, refresh, wait)
            return self._readers[key]

    def _open_reader(self, sources: Sequence[str], journal: Journal, refresh: bool, wait: bool) -> Reader:
        lookup = open_lookup(
            sources, self._settings, self._cache, journal, refresh, None if wait else _PATIENCE_SECONDS
        )
        if isinstance(journal, _NoRun):
            return Reader(self._runs, lookup, lambda: journal.warnings, journal.load(_WARNED) or [])

        def list_warnings() -> list[str]:
            return [record.key for record in self._store.records([journal.run_id], WARNING)]

        return Reader(self._runs, lookup, list_warnings, list_warnings())  # the run told these when research began

    def check(self, run: str, draft: str) -> Feedback:
        """Return the problems of a draft, and publish nothing. Its doubts then count as shown to the writer."""
        from graphs import briefing, factcheck
        from service.wiring import build_context

        journal, request, plan = self._require_waiting(run)
        context = build_context(request, self._settings, journal, self._cache, self._find_open_lookup(journal))
        if request.kind == "factcheck":
            return factcheck.try_verdicts(context, draft)
        against = briefing.build_check_context(context, Note.parse(request.note), plan)
        feedback = context.checker.check(draft, against).feedback
        context.checker.mark_shown(feedback.problems)
        return feedback

    def _find_open_lookup(self, journal: Journal) -> Lookup | None:
        """Return the lookup that the run's researcher is reading with, if it is fresh and has read every file."""
        with self._lock:
            readers = [reader for key, reader in self._readers.items() if key[0] == journal.run_id]
        # Asking for its size makes a library look at its folders, if it has not yet.
        ready = (each for each in readers if each.is_fresh and each.lookup.library.size() and each.is_complete)
        return next((each.lookup for each in ready), None)

    def sheet(self, run: str, draft: str | None = None, part: int = 1) -> SheetPart:
        """Return a part of the second reader's sheet for this draft, or for the last one that got a sheet."""
        from graphs import briefing, second_reader
        from service.wiring import build_context

        journal, request, plan = self._require_waiting(run)
        if request.kind == "factcheck":
            raise InputError("The check of a document has no second reader. Hand in the verdicts.")
        if draft is not None:
            context = build_context(request, self._settings, journal, self._cache)
            second_reader.prepare_sheet(
                context, draft, briefing.build_check_context(context, Note.parse(request.note), plan)
            )
        if not (sheet := journal.load(second_reader.SHEET)):
            raise InputError("The run has no draft yet. Submit one first.")
        parts = second_reader.split_sheet(sheet)
        if not 1 <= part <= len(parts):
            raise InputError(f"The sheet has no part {part}. Ask for 1 to {len(parts)}.")
        return SheetPart(text=parts[part - 1], next=part + 1 if part < len(parts) else None)

    def _require_waiting(self, run: str) -> tuple[Journal, Request, Plan]:
        """Return the journal, request and plan of a run that waits for a draft. Raises `StaleError` for any other."""
        row = self._store.row(run)
        if row.status != "waiting" or (row.pause or {}).get("kind") != "research":
            state = f"waits at its {row.pause['kind']}" if row.status == "waiting" and row.pause else f"is {row.status}"
            raise StaleError(f"The run {state}. These tools serve an agent run once its plan is approved.")
        journal = StoredJournal(self._store, row.id)
        plan = journal.load(SHOWN_PLAN)
        assert plan, "a run shows its plan before it is approved"
        request = Request.model_validate(row.request)
        return journal, request.model_copy(update={"sources": plan.sources or request.sources, "proposal": plan}), plan
