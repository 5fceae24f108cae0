"""Commands that keep the vault fresh."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import AsJson, Sources, current_settings, name_actor, open_services
from app.cli.terminal import print_json, say, section

if TYPE_CHECKING:
    from features.upkeep.reviews import Standing
    from features.upkeep.signals import Signal

commands = typer.Typer()
Page = Annotated[str, typer.Argument(metavar="PAGE", help="The page's title, path or id.")]
Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="Why; it is recorded on the page.")]
Classic = Annotated[str | None, typer.Option(metavar="REASON", help="Mark it as classic theory, which ages slowly.")]
NextReview = Annotated[str | None, typer.Option(metavar="DATE", help="Such as 2027-03-31, 5 March or 'in 6 weeks'.")]
_STYLES = {"high": "bold red", "medium": "bold yellow", "low": "bold"}


@commands.command()
def conclude(
    page: Page,
    conclusion: Annotated[Literal["adopted", "refuted", "superseded"], typer.Argument(case_sensitive=False)],
    reason: Reason = None,
    by: Annotated[str | None, typer.Option(metavar="PAGE", help="The page that supersedes it.")] = None,
    classic: Classic = None,
    next_review: NextReview = None,
    as_json: AsJson = False,
) -> None:
    """Record what you made of a page. Adopting it restarts its clock and trusts its sites."""
    from features.upkeep import reviews

    _show_standing(reviews.conclude(open_services(), page, conclusion, reason, by, classic, next_review), as_json)


@commands.command()
def review(
    page: Page,
    verdict: Annotated[
        Literal["still_valid", "update", "outdated", "research", "rerun"] | None,
        typer.Argument(
            help="research plans a new page from the same note; rerun repeats its experiments. "
            "Without one, shows where the page stands."
        ),
    ] = None,
    reason: Reason = None,
    classic: Classic = None,
    next_review: NextReview = None,
    source: Sources = None,
    as_json: AsJson = False,
) -> None:
    """Confirm a page, bring it up to date, or archive it."""
    from app.cli.driving import follow_new_run
    from features.upkeep import reviews

    services = open_services()
    result = reviews.review(services, page, verdict, reason, classic, next_review, source or ())
    if result.run:
        follow_new_run(services, result.run.id, as_json)
    _show_standing(result, as_json)
    if not as_json and verdict != "still_valid":
        rerun = " | rerun" if result.experiments else ""
        choices = "research" if result.retired else f"still_valid | update | outdated{rerun}"
        say(f"Go on with: sourcebook review {result.id} {choices}", "dim")


@commands.command()
def revise(
    page: Annotated[str | None, typer.Argument(metavar="PAGE", help="Without one, lists what needs revising.")] = None,
    note: Annotated[str, typer.Argument(metavar="NOTE", help="What to change. By default, what is outdated.")] = "",
    source: Annotated[
        list[str] | None, typer.Option("--source", "-s", help="A source to read besides the page's own. Repeatable.")
    ] = None,
    assistant: Annotated[bool, typer.Option("--assistant", help="An assistant gave this command, and writes.")] = False,
    as_json: AsJson = False,
) -> None:
    """Have a page corrected, shortened or brought up to date."""
    from app.cli.driving import follow_new_run
    from features.upkeep.updating import list_revision_signals, start_update
    from vault.privacy import is_private

    services = open_services()
    if page is None:
        found = list_revision_signals(services)
        found = [signal for signal in found if not (assistant and is_private(services.vault, signal.page or ""))]
        print_json({"signals": found}) if as_json else _show_signals(found)
        return
    run = start_update(
        services,
        services.vault.page(page),
        note=note,
        also=source or (),
        researcher="agent" if assistant else None,
        by=name_actor(assistant),
    )
    follow_new_run(services, run.id, as_json)


def _show_standing(result: "Standing", as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    say(result.message)
    section("Warnings", result.warnings, "yellow")


@commands.command()
def signals(as_json: AsJson = False) -> None:
    """List what needs your attention."""
    from features.upkeep.signals import list_signals

    listed = list_signals(open_services())
    print_json({"signals": listed}) if as_json else _show_signals(listed)


def _show_signals(listed: "list[Signal]") -> None:
    for signal in listed:
        due = "  (overdue)" if signal.overdue else f"  (due {signal.due.astimezone():%Y-%m-%d})" if signal.due else ""
        say(signal.subject + due, _STYLES[signal.severity], lead=f"{signal.severity:8}")
        for line in filter(None, (signal.message, signal.command)):
            say(line, "dim" if line == signal.command else "", lead=" " * 8)
    if not listed:
        say("Nothing needs your attention.")


@commands.command()
def digest(as_json: AsJson = False) -> None:
    """Show the signals, the proposals and the work of the last 24 hours."""
    from app.cli.proposals import show_proposal
    from features.upkeep.digest import gather_digest

    gathered = gather_digest(open_services())
    if as_json:
        print_json(gathered)
        return
    if gathered.signals or not gathered.proposals:
        _show_signals(gathered.signals)
    for proposal in gathered.proposals:
        show_proposal(proposal)
    section("Done", gathered.work)


@commands.command()
def upkeep(source: Sources = None, as_json: AsJson = False) -> None:
    """Do once what `serve` does on its schedule: sources, inbox, feeds, notifications. Exits 1 while any fails."""
    from features.upkeep.chores import build_report, do_chores, notify
    from service.runs.advance import advance
    from service.runs.sources import named

    services = open_services()
    if source:
        services.runs.settings = services.settings.model_copy(update={"sources": named(source)})
    done = do_chores(services)
    # Advance the runs that the chores queued, and any that an earlier pass or a dead server left behind.
    for run_id in services.store.list_active_ids():
        advance(services, run_id)
    report = build_report(services, done + notify(services))
    if as_json:
        print_json(report)
    else:  # silent when there was nothing to do, since cron mails whatever is printed
        for line in report.done:
            say(line)
        for line in report.problems:
            say(line, "yellow", stderr=True)
    raise typer.Exit(1 if report.problems else 0)


@commands.command()
def inbox(
    research: Annotated[str | None, typer.Option(metavar="ITEM", help="Plan research on this feed item.")] = None,
    dismiss: Annotated[str | None, typer.Option(metavar="ITEM", help="Take this feed item off the list.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the notes and feed items in the vault's inbox folder."""
    from app.cli.driving import carry_on
    from features.upkeep.inbox import find_inbox_folder, list_inbox_notes
    from features.upkeep.items import dismiss_item, list_feed_items, research_item

    services = open_services()
    if dismiss:
        dismiss_item(services, dismiss)
    if research:
        carry_on(services, research_item(services, research).id, as_json)
    notes, items = list_inbox_notes(services), list_feed_items(services)
    if as_json:
        print_json({"notes": notes, "items": items})
        return
    planned = {note.path: f"run {note.run[:8]}" for note in notes if note.run}
    section("Notes", [f"{note.path}: {note.problem or planned.get(note.path, 'not planned yet')}" for note in notes])
    about = {item.id: f"bears on {item.bears_on}" if item.bears_on else f"from {item.feed}" for item in items}
    section("Feed items", [f"{item.id}  {item.title} ({about[item.id]})  {item.link}" for item in items])
    if items:
        say("\nGo on with: sourcebook inbox --research ITEM", "dim")
    elif not notes:
        say(f"The inbox is empty. A note that you save in {find_inbox_folder(services)} becomes a plan.")


@commands.command()
def references(
    address: Annotated[str | None, typer.Argument(help="A link, DOI, arXiv id or file to add or sort.")] = None,
    shelf: Annotated[Literal["unsorted", "read", "deep_read", "discard"] | None, typer.Argument()] = None,
    title: Annotated[str, typer.Option(metavar="TEXT", help="What to call it.")] = "",
    remove: Annotated[bool, typer.Option("--remove", help="Take it off the list.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the links and papers that you keep; or add, sort, rename or remove one."""
    from features.upkeep.references import SHELVES, forget, keep, list_references
    from vault.store import Vault

    vault = Vault(current_settings())
    if address:
        with suppress(OSError):  # a long address is no file name
            address = Path(address).resolve().as_uri() if Path(address).is_file() else address
        kept = forget(vault, address) if remove else keep(vault, address, shelf, title)
        state = "removed" if remove else f"under {SHELVES[kept.shelf]}"
        print_json(kept) if as_json else say(f"{kept.address} is {state}.")
    elif remove:
        raise typer.BadParameter("Name the reference to remove.")
    elif as_json:
        print_json({"references": list_references(vault)})
    elif listed := list_references(vault):
        for name, heading in SHELVES.items():
            section(heading, [f"{each.title}  {each.address}".strip() for each in listed if each.shelf == name])
    else:
        say("The reference list is empty. Add to it with: sourcebook references ADDRESS")
