"""Routes that search the vault and answer from it."""

from typing import Annotated

from fastapi import APIRouter, Query

from app import searching
from app.api.dependencies import Body, Shared

router = APIRouter(prefix="/v1", tags=["search"])


class Question(Body):
    question: str


@router.get("/search")
def search(
    shared: Shared, q: str, limit: Annotated[int, Query(ge=1, le=searching.MAX_RESULTS)] = 10
) -> searching.Found:
    """Pages and the user's own notes, best first."""
    return searching.search(shared, q, limit)


@router.post("/ask")
def ask(body: Question, shared: Shared) -> searching.Reply:
    """The vault's cited claims that answer a question. When it has none, `known` is false."""
    return searching.ask(shared, body.question)
