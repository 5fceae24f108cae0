"""Routes that search the vault and answer from it."""

from typing import Annotated

from fastapi import APIRouter, Query

from app.http.dependencies import Body, Shared
from domain.page import Researcher
from features import answering, searching

router = APIRouter(prefix="/v1", tags=["search"])
_WAIT_SECONDS = 120


class Question(Body):
    question: str
    sources: list[str] | None = None
    researcher: Researcher | None = None
    after: str | None = None


@router.get("/search")
def search(
    shared: Shared, q: str, limit: Annotated[int, Query(ge=1, le=searching.MAX_RESULTS)] = 10
) -> searching.Found:
    """Pages and the user's own notes, best first."""
    return searching.search(shared, q, limit)


@router.post("/ask")
def ask(body: Question, shared: Shared) -> answering.Answer:
    """The vault's cited claims that answer a question. With `sources` (empty for all), also an answer from those.

    A model, or the researcher `agent`, writes a short answer across pages. `after` is an earlier answer's `id`.
    """
    reply, asked = answering.start(shared, body.question, body.sources, body.researcher, body.after, by="api")
    return answering.wait_for_answer(shared, reply, asked, _WAIT_SECONDS)
