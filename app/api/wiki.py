"""Routes on the vault: its audit, its history and its conflicts."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from app.http.dependencies import Body, Shared
from domain.page import Conflict, ConflictChoice
from features.revision_ids import expand_run_id
from vault.audit import Problem as Finding
from vault.audit import audit
from vault.changes.conflicts import Answered
from vault.changes.revisions import Revision

router = APIRouter(prefix="/v1", tags=["vault"])


class Audit(BaseModel):
    ok: bool
    problems: list[Finding]


class Undo(Body):
    ref: str


class Resolution(Body):
    choice: ConflictChoice


@router.get("/check")
def check(shared: Shared, page: str | None = None) -> Audit:
    """Audit the vault, or one page."""
    problems = audit(shared.vault, page)
    return Audit(ok=not problems, problems=problems)


@router.get("/history")
def history(shared: Shared, ref: str | None = None) -> dict[Literal["revisions"], list[Revision]]:
    """The revisions of a page, of a run or of the whole vault, newest first."""
    return {"revisions": shared.vault.history(expand_run_id(shared.vault, ref) if ref else None)}


@router.get("/diff")
def diff(shared: Shared, ref: str) -> dict[Literal["diff"], str]:
    """What a revision did, or the latest one of a page or run, as a unified diff."""
    return {"diff": shared.vault.diff(expand_run_id(shared.vault, ref))}


@router.post("/undo")
def undo(body: Undo, shared: Shared) -> Revision:
    """Take back a run, a revision or a page's latest one, in a new commit."""
    return shared.vault.undo(expand_run_id(shared.vault, body.ref))


@router.post("/redo")
def redo(body: Undo, shared: Shared) -> Revision:
    """Take back the latest undo of a run, a revision or a page, in a new commit."""
    return shared.vault.redo(expand_run_id(shared.vault, body.ref))


@router.post("/tidy")
def tidy(shared: Shared) -> dict[Literal["revision"], Revision | None]:
    """Bring pages and links up to date after a git merge, or after pages were moved."""
    return {"revision": shared.vault.tidy()}


@router.get("/conflicts")
def list_conflicts(shared: Shared, all: bool = False) -> dict[Literal["conflicts"], list[Conflict]]:
    """Possible conflicts that are not resolved; with `all`, the resolved ones too."""
    return {"conflicts": [each for each in shared.vault.conflicts() if all or each.status != "resolved"]}


@router.post("/conflicts/{id}/resolution")
def resolve_conflict(id: str, body: Resolution, shared: Shared) -> Answered:
    return shared.vault.resolve(id, body.choice)
