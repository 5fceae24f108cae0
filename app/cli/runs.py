"""Commands that start, read and answer runs."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.options import AsJson, RunRef, Sources, name_actor, open_services
from app.cli.sources import Final, SecondReader, read_draft
from app.cli.terminal import print_json, say
from domain.errors import InputError

commands = typer.Typer()

ByAssistant = Annotated[bool, typer.Option("--assistant", help="Record that an assistant gave this command.")]
Status = Literal["queued", "running", "waiting", "done", "aborted", "failed"]


@commands.command()
def research(
    note: Annotated[str | None, typer.Argument(metavar="NOTE", help="The idea, or - to read standard input.")] = None,
    file: Annotated[Path | None, typer.Option("--file", "-f", help="Read the note from this file.")] = None,
    source: Sources = None,
    depth: Annotated[Literal["quick", "standard", "exhaustive"], typer.Option(help="How far to dig.")] = "standard",
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Approve the plan, and nothing else.")] = False,
    interview: Annotated[bool, typer.Option("--interview", help="Ask me a few questions before planning.")] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Fetch and research again, even if unchanged.")] = False,
    new_page: Annotated[bool, typer.Option("--new-page", help="Never revise an existing page.")] = False,
    dossier: Annotated[bool, typer.Option("--dossier", help="Plan several linked pages and an index.")] = False,
    table: Annotated[
        str | None, typer.Option(metavar="COLUMNS", help="Make a table of the documents, such as: method,result")
    ] = None,
    update: Annotated[str | None, typer.Option(metavar="PAGE", help="Revise this page: its title, path or id.")] = None,
    researcher: Annotated[
        Literal["agent", "model", "encoders"] | None,
        typer.Option(help="Who reads and writes: your assistant, the named model (the default, if any), or search."),
    ] = None,
    plan: Annotated[Path | None, typer.Option(metavar="FILE", help="Propose this plan, as YAML or JSON.")] = None,
    experiments: Annotated[
        bool, typer.Option("--experiments", help="Let the model propose scripts, each for your approval.")
    ] = False,
    assistant: ByAssistant = False,
    as_json: AsJson = False,
) -> None:
    """Plan, research and publish a page from an idea note."""
    from app.cli.asking import read_plan
    from app.cli.driving import follow_new_run
    from domain.run import Request

    request = Request(
        note=_read_note(note, file),
        note_file=os.path.realpath(file) if file else "",
        sources=source or [],
        depth=depth,
        auto_approve=yes,
        interview=interview,
        refresh=refresh,
        new_page=new_page,
        dossier=dossier,
        columns=table.split(",") if table else [],
        updates=update,
        researcher=researcher,
        experiments=experiments,
        started_by=name_actor(assistant),
        approved_by="assistant" if assistant else "flag",
    )
    services = open_services()
    run = services.runs.start(request, plan=read_plan(plan) if plan else None)
    follow_new_run(services, run.id, as_json)


def _read_note(text: str | None, file: Path | None) -> str:
    from service.user_files import decode_text, read_text

    if file and text:
        raise InputError("There are two notes. Give the text or --file, not both.")
    if file:
        return read_text(file, "the note")
    if text == "-" or (text is None and sys.stdin and not sys.stdin.isatty()):
        return decode_text(sys.stdin.buffer.read(1_000_001), "the note", 1_000_000)
    if text is None:
        raise InputError('There is no note. Give it as text ("how do heat pumps defrost?"), or with --file.')
    if text.lower().endswith((".md", ".txt")) and os.path.isfile(text):  # noqa: PTH113 (Path's raises on a long note)
        raise InputError(f"{text} is a file. To research the note in it, use --file.")
    return text


@commands.command()
def runs(
    status: Annotated[Status | None, typer.Option(help="Only runs with this status.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to list.")] = 20,
    after: Annotated[str | None, typer.Option(metavar="RUN", help="List the runs older than this one.")] = None,
    as_json: AsJson = False,
) -> None:
    """List runs, newest first."""
    listed = open_services().runs.recent(status, limit, after)
    if as_json:
        return print_json(listed)
    from app.cli.display import show_row

    for run in listed.runs:
        show_row(run)
    if listed.next:
        say(f"There are more: add --after {listed.next[:8]}", "dim")
    elif not listed.runs:
        say('No runs. Start one with: sourcebook research "your idea"')
    return None


@commands.command()
def show(
    ref: RunRef,
    trace: Annotated[bool, typer.Option("--trace", help="Print the steps that it took.")] = False,
    plan: Annotated[bool, typer.Option("--plan", help="Print only its plan, to edit for `answer --plan`.")] = False,
    html: Annotated[bool, typer.Option("--html", help="Print a checked document as one HTML file.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show a run: its plan, findings and pause."""
    from app.cli import display
    from app.cli.asking import plan_as_yaml

    services = open_services()
    run = services.runs.get(ref)
    if html:
        from features.exports.factcheck import export_report
        from features.factchecks import read_report

        sys.stdout.buffer.write(export_report(read_report(services, run), run).data)
    elif plan:
        if not run.plan:
            raise InputError("The run has no plan yet.")
        print_json(run.plan) if as_json else say(plan_as_yaml(run.plan).rstrip())
    elif as_json:
        print_json(run.model_dump(mode="json") | ({"trace": services.runs.trace(run.id)} if trace else {}))
    elif trace:
        display.show_trace(services.runs.trace(run.id))
    else:
        if run.plan and not (run.pause and run.pause.kind in ("plan", "escalation", "research")):
            display.show_plan(run.plan, run.kind)
        if run.pause and run.pause.kind == "research" and any(map(run.pause.details.get, ("problems", "experiment"))):
            say(run.pause.details["brief"])
        display.show_result(run, services.settings.vault, statements=None)


@commands.command()
def answer(
    ref: RunRef,
    action: Annotated[str, typer.Argument(metavar="ACTION", help="One of those that the pause offers.")],
    plan: Annotated[Path | None, typer.Option(metavar="FILE", help="The edited plan, as YAML or JSON.")] = None,
    feedback: Annotated[str | None, typer.Option(metavar="TEXT", help="Your answer or changes, in words.")] = None,
    pause: Annotated[str | None, typer.Option(metavar="ID", help="Answer only if this pause is the open one.")] = None,
    draft: Annotated[Path | None, typer.Option(metavar="FILE", help="With submit: the draft in Markdown.")] = None,
    final: Final = False,
    reader: SecondReader = None,
    assistant: ByAssistant = False,
    as_json: AsJson = False,
) -> None:
    """Answer what a run waits for, then carry it on."""
    from app.cli.asking import read_plan
    from app.cli.driving import carry_on
    from domain.run import Answer

    services = open_services()
    given = Answer(action=action.lower().replace("-", "_"), plan=read_plan(plan) if plan else None, feedback=feedback)
    given.draft, given.final, given.reader = read_draft(draft) if draft else None, final, reader
    run = services.runs.answer(ref, given, pause, by=name_actor(assistant))
    carry_on(services, run.id, as_json, told=run.warnings if given.action == "submit" else ())


@commands.command()
def keep(ref: RunRef, as_json: AsJson = False) -> None:
    """Make a page of an answer that `ask` drew from the sources, or of a document that `verify` checked."""
    from app.cli.driving import carry_on

    services = open_services()
    carry_on(services, services.runs.keep(ref).id, as_json)


@commands.command()
def resume(ref: RunRef, as_json: AsJson = False) -> None:
    """Carry on a run that failed, was stopped or waits. No finished work is repeated."""
    from app.cli.driving import carry_on

    services = open_services()
    carry_on(services, services.runs.resume(ref).id, as_json)


@commands.command()
def steer(
    ref: RunRef,
    topic: Annotated[str | None, typer.Argument(metavar="TOPIC", help="Something more to research.")] = None,
    enough: Annotated[bool, typer.Option("--enough", help="Stop searching, and write up what was found.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a topic to a run, or say that it has enough."""
    from domain.run import Steering

    run = open_services().runs.steer(ref, Steering(topic=topic, enough=enough))
    print_json(run) if as_json else say("The run will heed that before its next round.")


@commands.command()
def cancel(ref: RunRef, as_json: AsJson = False) -> None:
    """End a run without publishing."""
    run = open_services().runs.cancel(ref)
    print_json(run) if as_json else say("The run will stop at its next step." if run.active else "Cancelled.")
