"""A short answer from the sources, beside what the vault knows. It is a run that writes no page unless it is kept."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from domain.actors import Actor
from domain.run import Request, Status
from domain.text import squeeze
from features import searching
from service.runs.view import Run, ShownClaim
from tools.wiki import Reply

if TYPE_CHECKING:
    from service.services import Services

_POLL_SECONDS = 0.25


class Answer(Reply):
    """An answer from the vault (`known`, `claims` and `notes`), and from the sources if those were asked too."""

    from_sources: list[ShownClaim] = []
    follow_ups: list[str] = []
    run: str | None = None  # keep it to make the answer a page
    status: Status | None = None  # of that run; until it is done, read the run


def start(services: "Services", question: str, sources: Sequence[str], by: Actor = "user") -> Run:
    """Start a quick run that answers the question from the sources and writes no page."""
    request = Request(note=question, sources=list(sources), depth="quick", auto_approve=True, answer_only=True)
    request.started_by = request.approved_by = by
    # A model needs no planning for one question. Search alone needs it, to split the question into hops.
    plan = {"questions": [squeeze(question)]} if services.settings.model else None
    return services.runs.start(request, plan=plan)


def wait_for_pause(services: "Services", run: Run, seconds: float) -> Run:
    """Wait until a worker has paused or ended the run, or `seconds` have passed, and return the run as it then is."""
    deadline = time.monotonic() + seconds
    while run.active and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        run = services.runs.get(run.id)
    return run


def combine_answers(reply: Reply, run: Run | None) -> Answer:
    answer = Answer(**dict(reply))
    if run:
        answer.from_sources, answer.follow_ups = run.claims, run.follow_ups
        answer.run, answer.status = run.id, run.status
        answer.warnings += [*run.warnings, *filter(None, [run.error])]
    return answer


def ask(
    services: "Services", question: str, sources: Sequence[str] | None, seconds: float, by: Actor = "api"
) -> Answer:
    """Answer from the vault and from `sources`, waiting up to `seconds` for a worker to do that run.

    With `sources` of None, only the vault is asked. An empty list means all sources.
    """
    reply = searching.ask(services, question, with_private=by != "assistant")
    run = None if sources is None else wait_for_pause(services, start(services, question, sources, by), seconds)
    return combine_answers(reply, run)
