"""Conflicts that were published undecided or with both sides kept, side by side with their choices."""

from collections.abc import Sequence
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Request, Response

from app.http.dependencies import Shared
from app.web.rendering import redirect, render
from domain.page import Conflict, ConflictChoice
from service.services import Services
from vault.store import Vault

router = APIRouter()
PAGE_SIZE = 30


def list_unresolved(vault: Vault) -> list[Conflict]:
    return [conflict for conflict in vault.conflicts() if conflict.status != "resolved"]


@router.get("/conflicts")
def conflicts(request: Request, shared: Shared, settled: str = "") -> Response:
    return _render_conflicts(request, shared, settled)


def _render_conflicts(request: Request, shared: Services, settled: str, warnings: Sequence[str] = ()) -> Response:
    known = shared.vault.conflicts()[::-1]
    undecided = [conflict for conflict in known if conflict.status != "resolved"]
    resolved = [conflict for conflict in known if conflict.status == "resolved"]
    return render(
        request,
        "conflicts.html",
        undecided=undecided[:PAGE_SIZE],
        warnings=warnings,
        total=len(undecided),
        contested=[conflict for conflict in resolved if conflict.choice == "keep_both"],
        resolved=[conflict for conflict in resolved if conflict.choice != "keep_both"][:PAGE_SIZE],
        settled=next((conflict for conflict in resolved if conflict.id == settled), None),
    )


@router.post("/conflicts/{name}")
def resolve(request: Request, shared: Shared, name: str, action: Annotated[ConflictChoice, Form()]) -> Response:
    settled = shared.vault.resolve(name, action)
    if settled.warnings:  # they are not stored, so a redirect would lose them
        return _render_conflicts(request, shared, settled.id, settled.warnings)
    return redirect("/conflicts?" + urlencode({"settled": settled.id}))
