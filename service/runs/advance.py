"""The one way to move a run: take its lock, read its checkpoint, and do whatever is due."""

import logging
import time
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any

from domain.errors import CancelledError, SourcebookError
from domain.run import Pause, Request
from service.logs import current_run
from service.store.database import cause_of
from service.store.journal import SHOWN_SCORES, StoredJournal
from service.store.metrics import tally
from service.store.runs import ACTIVE, FINISHED, Expected, Row

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.checkpoint.base import BaseCheckpointSaver
    from langgraph.runtime import RunControl
    from langgraph.types import Interrupt, StateSnapshot

    from graphs.builder import Graph, OpenContext
    from graphs.context import RunContext
    from service.services import Services

log = logging.getLogger(__name__)
MAX_CRASHES = 8
_open_context: "ContextVar[OpenContext]" = ContextVar("open_context")


def advance(services: "Services", run_id: str, control: "RunControl | None" = None) -> bool:
    """Move the run until it ends or waits, and return False if another process has it. It is harmless to call twice.

    Once `control` asks for a drain, the run stops at its next checkpoint and is left queued.
    """
    # The wait covers the moment between a holder's last write and its letting go.
    with services.database.lock(run_id, wait=1) as lock:
        if lock and (row := _claim(services, run_id)):
            token, services.claimed[run_id] = current_run.set(run_id), row.turn
            try:
                _run_and_record(services, row, lock, control)
                if services.store.row(run_id).status in FINISHED:
                    _prune_finished_runs(services, lock)
            finally:
                current_run.reset(token)
                services.claimed.pop(run_id, None)
        return bool(lock)


def _claim(services: "Services", run_id: str) -> Row | None:
    """Mark the run as running and return its row, or return None if it is not due, is cancelled or keeps crashing."""
    store, row = services.store, services.store.row(run_id)
    if row.studio or row.status not in ACTIVE:
        return None
    unchanged, crashed = Expected(status=[row.status]), row.status == "running"
    if row.cancelled:
        store.move(run_id, "aborted", "Cancelled", unchanged)
    elif row.crashes >= MAX_CRASHES:
        store.move(
            run_id, "failed", "The run's process keeps dying at one step. Check its memory, then resume.", unchanged
        )
    else:
        message = "Continuing from the last finished step" if crashed else "Working"
        if store.move(run_id, "running", message, unchanged, turn=row.turn + 1, crashes=row.crashes + crashed):
            return store.row(run_id)
    return None


def _run_and_record(services: "Services", row: Row, lock: object, control: "RunControl | None") -> None:
    """Run the graph, and store the status in which it stops."""
    from langgraph.errors import GraphDrained

    store, still_ours = services.store, Expected(status=["running"], turn=row.turn)
    try:
        _check_sources(services, row.id)
        with services.database.checkpointer(lock) as checkpointer:
            state = _run_graph(services, row, checkpointer, control)
        if not state.interrupts:  # its page may cite a file that changed while it was being written
            _check_sources(services, row.id)
    except GraphDrained:
        store.move(row.id, "queued", "Handing over to the next worker", still_ours)
    except CancelledError:
        store.move(row.id, "aborted", "Cancelled", still_ours)
    except Exception as error:
        if services.database.has_lost_touch(error):
            raise  # the run stays due, and is taken up again once the database is back
        if not isinstance(error, SourcebookError):
            log.exception("The run failed unexpectedly")
        store.move(row.id, "failed", explain_error(error), still_ours)
    else:
        if not state.interrupts:
            record_outcome(services, row.id, state.values["outcome"], still_ours)
        elif not record_pause(services, row.id, state.interrupts[0], still_ours | {"cancelled": False}):
            store.move(row.id, "aborted", "Cancelled", still_ours)


def _check_sources(services: "Services", run_id: str) -> None:
    """Bring the marks of outdated statements up to date, and tell the graph which documents are new to which page."""
    from graphs.revising import NEW_DOCUMENTS
    from service.watching.arrivals import list_arrivals
    from service.watching.check import read_checks, try_check_sources

    journal = StoredJournal(services.store, run_id)
    if warnings := try_check_sources(services.runs):
        journal.warn(warnings[0])
    elif arrivals := list_arrivals(services, read_checks(services.runs)):
        journal.save(NEW_DOCUMENTS, {page: [each.origin for each in found] for page, found in arrivals.items()})


def record_pause(services: "Services", run_id: str, interrupt: "Interrupt", only_if: Expected | None = None) -> bool:
    """Mark the run as waiting at this interrupt if it is still as expected, and return whether it was."""
    pause = Pause.model_validate(interrupt.value | {"id": interrupt.id})
    asked = {"pause": pause.model_dump(mode="json"), "pause_id": pause.id, "answer": None}
    return services.store.move(run_id, "waiting", pause.message, only_if, **asked)


def record_outcome(services: "Services", run_id: str, outcome: str, only_if: Expected | None = None) -> None:
    """Mark the run as done or aborted, if it is still as expected."""
    store = services.store
    _record_assessment(services, run_id, outcome)
    if outcome == "aborted":
        store.move(run_id, "aborted", "Aborted", only_if)
    elif store.move(run_id, "done", f"Done: {outcome.replace('_', ' ')}", only_if, outcome=outcome):
        scores = StoredJournal(store, run_id).load(SHOWN_SCORES)
        if scores and scores.overall is not None:
            services.database.write(tally(services.database, "quality_score", "", scores.overall))


def _record_assessment(services: "Services", run_id: str, outcome: str) -> None:
    """Write an assessment's result into its item, so that it is there by the time that the run is done."""
    from service.inquiries.results import record_results

    if outcome == "aborted" or services.store.row(run_id).request.get("kind") != "assessment":
        return
    journal = StoredJournal(services.store, run_id)
    try:
        for line in record_results(services, services.runs.get(run_id).model_copy(update={"outcome": outcome})):
            journal.emit("report", line)
    except SourcebookError as error:
        journal.warn(f"The result is not in its item yet, and upkeep will try again. {error}")


def _run_graph(
    services: "Services", row: Row, checkpointer: "BaseCheckpointSaver[str]", control: "RunControl | None"
) -> "StateSnapshot":
    from langgraph.types import Command

    from service.runs.migration import migrate_run

    graph = _compile_graph().copy({"checkpointer": checkpointer})
    config: RunnableConfig = {"configurable": {"thread_id": row.id}}
    token = _open_context.set(_make_context_opener(services))
    try:
        row = migrate_run(services.store, row, graph, checkpointer)
        state = graph.get_state(config)
        due: Any = None if state.created_at else row.request
        # By id: once the graph has moved past this pause, the stored answer fits no other.
        if row.answer and any(interrupt.id == row.pause_id for interrupt in state.interrupts):
            due = Command(resume={row.pause_id: row.answer})
        graph.invoke(due, config, durability="sync", control=control)
    finally:
        _open_context.reset(token)
    return graph.get_state(config)


@cache
def _compile_graph() -> "Graph":
    """Return the graph that all runs of this process share, since compiling it is slow."""
    from graphs.research import build_graph

    return build_graph(lambda run_id, request: _open_context.get()(run_id, request))


def _make_context_opener(services: "Services") -> "OpenContext":
    """Return a function that builds a run's context once for each choice of sources and struck documents."""
    from service.wiring import build_context

    opened: dict[tuple[str, ...], RunContext] = {}

    def open_context(run_id: str, request: Request) -> "RunContext":
        if (key := (*request.sources, *request.unread)) not in opened:
            opened[key] = build_context(
                request, services.settings, StoredJournal(services.store, run_id), services.cache
            )
        return opened[key]

    return open_context


def explain_error(error: Exception) -> str:
    """Return what to tell the user about an error that failed a run."""
    if isinstance(error, SourcebookError):
        return str(error)
    cause = cause_of(error)[:300].rstrip(".")
    return f"Unexpected {type(error).__name__}: {cause}. The log has the traceback; the run can be resumed."


def _prune_finished_runs(services: "Services", lock: object) -> None:
    """Delete the checkpoints of all finished runs and, once an hour, old cache entries and working records."""
    with services.database.checkpointer(lock) as checkpointer:
        for run_id in services.store.list_unpruned_ids():
            checkpointer.delete_thread(run_id)
            services.database.retire_lock(run_id)
            services.store.update(run_id, pruned=True)
    if not services.cache.get("housekeeping", "pruned", max_age=3600):
        services.cache.put("housekeeping", "pruned", {"done": True})
        before = time.time() - services.settings.keep_days * 86400
        services.cache.prune(before)
        services.store.forget_working_records(before)
