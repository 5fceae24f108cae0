"""The researcher's tools: for a run that waits for an assistant's draft, or over the server's sources with no run."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from app.http.dependencies import Body, Shared
from domain.problem import Feedback, SheetPart
from features.upkeep.documents import Marked, mark_document
from service.runs.reader import Reader
from tools.lookup import Catalog, Outline, Reading, Recollection, Results
from tools.lookup.searching import MAX_RESULTS
from vault.statuses import Status

router = APIRouter(prefix="/v1", tags=["sources"])

Offset = Annotated[int, Query(ge=0, description="How many to skip.")]


class DraftText(Body):
    draft: str


class Seen(Body):
    source: str
    page: str
    seen: str


class NewMark(Body):
    document: str
    status: Status
    by: str | None = None
    sources: list[str] = []


def _open_run_reader(id: str, shared: Shared) -> Reader:
    return shared.lookups.reader(id)


def _open_server_reader(shared: Shared, sources: Annotated[list[str] | None, Query()] = None) -> Reader:
    return shared.lookups.reader(None, sources or [])


def _add_tools(prefix: str, opened: Callable[..., Reader]) -> None:
    tools = Depends(opened)

    @router.get(f"{prefix}/documents")
    def list_documents(match: str = "", offset: Offset = 0, reader: Reader = tools) -> Catalog:
        """The documents, a hundred at a time. `match` is words of a name or title, or a pattern such as `hr/*.md`."""
        return reader.documents(match, offset)

    @router.get(f"{prefix}/search")
    def search_sources(
        q: Annotated[list[str], Query()],
        limit: Annotated[int | None, Query(ge=1, le=MAX_RESULTS)] = None,
        within: Annotated[str, Query(description="Only this document, folder/ or pattern.")] = "",
        exact: Annotated[bool, Query(description="Find each `q` as a phrase, whatever its case.")] = False,
        offset: Offset = 0,
        papers: Annotated[bool, Query(description="On the web, also find scholarly papers.")] = False,
        reader: Reader = tools,
    ) -> Results:
        """Ranked passages for each `q`, or every passage that holds it."""
        return reader.search(q, limit, within, exact, offset, papers)

    @router.get(f"{prefix}/outline")
    def outline_source(source: str, section: str = "", reader: Reader = tools) -> Outline:
        """A document's sections, with their sizes."""
        return reader.outline(source, section)

    @router.get(f"{prefix}/read")
    def read_source(source: str, section: str = "", reader: Reader = tools) -> Reading:
        """A document, a section, a range, or a passage with its neighbours. Pass `next` as `source` to read on."""
        return reader.read(source, section)

    @router.get(f"{prefix}/view", response_class=Response, responses={200: {"content": {"image/png": {}}}})
    def view_page(source: str, page: str, reader: Reader = tools) -> Response:
        """A picture of a PDF's page, by the number that its passages show."""
        return Response(reader.view(source, page), media_type="image/png")

    @router.post(f"{prefix}/view")
    def record_view(body: Seen, reader: Reader = tools) -> Reading:
        """What you saw on a page that you have viewed, as passages to cite. They are marked as read from an image."""
        return reader.record_view(body.source, body.page, body.seen)

    @router.get(f"{prefix}/recall")
    def recall(q: str, reader: Reader = tools) -> Recollection:
        """What the vault says about a question, with the references that a draft may cite."""
        return reader.recall(q)


_add_tools("/runs/{id}/sources", _open_run_reader)
_add_tools("/sources", _open_server_reader)


@router.post("/sources/mark")
def mark_source(body: NewMark, shared: Shared) -> Marked:
    """Mark a document as superseded or retracted, which outdates what stands on it, or as current again."""
    return mark_document(shared, body.document, body.status, body.by, body.sources)


@router.post("/runs/{id}/draft")
def check_draft(id: str, body: DraftText, shared: Shared) -> Feedback:
    """What would have to be mended in a draft. Nothing is published."""
    return shared.lookups.check(id, body.draft)


@router.get("/runs/{id}/sheet")
def read_sheet(id: str, shared: Shared, part: Annotated[int, Query(ge=1)] = 1) -> SheetPart:
    """The second reader's sheet for the draft that came back, in parts. The pause's `details.sheet` has it whole."""
    return shared.lookups.sheet(id, part=part)
