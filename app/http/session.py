"""Signing in with the token, for browsers. The cookie names a session in the run store, and never holds the token."""

import hmac
import re
import secrets
import time
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from app.http.dependencies import Shared
from app.http.problems import problem
from service.services import Services
from service.store.memos import Memos

COOKIE = "sourcebook_session"
LIFETIME = 14 * 86400
router = APIRouter(tags=["access"])


async def is_signed_in(request: Request, token: str) -> bool:
    """Return whether the request carries the right bearer token or the cookie of a live session."""
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return hmac.compare_digest(bearer.strip().encode("latin-1"), token.encode())
    if not (cookie := request.cookies.get(COOKIE)):
        return False
    services: Services = request.app.state.services
    session = await run_in_threadpool(_open_sessions(services).get, _hash_cookie(services, cookie))
    return session is not None and session["expires"] > time.time()


def wants_a_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/v1/")


@router.post("/sign-in", status_code=303)
def sign_in(
    request: Request, shared: Shared, token: Annotated[str, Form()] = "", next: Annotated[str, Form()] = "/"
) -> Response:
    """Exchange the token for a cookie, then go to `next`."""
    next = next if re.fullmatch(r"/(?![/\\])[^\s\\]*", next) and next.isprintable() else "/"  # never another site
    response = RedirectResponse(next, 303)
    if secret := shared.settings.token:
        if not _is_same_secret(token.strip(), secret.get_secret_value()):
            if wants_a_page(request):
                return RedirectResponse("/sign-in?" + urlencode({"next": next, "failed": 1}), 303)
            return problem(401, "That is not the token.", {"WWW-Authenticate": "Bearer"})
        cookie = _open_session(shared)
        response.set_cookie(COOKIE, cookie, LIFETIME, httponly=True, secure=request.scope["scheme"] == "https")
    return response


@router.post("/sign-out", status_code=303)
def sign_out(request: Request, shared: Shared) -> Response:
    """End the session, so that a copy of its cookie is worth nothing."""
    _open_sessions(shared).drop(_hash_cookie(shared, request.cookies.get(COOKIE, "")))
    response = RedirectResponse("/sign-in", 303, {"Clear-Site-Data": '"storage"'})  # half-typed forms are kept there
    response.delete_cookie(COOKIE)
    return response


def _open_session(services: Services) -> str:
    sessions, cookie = _open_sessions(services), secrets.token_urlsafe(32)
    for key, session in sessions.all().items():
        if session["expires"] <= time.time():
            sessions.drop(key)
    sessions.put(_hash_cookie(services, cookie), {"expires": time.time() + LIFETIME})
    return cookie


def _open_sessions(services: Services) -> Memos:
    return Memos(services.database, "session")


def _hash_cookie(services: Services, cookie: str) -> str:
    """Return the key under which a cookie's session is stored.

    It is a hash keyed by the token, so the store holds no usable cookie and a new token ends every session.
    """
    token = services.settings.token.get_secret_value() if services.settings.token else ""
    return hmac.new(token.encode(), cookie.encode(errors="replace"), "sha256").hexdigest()


def _is_same_secret(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode("utf-8", "replace"), expected.encode())
