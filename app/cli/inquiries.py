"""Commands for long documents, long inquiries and the researcher's skills."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import AsJson, Sources, current_settings, name_actor, open_services
from app.cli.runs import ByAssistant
from app.cli.terminal import print_json, say, section

if TYPE_CHECKING:
    from service.inquiries.items import Item

commands = typer.Typer()
inquiry = typer.Typer(help="Add, promote, assess and conclude the items of an inquiry.", no_args_is_help=True)
commands.add_typer(inquiry, name="inquiry")

Ref = Annotated[str, typer.Argument(metavar="ITEM", help="The item's id, file name or statement.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Approve the plan, and nothing else.")]
Who = Annotated[
    Literal["agent", "model", "encoders"] | None,
    typer.Option(help="Who reads and judges: your assistant, the named model (the default, if any), or search."),
]
Scope = Annotated[str, typer.Option(metavar="TEXT", help="The conditions under which it should hold.")]
Criteria = Annotated[
    list[str] | None, typer.Option(metavar="TEXT", help="A finding that would refute it, as a sentence. Repeatable.")
]
MovesOn = Annotated[str, typer.Option(metavar="TEXT", help="What would take it to the next phase.")]
Kind = Literal["curiosity", "hypothesis", "candidate_law", "theory", "monitor"]


@commands.command()
def deepread(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A PDF or other readable file, or its address.")],
    hint: Annotated[str, typer.Option(metavar="TEXT", help="What you are reading it for.")] = "",
    yes: Yes = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Read it again, even if unchanged.")] = False,
    researcher: Who = None,
    assistant: ByAssistant = False,
    as_json: AsJson = False,
) -> None:
    """Take reading notes on one document, section by section, with page numbers."""
    from app.cli.driving import follow_new_run
    from features.inquiries.reading import deepread

    services = open_services()
    run = deepread(services, file, hint, yes, refresh, researcher, name_actor(assistant))
    follow_new_run(services, run.id, as_json)


@commands.command()
def inquiries(as_json: AsJson = False) -> None:
    """List the inquiries: each one's phase, what would move it on, and its items."""
    from service.inquiries.items import format_kind, read_inventory

    listed = read_inventory(open_services().vault)
    if as_json:
        print_json(listed)
        return
    for arc in listed.inquiries:
        section(
            f"{arc.name} ({format_kind(arc.phase)})",
            [*map(_describe_item, arc.items), f"Moves on when: {arc.moves_on}"],
        )
    if not listed.inquiries:
        say('No inquiries. Start one with: sourcebook inquiry add "your question"')
    section("Problems", listed.problems, "yellow")


def _describe_item(item: "Item") -> str:
    state = "challenged" if item.challenged and item.status == "active" else item.status
    kind = item.type.replace("_", " ") + (" (conjecture)" if item.conjecture else "")
    return f"{item.id}  {kind}, {state}: {item.statement}"


def _show(item: "Item", as_json: bool) -> None:
    print_json(item) if as_json else say(f"{_describe_item(item)}\n{item.path}")


@inquiry.command()
def add(
    statement: Annotated[str, typer.Argument(metavar="STATEMENT", help="A claim; for a curiosity, a question.")],
    kind: Annotated[Kind, typer.Option("--type", help="Where on the arc it starts.")] = "curiosity",
    inquiry: Annotated[str, typer.Option(metavar="NAME", help="The inquiry to join or start.")] = "",
    scope: Scope = "",
    falsified_if: Criteria = None,
    moves_on: MovesOn = "",
    as_json: AsJson = False,
) -> None:
    """Add an item."""
    from features.inquiries import arcs

    said = arcs.parse_wording(
        statement=statement, inquiry=inquiry, scope=scope, falsified_if=falsified_if, moves_on=moves_on
    )
    _show(arcs.add(open_services(), kind, said), as_json)


@inquiry.command()
def promote(
    ref: Ref,
    statement: Annotated[str, typer.Option(metavar="TEXT", help="Its new wording.")] = "",
    scope: Scope = "",
    falsified_if: Criteria = None,
    moves_on: MovesOn = "",
    as_json: AsJson = False,
) -> None:
    """Move an item one step: curiosity, hypothesis, candidate law, theory, monitor."""
    from features.inquiries import arcs

    said = arcs.parse_wording(statement=statement, scope=scope, falsified_if=falsified_if, moves_on=moves_on)
    _show(arcs.promote(open_services(), ref, said), as_json)


@inquiry.command()
def assess(
    ref: Ref,
    source: Sources = None,
    feed_item: Annotated[str | None, typer.Option(metavar="ID", help="Also read this feed item's link.")] = None,
    yes: Yes = False,
    researcher: Who = None,
    assistant: ByAssistant = False,
    as_json: AsJson = False,
) -> None:
    """Search for evidence for and against an item; by default, in the sources of its last assessment."""
    from app.cli.driving import follow_new_run
    from features.inquiries import assessing

    services = open_services()
    run = assessing.assess(services, ref, source or (), yes, feed_item, researcher, name_actor(assistant))
    follow_new_run(services, run.id, as_json)


@inquiry.command()
def conclude(
    ref: Ref,
    status: Annotated[Literal["active", "superseded", "refuted"], typer.Argument(case_sensitive=False)],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why; it goes in the record.")] = "",
    as_json: AsJson = False,
) -> None:
    """Give your verdict on an item. active lets it stand, or reopens it."""
    from features.inquiries import arcs

    _show(arcs.conclude(open_services(), ref, status, reason), as_json)


@inquiry.command()
def propose(topic: Annotated[str, typer.Argument(metavar="TOPIC")], as_json: AsJson = False) -> None:
    """Suggest what to look into, from the vault's open questions and conflicts and from the model, if any."""
    from features.inquiries.proposing import propose

    found = propose(open_services(), topic)
    if as_json:
        print_json(found)
        return
    for each in found.proposals:
        criteria = [f"Falsified if: {criterion}" for criterion in each.falsified_if]
        section(each.statement, [*criteria, f"{each.type}. {each.basis}, from {each.page}"])
    keep = "\nKeep one with: sourcebook inquiry add STATEMENT --type TYPE"
    say(keep if found.proposals else "The vault has no open question or conflict on that. Research it first.", "dim")
    section("Warnings", found.warnings, "yellow")


@commands.command()
def notebook(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="A line for today's page.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write in the dated notebook, or list its latest days. `search` finds what is in it."""
    from features.inquiries import arcs
    from service.inquiries import items

    services = open_services()
    days = items.list_notebook_days(services.vault) if text is None else [arcs.jot(services, text)]
    print_json({"days": days}) if as_json else say("\n".join(days) or "The notebook is empty.")


@commands.command()
def skills(
    name: Annotated[str | None, typer.Argument(metavar="SKILL", help="Print this skill's file.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the skills and guidance that shape the researcher. Exits 1 if a file is malformed."""
    from tools.guidance import load_profile, read_skill_file

    vault = current_settings().vault.expanduser()
    if name:
        file = read_skill_file(vault, name)
        print_json(file._asdict()) if as_json else say(file.text.rstrip())
        return
    found = load_profile(vault)
    if as_json:
        print_json(found)
    else:
        for skill in found.skills.values():
            lines = [skill.description, f"When a note says: {'; '.join(skill.when)}"]
            section(f"{skill.name} ({skill.path or 'shipped'})", list(filter(None, lines)))
        section("Guidance", list(found.documents))
        section("Problems", found.problems, "yellow")
    raise typer.Exit(1 if found.problems else 0)
