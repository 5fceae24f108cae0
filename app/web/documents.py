"""The page on which a cited document is marked, or a missing one is found again."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from app.http.dependencies import Shared
from app.web.rendering import render
from domain.errors import InputError, NotFoundError
from features.upkeep.documents import Marked, list_documents, mark_document, move_to_source
from service.services import Services
from service.watching.check import read_checks, try_check_sources
from vault.statuses import Status

router = APIRouter(prefix="/upkeep/documents", include_in_schema=False)
Field = Annotated[str, Form()]


@router.get("")
def documents(request: Request, shared: Shared) -> Response:
    return _render_documents(request, shared, {})


@router.post("/mark")
def mark(
    request: Request, shared: Shared, document: Field, status: Annotated[Status, Form()], by: Field = ""
) -> Response:
    typed = {"document": document, "by": by}
    return _try(request, shared, typed, lambda: mark_document(shared, document, status, by.strip() or None))


@router.post("/move")
def move(request: Request, shared: Shared, document: Field, name: Field) -> Response:
    return _try(request, shared, {document: name}, lambda: move_to_source(shared, document, name.strip()))


def _try(request: Request, services: Services, typed: dict[str, str], act: Callable[[], Marked]) -> Response:
    try:
        return _render_documents(request, services, {}, act())
    except (InputError, NotFoundError) as error:
        return _render_documents(request, services, typed, error=str(error))


def _render_documents(
    request: Request, services: Services, typed: dict[str, str], done: Marked | None = None, error: str = ""
) -> Response:
    warnings = try_check_sources(services.runs)
    return render(
        request,
        "upkeep_documents.html",
        422 if error else 200,
        here="/upkeep/documents",
        documents=list_documents(services),
        unread={path: why for check in read_checks(services.runs).values() for path, why in check.unread.items()},
        warnings=warnings,
        typed=typed,
        done=done,
        error=error,
    )
