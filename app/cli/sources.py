"""The researcher's commands: look things up in the sources, and check or hand in a draft."""

import json
import shlex
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import AsJson, RunRef, Sources, flags, open_services
from app.cli.terminal import make_progress_printer, print_json, say, strip_controls

if TYPE_CHECKING:
    from domain.problem import Feedback
    from features.upkeep.documents import Marked
    from service.runs.reader import Reader
    from tools.lookup import Call, Catalog, Outline, Reading, Recollection, Results

commands = typer.Typer()
sources = typer.Typer(help="Look things up in your sources, or mark one as superseded or moved.", no_args_is_help=True)
draft = typer.Typer(help="Check or hand in the draft that a run waits for.", no_args_is_help=True)
commands.add_typer(sources, name="sources")
commands.add_typer(draft, name="draft")

OfRun = Annotated[str | None, typer.Option("--run", metavar="RUN", help="Read this run's sources, for its draft.")]
Wait = Annotated[bool, typer.Option("--wait", help="Read every file first, however long that takes.")]
Offset = Annotated[int, typer.Option(min=0, help="How many to skip.")]
Name = Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its name, a URL, a reference REF, or a range REF..N.")]
Section = Annotated[str, typer.Argument(metavar="[SECTION]", help="Its heading, or a page such as 'p. 5'.")]
SectionOption = Annotated[str, typer.Option("--section", metavar="SECTION", help="The same, as an option.")]
DraftFile = Annotated[Path, typer.Argument(metavar="FILE", help="The draft in Markdown, or - for standard input.")]
SecondReader = Annotated[Literal["subagent", "self"] | None, typer.Option(help="Who has gone through its sheet.")]
Final = Annotated[bool, typer.Option("--final", help="Let what still fails give way to its quote, or be dropped.")]


def _open_reader(run: str | None, source: list[str] | None, document: str = "", wait: bool = False) -> "Reader":
    reader = open_services().lookups.reader(run, source or [], wait, make_progress_printer())
    if not run:  # without a run, the user is asking, and may name any document
        reader.permit(document)
    return reader


def _show(reply: "Recollection | Feedback", as_json: bool) -> None:
    print_json(reply) if as_json else _print_unwrapped(reply.as_text())


def _show_with_hints(
    reply: "Catalog | Results | Outline | Reading", run: str | None, source: list[str] | None, as_json: bool
) -> None:
    scope = ["--run", run] if run else [word for each in source or [] for word in ("--source", each)]
    print_json(reply) if as_json else _print_unwrapped(reply.as_text(lambda call: _spell_command(call, scope)))


def _advise_waiting(reader: "Reader") -> None:
    if not reader.is_complete:
        say("Reading goes on from here with the next command. Add --wait to read everything.", "dim", stderr=True)


def _print_unwrapped(text: str) -> None:
    """Print the text without wrapping its lines, so that code keeps its spacing."""
    sys.stdout.buffer.write(f"{strip_controls(text)}\n".encode())


def _spell_command(call: "Call", scope: list[str]) -> str:
    """Return the command for a call, with the options that this one was given, so that it works as printed."""
    arguments, options = list[str](), list(scope)
    for name, value in call.arguments.items():
        if isinstance(value, list):
            arguments += value
        elif value and name in ("source", "section", "match"):
            arguments.append(str(value))
        elif value:
            options += [f"--{name}"] if value is True else [f"--{name}", str(value)]
    has_dash = any(argument.startswith("-") for argument in arguments)
    words = [*options, "--", *arguments] if has_dash else [*arguments, *options]
    settings = [word for name, value in flags.items() if value for word in (f"--{name}", str(value))]
    return shlex.join(["sourcebook", *settings, "sources", "list" if call.tool == "documents" else call.tool, *words])


@sources.command("list")
def list_documents(
    match: Annotated[
        str, typer.Argument(metavar="[MATCH]", help="Words of a name or title, or a pattern such as 'hr/*.md'.")
    ] = "",
    run: OfRun = None,
    source: Sources = None,
    offset: Offset = 0,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """List the documents, each with its title, size, date and status."""
    reader = _open_reader(run, source, wait=wait)
    _show_with_hints(reader.documents(match, offset), run, source, as_json)
    _advise_waiting(reader)


@sources.command()
def search(
    queries: Annotated[list[str], typer.Argument(metavar="QUERY...", help="One or more, each in quotes.")],
    run: OfRun = None,
    source: Sources = None,
    within: Annotated[
        str, typer.Option("--within", "--in", metavar="DOCUMENT", help="Only this document, folder/ or pattern.")
    ] = "",
    exact: Annotated[bool, typer.Option("--exact", help="Find every passage with the phrase, in any case.")] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, max=20, help="Passages for each query: by default 5, or 20 with --exact.")
    ] = None,
    offset: Annotated[int, typer.Option(min=0, help="With --exact, how many to skip.")] = 0,
    papers: Annotated[bool, typer.Option("--papers", help="On the web, also find scholarly papers.")] = False,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Find passages, each with its reference, document and section."""
    reader = _open_reader(run, source, within, wait)
    _show_with_hints(reader.search(queries, limit, within, exact, offset, papers), run, source, as_json)
    _advise_waiting(reader)


@sources.command()
def outline(
    document: Name, section: Section = "", run: OfRun = None, source: Sources = None, as_json: AsJson = False
) -> None:
    """List a document's sections, with their sizes and ranges."""
    _show_with_hints(_open_reader(run, source, document).outline(document, section), run, source, as_json)


@sources.command()
def read(
    document: Name,
    section: Section = "",
    named: SectionOption = "",
    run: OfRun = None,
    source: Sources = None,
    as_json: AsJson = False,
) -> None:
    """Print a document, a section, a range of passages, or a passage with its neighbours."""
    _show_with_hints(_open_reader(run, source, document).read(document, named or section), run, source, as_json)


@sources.command()
def view(
    document: Name,
    page: Annotated[str, typer.Argument(metavar="PAGE", help="Its number, as passages show it.")],
    seen: Annotated[
        str, typer.Option(metavar="TEXT", help="After looking: what it shows, one whole fact to a line, to cite.")
    ] = "",
    run: OfRun = None,
    source: Sources = None,
    as_json: AsJson = False,
) -> None:
    """Save a picture of a PDF's page and print its path, or turn what was seen there into passages."""
    reader = _open_reader(run, source, document)
    if seen:
        _show_with_hints(reader.record_view(document, page, seen), run, source, as_json)
        return
    image = reader.view(document, page)
    with tempfile.NamedTemporaryFile(prefix="sourcebook-page-", suffix=".png", delete=False) as file:
        file.write(image)
    _print_unwrapped(json.dumps({"image": file.name}) if as_json else file.name)


@sources.command()
def recall(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="A short question.")],
    run: OfRun = None,
    source: Sources = None,
    as_json: AsJson = False,
) -> None:
    """Print what the vault says about a question, with the references that a draft may cite."""
    _show(_open_reader(run, source).recall(question), as_json)


@sources.command()
def mark(
    document: Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its name, title or URL.")],
    status: Annotated[Literal["superseded", "retracted", "current"], typer.Argument(case_sensitive=False)],
    by: Annotated[str | None, typer.Option(metavar="DOCUMENT", help="The one that supersedes it.")] = None,
    source: Sources = None,
    as_json: AsJson = False,
) -> None:
    """Mark a document as superseded or retracted, which outdates what stands on it, or as current again."""
    from features.upkeep.documents import mark_document

    _show_marked(mark_document(open_services(), document, status, by, source or ()), as_json)


@sources.command()
def move(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The file or folder as the pages cite it.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its path now.")],
    as_json: AsJson = False,
) -> None:
    """Tell the pages where a cited file or folder is now. No file is moved."""
    from features.upkeep.documents import move_documents

    _show_marked(move_documents(open_services(), old, new), as_json)


def _show_marked(marked: "Marked", as_json: bool) -> None:
    lines = [f"Outdated statements in {page}: {count}." for page, count in marked.outdated.items()]
    print_json(marked) if as_json else _print_unwrapped("\n".join([marked.message, *lines]))


def read_draft(file: Path) -> str:
    from service.user_files import decode_text, read_text

    if str(file) == "-":
        return decode_text(sys.stdin.buffer.read(1_000_001), "the draft", 1_000_000)
    return read_text(file, "the draft")


@draft.command()
def check(ref: RunRef, file: DraftFile, as_json: AsJson = False) -> None:
    """List a draft's errors and doubts, and publish nothing. Exits 1 on an error."""
    feedback = open_services().lookups.check(ref, read_draft(file))
    _show(feedback, as_json)
    raise typer.Exit(1 if any(problem.kind == "error" for problem in feedback.problems) else 0)


@draft.command()
def sheet(
    ref: RunRef,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="By default, the draft that came back.")] = None,
    part: Annotated[int, typer.Option(min=1, help="A long sheet comes in parts.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Print the sheet for a second reader: what to look for, the draft, and the sections that it cites."""
    found = open_services().lookups.sheet(ref, read_draft(file) if file else None, part)
    more = f"\n\nThe sheet goes on: sourcebook draft sheet {ref} --part {found.next}" if found.next else ""
    print_json(found) if as_json else _print_unwrapped(found.text + more)


@draft.command()
def submit(
    ref: RunRef,
    file: DraftFile,
    final: Final = False,
    reader: SecondReader = None,
    as_json: AsJson = False,
) -> None:
    """Hand in a draft. It is published, or comes back with its problems."""
    from app.cli.driving import carry_on
    from domain.run import Answer

    services, answer = open_services(), Answer(action="submit", draft=read_draft(file), final=final, reader=reader)
    run = services.runs.answer(ref, answer, by="assistant")
    carry_on(services, run.id, as_json, told=run.warnings)
