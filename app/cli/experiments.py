"""Proposing an experiment."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import AsJson, RunRef, open_services
from app.cli.terminal import print_json, say

commands = typer.Typer()


@commands.command()
def experiment(
    ref: RunRef,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The Python script.")],
    package: Annotated[list[str] | None, typer.Option(metavar="NAME", help="One that it needs; repeatable.")] = None,
    as_json: AsJson = False,
) -> None:
    """Propose a script for the run that waits for your draft. It runs in a sandbox once the user approves it."""
    from app.cli.driving import exit_status, run_until_pause
    from domain.experiment import Proposal
    from service.user_files import read_text

    services, proposal = open_services(), Proposal(script=read_text(file, "the script"), packages=package or [])
    run = run_until_pause(services, services.runs.propose(ref, proposal).id)
    name = run.id[:8]  # it never prompts, since whoever is at this prompt wrote the script
    waiting = (
        f"The script waits for the user. Ask them to read and approve it with: sourcebook resume {name}\n"
        f"Then its output is in: sourcebook show {name}"
    )
    print_json(run) if as_json else say(waiting if run.pause else run.error or f"The run is {run.status}.")
    raise typer.Exit(exit_status(run))
