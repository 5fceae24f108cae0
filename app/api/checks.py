"""The checks that guard the vault, for anyone's text."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel, Field

from app.api.dependencies import Body, Shared
from domain.claim import Judgement
from domain.decoding import clean
from domain.errors import InputError

router = APIRouter(prefix="/v1", tags=["checks"])


def _said(text: str) -> str:
    if not (text := clean(text).strip()):
        raise InputError("A statement is empty. Give the words to check.")
    return text


Statement = Annotated[str, Field(max_length=10_000), AfterValidator(_said)]


class Verification(Body):
    claim: Statement
    source: Annotated[str, AfterValidator(clean)]


class Pair(Body):
    a: Statement
    b: Statement


class Comparison(BaseModel):
    conflict: bool
    reason: str | None


@router.post("/verify")
def verify(body: Verification, shared: Shared) -> Judgement:
    """Whether the source's text supports the claim."""
    verifier, _ = shared.checks
    return verifier.verify(body.claim, body.source)


@router.post("/compare")
def compare(body: Pair, shared: Shared) -> Comparison:
    """Whether two statements possibly conflict."""
    _, detector = shared.checks
    reason = detector.compare(body.a, body.b)
    return Comparison(conflict=reason is not None, reason=reason)
