"""A cited PDF itself: its page with the quote highlighted, and the file. Only a citation can name one."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Response

from app.http.dependencies import Shared
from app.web.evidence import Exhibit, build_exhibit
from domain.errors import NotFoundError, UnreadableError
from domain.settings import Settings
from domain.source import Document
from tools.reading.files import read_bytes
from tools.reading.masking import MASK
from tools.reading.pictures import has_masks, load_pdf, render_page

router = APIRouter()

# A browser's PDF viewer is an embedded object with styles of its own.
_VIEWER_POLICY = "default-src 'none'; object-src 'self'; style-src 'unsafe-inline'; frame-ancestors 'none'"


class Original(NamedTuple):
    """What the evidence panel offers of a PDF. Each address is empty where it cannot be had."""

    picture: str = ""
    file: str = ""
    remark: str = ""


def describe_original(exhibit: Exhibit, page_id: str, cite: str, block: str, settings: Settings) -> Original:
    if not (exhibit.document and (evidence := exhibit.evidence[0]).page):
        return Original()
    if evidence.origin.startswith(("http://", "https://")):
        return Original(file=f"{evidence.origin.partition('#')[0]}#page={evidence.page}")
    if not (exhibit.document.checksum and evidence.origin.lower().endswith(".pdf")):
        return Original()
    try:
        load_pdf(_get_document(exhibit), settings)
    except UnreadableError as error:
        return Original(remark=f"The PDF’s page is not shown, as {error}.")
    if any(MASK in each.text for each in exhibit.document.passages if each.page == evidence.page):
        return Original(remark="The PDF’s page is not shown, as it has a key or password.")
    query = urlencode({"cite": cite, "block": block})
    file = "" if has_masks(exhibit.document) else f"/evidence/{page_id}/file?{query}#page={evidence.page}"
    return Original(f"/evidence/{page_id}/page?{query}", file)


@router.get("/evidence/{ref}/page")
def show_page(shared: Shared, ref: str, cite: str, block: str = "", close: bool = False) -> Response:
    exhibit = build_exhibit(shared.vault, shared.vault.page(ref), cite, block)
    document, page = _get_document(exhibit), exhibit.evidence[0].page or 0
    quotes = [each.quote for each in exhibit.evidence if each.page == page and not each.from_image]
    try:
        return Response(render_page(document, page, shared.settings, quotes, close), media_type="image/png")
    except UnreadableError as error:
        raise NotFoundError(f"The page cannot be shown: {error}.") from error


@router.get("/evidence/{ref}/file")
def send_file(shared: Shared, ref: str, cite: str, block: str = "") -> Response:
    exhibit = build_exhibit(shared.vault, shared.vault.page(ref), cite, block)
    document = _get_document(exhibit)
    try:
        data = load_pdf(document, shared.settings)
        # What was read from an image tells nothing of the file's other pages.
        is_part = exhibit.evidence[0].from_image
        if has_masks(read_bytes(data, document.origin, None, shared.settings) if is_part else document):
            raise UnreadableError("it has a key or password. Open it from its folder")
    except UnreadableError as error:
        raise NotFoundError(f"The file cannot be shown: {error}.") from error
    name = f"inline; filename*=UTF-8''{quote(Path(document.origin).name, errors='replace')}"
    headers = {"Content-Disposition": name, "Content-Security-Policy": _VIEWER_POLICY}
    return Response(data, media_type="application/pdf", headers=headers)


def _get_document(exhibit: Exhibit) -> Document:
    """Return the captured document, at the place where its file lies now."""
    if not (exhibit.document and exhibit.evidence[0].page):
        raise NotFoundError("That citation is not of a PDF.")
    return exhibit.document.model_copy(update={"origin": exhibit.evidence[0].origin})
