"""The forms that start a topic page, and that merge, split or rename a page."""

from posixpath import dirname
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from app.http.dependencies import Shared
from app.web.rendering import page_url, redirect, render
from domain.errors import InputError, NotFoundError
from features import reshaping

router = APIRouter()
_MOST_CHOICES = 500  # pages offered to merge into; any other can be typed


class Wish(BaseModel):
    choice: Literal["rename", "merge", "split"] = "merge"
    name: str = ""  # the new title, or the page to merge into
    note: str = ""


@router.post("/topics")
def write_topic(tag: Annotated[str, Form()], shared: Shared) -> Response:
    return redirect(f"/runs/{reshaping.start_topic(shared, tag).id}")


@router.get("/reshape/{ref}")
def show_forms(ref: str, request: Request, shared: Shared, into: str = "") -> Response:
    return _render_forms(request, shared, ref, Wish(name=into))


@router.post("/reshape/{ref}")
def reshape(ref: str, wish: Annotated[Wish, Form()], request: Request, shared: Shared) -> Response:
    try:
        if wish.choice == "rename":
            return redirect(page_url(reshaping.rename(shared, ref, wish.name).id))
        start = reshaping.start_merge if wish.choice == "merge" else reshaping.start_split
        return redirect(f"/runs/{start(shared, ref, wish.name, wish.note).id}")
    except (InputError, NotFoundError) as error:
        return _render_forms(request, shared, ref, wish, str(error))


def _render_forms(request: Request, shared: Shared, ref: str, typed: Wish, error: str = "") -> Response:
    page = shared.vault.page(ref)
    peers = [e for e in shared.vault.catalogue() if not (e.id == page.id or e.is_retired or e.topic)]
    others = [each for each in peers if not each.in_dossier]
    if page.dossier:
        others = [e for e in peers if e.in_dossier and dirname(e.path) == dirname(page.path) and e.id != page.dossier]
    context = {"page": page, "others": others[:_MOST_CHOICES], "typed": typed, "error": error}
    return render(request, "reshape.html", 422 if error else 200, **context)
