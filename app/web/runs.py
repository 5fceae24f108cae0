"""Runs: their list, the live view of one, the inbox of those that wait, and the forms that move them."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from app.http.dependencies import Shared
from app.web.answers import PauseForm
from app.web.conflicts import list_unresolved
from app.web.factchecks import render_check
from app.web.notes import offered_sources
from app.web.progress import build_progress
from app.web.rendering import choose_status, redirect, render
from domain.errors import InputError, StaleError
from domain.run import Status, Steering
from service.runs.view import Run
from service.services import Services
from tools.encoders.store import is_on_disk
from tools.guidance import load_profile

router = APIRouter()
PAGE_SIZE = 30


@router.get("/runs")
def list_runs(request: Request, shared: Shared, status: Status | None = None, after: str | None = None) -> Response:
    return render(request, "runs.html", recent=shared.runs.recent(status, PAGE_SIZE, after), chosen=status)


@router.get("/inbox")
def inbox(request: Request, shared: Shared, answered: str = "", after: str | None = None) -> Response:
    return render(
        request,
        "inbox.html",
        paused=shared.runs.recent("waiting", PAGE_SIZE, after),
        failed=shared.runs.recent("failed", 5),
        conflicts=len(list_unresolved(shared.vault)),
        answered=shared.runs.get(answered) if answered else None,
    )


@router.get("/runs/{ref}")
def show_run(request: Request, shared: Shared, ref: str) -> Response:
    return _render_run(request, shared, ref)


@router.post("/runs/{ref}/answer")
def answer(request: Request, shared: Shared, ref: str, form: Annotated[PauseForm, Form()]) -> Response:
    run = shared.runs.get(ref)
    try:
        shared.runs.answer(run.id, form.answer(run, _list_skills(shared, run)), form.pause_id, by="user")
    except (InputError, StaleError) as error:
        is_open = run.pause is not None and run.pause.id == form.pause_id
        return _render_run(
            request, shared, run.id, error, form if is_open else None, "" if is_open else form.feedback or form.draft
        )
    return redirect(f"/inbox?answered={run.id}" if form.from_inbox else f"/runs/{run.id}")


@router.post("/runs/{ref}/steer")
def steer(
    request: Request,
    shared: Shared,
    ref: str,
    topic: Annotated[str, Form()] = "",
    enough: Annotated[bool, Form()] = False,
) -> Response:
    try:
        return redirect(f"/runs/{shared.runs.steer(ref, Steering(topic=topic, enough=enough)).id}")
    except (InputError, StaleError) as error:
        return _render_run(request, shared, ref, error, unsent=topic)


@router.post("/runs/{ref}/keep")
def keep(shared: Shared, ref: str) -> Response:
    return redirect(f"/runs/{shared.runs.keep(ref).id}")


@router.post("/runs/{ref}/cancel")
def cancel(shared: Shared, ref: str) -> Response:
    return redirect(f"/runs/{shared.runs.cancel(ref).id}")


@router.post("/runs/{ref}/resume")
def resume(shared: Shared, ref: str) -> Response:
    return redirect(f"/runs/{shared.runs.resume(ref).id}")


def _list_skills(services: Services, run: Run) -> list[str]:
    """Return the skills that a paused run's plan may use. Reading notes and assessments take none."""
    takes_one = run.pause and services.store.row(run.id).request.get("kind", "synthesis") == "synthesis"
    return list(load_profile(services.vault.root).skills) if takes_one else []


def _render_run(
    request: Request,
    services: Services,
    ref: str,
    error: Exception | None = None,
    typed: PauseForm | None = None,
    unsent: str = "",
) -> Response:
    """Render a run's page. After a refused answer, `typed` refills the form, or `unsent` shows the lost text."""
    run = services.runs.get(ref)
    if run.kind == "factcheck":
        return render_check(request, services, run, error, typed.draft if typed else unsent)
    return render(
        request,
        "run.html",
        choose_status(error),
        run=run,
        error=error,
        progress=build_progress(run, services.runs.events(run.id)),
        draft=run.plan.model_dump() | (typed.plan() if typed else {}) if run.plan else None,
        feedback=typed.feedback if typed else "",
        offered=list(dict.fromkeys([*(run.plan.sources if run.plan else []), *offered_sources(services)])),
        pasted=typed.draft if typed else "",
        unsent=unsent,
        skills=_list_skills(services, run),
        has_model=services.runs.has_model(run),
        has_embedder=is_on_disk(services.settings.embedder),
    )
