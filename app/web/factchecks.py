"""Checking a document: the form that takes it, and the view of its run."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile
from pydantic import BaseModel

from app.http.dependencies import Shared
from app.web.notes import offered_sources
from app.web.rendering import choose_status, redirect, render
from domain.errors import BusyError, InputError
from domain.page import Researcher
from domain.source import PROVIDERS
from features.exports.factcheck import render_report
from features.factchecks import Upload, read_report, start_check
from service.runs.view import Run
from service.services import Services

router = APIRouter(include_in_schema=False)


class CheckForm(BaseModel):
    text: str = ""
    file: UploadFile | str | None = None  # a form without a file sends an empty field
    sources: list[str] = []
    researcher: Researcher | None = None
    skip_links: bool = False

    def read(self) -> Upload:
        if self.file and not isinstance(self.file, str) and self.file.filename:
            if self.text.strip():
                raise InputError("There are two documents. Choose a file or paste text, not both.")
            return Upload(self.file.filename, self.file.file.read())
        if not self.text.strip():
            raise InputError("There is no document. Choose a file, or paste its text.")
        return Upload.of_text(self.text)


@router.get("/check")
def show_form(request: Request, shared: Shared) -> Response:
    form = CheckForm(sources=[source for source in offered_sources(shared) if source not in PROVIDERS])
    return _render_form(request, shared, form)


@router.post("/check")
def start(request: Request, shared: Shared, form: Annotated[CheckForm, Form()]) -> Response:
    try:
        run = start_check(shared, form.read(), form.sources, form.researcher, skip_links=form.skip_links)
    except (InputError, BusyError) as error:
        return _render_form(request, shared, form, 429 if isinstance(error, BusyError) else 422, str(error))
    return redirect(f"/runs/{run.id}")


def _render_form(request: Request, services: Services, form: CheckForm, status: int = 200, error: str = "") -> Response:
    offered, settings = offered_sources(services), services.settings
    return render(
        request,
        "check.html",
        status,
        form=form,
        error=error,
        offered=offered,
        model=settings.model,
        max_bytes=settings.max_body_bytes,
    )


def render_check(request: Request, services: Services, run: Run, error: Exception | None, pasted: str) -> Response:
    """Render the page of a run that checks a document, with the verdicts that it has so far."""
    report = read_report(services, run)
    return render(
        request,
        "checked.html",
        choose_status(error),
        here="/check",
        run=run,
        error=error,
        pasted=pasted,
        kept=services.runs.find_kept_page(run.id) if run.outcome == "checked" else None,
        settled=report.settled,
        total=len(report.document.statements()),
        report=render_report(report, run),
    )
