"""Searching the wiki, and asking it."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from app.http.dependencies import Shared
from app.web.rendering import redirect, render
from domain.errors import BusyError, InputError, NotFoundError
from domain.page import Researcher
from features import answering, searching
from service.runs.view import Run
from service.services import Services
from tools.wiki import Reply

router = APIRouter()


class QuestionForm(BaseModel):
    q: str = ""
    sources: bool = False
    assistant: bool = False
    after: str = ""


@router.get("/search")
@router.get("/ask")
def search(request: Request, shared: Shared, q: str = "", run: str = "") -> Response:
    """Show the search results for `q`. With `run`, show that run's answer from the sources beside the wiki's."""
    if run:
        return _render_answer(request, shared, shared.runs.get(run))
    try:
        return _render_results(request, q, found=searching.search(shared, q, _choose_limit(q)) if q.strip() else None)
    except InputError as error:
        return _render_results(request, q, error=str(error))


@router.post("/ask")
def ask(request: Request, shared: Shared, form: Annotated[QuestionForm, Form()]) -> Response:
    try:
        researcher: Researcher | None = "agent" if form.assistant else None
        reply, asked = answering.start(shared, form.q, [] if form.sources else None, researcher, form.after or None)
    except (InputError, BusyError) as error:
        return _render_results(request, form.q, error=str(error))
    if asked.has_run:
        return redirect(f"/ask?run={asked.id}")
    return _render_results(request, form.q, reply=reply, asked=asked)


def _render_answer(request: Request, services: Services, run: Run) -> Response:
    try:
        asked = answering.find_asked(services, run.id, "user")
    except NotFoundError:  # it is too old to be followed up
        return _render_results(request, run.note, reply=searching.ask(services, run.note), run=run)
    *earlier, last = asked.turns
    reply = searching.ask(services, last.question, earlier=earlier)
    return _render_results(request, last.question, reply=reply, run=run, asked=asked)


@router.get("/answers/{ref}")
def answer(request: Request, shared: Shared, ref: str) -> Response:
    """Show only a run's answer from the sources. The page's script fetches this while it waits."""
    return _render_results(request, "", run=shared.runs.get(ref))


def _choose_limit(query: str) -> int:
    """Return how many results to show: the maximum for a tag query, and otherwise 20."""
    return searching.MAX_RESULTS if "#" in query or "tag:" in query.lower() else 20


def _render_results(
    request: Request,
    q: str,
    found: searching.Found | None = None,
    reply: Reply | None = None,
    error: str = "",
    run: Run | None = None,
    asked: answering.Asked | None = None,
) -> Response:
    shown = {"found": found, "reply": reply, "error": error, "run": run, "asked": asked}
    return render(request, "search.html", 422 if error else 200, q=q, **shown)
