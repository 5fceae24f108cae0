"""A page as a file to download."""

from urllib.parse import quote

from fastapi import APIRouter, Response

from app.api.dependencies import Shared
from app.exports.page import Format, export_page

router = APIRouter(prefix="/v1", tags=["vault"])


@router.get("/export", response_class=Response, responses={200: {"content": {"text/html": {}, "text/markdown": {}}}})
def export(shared: Shared, page: str, format: Format = "html") -> Response:
    """A page as self-contained HTML or portable Markdown."""
    name, text = export_page(shared.vault, page, format)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(text.encode(errors="replace"), media_type=f"text/{format}", headers=headers)
