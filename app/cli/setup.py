"""The command that connects an assistant."""

from typing import Annotated, Literal

import typer

from app.cli.options import Sources, current_settings
from app.cli.terminal import say

commands = typer.Typer()

ClientName = Literal["claude-code", "claude-desktop", "cursor", "codex"]


@commands.command()
def setup(
    client: Annotated[
        ClientName | None, typer.Argument(metavar="[CLIENT]", help="claude-code, claude-desktop, cursor or codex.")
    ] = None,
    source: Sources = None,
    install: Annotated[bool, typer.Option("--install", help="Write the client's files, in place of printing.")] = False,
) -> None:
    """Print or install what lets your assistant research with Sourcebook. It may read only the sources named here."""
    from app.mcp import clients
    from domain.errors import InputError
    from prompts.assistant import SKILL
    from service.runs.sources import named

    known, settings = clients.list_clients(), current_settings()
    if install and not client:
        raise InputError(f"Name the client to install for: {', '.join(known)}.")
    for chosen in [known[client]] if client else known.values():
        entry = clients.build_entry(chosen, named(source or settings.sources), settings)
        if install:
            for path in clients.install(chosen, entry):
                say(f"Wrote {path}")
            say(f"Restart {chosen.title}, and ask it to research a note with Sourcebook.")
            continue
        say(f"{chosen.title}: add this to {chosen.config}", "bold", stderr=bool(client))
        say(clients.add_entry(chosen, "", entry))
        if chosen.skills:
            say(f"Copy the folder {SKILL.parent} into {chosen.skills}. --install does both.\n", stderr=bool(client))
