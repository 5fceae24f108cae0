"""The command that connects an assistant."""

from typing import Annotated, Literal

import typer

from app.cli.options import Sources, current_settings, flags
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
    from service.settings_files import variable

    known, settings = clients.list_clients(), current_settings()
    if install and not client:
        raise InputError(f"Name the client to install for: {', '.join(known)}.")
    offered = named(source or settings.sources)
    for chosen in [known[client]] if client else known.values():
        entry = clients.build_entry(chosen, offered, settings)
        if install:
            for path in clients.install(chosen, entry):
                say(f"Wrote {path}")
            _save_shell_settings()
            say(f"Restart {chosen.title}, and ask it to research a note with Sourcebook.")
            continue
        say(f"{chosen.title}: add this to {chosen.config}", "bold", stderr=bool(client))
        say(clients.add_entry(chosen, "", entry))
        if chosen.skills:
            say(f"Copy the folder {SKILL.parent} into {chosen.skills}. --install does both.\n", stderr=bool(client))
    if not install and (unsaved := _find_shell_settings()):
        names = ", ".join(map(variable, unsaved))
        say(f"A client may not pass on {names}. --install copies such settings to your settings file.", stderr=True)


def _find_shell_settings() -> dict[str, object]:
    """Return the settings that hold only in this shell, and so may not reach a server that a client starts."""
    from app.mcp.clients import PLACES
    from service.adoption import find_unsaved_values
    from service.config import find_settings_file

    unsaved = find_unsaved_values(find_settings_file(**flags))
    return {name: value for name, value in unsaved.items() if name not in PLACES}


def _save_shell_settings() -> None:
    from app.mcp.clients import back_up
    from service.adoption import write_values
    from service.config import find_settings_file
    from service.settings_files import variable

    if values := _find_shell_settings():
        back_up(target := find_settings_file(**flags))
        write_values(values, target)
        say(f"Copied {', '.join(map(variable, values))} from this shell to {target}, where they hold in every folder.")
