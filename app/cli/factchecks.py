"""The command that checks the user's own document."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import AsJson, name_actor, open_services
from app.cli.runs import ByAssistant

if TYPE_CHECKING:
    from domain.actors import Actor

commands = typer.Typer()

_SOURCE = (
    "A folder, a file, a URL or a search provider. Repeat it for several. The web is searched only if you name it."
)


@commands.command()
def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Any readable document, or - for standard input.")],
    source: Annotated[list[str] | None, typer.Option("--source", "-s", metavar="SOURCE", help=_SOURCE)] = None,
    researcher: Annotated[
        Literal["agent", "model", "encoders"] | None,
        typer.Option(help="Who judges: your assistant, the named model (the default, if any), or search."),
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Fetch the addresses that it cites, without asking.")
    ] = False,
    skip_links: Annotated[bool, typer.Option("--skip-links", help="Fetch none of those addresses.")] = False,
    assistant: ByAssistant = False,
    as_json: AsJson = False,
) -> None:
    """Check your own document against the sources. Exits 1 unless every statement is supported."""
    from app.cli.driving import follow_new_run
    from features.factchecks import Upload, start_check
    from service.user_files import decode_text

    services = open_services()
    if str(file) == "-":
        upload = Upload.of_text(decode_text(sys.stdin.buffer.read(1_000_001), "the document", 1_000_000))
    else:
        upload = Upload.of_file(file, services)
    by = name_actor(assistant)
    approved_by: Actor = "assistant" if assistant else "flag"
    run = start_check(services, upload, source or None, researcher, yes, skip_links, by, approved_by)
    follow_new_run(services, run.id, as_json)
