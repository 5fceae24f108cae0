"""The pages for skill patches and theory sketches."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from app.http.dependencies import Shared
from app.web.rendering import choose_status, redirect, render
from domain.errors import InputError, StaleError
from features.proposals import deciding
from features.proposals.laws import group_related_laws
from features.proposals.patches import draft_patch
from features.proposals.sketches import draft_sketch
from service.services import Services

router = APIRouter(prefix="/inquiries", include_in_schema=False)
Action = Literal["accept", "accept_with_source_text", "reject", "undo", "redo"]


@router.get("/proposals")
def listing(request: Request, shared: Shared) -> Response:
    return _render_listing(request, shared)


def _render_listing(request: Request, shared: Services, notice: str = "") -> Response:
    return render(request, "proposals.html", proposals=deciding.list_proposals(shared, decided_too=True), notice=notice)


@router.get("/proposals/{name}")
def show(name: str, request: Request, shared: Shared) -> Response:
    return render(request, "proposal.html", proposal=deciding.find(shared, name), error=None)


@router.post("/proposals/{name}")
def decide(name: str, action: Annotated[Action, Form()], request: Request, shared: Shared) -> Response:
    proposal = deciding.find(shared, name)
    try:
        if action in ("undo", "redo"):
            (shared.vault.undo if action == "undo" else shared.vault.redo)(proposal.id)
        elif action == "reject":
            deciding.reject(shared, name)
        else:
            deciding.accept(shared, name, with_source_text=action != "accept")
    except (InputError, StaleError) as error:
        return render(request, "proposal.html", choose_status(error), proposal=proposal, error=error)
    return redirect(f"/inquiries/proposals/{name}")


@router.post("/patches")
def patch(run: Annotated[str, Form()], request: Request, shared: Shared) -> Response:
    if proposal := deciding.file_proposal(shared, draft_patch(shared, run)):
        return redirect(f"/inquiries/proposals/{proposal.id}")
    return _render_listing(request, shared, "The model found nothing in this run to change the skill for.")


@router.get("/laws")
def laws(inquiry: str, request: Request, shared: Shared) -> Response:
    return _render_laws(request, shared, inquiry)


@router.post("/laws")
def sketch(inquiry: Annotated[str, Form()], request: Request, shared: Shared) -> Response:
    if proposal := deciding.file_proposal(shared, draft_sketch(shared, inquiry)):
        return redirect(f"/inquiries/proposals/{proposal.id}")
    return _render_laws(request, shared, inquiry, "The model found no theory that would unify any of these laws.")


def _render_laws(request: Request, shared: Services, inquiry: str, notice: str = "") -> Response:
    found = group_related_laws(shared, inquiry)
    return render(request, "proposals_laws.html", found=found, notice=notice, has_model=bool(shared.settings.model))
