"""The first page: write or drop a note, and see the latest runs."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from app.http.dependencies import Shared
from app.web.rendering import redirect, render
from domain import run
from domain.decoding import decode
from domain.errors import BusyError, InputError, UnreadableError
from domain.note import MAX_NOTE_BYTES
from domain.page import Researcher
from domain.plan import Depth
from domain.text import digest
from service.services import Services

router = APIRouter()
_DOCUMENTS = (b"%PDF-", b"PK\x03\x04", b"{\\rtf", b"\xd0\xcf\x11\xe0")


class NoteForm(BaseModel):
    note: str = ""
    file: UploadFile | str | None = None  # a form without a file sends an empty field
    sources: list[str] = []
    depth: Depth = "standard"
    researcher: Researcher | None = None
    interview: bool = False
    dossier: bool = False
    auto_approve: bool = False
    experiments: bool = False
    updates: str = ""
    began_at: str = ""  # a hash of the query that opened the form; the browser saves typed text under it


@router.get("/")
def home(request: Request, shared: Shared, note: str = "", updates: str = "", again: str = "") -> Response:
    """Show the form for a new note. `again` names a run whose note and choices fill it in."""
    form = (
        _refill_form(shared, again) if again else NoteForm(note=note, updates=updates, sources=offered_sources(shared))
    )
    form.began_at = digest(request.url.query, length=8)
    return _render_home(request, shared, form)


@router.post("/runs")
def start(request: Request, shared: Shared, form: Annotated[NoteForm, Form()]) -> Response:
    try:
        if form.file and not isinstance(form.file, str) and form.file.filename:
            form.note = f"{_decode_upload(form.file)}\n\n{form.note}".strip()
        if not form.sources:
            raise InputError("No source is ticked. Tick at least one.")
        wanted = run.Request(**form.model_dump(exclude={"file", "updates", "began_at"}), updates=form.updates or None)
        return redirect(f"/runs/{shared.runs.start(wanted).id}")
    except (InputError, BusyError) as error:
        return _render_home(request, shared, form, 429 if isinstance(error, BusyError) else 422, str(error))


@router.post("/note-text")
def note_text(file: UploadFile) -> Response:
    """Return an uploaded file as plain text for the editor. Browsers can decode only UTF-8 by themselves."""
    return PlainTextResponse(_decode_upload(file))


def offered_sources(services: Services) -> list[str]:
    return list(services.runs.offered or services.settings.sources)


def _refill_form(services: Services, ref: str) -> NoteForm:
    """Return the note form of an earlier run, with the sources and depth that its plan last had."""
    earlier = services.runs.get(ref)
    chosen = earlier.plan.model_dump(include={"sources", "depth"}) if earlier.plan else {}
    fields = services.store.row(earlier.id).request | chosen
    return NoteForm.model_validate({name: value for name, value in fields.items() if value})


def _decode_upload(file: UploadFile) -> str:
    data = file.file.read()
    refusal = InputError(f"{file.filename} is not plain text. Save it as .md or .txt, or paste its words.")
    if data.startswith(_DOCUMENTS):
        raise refusal
    try:
        return decode(data)
    except UnreadableError:
        raise refusal from None


def _render_home(request: Request, services: Services, form: NoteForm, status: int = 200, error: str = "") -> Response:
    return render(
        request,
        "home.html",
        status,
        form=form,
        error=error,
        model=services.settings.model,
        max_bytes=MAX_NOTE_BYTES,
        offered=offered_sources(services),
        target=services.vault.page(form.updates) if form.updates and not error else None,
        recent=services.runs.recent(limit=8),
    )
