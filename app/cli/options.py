"""What commands share: their common options, and the way to the settings and services."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.terminal import say

if TYPE_CHECKING:
    from domain.actors import Actor
    from domain.settings import Settings
    from service.services import Services

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document; progress goes to standard error.")]
RunRef = Annotated[str, typer.Argument(metavar="RUN", help="The run's id, or its first characters.")]
Sources = Annotated[
    list[str] | None,
    typer.Option(
        "--source",
        "-s",
        metavar="SOURCE",
        help="A folder, a file, a URL, or web, tavily, duckduckgo, searxng, wikipedia, arxiv or openalex. "
        "Repeat it for several. Naming any replaces the default, web.",
    ),
]

flags: dict[str, object] = {}  # the settings given before the command's name
outages: list[type[Exception]] = []  # what the run store raises when it is down or full, once it is open


def name_actor(assistant: bool) -> "Actor":
    """Return who gave a command, by its option `--assistant`."""
    return "assistant" if assistant else "user"


def current_settings(**more: object) -> "Settings":
    from service.adoption import describe_ignored_dotenv, is_first_notice
    from service.config import load_settings

    settings = load_settings(**flags | more)
    if (notice := describe_ignored_dotenv(settings)) and is_first_notice(settings):
        say(notice, "yellow", stderr=True)
    return settings


def open_services() -> "Services":
    from service.logs import log_to_file
    from service.services import Services

    services = Services(current_settings())
    log_to_file(services.settings)
    outages[:] = services.database.outages
    return services
