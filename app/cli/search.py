"""Commands that search the vault and answer from it."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import AsJson, Sources, current_settings, name_actor, open_services
from app.cli.runs import ByAssistant
from app.cli.terminal import print_json, say

if TYPE_CHECKING:
    from tools.wiki import Result

commands = typer.Typer()
NO_EVIDENCE = 4


@commands.command()
def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Words, a question or a #tag.")],
    limit: Annotated[int, typer.Option(min=1, max=100, help="The most results to list.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Find pages and your own notes, by tags, meaning and words."""
    from features import searching

    found = searching.search(open_services(), " ".join(query), limit)
    _warn(found.warnings)
    if as_json:
        print_json(found)
        return
    for number, result in enumerate(found.results, 1):
        _show_result(number, result)
    if not found.results:
        say("Nothing in the vault matches. Try other words, or `sourcebook research`.")


@commands.command()
def ask(
    question: Annotated[list[str], typer.Argument(metavar="QUESTION", help="A short question.")],
    source: Sources = None,
    researcher: Annotated[
        Literal["agent", "model", "encoders"] | None,
        typer.Option(help="Who answers: your assistant, the named model (the default, if any), or search."),
    ] = None,
    after: Annotated[
        str | None, typer.Option(metavar="ID", help="Follow up on the answer of this id, or on the `last`.")
    ] = None,
    assistant: ByAssistant = False,
    as_json: AsJson = False,
) -> None:
    """Answer from the wiki's cited statements, and from any source that you name. Exits 4 when nothing answers."""
    from app.cli.answers import show_answer
    from app.cli.driving import run_until_pause
    from features import answering

    services = open_services()
    reply, asked = answering.start(
        services, " ".join(question), source or None, researcher, after, name_actor(assistant)
    )
    run = run_until_pause(services, asked.id) if asked.has_run else None
    answer = answering.combine_answers(reply, asked, run)
    _warn(answer.warnings)
    print_json(answer) if as_json else show_answer(answer, run)
    if run and run.status != "done":
        onward = f"draft submit {run.id[:8]} FILE" if answer.brief else f"resume {run.id[:8]}"
        say(f"The run is {run.status}. Go on with: sourcebook {onward}", stderr=True)
        raise typer.Exit(3 if run.pause else 1)
    raise typer.Exit(0 if answer.known or answer.from_sources else NO_EVIDENCE)


@commands.command()
def reindex(as_json: AsJson = False) -> None:
    """Rebuild the search indexes from the vault alone. Searches keep them up to date without this."""
    from features.searching import open_search

    index = open_search(current_settings())
    say(f"Reading and embedding {index.vault.root}", "dim", stderr=True)
    files = index.reindex()
    _warn(index.warnings)
    print_json({"files": files, "warnings": index.warnings}) if as_json else say(f"Files indexed: {files}")


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", "yellow", stderr=True)


def _show_result(number: int, result: "Result") -> None:
    say(result.title + (" (your note)" if result.kind == "note" else ""), "bold", lead=f"{number:>2}. ")
    say(result.snippet, lead="    ")
    say(result.page, "dim", lead="    ")
