"""Commands that show where settings come from, and that adopt or accept the settings of a .env or a vault."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import current_settings, flags
from app.cli.terminal import is_interactive, say

commands = typer.Typer()
settings = typer.Typer(help="See your settings, and adopt those of a .env or a vault.", no_args_is_help=True)
commands.add_typer(settings, name="settings")


@settings.command()
def show() -> None:
    """Print the path of your settings file, and each setting that is given, with its origin. Keys are hidden."""
    from service.config import collect_settings, find_settings_file

    current = current_settings()
    say(f"Your settings file: {find_settings_file(**flags)}", "bold")
    for name, entry in sorted(collect_settings(**flags).items()):
        say(f"{entry.place}: {getattr(current, name)}")


@settings.command()
def adopt(file: Annotated[Path, typer.Argument(help="A file of NAME=value lines.")] = Path(".env")) -> None:
    """Copy the settings in a .env to your own settings file, where they hold in every folder."""
    from domain.errors import InputError
    from service.adoption import read_values, write_values
    from service.config import find_settings_file
    from service.settings_files import variable

    if not (values := read_values(file)):
        raise InputError(f"{file} holds no setting of Sourcebook's. Name another file.")
    for name, value in values.items():
        say(f"{variable(name)}={value}")
    target = find_settings_file(**flags)
    if is_interactive():
        typer.confirm("Use these in every folder from now on?", abort=True)
    write_values(values, target)
    say(f"Copied to {target}.")


@settings.command()
def accept() -> None:
    """Let the vault's sourcebook.yaml set the addresses, models and folders that it names now."""
    _decide(accepted=True)


@settings.command()
def decline() -> None:
    """Use the vault without the addresses, models and folders that its sourcebook.yaml names now."""
    _decide(accepted=False)


def _decide(accepted: bool) -> None:
    from service.config import read_vault_requests
    from service.consent import record_decisions

    vault, requests = read_vault_requests(**flags)
    if not requests:
        say(f"{vault / 'sourcebook.yaml'} sets nothing that needs your consent.")
        return
    for name, value in requests.items():
        say(f"{name}: {value}")
    if accepted and is_interactive():
        typer.confirm("Let this vault set these?", abort=True)
    record_decisions(vault, requests, accepted)
    say(f"{'Accepted' if accepted else 'Declined'} for {vault}. If a value changes, you are asked again.")
