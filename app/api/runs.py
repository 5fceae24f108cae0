"""Routes that start, read and steer runs."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from fastapi.concurrency import run_in_threadpool
from sse_starlette import EventSourceResponse, ServerSentEvent

from app.http.dependencies import Body, Shared
from domain.experiment import Proposal
from domain.page import Researcher
from domain.plan import Depth
from domain.run import Answer, Json, Request, Status, Steering
from features import answering
from service.runs.advance import advance
from service.runs.service import RunService
from service.runs.view import Event, Run, RunList

router = APIRouter(prefix="/v1/runs", tags=["runs"])
POLL_SECONDS = 0.25


class NewRun(Body):
    note: str
    sources: list[str] | None = None
    depth: Depth = "standard"
    auto_approve: bool = False
    interview: bool = False
    refresh: bool = False
    updates: str | None = None
    new_page: bool = False
    dossier: bool = False
    columns: list[str] = []
    researcher: Researcher | None = None
    plan: Json | None = None
    experiments: bool = False


class Approval(Answer, Body):
    pause_id: str


class NewExperiment(Proposal, Body):
    pass


class Steer(Steering, Body):
    pass


@router.post("", status_code=202)
def start_run(
    body: NewRun, shared: Shared, response: Response, idempotency_key: Annotated[str | None, Header()] = None
) -> Run:
    """Queue a run. `sources` chooses among the server's own. A repeated `Idempotency-Key` gives the first run."""
    request = Request(**body.model_dump(exclude_none=True, exclude={"plan"}), started_by="api")
    run = shared.runs.start(request, idempotency_key, plan=body.plan)
    response.headers["Location"] = f"/v1/runs/{run.id}"
    return run


@router.get("")
def list_runs(
    shared: Shared,
    status: Status | None = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 20,
    after: str | None = None,
) -> RunList:
    """List runs, newest first. For the next page, pass a reply's `next` as `after`."""
    return shared.runs.recent(status, limit, after)


@router.get("/{id}")
def get_run(id: str, shared: Shared) -> Run:
    return shared.runs.get(id)


@router.post("/{id}/approval", status_code=202)
def answer_pause(id: str, body: Approval, shared: Shared) -> Run:
    """Answer the open pause, of whatever kind. 409 if `pause_id` is not the open one."""
    return shared.runs.answer(id, body, body.pause_id, by="api")


@router.post("/{id}/experiments", status_code=202)
def propose_experiment(id: str, body: NewExperiment, shared: Shared) -> Run:
    """Propose a script for an agent run that waits for its draft. It runs only if the user approves the next pause."""
    run = shared.runs.propose(id, body)
    advance(shared, run.id)  # one short step, for which the reply need not wait on a busy worker
    return answering.wait_for_pause(shared, shared.runs.get(run.id), 30)


@router.post("/{id}/steer", status_code=202)
def steer_run(id: str, body: Steer, shared: Shared) -> Run:
    """Add a topic, or say that it is enough. The run heeds it after its current round."""
    return shared.runs.steer(id, body)


@router.post("/{id}/keep", status_code=202)
def keep_answer(id: str, shared: Shared) -> Run:
    """Make a page of an answer from the sources, or of a checked document. The reply is the run that publishes it."""
    return shared.runs.keep(id)


@router.post("/{id}/resume", status_code=202)
def resume_run(id: str, shared: Shared) -> Run:
    return shared.runs.resume(id)


@router.post("/{id}/cancel", status_code=202)
def cancel_run(id: str, shared: Shared) -> Run:
    return shared.runs.cancel(id)


@router.get("/{id}/trace")
def trace_run(id: str, shared: Shared) -> list[Event]:
    """The steps that the run has taken, and its changes of status."""
    return shared.runs.trace(id)


@router.get("/{id}/events", response_class=EventSourceResponse)
def follow_run(
    id: str, shared: Shared, last_event_id: Annotated[int, Header(ge=0, lt=2**31)] = 0, follow: bool = True
) -> Response:
    """Events after `Last-Event-ID`, until the run ends or fails. With `follow=false`, only those so far."""
    row = shared.store.row(id)
    if _has_ended(row.status) and last_event_id >= row.last_event:
        return Response(status_code=204)  # tells a browser's EventSource to stop reconnecting
    return EventSourceResponse(_stream(shared.runs, row.id, last_event_id, follow))


async def _stream(runs: RunService, run_id: str, after: int, follow: bool) -> AsyncIterator[ServerSentEvent]:
    while True:
        row = await run_in_threadpool(runs.store.row, run_id)  # before the events, so that the last are not missed
        for event in await run_in_threadpool(runs.events, run_id, after) if row.last_event > after else []:
            yield ServerSentEvent(event.model_dump_json(), id=str(after := event.id))
        if _has_ended(row.status) or not follow:
            return
        await asyncio.sleep(POLL_SECONDS)


def _has_ended(status: Status) -> bool:
    return status in ("done", "aborted", "failed")
