"""Serves MCP on standard input and output, and loads what the first calls will need while the client is busy."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from app.mcp.server import Server
from domain.errors import SourcebookError
from domain.settings import Settings

if TYPE_CHECKING:
    from service.services import Services

_HEAD_START_SECONDS = 2  # a client that remembers the list of tools never asks for it


def listen(server: Server, stopped: threading.Event) -> None:
    """Start serving, and return once the client has its list of tools. `stopped` is set when it closes its end."""

    def run() -> None:
        try:
            server.run("stdio")
        finally:
            stopped.set()
            server.wanted.set()

    # In a thread, because a read of standard input cannot be interrupted.
    threading.Thread(target=run, name="mcp", daemon=True).start()
    server.wanted.wait(_HEAD_START_SECONDS)


def answer_calls(server: Server, services: "Services", stopped: threading.Event) -> None:
    """Let the tools answer until `stopped` is set."""
    server.services.set_result(services)
    threading.Thread(target=_warm_up, args=[services.settings], name="warm-up", daemon=True).start()
    stopped.wait()


def _warm_up(settings: Settings) -> None:
    """Load the embedder, the units and the model's client. Nothing is downloaded or contacted."""
    from service.warming import warm_up
    from tools.model.endpoint import Endpoint

    warm_up(settings)
    with suppress(SourcebookError):  # the call that needs it will say what is wrong
        if settings.model:
            from tools.model.providers import import_provider

            import_provider(Endpoint.of(settings.model, "SOURCEBOOK_MODEL", settings))
