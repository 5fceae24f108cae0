"""A short answer from the wiki and any sources. A writer's or the sources' is a run that writes no page unless kept."""

import time
import uuid
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pydantic import BaseModel

from domain.actors import Actor
from domain.asking import Turn
from domain.errors import NotFoundError
from domain.page import Researcher
from domain.privacy import is_marked_private
from domain.run import Json, Request, Status
from domain.text import squeeze
from features import searching
from service.runs.view import Run, ShownClaim
from tools.reading.masking import mask_note
from tools.wiki import Reply
from tools.wiki.answers import stands_alone
from vault.privacy import is_private, why_quotes_are_private

if TYPE_CHECKING:
    from service.services import Services

LAST = "last"  # in place of an answer's id: the latest that the same asker got
_POLL_SECONDS = 0.25
_TURNS = 6  # that a follow-up remembers
_KIND = "asked"  # in the cache


class Answer(Reply):
    """What the vault says (`known`, `claims` and `notes`), and the answer of a writer or from the sources."""

    id: str = ""  # pass it as `after` to follow up
    from_sources: list[ShownClaim] = []  # that answer, sentence by sentence
    pages: list[str] = []  # of the wiki, that cite the same passages or the nearest to them
    follow_ups: list[str] = []
    run: str | None = None  # keep it to make the answer a page
    status: Status | None = None  # of that run; until it is done, read the run
    brief: str | None = None  # if the run waits for the assistant's answer, as a draft


class Asked(BaseModel):
    """A question as it is remembered for its follow-ups, which are asked in the same way."""

    id: str
    turns: list[Turn]  # its own comes last
    sources: list[str] | None
    researcher: Researcher | None
    by: Actor
    has_run: bool = False  # with the same id


def start(
    services: "Services",
    question: str,
    sources: Sequence[str] | None = None,
    researcher: Researcher | None = None,
    after: str | None = None,
    by: Actor = "user",
) -> tuple[Reply, Asked]:
    """Return what the vault says, having started a run if there is a writer to answer or there are sources to read.

    With `sources` of None, only the vault is asked. An empty list means all sources. `after` is an earlier answer's id.
    """
    before = find_asked(services, after, by) if after else None
    earlier = _forget_private_answers(services, _complete_turns(services, before)) if before else []
    if before:
        sources, researcher = before.sources if sources is None else sources, researcher or before.researcher
    reply = searching.ask(services, question, with_private=by != "assistant", earlier=earlier)
    pages = [each.page for each in reply.claims] + [each.page for each in reply.notes]
    turn = Turn(question=mask_note(reply.question), pages=list(dict.fromkeys(pages)))
    asked = Asked(
        id=str(uuid.uuid4()),
        turns=[*earlier, turn][-_TURNS:],
        sources=None if sources is None else list(sources),
        researcher=researcher,
        by=by,
    )
    request = Request(note=question, sources=list(sources or []), researcher=researcher, earlier=earlier)
    has_writer = request.researcher_given(services.settings.model) != "encoders"
    if sources is not None or (has_writer and (reply.related or earlier)):
        request.wiki_only = sources is None
        asked.id, asked.has_run = _start_run(services, request, has_writer, by).id, True
    for key in (asked.id, f"{LAST} {by}"):
        services.cache.put(_KIND, key, asked.model_dump(mode="json"))
    return reply, asked


def _start_run(services: "Services", request: Request, has_writer: bool, by: Actor) -> Run:
    request.depth, request.auto_approve, request.answer_only = "quick", True, True
    request.started_by = request.approved_by = by
    request.private = any(is_marked_private(turn.question) for turn in request.earlier)
    # A writer needs no planning for one question. Search alone needs it, to split the question into hops.
    plan: Json | None = None
    if request.earlier and (has_writer or not stands_alone(request.note)):
        last = request.earlier[-1]
        if last.subject and last.subject.casefold() not in request.note.casefold():
            request.note = f"{last.subject}: {request.note}"
        plan = {"questions": [{"text": squeeze(request.note), "documents": last.documents}]}
    elif has_writer:
        plan = {"questions": [squeeze(request.note)]}
    return services.runs.start(request, plan=plan)


def find_asked(services: "Services", ref: str, by: Actor) -> Asked:
    """Return the question of this id. An assistant finds only its own, since the user's may be private."""
    stored = services.cache.get(_KIND, f"{LAST} {by}" if ref == LAST else ref)
    if not stored or (by == "assistant" and stored["by"] != by):
        raise NotFoundError("There is no such answer to follow up. Ask the question in full.")
    return Asked.model_validate(stored)


def _complete_turns(services: "Services", asked: Asked) -> list[Turn]:
    """Return the conversation with what the last run answered. A question that found nothing leaves the subject."""
    *earlier, last = asked.turns
    if asked.has_run and (run := services.runs.get(asked.id)).outcome == "answered":
        cited = [each for claim in run.claims for each in claim.citations]
        last.run, last.pages = run.id, list(dict.fromkeys([*run.drawn_from, *last.pages]))
        if any(claim.wording for claim in run.claims):
            last.answer = " ".join(claim.text for claim in run.claims)
        elif cited:
            last.subject, cited = cited[0].title, cited[:1]
        last.documents = list(dict.fromkeys(each.name or each.origin for each in cited)) if run.sources else []
    for before in earlier[-1:]:
        last.pages, last.documents = last.pages or before.pages, last.documents or before.documents
        last.subject = last.subject or before.subject
    return [*earlier, last]


def _forget_private_answers(services: "Services", turns: list[Turn]) -> list[Turn]:
    """Return the conversation with only its questions, from the first answer on that rests on something now private."""
    for at, turn in enumerate(turns):
        if (turn.run or turn.answer) and _is_private_answer(services, turn.run):
            return [*turns[:at], *(Turn(question=each.question, pages=each.pages) for each in turns[at:])]
    return turns


def _is_private_answer(services: "Services", run_id: str) -> bool:
    if not run_id:
        return True
    try:
        run = services.runs.get(run_id)
    except NotFoundError:
        return True
    quotes = (each for claim in run.claims for each in claim.evidence)
    is_from_private_page = any(is_private(services.vault, page) for page in run.drawn_from)
    return is_from_private_page or bool(why_quotes_are_private(services.vault, quotes, run.sources))


def wait_for_pause(services: "Services", run: Run, seconds: float) -> Run:
    """Wait until a worker has paused or ended the run, or `seconds` have passed, and return the run as it then is."""
    deadline = time.monotonic() + seconds
    while run.active and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        run = services.runs.get(run.id)
    return run


def combine_answers(reply: Reply, asked: Asked, run: Run | None) -> Answer:
    answer = Answer(**dict(reply), id=asked.id)
    if run:
        answer.from_sources, answer.pages, answer.follow_ups = run.claims, run.drawn_from, run.follow_ups
        answer.run, answer.status = run.id, run.status
        answer.brief = run.pause.details.get("brief") if run.pause else None
        answer.warnings += [*run.warnings, *filter(None, [run.error])]
    return answer


def wait_for_answer(services: "Services", reply: Reply, asked: Asked, seconds: float) -> Answer:
    """Return the answer, having waited up to `seconds` for a worker to do its run."""
    run = wait_for_pause(services, services.runs.get(asked.id), seconds) if asked.has_run else None
    return combine_answers(reply, asked, run)
