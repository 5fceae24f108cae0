"""Routes that keep the vault fresh."""

from typing import Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel

from app.http.dependencies import Body, Shared
from features.upkeep import chores, references, reviews, signals
from features.upkeep.digest import Digest, gather_digest
from features.upkeep.inbox import InboxNote, list_inbox_notes
from features.upkeep.items import FeedItem, dismiss_item, list_feed_items, research_item
from service.runs.view import Run

router = APIRouter(prefix="/v1", tags=["upkeep"])


class _OnPage(Body):
    page: str
    reason: str | None = None
    classic: str | None = None
    next_review: str | None = None


class NewConclusion(_OnPage):
    conclusion: reviews.Conclusion
    by: str | None = None


class NewReview(_OnPage):
    verdict: reviews.Verdict
    sources: list[str] = []
    note: str | None = None  # with update: what to change


class NewReference(Body):
    address: str
    shelf: references.Shelf | None = None
    title: str = ""


class Inbox(BaseModel):
    notes: list[InboxNote]
    items: list[FeedItem]


@router.get("/signals")
def list_signals(shared: Shared) -> dict[Literal["signals"], list[signals.Signal]]:
    """What needs attention, the most severe first."""
    return {"signals": signals.list_signals(shared)}


@router.get("/digest")
def digest(shared: Shared) -> Digest:
    """The signals, and the work of the last 24 hours."""
    return gather_digest(shared)


@router.post("/conclusions")
def conclude(body: NewConclusion, shared: Shared) -> reviews.Standing:
    """Record a page as adopted, refuted or superseded."""
    return reviews.conclude(shared, body.page, **body.model_dump(exclude={"page"}))


@router.post("/reviews")
def review(body: NewReview, shared: Shared, response: Response) -> reviews.Standing:
    """Confirm or archive a page. `update` and `research` queue a run, and answer 202."""
    result = reviews.review(shared, body.page, **body.model_dump(exclude={"page"}))
    response.status_code = 202 if result.run else 200
    return result


@router.post("/upkeep")
def keep_up(shared: Shared) -> chores.Report:
    """Do now whatever scheduled work is due."""
    return chores.build_report(shared, chores.do_chores(shared) + chores.notify(shared))


@router.get("/inbox")
def inbox(shared: Shared) -> Inbox:
    """The notes and feed items in the vault's inbox folder."""
    return Inbox(notes=list_inbox_notes(shared), items=list_feed_items(shared))


@router.post("/inbox/{id}/research", status_code=202)
def research_feed_item(id: str, shared: Shared) -> Run:
    """Plan research on a feed item. Nothing is fetched until the plan is approved."""
    return research_item(shared, id)


@router.post("/inbox/{id}/dismiss")
def dismiss_feed_item(id: str, shared: Shared) -> FeedItem:
    """Take a feed item off the list."""
    return dismiss_item(shared, id)


@router.get("/references")
def list_references(shared: Shared) -> dict[Literal["references"], list[references.Reference]]:
    return {"references": references.list_references(shared.vault)}


@router.post("/references")
def keep_reference(body: NewReference, shared: Shared) -> references.Reference:
    """Add a link, DOI or arXiv id, or give a listed one another shelf or title."""
    return references.keep(shared.vault, body.address, body.shelf, body.title)


@router.delete("/references")
def remove_reference(address: str, shared: Shared) -> references.Reference:
    """Take a reference off the list."""
    return references.forget(shared.vault, address)
