"""What every reply to a browser gets: a strict content security policy, and a page in place of a problem document."""

import json
from typing import cast

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http.problems import MEDIA_TYPE
from app.http.session import wants_a_page
from app.web.rendering import render_bare
from app.web.styles import PROSE, STATIC

_UNSTORED = {"Cache-Control": "no-store"}  # or Back would show the wiki after signing out
HEADERS = _UNSTORED | {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # under no-referrer, forms send `Origin: null`, which the guard refuses
}


def serve_browsers(app: FastAPI) -> None:
    """Add the static files, the security headers and HTML error pages to the app.

    Call it after adding the guard and the error handlers, so that their replies become pages too.
    """
    app.mount("/static", StaticFiles(directory=STATIC, packages=[PROSE]))
    app.add_middleware(Browsers)
    as_problem = app.exception_handlers[Exception]

    @app.exception_handler(Exception)
    def handle_unexpected(request: Request, error: Exception) -> ASGIApp:
        """Give an unhandled error its headers and error page here, since Starlette handles it outside middleware."""
        return Browsers(cast(Response, as_problem(request, error)))


class Browsers:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, is_problem = Request(scope), False
        wanted = _UNSTORED if scope["path"].startswith("/v1/") else HEADERS
        if scope["path"].startswith("/static/"):
            wanted = HEADERS | {"Cache-Control": "no-cache"}

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in wanted.items():
                    headers.setdefault(name, value)
            await send(message)

        async def send_as_page(message: Message) -> None:
            nonlocal is_problem
            if message["type"] == "http.response.start":
                is_problem = Headers(raw=message["headers"]).get("content-type") == MEDIA_TYPE
            if not is_problem:
                await send_with_headers(message)
            elif message["type"] == "http.response.body":
                problem = json.loads(message["body"])
                await render_bare(request, "error.html", problem["status"], problem=problem)(
                    scope, receive, send_with_headers
                )

        return await self.app(scope, receive, send_as_page if wants_a_page(request) else send_with_headers)
