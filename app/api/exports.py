"""A page as a file to download."""

from urllib.parse import quote

from fastapi import APIRouter, Response

from app.http.dependencies import Shared
from features.exports.formats import FORMATS, Format
from features.exports.page import export_page

router = APIRouter(prefix="/v1", tags=["vault"])


@router.get(
    "/export", response_class=Response, responses={200: {"content": {kind.media_type: {} for kind in FORMATS.values()}}}
)
def export(shared: Shared, page: str, format: Format = "html", public: bool = False, alone: bool = False) -> Response:
    """A page as HTML, Markdown, Word or PDF, its tables as CSV, or its sources as BibTeX or CSL JSON.

    `public` withholds what is yours. A dossier's index brings its pages along, unless it is wanted `alone`.
    """
    name, data = export_page(shared.vault, page, format, public, alone)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(data, media_type=FORMATS[format].media_type, headers=headers)
