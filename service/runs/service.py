"""Everything that a user can do to a run. Nothing here researches: `advance` does."""

import uuid
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from domain.actors import ACTOR_NAMES, Actor
from domain.addresses import find_addresses
from domain.decoding import clean
from domain.errors import BusyError, InputError, NotFoundError, StaleError
from domain.experiment import Proposal
from domain.page import Page
from domain.records import DRAFT
from domain.run import Answer, Json, Proposing, Request, Status, Steering
from domain.settings import Settings
from domain.text import digest, squeeze
from service.runs import answers
from service.runs.intake import Intake
from service.runs.view import Event, Run, RunList, load_runs
from service.store.journal import StoredJournal
from service.store.runs import FINISHED, Expected, Row, RunStore
from tools.permits import permit_addresses
from tools.reading.masking import mask_note

if TYPE_CHECKING:
    from vault.store import Vault


class RunService:
    """Starts, reads, answers and cancels runs.

    `offered` holds the sources among which a server's clients choose. Without it, the caller may name any source.
    """

    def __init__(
        self, settings: Settings, store: RunStore, vault: "Callable[[], Vault]", offered: Sequence[str] | None = None
    ) -> None:
        self.settings, self.store, self.vault, self.offered = settings, store, vault, offered
        self.on_queued: Callable[[str], None] = lambda run_id: None  # a process with a job queue listens here

    @property
    def intake(self) -> Intake:
        return Intake(self.settings, self.vault, self.offered)

    def start(
        self, request: Request, idempotency_key: str | None = None, also: Sequence[str] = (), plan: Json | None = None
    ) -> Run:
        """Queue a run. A request that sets no sources gets the offered or configured ones; `also` adds to the offer.

        `plan` is one that the client proposes. It waits for approval like any other.
        """
        request = self.intake.prepare(request, also, plan)
        if earlier := self._find_started(idempotency_key, request):
            return earlier
        if self.offered is not None and self.store.count("queued") >= self.settings.max_queued:
            raise BusyError(f"{self.settings.max_queued} runs are queued already. Try again later.", retry_after=30)
        run_id = str(uuid.uuid4())  # Studio opens only threads whose id is a UUID
        self.store.create(run_id, request, digest(idempotency_key) if idempotency_key else None)
        return self._find_started(idempotency_key, request, unless=run_id) or self._wake_worker(run_id)

    def keep(self, ref: str) -> Run:
        """Queue a run that takes an answer or a checked document through the gate and the conflict check to a page."""
        answered = self.get(ref)
        source = StoredJournal(self.store, answered.id)
        if answered.outcome not in ("answered", "checked") or not source.load(DRAFT):
            raise StaleError("That run holds no answer to keep. Ask again, naming a source.")
        changes: Json = {"answer_only": False, "keeps": answered.id, "proposal": answered.plan}
        if answered.kind == "factcheck":
            if not any(each.verdict == "supported" for each in answered.statements or []):
                raise StaleError("No statement of that document is supported, so its page would cite nothing.")
            changes |= {"kind": "synthesis", "auto_approve": True}
        request = Request.model_validate(self.store.row(answered.id).request).model_copy(update=changes)
        # It waits until it has the answer's records, and the same id makes a second call finish the first.
        self.store.create(run_id := self._choose_keep_id(answered.id), request, status="waiting")
        if (row := self.store.row(run_id)).status == "waiting" and row.turn == 0:
            StoredJournal(self.store, run_id).inherit(answered.id)
            self.store.move(run_id, "queued", "Keeping the answer", Expected(status=["waiting"], turn=0))
        return self._wake_worker(run_id)

    def _choose_keep_id(self, answered: str) -> str:
        """Return the id of the run that keeps an answer: the same each time, until that run has left no page."""
        run_id = answered
        while True:
            run_id = str(uuid.uuid5(uuid.UUID(run_id), "keep"))
            try:
                run = self.get(run_id)
            except NotFoundError:
                return run_id
            if run.status not in FINISHED or self._find_page(run):
                return run_id

    def find_kept_page(self, answered: str) -> Page | None:
        """Return the page that was made of an answer or a checked document, if it is still there."""
        try:
            return self._find_page(self.get(self._choose_keep_id(answered)))
        except NotFoundError:
            return None

    def _find_page(self, run: Run) -> Page | None:
        """Return the run's page, however it was since revised or renamed, unless it was deleted or the run undone."""
        receipt = self.vault().receipt(run.id)
        try:
            page = self.vault().page(ref) if (ref := (receipt and receipt.page) or run.page) else None
        except NotFoundError:
            return None
        held = {claim.id for claim in page.claims()} if page else set()
        return page if page and (run.id in page.runs or any(claim.id in held for claim in run.claims)) else None

    def get(self, ref: str) -> Run:
        """Return the run with this id, or whose id begins so."""
        return load_runs(self.store, [self.store.row(ref)])[0]

    def recent(self, status: Status | None = None, limit: int = 20, after: str | None = None) -> RunList:
        rows = self.store.list_recent(status, limit + 1, self.store.row(after) if after else None)
        return RunList(runs=load_runs(self.store, rows[:limit]), next=rows[limit - 1].id if len(rows) > limit else None)

    def events(self, ref: str, after: int = 0) -> list[Event]:
        rows = self.store.events(self.store.row(ref).id, after)
        return [Event.model_validate(row, from_attributes=True) for row in rows]

    def trace(self, ref: str) -> list[Event]:
        """Return the events for the run's steps, its model's turns and its changes of status."""
        return [event for event in self.events(ref) if event.kind in ("step", "status", "turn")]

    def answer(
        self, ref: str, answer: Answer, pause_id: str | None = None, by: Actor = "user", shows_scripts: bool = True
    ) -> Run:
        """Store the answer to the open pause. Of several at once, all but one raise `StaleError`.

        A script is approved only through a way in that shows it whole, and never by an assistant.
        """
        run = self.get(self._require_own(ref).id)
        if not run.pause:
            raise StaleError(f"The run is {run.status} and waits for no answer.")
        if pause_id not in (None, run.pause.id):
            raise StaleError("That pause is no longer the open one. Read the run again.")
        if run.pause.kind == "experiment" and answer.action == "approve" and (by == "assistant" or not shows_scripts):
            raise InputError(
                f"Only the user approves a script, having read it: with `sourcebook resume {run.id[:8]}` "
                "in a terminal, or in the inbox of the web pages."
            )
        answer = answers.validate_answer(answer, run.pause, has_model=self.has_model(run), by=by)
        answer.feedback = answer.feedback and mask_note(answer.feedback)
        if answer.plan is not None:
            answer.plan = self.intake.edit_plan(run, answer.plan, by, self.has_model(run)).as_changes()
        if by != "assistant":
            permit_addresses(StoredJournal(self.store, run.id), find_addresses(f"{answer.feedback} {answer.plan}"))
        return self._store_answer(run, answer)

    def propose(self, ref: str, proposal: Proposal) -> Run:
        """Take an assistant's script to the user. Nothing of it runs yet."""
        from tools.experiments.record import require_runnable

        run = self.get(self._require_own(ref).id)
        if run.kind == "factcheck":
            raise InputError("The check of a document runs no script. Judge by the sources alone.")
        if not run.pause or run.pause.kind != "research":
            state = f"waits at its {run.pause.kind}" if run.pause else f"is {run.status}"
            raise StaleError(f"The run {state}. Propose a script while an agent run waits for its draft.")
        return self._store_answer(run, Proposing(proposal=require_runnable(proposal), by="assistant"))

    def _store_answer(self, run: Run, answer: Answer) -> Run:
        assert run.pause
        still_open = Expected(status=["waiting"], pause_id=run.pause.id)
        message = f"Answered: {answer.action}, by {ACTOR_NAMES[answer.by]}"
        if not self.store.move(run.id, "queued", message, still_open, answer=answer.model_dump()):
            raise StaleError("Another answer to that pause came first. Read the run again.")
        return self._wake_worker(run.id)

    def has_model(self, run: Run) -> bool:
        """Whether a model can act on words about this run's plan. It plans only for a note."""
        return bool(self.settings.model) and run.researcher != "encoders" and run.kind == "synthesis"

    def steer(self, ref: str, steering: Steering) -> Run:
        row, topic = self.store.row(ref), squeeze(clean(steering.topic or ""))
        if not (topic or steering.enough) or len(topic) > 2000:
            raise InputError("Give a topic of at most 2,000 characters to add, or say that it is enough.")
        if row.request.get("kind") == "factcheck":
            raise InputError("The check of a document cannot be steered. Let it finish, or cancel it.")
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
        """Abort the run, and return it. One that is working stops at its next step, and any other at once."""
        run = self.get(ref)
        if run.status == "done" or run.page:
            raise StaleError("The run is done. `sourcebook undo` takes back what it published.")
        self.store.update(run.id, cancelled=True)
        with self.store.database.try_lock(run.id) as idle:
            stoppable: list[Status] = ["queued", "waiting", "failed"]
            self.store.move(
                run.id, "aborted", "Cancelled", Expected(status=[*stoppable, "running"] if idle else stoppable)
            )
        return self.get(run.id)

    def resume(self, ref: str) -> Run:
        """Queue a run that failed or whose process died. Harmless for any other."""
        row = self._require_own(ref)
        self.store.move(row.id, "queued", "Resumed", Expected(status=["failed"]), crashes=0)
        return self._wake_worker(row.id)

    def _wake_worker(self, run_id: str) -> Run:
        """Return the run, and tell the job queue if it is due."""
        run = self.get(run_id)  # read first, so that the reply cannot already show a later pause
        if run.active:
            self.on_queued(run_id)
        return run

    def _require_own(self, ref: str) -> Row:
        """Return the run's row. Raises `StaleError` if Studio started the run, since only Studio may move it."""
        if (row := self.store.row(ref)).studio:
            raise StaleError("This run was started in Studio. Continue it there.")
        return row

    def _find_started(self, key: str | None, request: Request, unless: str = "") -> Run | None:
        """Return the run that has this idempotency key, other than `unless`. Raises if its request differs."""
        row = self.store.find_by_key(key) if key else None
        if not row or row.id == unless:
            return None
        if Request.model_validate(row.request) != request:
            raise InputError("That Idempotency-Key was used for a different request. Use a new key.")
        return load_runs(self.store, [row])[0]
