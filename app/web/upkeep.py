"""The pages on which signals are answered, and the inbox folder and reference list are sorted."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from app.http.dependencies import Shared
from app.web.rendering import redirect, render
from domain.errors import InputError
from domain.page import Researcher
from features.upkeep import references, reviews
from features.upkeep.digest import gather_digest
from features.upkeep.inbox import list_inbox_notes
from features.upkeep.items import dismiss_item, list_feed_items, research_item
from features.upkeep.polling import read_feeds

router = APIRouter(prefix="/upkeep", include_in_schema=False)


class Decision(BaseModel):
    """The fields of all the forms on a page's review. Each form sends only some of them."""

    choice: reviews.Verdict | reviews.Conclusion
    reason: str = ""
    classic: str = ""
    next_review: str = ""
    by: str = ""
    note: str = ""
    researcher: Researcher | None = None


class Sorting(BaseModel):
    address: str = ""
    title: str = ""
    shelf: references.Shelf | None = None
    remove: bool = False


@router.get("")
def attention(request: Request, shared: Shared) -> Response:
    digest, settings = gather_digest(shared), shared.settings
    return render(request, "upkeep.html", digest=digest, notified=bool(settings.notify_urls), model=settings.model)


@router.get("/pages/{ref}")
def page_review(ref: str, request: Request, shared: Shared) -> Response:
    return _render_review(request, shared, reviews.review(shared, ref, None))


@router.post("/pages/{ref}")
def decide(ref: str, form: Annotated[Decision, Form()], request: Request, shared: Shared) -> Response:
    try:
        result = _apply_decision(shared, ref, form)
    except InputError as error:
        return _render_review(request, shared, reviews.review(shared, ref, None), form, str(error))
    if result.run:
        return redirect(f"/runs/{result.run.id}")
    return _render_review(request, shared, result, form)


def _render_review(
    request: Request, shared: Shared, page: reviews.Standing, sent: Decision | None = None, error: str = ""
) -> Response:
    return render(
        request,
        "upkeep_review.html",
        422 if error else 200,
        page=page,
        typed=dict(sent) if sent and error else {},
        done=bool(sent) and not error,
        error=error,
        model=shared.settings.model,
        is_written=shared.runs.intake.is_written(page.page),
    )


def _apply_decision(shared: Shared, ref: str, form: Decision) -> reviews.Standing:
    reason, by, classic, day = (text.strip() or None for text in (form.reason, form.by, form.classic, form.next_review))
    match form.choice:
        case "adopted" | "refuted" | "superseded":
            return reviews.conclude(shared, ref, form.choice, reason, by, classic, day)
        case _ if by:
            raise InputError("You named a page that takes its place. Choose Superseded, or clear that field.")
        case verdict:
            note = form.note.strip() or None
            return reviews.review(shared, ref, verdict, reason, classic, day, note=note, researcher=form.researcher)


@router.get("/intake")
def intake(request: Request, shared: Shared) -> Response:
    shelved = {each.address: each.shelf for each in references.list_references(shared.vault)}
    items = [
        (item, shelved.get(item.link and references.normalize_address(item.link))) for item in list_feed_items(shared)
    ]
    return render(
        request,
        "upkeep_intake.html",
        notes=list_inbox_notes(shared),
        items=[(item, shelf) for item, shelf in items if shelf != "discard"],
        shelves=references.SHELVES,
        folder=shared.settings.inbox_folder,
        feeds=len(read_feeds(shared)),
    )


@router.post("/intake")
def shelve_item(form: Annotated[Sorting, Form()], shared: Shared) -> Response:
    references.keep(shared.vault, form.address, form.shelf, form.title)
    return redirect("/upkeep/intake")


@router.post("/intake/{item}/dismiss")
def dismiss_feed_item(item: str, shared: Shared) -> Response:
    dismiss_item(shared, item)
    return redirect("/upkeep/intake")


@router.post("/intake/{item}")
def research_feed_item(item: str, shared: Shared) -> Response:
    return redirect(f"/runs/{research_item(shared, item).id}")


@router.get("/references")
def reference_list(request: Request, shared: Shared) -> Response:
    return _render_references(request, shared, Sorting())


@router.post("/references")
def keep_reference(form: Annotated[Sorting, Form()], request: Request, shared: Shared) -> Response:
    try:
        if form.remove:
            references.forget(shared.vault, form.address)
        else:
            references.keep(shared.vault, form.address, form.shelf, form.title)
    except InputError as error:
        return _render_references(request, shared, form, str(error))
    return redirect("/upkeep/references")


def _render_references(request: Request, shared: Shared, typed: Sorting, error: str = "") -> Response:
    listed = references.list_references(shared.vault)
    context = {"references": listed, "shelves": references.SHELVES, "typed": typed, "error": error}
    return render(request, "upkeep_references.html", 422 if error else 200, **context)
