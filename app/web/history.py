"""The versions of a page or of the whole vault, what each changed, and taking one back."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from app.http.dependencies import Shared
from app.web.diffs import parse_diff
from app.web.rendering import redirect, render
from domain.errors import NotFoundError
from vault.changes.revisions import find_undone

router = APIRouter()
PAGE_SIZE = 30


@router.get("/history")
def history(
    request: Request,
    shared: Shared,
    page: str = "",
    revision: str = "",
    start: Annotated[int, Query(ge=0)] = 0,
    tidy: bool = False,
) -> Response:
    vault = shared.vault
    ledger = vault.page(page) if page else None
    revisions = vault.history(ledger.id if ledger else None)
    chosen = next((each for each in revisions[start:] if not revision or each.id == revision), None)
    if revision and not chosen:
        raise NotFoundError("There is no such revision. Choose one from the history.")
    files = parse_diff(vault.diff(chosen.id)) if chosen else []
    if ledger and chosen:
        paths = {version.path for version in chosen.pages if version.id == ledger.id}
        files = [file for file in files if file.path in paths] or files
    return render(
        request,
        "history.html",
        page=ledger,
        revisions=revisions[start : start + PAGE_SIZE],
        total=len(revisions),
        undone=find_undone(revisions),
        undos={each.id for each in revisions if each.undoes},
        chosen=chosen,
        files=files,
        start=start,
        size=PAGE_SIZE,
        is_tidy=tidy,
    )


@router.post("/history/undo")
def undo(shared: Shared, revision: Annotated[str, Form()]) -> Response:
    """Undo a revision, and redirect to the whole vault's history, since the page may be gone."""
    return redirect(f"/history?revision={shared.vault.undo(revision).id}")


@router.post("/history/tidy")
def tidy(shared: Shared) -> Response:
    revision = shared.vault.tidy()
    return redirect(f"/history?revision={revision.id}" if revision else "/history?tidy=true")
