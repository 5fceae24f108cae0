"""Commands for skill patches and theory sketches."""

from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.inquiries import Criteria, Scope
from app.cli.options import AsJson, RunRef, open_services
from app.cli.terminal import print_json, say, section

if TYPE_CHECKING:
    from features.proposals.laws import Laws
    from features.proposals.records import Proposal

commands = typer.Typer()
group = typer.Typer(help="Propose, read and accept skill patches and theory sketches.", no_args_is_help=True)
commands.add_typer(group, name="proposals")

Id = Annotated[str, typer.Argument(metavar="ID", help="As `proposals list` gives it.")]
Inquiry = Annotated[str, typer.Argument(metavar="INQUIRY", help="The inquiry's name.")]


def show_proposal(proposal: "Proposal") -> None:
    say(f"\n{proposal.id}  {proposal.title} ({proposal.status})", "bold")
    for line in proposal.lines():
        say(line, {"+ ": "green", "- ": "red"}.get(line[:2], ""), lead="  ")
    if proposal.obstacle:
        say(proposal.obstacle, "yellow", lead="  ")
    elif step := {"pending": "proposals accept|reject", "accepted": "undo", "undone": "redo"}.get(proposal.status):
        say(f"sourcebook {step} {proposal.id}", "dim", lead="  ")


def _show(proposal: "Proposal", as_json: bool) -> None:
    print_json(proposal) if as_json else show_proposal(proposal)


def _show_laws(found: "Laws") -> None:
    lines = {law.id: f"{law.id}  {law.statement} {law.standing} {law.page or ''}".rstrip() for law in found.laws}
    for names in found.related:
        section("Related laws", [lines.pop(name) for name in names])
    section("Related to no other", list(lines.values()))
    if len(found.laws) < 2:
        say(f"A theory needs two active candidate laws, and {found.inquiry} has {len(found.laws)}.")
    section("Warnings", found.warnings, "yellow")


@group.command("list")
def list_proposals(
    decided_too: Annotated[bool, typer.Option("--all", help="List the decided ones too.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the proposals that wait for you."""
    from features.proposals.deciding import list_proposals

    listed = list_proposals(open_services(), decided_too)
    if as_json:
        print_json({"proposals": listed})
        return
    for proposal in listed:
        show_proposal(proposal)
    if not listed:
        say("No proposal waits for you.")


@group.command()
def show(name: Id, as_json: AsJson = False) -> None:
    """Show one proposal."""
    from features.proposals.deciding import find

    _show(find(open_services(), name), as_json)


@group.command()
def accept(
    name: Id,
    with_source_text: Annotated[
        bool, typer.Option("--with-source-text", help="Accept a patch even though it has words from a source.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Accept a proposal, in one commit that `undo ID` takes back."""
    from features.proposals.deciding import accept

    _show(accept(open_services(), name, with_source_text), as_json)


@group.command()
def reject(name: Id, as_json: AsJson = False) -> None:
    """Reject a proposal."""
    from features.proposals.deciding import reject

    _show(reject(open_services(), name), as_json)


@group.command()
def patch(
    run: RunRef,
    skill: Annotated[str, typer.Option(metavar="NAME", help="By default, the skill of the run's plan.")] = "",
    old: Annotated[str, typer.Option(metavar="TEXT", help="The text to replace. Without it, --new is appended.")] = "",
    new: Annotated[str, typer.Option(metavar="TEXT", help="What takes its place.")] = "",
    reason: Annotated[str, typer.Option(metavar="TEXT", help="What in the run showed the need.")] = "",
    as_json: AsJson = False,
) -> None:
    """Propose a small patch to a skill, with a run as evidence. Given no text, the model writes it."""
    from domain.proposals import Edit
    from features.proposals.deciding import file_proposal
    from features.proposals.patches import draft_patch
    from features.proposals.writing import validate_fields

    edit = validate_fields(Edit, old=old, new=new, reason=reason) if old or new or reason else None
    proposal = file_proposal(services := open_services(), draft_patch(services, run, skill, edit))
    if as_json:
        print_json({"proposal": proposal})
    else:
        show_proposal(proposal) if proposal else say("The model found nothing in this run to change the skill for.")


@group.command()
def laws(inquiry: Inquiry, as_json: AsJson = False) -> None:
    """List an inquiry's candidate laws with their evidence, the related ones together."""
    from features.proposals.laws import group_related_laws

    found = group_related_laws(open_services(), inquiry)
    print_json(found) if as_json else _show_laws(found)


@group.command()
def sketch(
    inquiry: Inquiry,
    law: Annotated[list[str] | None, typer.Option(metavar="ID", help="A law that it unifies. Repeatable.")] = None,
    statement: Annotated[str, typer.Option(metavar="TEXT", help="The theory, in a sentence.")] = "",
    explanation: Annotated[str, typer.Option(metavar="TEXT", help="How each law follows from it.")] = "",
    scope: Scope = "",
    falsified_if: Criteria = None,
    as_json: AsJson = False,
) -> None:
    """Propose a theory that unifies candidate laws. Given no text, the model writes it; with no model, list them."""
    from domain.proposals import Theory
    from features.proposals.deciding import file_proposal
    from features.proposals.laws import group_related_laws
    from features.proposals.sketches import draft_sketch
    from features.proposals.writing import validate_fields

    said = {"statement": statement, "explanation": explanation, "scope": scope, "falsified_if": falsified_if}
    theory = validate_fields(Theory, laws=law or [], **said) if law or any(said.values()) else None
    proposal = file_proposal(services := open_services(), draft_sketch(services, inquiry, theory))
    found = None if proposal else group_related_laws(services, inquiry)
    if as_json:
        print_json({"proposal": proposal, "laws": found})
    elif proposal:
        show_proposal(proposal)
    elif found:
        say("No theory was sketched." if services.settings.model else "No model is named to sketch a theory.")
        _show_laws(found)
