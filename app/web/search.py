"""Searching the wiki, and asking it."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from app.http.dependencies import Shared
from app.web.rendering import redirect, render
from domain.errors import BusyError, InputError
from features import answering, searching
from service.runs.view import Run
from tools.wiki import Reply
from tools.wiki.search import validate_query

router = APIRouter()


@router.get("/search")
@router.get("/ask")
def search(request: Request, shared: Shared, q: str = "", run: str = "") -> Response:
    """Show the search results for `q`. With `run`, show that run's answer from the sources beside the wiki's."""
    if run:
        asked = shared.runs.get(run)
        return _render_results(request, asked.note, reply=searching.ask(shared, asked.note), run=asked)
    try:
        return _render_results(request, q, found=searching.search(shared, q, _choose_limit(q)) if q.strip() else None)
    except InputError as error:
        return _render_results(request, q, error=str(error))


@router.post("/ask")
def ask(
    request: Request, shared: Shared, q: Annotated[str, Form()] = "", sources: Annotated[bool, Form()] = False
) -> Response:
    try:
        if sources:
            return redirect(f"/ask?run={answering.start(shared, validate_query(q), []).id}")
        return _render_results(request, q, reply=searching.ask(shared, q))
    except (InputError, BusyError) as error:
        return _render_results(request, q, error=str(error))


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
) -> Response:
    return render(request, "search.html", 422 if error else 200, q=q, found=found, reply=reply, error=error, run=run)
