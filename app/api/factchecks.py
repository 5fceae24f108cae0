"""Checking a whole document. The run that does it is read and answered like any other."""

from urllib.parse import quote

from fastapi import APIRouter, Response
from pydantic import Base64Bytes

from app.http.dependencies import Body, Shared
from domain.errors import InputError
from domain.page import Researcher
from features.exports.factcheck import export_report
from features.factchecks import Upload, read_report, start_check
from service.runs.view import Run

router = APIRouter(prefix="/v1", tags=["checks"])


class File(Body):
    name: str  # its ending tells the format
    content: Base64Bytes


class NewCheck(Body):
    text: str | None = None
    file: File | None = None
    sources: list[str] | None = None
    researcher: Researcher | None = None
    auto_approve: bool = False
    skip_links: bool = False


@router.post("/checks", status_code=202)
def check_document(body: NewCheck, shared: Shared, response: Response) -> Run:
    """Queue the check of a document, given as `text` or as a `file`. The finished run has its `statements`."""
    if (body.text is None) == (body.file is None):
        raise InputError("Give the document either as text or as file.")
    upload = Upload(body.file.name, body.file.content) if body.file else Upload.of_text(body.text or "")
    run = start_check(shared, upload, body.sources, body.researcher, body.auto_approve, body.skip_links, by="api")
    response.headers["Location"] = f"/v1/runs/{run.id}"
    return run


@router.get("/runs/{id}/report", response_class=Response, responses={200: {"content": {"text/html": {}}}})
def download_report(id: str, shared: Shared) -> Response:
    """A checked document as one HTML file."""
    run = shared.runs.get(id)
    name, data = export_report(read_report(shared, run), run)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(data, media_type="text/html", headers=headers)
