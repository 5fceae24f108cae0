"""Everything that a user can do to a run. Nothing here researches: `advance` does."""

import re
import uuid
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import sqlalchemy as sa

from domain.actors import ACTOR_NAMES, Actor
from domain.addresses import find_addresses
from domain.decoding import clean
from domain.errors import BusyError, InputError, StaleError
from domain.experiment import Proposal
from domain.note import Note
from domain.plan import Plan
from domain.records import DRAFT
from domain.run import Answer, Json, Proposing, Request, Status, Steering
from domain.settings import Settings
from domain.text import digest, squeeze
from service.runs import answers, sources
from service.runs.privacy import is_private_page
from service.runs.view import Event, Run, RunList, views
from service.store.journal import StoredJournal
from service.store.runs import FINISHED, Row, RunStore
from service.store.tables import runs
from tools.permits import permit_addresses
from tools.reading.masking import mask_note

if TYPE_CHECKING:
    from vault.store import Vault


class RunService:
    """`offered` holds the sources among which clients choose; without it, the caller is the machine's own user."""

    def __init__(
        self, settings: Settings, store: RunStore, vault: "Callable[[], Vault]", offered: Sequence[str] | None = None
    ) -> None:
        self.settings, self.store, self.vault, self.offered = settings, store, vault, offered
        self.on_queued: Callable[[str], None] = lambda run_id: None  # a process with a job queue listens here

    def start(
        self, request: Request, idempotency_key: str | None = None, also: Sequence[str] = (), plan: Json | None = None
    ) -> Run:
        """Queue a run. A request that sets no sources gets the offered or configured ones; `also` adds to the offer.

        `plan` is one that the client proposes. It waits for approval like any other.
        """
        wanted = request.sources if "sources" in request.model_fields_set else []
        checked = {
            "note": mask_note(Note.parse(request.note).written),
            "sources": self.sources(wanted, also),
            "updates": self._page(request.updates),
        }
        if request.updates and request.new_page:
            raise InputError("A run cannot both update a page and make a new one. Choose one of them.")
        if request.researcher == "model" and not self.settings.model:
            raise InputError("No model is named. Set SOURCEBOOK_MODEL, or choose the researcher agent or encoders.")
        if request.experiments and request.researcher_given(self.settings.model) == "encoders":
            raise InputError("Search alone writes no experiment. Name a model, or choose the researcher agent.")
        request = request.model_copy(update=checked)
        request = request if plan is None else self._proposing(request, plan)
        request.private = self._is_private(request.updates, request.started_by) or request.private
        key = digest(idempotency_key) if idempotency_key else None
        if earlier := self._started(key, request):
            return earlier
        if self.offered is not None and self.store.count("queued") >= self.settings.max_queued:
            raise BusyError(f"{self.settings.max_queued} runs are queued already. Try again later.", retry_after=30)
        run_id = str(uuid.uuid4())  # Studio opens only threads whose id is a UUID
        self.store.create(run_id, request, key)
        return self._started(key, request, unless=run_id) or self._queued(run_id)

    def keep(self, ref: str) -> Run:
        """Queue a run that takes an answer through the gate and the conflict check to a page."""
        answered = self.get(ref)
        source = StoredJournal(self.store, answered.id)
        if answered.outcome != "answered" or not source.load(DRAFT):
            raise StaleError("That run holds no answer to keep. Ask again, naming a source.")
        changes = {"answer_only": False, "keeps": answered.id, "proposal": answered.plan}
        request = Request.model_validate(self.store.row(answered.id).request).model_copy(update=changes)
        # It waits until it has the answer's records, and the same id makes a second call finish the first.
        self.store.create(run_id := str(uuid.uuid5(uuid.UUID(answered.id), "keep")), request, status="waiting")
        unstarted = runs.c.status == "waiting", runs.c.turn == 0
        if self.store.ids(runs.c.id == run_id, *unstarted):
            StoredJournal(self.store, run_id).inherit(answered.id)
            self.store.move(run_id, "queued", "Keeping the answer", *unstarted)
        return self._queued(run_id)

    def get(self, ref: str) -> Run:
        """By its id, or the id's beginning."""
        return views(self.store, [self.store.row(ref)])[0]

    def recent(self, status: Status | None = None, limit: int = 20, after: str | None = None) -> RunList:
        conditions = [runs.c.status == status] if status else []
        if after:
            last = self.store.row(after)
            conditions.append(sa.tuple_(runs.c.created, runs.c.id) < (last.created, last.id))
        rows = self.store.rows(*conditions, limit=limit + 1)
        return RunList(runs=views(self.store, rows[:limit]), next=rows[limit - 1].id if len(rows) > limit else None)

    def events(self, ref: str, after: int = 0) -> list[Event]:
        rows = self.store.events(self.store.row(ref).id, after)
        return [Event.model_validate(row, from_attributes=True) for row in rows]

    def trace(self, ref: str) -> list[Event]:
        """The steps that the run has taken, and its changes of status."""
        return [event for event in self.events(ref) if event.kind in ("step", "status", "turn")]

    def answer(
        self, ref: str, answer: Answer, pause_id: str | None = None, by: Actor = "user", shows_scripts: bool = True
    ) -> Run:
        """Store the answer to the open pause. Of several at once, all but one raise `StaleError`.

        A script is approved only through a way in that shows it whole, and never by an assistant.
        """
        run = self.get(self._ours(ref).id)
        if not run.pause:
            raise StaleError(f"The run is {run.status} and waits for no answer.")
        if pause_id not in (None, run.pause.id):
            raise StaleError("That pause is no longer the open one. Read the run again.")
        if run.pause.kind == "experiment" and answer.action == "approve" and (by == "assistant" or not shows_scripts):
            raise InputError(
                f"Only the user approves a script, having read it: with `sourcebook resume {run.id[:8]}` "
                "in a terminal, or in the inbox of the web pages."
            )
        answer = answers.checked(answer, run.pause, has_model=self.has_model(run), by=by)
        answer.feedback = answer.feedback and mask_note(answer.feedback)
        if answer.plan is not None:
            answer.plan = self._edited(run, answer.plan, by).model_dump(mode="json")
        if by != "assistant":
            permit_addresses(StoredJournal(self.store, run.id), find_addresses(f"{answer.feedback} {answer.plan}"))
        return self._answered(run, answer)

    def propose(self, ref: str, proposal: Proposal) -> Run:
        """Take an assistant's script to the user. Nothing of it runs yet."""
        from tools.experiments.record import require_runnable

        run = self.get(self._ours(ref).id)
        if not run.pause or run.pause.kind != "research":
            state = f"waits at its {run.pause.kind}" if run.pause else f"is {run.status}"
            raise StaleError(f"The run {state}. Propose a script while an agent run waits for its draft.")
        return self._answered(run, Proposing(proposal=require_runnable(proposal), by="assistant"))

    def _answered(self, run: Run, answer: Answer) -> Run:
        assert run.pause
        still_open = runs.c.status == "waiting", runs.c.pause_id == run.pause.id
        message = f"Answered: {answer.action}, by {ACTOR_NAMES[answer.by]}"
        if not self.store.move(run.id, "queued", message, *still_open, answer=answer.model_dump()):
            raise StaleError("Another answer to that pause came first. Read the run again.")
        return self._queued(run.id)

    def has_model(self, run: Run) -> bool:
        """Whether a model can act on words that the user says to this run."""
        return bool(self.settings.model) and run.researcher != "encoders"

    def steer(self, ref: str, steering: Steering) -> Run:
        row, topic = self.store.row(ref), squeeze(clean(steering.topic or ""))
        if not (topic or steering.enough) or len(topic) > 2000:
            raise InputError("Give a topic of at most 2,000 characters to add, or say that it is enough.")
        if row.status in FINISHED:
            raise StaleError(f"The run is {row.status}. Start a new one to research more.")
        if row.status == "waiting" and (kind := (row.pause or {}).get("kind")) in ("review", "conflict"):
            cure = "Answer its review with `more`" if kind == "review" else "Start another run for more"
            raise StaleError(f"The run has finished researching. {cure}.")
        journal = StoredJournal(self.store, row.id)
        permit_addresses(journal, find_addresses(topic))
        journal.steer(Steering(topic=topic or None, enough=steering.enough))
        journal.emit("steering", f"Asked to add: {topic}" if topic else "Asked to stop searching and write")
        return self.get(row.id)

    def cancel(self, ref: str) -> Run:
        """A run that is at work stops at its next step; any other, at once."""
        run = self.get(ref)
        if run.status == "done" or run.page:
            raise StaleError("The run is done. `sourcebook undo` takes back what it published.")
        self.store.update(run.id, cancelled=True)
        with self.store.database.try_lock(run.id) as idle:
            stoppable = ("queued", "waiting", "failed", "running") if idle else ("queued", "waiting", "failed")
            self.store.move(run.id, "aborted", "Cancelled", runs.c.status.in_(stoppable))
        return self.get(run.id)

    def resume(self, ref: str) -> Run:
        """Queue a run that failed or whose process died. Harmless for any other."""
        row = self._ours(ref)
        self.store.move(row.id, "queued", "Resumed", runs.c.status == "failed", crashes=0)
        return self._queued(row.id)

    def _queued(self, run_id: str) -> Run:
        run = self.get(run_id)  # read first, so that the reply cannot already show a later pause
        if run.active:
            self.on_queued(run_id)
        return run

    def _ours(self, ref: str) -> Row:
        if (row := self.store.row(ref)).studio:
            raise StaleError("This run was started in Studio. Continue it there.")
        return row

    def _started(self, key: str | None, request: Request, unless: str = "") -> Run | None:
        rows = self.store.rows(runs.c.idempotency_key == key, runs.c.id != unless) if key else []
        if rows and Request.model_validate(rows[0].request) != request:
            raise InputError("That Idempotency-Key was used for a different request. Use a new key.")
        return views(self.store, rows)[0] if rows else None

    def _edited(self, run: Run, changes: Json, by: Actor) -> Plan:
        assert run.plan
        plan = run.plan.edited(changes)
        if plan.sources != run.plan.sources:
            if not plan.sources:
                raise InputError("The plan is not valid: it has no sources. Keep at least one.")
            plan.sources = self.sources(plan.sources, also=[*run.sources, *run.plan.sources])
        if plan.updates != run.plan.updates:
            plan.updates = self._page(plan.updates)
            self._is_private(plan.updates, by)
        if plan.skill and not re.fullmatch(r"[\w][\w -]*", plan.skill):
            raise InputError("The plan is not valid: skill must be a name. Remove it or correct it.")
        return plan

    def _proposing(self, request: Request, fields: Json) -> Request:
        """The plan's sources and page are checked like the request's own, and take their place."""
        plan = Plan.proposed({"depth": request.depth} | fields)
        plan.sources = self.sources(plan.sources) if plan.sources else request.sources
        changes = {"sources": plan.sources, "updates": self._page(plan.updates) or request.updates, "proposal": plan}
        return request.model_copy(update=changes)

    def sources(self, wanted: Sequence[str], also: Sequence[str] = ()) -> list[str]:
        """Those that the caller may name, or by default the offered or configured ones."""
        wanted = wanted or self.offered or self.settings.sources
        if self.offered is None:
            return sources.named(wanted)
        return sources.chosen(wanted, list(dict.fromkeys([*self.offered, *also])))

    def _is_private(self, page: str | None, asker: Actor) -> bool:
        """Whether the page to update is private. An assistant may not choose such a page: the brief would show it."""
        is_private = bool(page and is_private_page(self.vault(), page))
        if is_private and asker == "assistant":
            raise InputError("That page is private, so only the user can have it updated.")
        return is_private

    def _page(self, ref: str | None) -> str | None:
        """The path that the vault itself has for the page, so that the user's text goes no further."""
        return self.vault().page(ref).path if ref else None
