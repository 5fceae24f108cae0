"""Commands that search the vault and answer from it."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import AsJson, Sources, current_settings, open_services
from app.cli.runs import ByAssistant
from app.cli.terminal import print_json, say, section

if TYPE_CHECKING:
    from domain.claim import Evidence
    from features.answering import Answer
    from service.runs.view import Run
    from tools.wiki import Reply, Result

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
    from app.cli.driving import run_until_pause
    from features import answering

    services = open_services()
    reply, asked = answering.start(
        services, " ".join(question), source or None, researcher, after, "assistant" if assistant else "user"
    )
    run = run_until_pause(services, asked.id) if asked.has_run else None
    answer = answering.combine_answers(reply, asked, run)
    _warn(answer.warnings)
    print_json(answer) if as_json else _show_answer(answer, run)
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


def _show_answer(answer: "Answer", run: "Run | None") -> None:
    if answer.brief:
        say(answer.brief)
        return
    if any(claim.wording for claim in answer.from_sources):  # it takes the place of the statements that it draws on
        answer = answer.model_copy(update={"claims": [], "known": bool(answer.notes)})
    if answer.known or answer.outdated or not answer.from_sources:
        _show_reply(answer)
    if run and answer.from_sources:
        if answer.known:
            say()
        show_run_answer(run)
    elif run and run.status == "done":
        say("The sources do not answer it." if run.sources else "The writer found no answer in the wiki.")


def show_run_answer(run: "Run") -> None:
    """Print a run's short answer, sentence by sentence with its quotes, and how to go on."""
    say("From the sources:" if run.sources else "From the wiki:", "bold")
    for claim in run.claims:
        text = f"{claim.text} (the writer's own)" if claim.is_own else claim.text
        say(f"{text} (outdated)" if claim.is_outdated else text, lead="- ")
        for calculation in claim.calculations:
            say(calculation.working, "dim", lead="  Calculated: ")
        for item in claim.citations:
            quote = f'"{item.quote}" ' if claim.is_paraphrase else ""
            say(f"{quote}{_name_source(item)} — {item.name or item.origin}", "dim", lead="  Source: ")
    section("Pages", run.drawn_from)
    section("You could ask next", run.follow_ups)
    say(f"\nFollow up with `ask --after last`. Keep it as a page with: sourcebook keep {run.id[:8]}", "dim")


def _name_source(evidence: "Evidence") -> str:
    return f"{evidence.title} ({evidence.standing})" if evidence.standing else evidence.title


def _show_reply(reply: "Reply") -> None:
    for claim in reply.claims:
        say(f"{claim.text} ({claim.confidence}{', paraphrased' if claim.paraphrased else ''})", lead="- ")
        for evidence in claim.evidence:
            quote = f'"{evidence.quote}" ' if claim.paraphrased else ""
            say(f"{quote}{_name_source(evidence)} — {evidence.origin}", "dim", lead="  Source: ")
        say(claim.page, "dim", lead="  Page:   ")
    if reply.notes:
        if reply.claims:
            say()
        say("From your own notes, with no source behind them:", "bold")
    for note in reply.notes:
        say(note.text, lead="- ")
        say(note.page, "dim", lead="  Note:   ")
    for page in reply.outdated:
        say(f"What {page} says on this is outdated. See `sourcebook signals`.", "yellow")
    if not (reply.known or reply.outdated):
        say("The vault does not know. Find out with `sourcebook research`.")
        for result in reply.related:
            say(result.page, "dim", lead="  Nearest: ")
