"""Puts the routes together, and serves them."""

import logging
import socket
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import APIRouter, FastAPI

from app.api import checks, exports, factchecks, inquiries, proposals, reshaping, runs, search, sources, upkeep, wiki
from app.http import session
from app.http.problems import MEDIA_TYPE, Problem, answer_with_problems
from app.server import operations
from app.server.guard import Guard
from app.web import factchecks as factcheck_pages
from app.web import inquiries as inquiry_pages
from app.web import proposals as proposal_pages
from app.web import routes as pages
from app.web import upkeep as upkeep_pages
from app.web.browsers import serve_browsers
from domain.addresses import is_loopback
from domain.errors import InputError
from domain.settings import Settings
from service.services import Services

log = logging.getLogger(__name__)
ROUTERS = [
    runs.router,
    sources.router,
    checks.router,
    factchecks.router,
    factcheck_pages.router,
    wiki.router,
    reshaping.router,
    search.router,
    exports.router,
    upkeep.router,
    upkeep_pages.router,
    inquiries.router,
    inquiry_pages.router,
    proposals.router,
    proposal_pages.router,
    session.router,
    operations.router,
    pages.router,
]
_PROBLEM: dict[str, Any] = {
    "description": "A problem",
    "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
}


def create_app(services: Services, routers: Sequence[APIRouter] = ROUTERS) -> FastAPI:
    # No /docs: that page loads its scripts from a service that the user did not choose.
    app = FastAPI(title="Sourcebook", version=version("sourcebook"), docs_url=None, redoc_url=None)
    app.state.services = services
    app.add_middleware(Guard, settings=services.settings)
    answer_with_problems(app, services)
    serve_browsers(app)
    for router in routers:
        app.include_router(router, responses={"4XX": _PROBLEM})
    return app


def listen(host: str, port: int, settings: Settings, behind_gateway: bool = False) -> socket.socket:
    """Return a socket bound to the address. Refuse to listen beyond loopback without a token or a gateway."""
    if not (is_loopback(host) or settings.token or behind_gateway):
        raise InputError(
            f"Serving on {host} needs a token. Set SOURCEBOOK_TOKEN, for example to `openssl rand -hex 32`."
        )
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio sets it only on sockets that it makes
    return listener


def serve(app: FastAPI, listener: socket.socket) -> None:
    """Serve the app on the socket until SIGTERM or SIGINT."""
    host, port = listener.getsockname()[:2]
    log.info("Listening on http://%s:%s", f"[{host}]" if ":" in host else host, port)
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=3, ws="none")
    uvicorn.Server(config).run([listener])
