"""Turns every error into an RFC 9457 problem document."""

import json
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException, MultiPartParser

from domain import errors
from service.logs import make_redactor
from service.services import Services

MEDIA_TYPE = "application/problem+json"
_STATUSES = (
    (errors.NotFoundError, 404),
    (errors.InputError, 422),
    (errors.StaleError, 409),
    (errors.VaultError, 409),
    (errors.BusyError, 429),
    (errors.SourcebookError, 503),
)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    return Response(json.dumps(body.model_dump()), status, headers, MEDIA_TYPE)


def report_store_outage(request: Request, error: Exception) -> Response:
    return problem(503, "The run store cannot be reached. Try again shortly.", {"Retry-After": "5"})


def describe_size_limit(limit: int) -> str:
    return f"That is over {limit // 1000:,} kB, too much to send at once. Shorten it, or name a long text as a source."


def answer_with_problems(app: FastAPI, services: Services) -> None:
    redact = make_redactor(services.settings)

    @app.exception_handler(errors.SourcebookError)
    def handle_our_error(request: Request, error: errors.SourcebookError) -> Response:
        status = next(status for kind, status in _STATUSES if isinstance(error, kind))
        headers = {"Retry-After": str(error.retry_after)} if isinstance(error, errors.BusyError) else None
        return problem(status, redact(str(error)), headers)

    @app.exception_handler(RequestValidationError)
    def handle_invalid_request(request: Request, error: RequestValidationError) -> Response:
        return problem(422, "; ".join(map(_describe_fault, error.errors()[:5])) + ".")

    @app.exception_handler(HTTPException)
    def handle_http_error(request: Request, error: HTTPException) -> Response:
        if isinstance(error.__context__, MultiPartException) and "maximum size" in error.detail:
            return problem(413, describe_size_limit(MultiPartParser.max_part_size))
        return problem(error.status_code, str(error.detail), error.headers)

    @app.exception_handler(Exception)
    def handle_unexpected(request: Request, error: Exception) -> Response:
        return problem(500, f"Unexpected {type(error).__name__}. The server's log has the traceback.")

    for outage in services.database.outages:
        app.add_exception_handler(outage, report_store_outage)


def _describe_fault(fault: Mapping[str, object]) -> str:
    place = fault["loc"]
    assert isinstance(place, tuple | list)
    if fault["type"] == "json_invalid" or tuple(place) == ("body",):
        return "The body must be a JSON object, sent as application/json"
    return f"{'.'.join(map(str, place[1:]))}: {fault['msg']}"
