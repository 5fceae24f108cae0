"""Carries a run on in the foreground, showing its progress and asking at each pause."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NoReturn

import typer
from rich.text import Text

from app.cli import display
from app.cli.answers import show_run_answer
from app.cli.terminal import console, is_interactive, make_progress_printer, print_json, say, section, strip_controls
from domain.errors import StaleError
from service.runs.advance import advance
from service.runs.view import Run
from service.services import Services
from service.store.runs import ACTIVE

# Events that stay on the screen. The others only pass through the spinner's line.
_LASTING = {"plan", "round", "report", "replan", "search", "read", "check", "grade", "provider_error", "steering"}
_LASTING |= {"experiment"}
_SILENT = {"step", "status", "verdict", "warning"}


def follow_new_run(services: Services, run_id: str, as_json: bool) -> NoReturn:
    """Print the id of a run that was just started, and carry it on."""
    say(f"Run {run_id[:8]}", "dim", stderr=True)
    carry_on(services, run_id, as_json)


def carry_on(services: Services, run_id: str, as_json: bool, told: Sequence[str] = ()) -> NoReturn:
    """Drive the run, prompting at its pauses, print the result and exit. Warnings in `told` are not repeated."""
    run = run_until_pause(services, run_id)
    while run.pause and run.pause.kind != "research" and not as_json and is_interactive():
        if not _ask_user(services, run):
            say(f"\nThe run waits. Come back with: sourcebook resume {display.shorten_id(run)}")
            raise typer.Exit(3)
        run = run_until_pause(services, run_id)
    if as_json:
        print_json(run)
    elif run.outcome == "answered":
        section("Warnings", run.without_warnings(told).warnings, "yellow")
        show_run_answer(run)
    else:
        display.show_result(run.without_warnings(told), services.settings.vault)
    raise typer.Exit(exit_status(run))


def exit_status(run: Run) -> int:
    if run.outcome == "checked":
        return 0 if all(each.verdict == "supported" for each in run.statements or []) else 1
    if run.status == "done":
        return 4 if run.outcome == "no_evidence" else 0
    return 3 if run.status == "waiting" else 1


def _ask_user(services: Services, run: Run) -> bool:
    """Prompt for an answer to the run's pause. Return False if the user leaves it unanswered."""
    from app.cli.asking import ask

    try:
        return ask(services.runs, run)
    except StaleError:
        say("That was answered elsewhere meanwhile.", "yellow")
        return True


def run_until_pause(services: Services, run_id: str) -> Run:
    """Advance the run until it pauses or ends. If another process has it, wait, and take over should that die."""
    with _show_progress(services, run_id), _exit_on_interrupt(services, run_id):
        while services.store.row(run_id).status in ACTIVE:
            advance(services, run_id)
    return services.runs.get(run_id)


@contextmanager
def _exit_on_interrupt(services: Services, run_id: str) -> Iterator[None]:
    """Make Ctrl-C mark the run as interrupted and exit at once, without waiting for fetches in flight."""

    def leave() -> None:
        if (turn := services.claimed.get(run_id)) is not None:  # marked, so that no server takes it for a crash
            with suppress(*services.database.outages):
                services.store.interrupt(run_id, turn, "Interrupted by Ctrl-C. Resume it to go on.")

    def on_signal(number: int, frame: object) -> None:
        # In a thread, with a time limit: the interrupted code may be inside a transaction.
        marking = threading.Thread(target=leave, daemon=True)
        marking.start()
        marking.join(2)
        cursor = "\x1b[?25h" if sys.stderr.isatty() else ""
        os.write(2, f"{cursor}\nStopped. Go on with: sourcebook resume {run_id[:8]}\n".encode())
        os._exit(130)

    before = signal.signal(signal.SIGINT, on_signal)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def _show_progress(services: Services, run_id: str) -> Iterator[None]:
    done, seen = threading.Event(), services.store.row(run_id).last_event
    report = make_progress_printer()

    def show_news() -> None:
        nonlocal seen
        for event in services.runs.events(run_id, seen):
            seen = event.id
            if event.kind in _LASTING:
                say(event.message, "dim", stderr=True)
            elif event.kind == "index" and not sys.stderr.isatty():  # there is no spinner to show it
                report(event.message)
            elif event.kind not in _SILENT:
                spinner.update(Text(strip_controls(event.message), no_wrap=True, overflow="ellipsis"))

    def follow() -> None:
        with suppress(*services.database.outages):  # the run itself reports these
            while not done.wait(0.25):
                show_news()
            show_news()

    with console(stderr=True).status("Working", refresh_per_second=5) as spinner:
        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield
        finally:
            done.set()
            follower.join()
