"""Middleware that checks the host, origin, rate, token and size of a request before any route sees it."""

import math
import time
from urllib.parse import quote, urlencode, urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.http.problems import describe_size_limit, problem, report_store_outage
from app.http.session import is_signed_in, wants_a_page
from app.web.styles import list_static_addresses
from domain.addresses import is_loopback
from domain.settings import Settings

PROBES = ("/healthz", "/livez", "/ping")  # unguarded: they are called often, by IP, and reveal nothing


class RateLimit:
    """Counts each address's requests in fixed one-minute windows, so memory holds only this minute's clients."""

    def __init__(self, limit: int) -> None:
        self.limit, self.ends = limit, 0.0
        self.seen: dict[str, int] = {}

    def wait_for(self, client: str) -> int:
        """Count a request, and return the seconds until the client may try again, or 0 to let it pass."""
        if (now := time.monotonic()) >= self.ends:
            self.ends, self.seen = now + 60, {}
        self.seen[client] = self.seen.get(client, 0) + 1
        return math.ceil(self.ends - now) if 0 < self.limit < self.seen[client] else 0


class Guard:
    """Refuses requests that fail a check. Behind a gateway that authenticates callers, it asks for no token."""

    def __init__(self, app: ASGIApp, settings: Settings, behind_gateway: bool = False) -> None:
        self.app, self.settings, self.rate = app, settings, RateLimit(settings.rate_limit)
        self.token = None if behind_gateway else settings.token
        self.authenticates = behind_gateway or bool(settings.token)
        self.names = {_parse_hostname(name) for name in settings.server_names}
        self.without_token = {"/sign-in", *list_static_addresses()}  # the sign-in page needs its styles
        self.too_large = describe_size_limit(settings.max_body_bytes)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PROBES:
            return await self.app(scope, receive, send)
        request = Request(scope)
        refusal = self._check_host(request) or self._check_origin(request) or self._check_rate(request)
        if refusal := refusal or await self._check_token(request) or self._check_size(request):
            return await refusal(scope, receive, send)
        return await self.app(scope, self._limit_body(receive), send)

    def _check_host(self, request: Request) -> Response | None:
        """Return a 403 if the Host header is not a name of this server, or else None. This stops DNS rebinding."""
        host = _parse_hostname(request.headers.get("host", ""))
        if is_loopback(host) or host in self.names or (self.authenticates and not self.names):
            return None
        return problem(403, "The server does not go by that name. Add it to SOURCEBOOK_SERVER_NAMES.")

    def _check_origin(self, request: Request) -> Response | None:
        origin = request.headers.get("origin")
        if origin is None or origin.partition("://")[2] == request.headers.get("host"):
            return None
        if _parse_hostname(origin) in self.names:  # a proxy may have rewritten Host
            return None
        return problem(403, "Requests from other sites' pages are refused.")

    def _check_rate(self, request: Request) -> Response | None:
        if wait := self.rate.wait_for(request.client.host if request.client else ""):
            return problem(429, f"Over {self.rate.limit} requests a minute. Slow down.", {"Retry-After": str(wait)})
        return None

    async def _check_token(self, request: Request) -> Response | None:
        if not self.token or request.scope["path"] in self.without_token:
            return None
        try:
            if await is_signed_in(request, self.token.get_secret_value()):
                return None
        except request.app.state.services.database.outages as error:
            return report_store_outage(request, error)
        if request.method == "GET" and wants_a_page(request):
            back = quote(request.scope["path"]) + (f"?{request.query_params}" if request.query_params else "")
            return RedirectResponse("/sign-in?" + urlencode({"next": back}), 303)
        return problem(401, "Send the server's token as `Authorization: Bearer TOKEN`.", {"WWW-Authenticate": "Bearer"})

    def _check_size(self, request: Request) -> Response | None:
        length = request.headers.get("content-length", "")
        return (
            problem(413, self.too_large) if length.isdecimal() and int(length) > self.settings.max_body_bytes else None
        )

    def _limit_body(self, receive: Receive) -> Receive:
        """Wrap `receive` to raise 413 once the body passes the size limit, since a chunked body declares no size."""
        size = 0

        async def receive_limited() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > self.settings.max_body_bytes:
                raise HTTPException(413, self.too_large)
            return message

        return receive_limited


def _parse_hostname(address: str) -> str:
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""
