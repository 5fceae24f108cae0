"""The checks that guard the vault, for anyone's text."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel

from app.http.dependencies import Body, Shared
from app.statement import Statement
from domain.claim import Judgement
from domain.decoding import clean

router = APIRouter(prefix="/v1", tags=["checks"])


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
    return verifier.verify_text(body.claim, body.source)


@router.post("/compare")
def compare(body: Pair, shared: Shared) -> Comparison:
    """Whether two statements possibly conflict."""
    _, detector = shared.checks
    reason = detector.compare(body.a, body.b)
    return Comparison(conflict=reason is not None, reason=reason)
