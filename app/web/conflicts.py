"""Conflicts that were published undecided, side by side with their choices."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Request, Response

from app.api.dependencies import Shared
from app.web.rendering import redirect, render
from domain.page import Conflict, ConflictChoice
from vault.store import Vault

router = APIRouter()
PAGE_SIZE = 30


def unresolved(vault: Vault) -> list[Conflict]:
    return [conflict for conflict in vault.conflicts() if conflict.status != "resolved"]


@router.get("/conflicts")
def conflicts(request: Request, shared: Shared, settled: str = "") -> Response:
    known = shared.vault.conflicts()[::-1]
    undecided = [conflict for conflict in known if conflict.status != "resolved"]
    resolved = [conflict for conflict in known if conflict.status == "resolved"]
    return render(
        request,
        "conflicts.html",
        undecided=undecided[:PAGE_SIZE],
        total=len(undecided),
        resolved=resolved[:PAGE_SIZE],
        settled=next((conflict for conflict in resolved if conflict.id == settled), None),
    )


@router.post("/conflicts/{name}")
def resolve(shared: Shared, name: str, action: Annotated[ConflictChoice, Form()]) -> Response:
    return redirect("/conflicts?" + urlencode({"settled": shared.vault.resolve(name, action).id}))
