"""Commands that search the vault and answer from it."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import AsJson, Sources, current_settings, open_services
from app.cli.terminal import print_json, say, section

if TYPE_CHECKING:
    from domain.claim import Evidence
    from features.answering import Answer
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
    as_json: AsJson = False,
) -> None:
    """Answer from the vault's cited claims, and from any source that you name. Exits 4 when nothing answers."""
    from app.cli.driving import run_until_pause
    from features import answering, searching

    services, asked = open_services(), " ".join(question)
    reply = searching.ask(services, asked)
    run = run_until_pause(services, answering.start(services, asked, source).id) if source else None
    answer = answering.combine_answers(reply, run)
    _warn(answer.warnings)
    print_json(answer) if as_json else _show_answer(answer)
    if run and run.status != "done":
        say(f"The run is {run.status}. Go on with: sourcebook resume {run.id[:8]}", stderr=True)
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


def _show_answer(answer: "Answer") -> None:
    if answer.known or not answer.from_sources:
        _show_reply(answer)
    if answer.run and answer.from_sources:
        if answer.known:
            say()
        say("From the sources:", "bold")
        for claim in answer.from_sources:
            text = f"{claim.text} (the writer's own)" if claim.is_own else claim.text
            say(f"{text} (outdated)" if claim.is_outdated else text, lead="- ")
            for calculation in claim.calculations:
                say(calculation.working, "dim", lead="  Calculated: ")
            for item in claim.citations:
                quote = f'"{item.quote}" ' if claim.is_paraphrase else ""
                say(f"{quote}{_name_source(item)} — {item.name or item.origin}", "dim", lead="  Source: ")
        section("You could ask next", answer.follow_ups)
        say(f"\nKeep it as a page with: sourcebook keep {answer.run[:8]}", "dim")
    elif answer.status == "done":
        say("The sources do not answer it.")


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
