"""Routes for skill patches and theory sketches."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from app.http.dependencies import Body, Shared
from domain.proposals import Edit, Theory
from features.proposals import deciding
from features.proposals.laws import Laws, group_related_laws
from features.proposals.patches import draft_patch
from features.proposals.records import Proposal
from features.proposals.sketches import draft_sketch

router = APIRouter(prefix="/v1/proposals", tags=["proposals"])


class NewPatch(Body):
    run: str
    skill: str = ""
    edit: Edit | None = None


class NewSketch(Body):
    inquiry: str
    theory: Theory | None = None


class Acceptance(Body):
    with_source_text: bool = False


class Sketched(BaseModel):
    proposal: Proposal | None
    laws: Laws | None


@router.get("")
def list_proposals(shared: Shared, all: bool = False) -> dict[Literal["proposals"], list[Proposal]]:
    """The proposals that wait for the user; with `all`, the decided ones too."""
    return {"proposals": deciding.list_proposals(shared, all)}


@router.post("/patches")
def propose_patch(body: NewPatch, shared: Shared) -> dict[Literal["proposal"], Proposal | None]:
    """Propose a patch to a skill, with a run as evidence. Without `edit`, the model writes one if it sees a need."""
    return {"proposal": deciding.file_proposal(shared, draft_patch(shared, body.run, body.skill, body.edit))}


@router.get("/laws")
def list_laws(shared: Shared, inquiry: str) -> Laws:
    """An inquiry's candidate laws with their evidence, and which are related."""
    return group_related_laws(shared, inquiry)


@router.post("/sketches")
def propose_theory(body: NewSketch, shared: Shared) -> Sketched:
    """Propose a theory that unifies an inquiry's laws.

    Without `theory`, the model writes one. If nothing is sketched, the reply lists the related laws instead.
    """
    proposal = deciding.file_proposal(shared, draft_sketch(shared, body.inquiry, body.theory))
    return Sketched(proposal=proposal, laws=None if proposal else group_related_laws(shared, body.inquiry))


@router.get("/{id}")
def read_proposal(id: str, shared: Shared) -> Proposal:
    return deciding.find(shared, id)


@router.post("/{id}/accept")
def accept_proposal(id: str, shared: Shared, body: Acceptance | None = None) -> Proposal:
    """Accept a proposal in one commit, which `/v1/undo` takes back by the proposal's id."""
    return deciding.accept(shared, id, bool(body and body.with_source_text))


@router.post("/{id}/reject")
def reject_proposal(id: str, shared: Shared) -> Proposal:
    return deciding.reject(shared, id)
