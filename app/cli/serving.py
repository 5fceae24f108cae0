"""Commands that start long-lived processes: the servers, the worker and the chat bots."""

import os
import signal
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from app.cli.options import Sources, current_settings, flags

if TYPE_CHECKING:
    from service.services import Services

commands = typer.Typer()
Host = Annotated[str, typer.Option(help="The address to listen on. Beyond loopback, SOURCEBOOK_TOKEN is required.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]


@commands.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    source: Sources = None,
) -> None:
    """Serve the API and the web pages, and work on runs. Clients choose only among the sources named here."""
    from app.server import application
    from service.runs.sources import named
    from service.services import Services

    settings = current_settings()
    offered = named(source or settings.sources)
    listener = application.listen(host, port, settings)
    public_url = settings.public_url or f"http://127.0.0.1:{listener.getsockname()[1]}"
    services = Services(settings.model_copy(update={"public_url": public_url}), offered)
    app = application.create_app(services)
    _work(services, lambda stopped: application.serve(app, listener))


@commands.command()
def worker(
    host: Host = "127.0.0.1",
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Serve probes and metrics on this port.")] = None,
) -> None:
    """Work on queued runs, beside any servers and workers."""
    from service.services import Services

    settings = current_settings()
    if port is None:
        _work(Services(settings), lambda stopped: stopped.wait())
    from app.server import application, operations

    listener, services = application.listen(host, port, settings), Services(settings)
    _work(services, lambda stopped: application.serve(application.create_app(services, [operations.router]), listener))


@commands.command()
def mcp(source: Sources = None) -> None:
    """Serve MCP on standard input and output, and work on runs. Clients choose only among the sources named here."""
    from app.mcp import serving
    from app.mcp.server import Server
    from service.runs.sources import named

    settings, stopped = current_settings(), threading.Event()
    server = Server(offered := named(source or settings.sources))
    serving.listen(server, stopped)
    if stopped.is_set():
        return
    from service.services import Services  # only now, since a client waits very briefly for the list of tools

    services = Services(settings, offered)
    _work(services, lambda stopped: serving.answer_calls(server, services, stopped), stopped)


@commands.command()
def agentcore(
    host: Host = "127.0.0.1",
    port: Port = 8080,
    source: Sources = None,
    no_token: Annotated[
        bool, typer.Option("--no-token", help="Ask for no token. Only for AgentCore, which authenticates callers.")
    ] = False,
) -> None:
    """Serve Amazon Bedrock AgentCore's HTTP contract, and work on runs."""
    from app.server import application
    from app.serverless.agentcore import create_app
    from app.serverless.aws import load_settings_with_secrets
    from service.runs.sources import named
    from service.services import Services

    settings = load_settings_with_secrets(**flags)
    offered = named(source or settings.sources)
    listener = application.listen(host, port, settings, behind_gateway=no_token)
    services = Services(settings, offered)
    _work(services, lambda stopped: application.serve(create_app(services, behind_gateway=no_token), listener))


@commands.command()
def chat(source: Sources = None) -> None:
    """Answer in Discord and Telegram, and work on runs. Runs that start there read the sources named here."""
    from app.chat import running
    from service.runs.sources import named
    from service.services import Services

    settings = current_settings()
    running.require_tokens(settings)  # a mistake shows before any run is taken up
    services = Services(settings, named(source or settings.sources))
    _work(services, lambda stopped: running.serve(services, stopped))


def _work(
    services: "Services", until_stopped: Callable[[threading.Event], object], stopped: threading.Event | None = None
) -> NoReturn:
    from app.worker import queue
    from service.logs import log_to_stderr

    log_to_stderr(services.settings)
    stopped = stopped or threading.Event()

    def stop(number: int, frame: object) -> None:
        if stopped.is_set():  # asked twice
            os._exit(128 + number)
        stopped.set()

    with queue.working(services):
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, stop)
        until_stopped(stopped)
    # A normal exit would wait for the threads of unfinished runs. These are checkpointed, and will be taken over.
    os._exit(0)
