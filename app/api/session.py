"""Signing in with the token, for browsers. The cookie holds a signed expiry time and never the token."""

import hmac
import re
import time
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from app.api.dependencies import Shared
from app.api.problems import problem

COOKIE = "sourcebook_session"
LIFETIME = 14 * 86400
router = APIRouter(tags=["access"])


def is_signed_in(request: Request, token: str) -> bool:
    """By bearer token or by cookie."""
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return hmac.compare_digest(bearer.strip().encode("latin-1"), token.encode())
    cookie = request.cookies.get(COOKIE, "")
    found = re.match(r"([0-9]{1,12})\.", cookie)
    return found is not None and int(found[1]) > time.time() and _same(cookie, _cookie(token, int(found[1])))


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
        if not _same(token.strip(), secret.get_secret_value()):
            if wants_a_page(request):
                return RedirectResponse("/sign-in?" + urlencode({"next": next, "failed": 1}), 303)
            return problem(401, "That is not the token.", {"WWW-Authenticate": "Bearer"})
        cookie = _cookie(secret.get_secret_value(), int(time.time()) + LIFETIME)
        response.set_cookie(COOKIE, cookie, LIFETIME, httponly=True, secure=request.scope["scheme"] == "https")
    return response


@router.post("/sign-out", status_code=303)
def sign_out() -> Response:
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(COOKIE)
    return response


def _cookie(token: str, expires: int) -> str:
    return f"{expires}.{hmac.new(token.encode(), f'session until {expires}'.encode(), 'sha256').hexdigest()}"


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode("utf-8", "replace"), expected.encode())
