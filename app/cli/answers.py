"""Prints what `ask` found, and a run's short answer."""

from typing import TYPE_CHECKING

from app.cli.terminal import say, section
from domain.claim import Evidence
from service.runs.view import Run

if TYPE_CHECKING:
    from features.answering import Answer
    from tools.wiki import Reply


def show_answer(answer: "Answer", run: Run | None) -> None:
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


def show_run_answer(run: Run) -> None:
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


def _name_source(evidence: Evidence) -> str:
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
