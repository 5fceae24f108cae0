"""Commands on the vault: its audit, its history and its conflicts."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from app.cli.options import AsJson, current_settings
from app.cli.terminal import print_json, say, show_diff
from domain.errors import InputError

if TYPE_CHECKING:
    from vault.changes.revisions import Revision
    from vault.store import Vault

commands = typer.Typer()
_REF = "A page (its title, path or id), a run or a revision."
Ref = Annotated[str, typer.Argument(metavar="REF", help=_REF)]
Choice = Literal["keep_old", "keep_new", "keep_both", "dismiss", "later"]


def _open_vault() -> "Vault":
    """Open the vault without the run store, so that a clone of it can be checked anywhere."""
    from vault.store import Vault

    return Vault(current_settings())


def _open_existing_vault() -> "Vault":
    vault = _open_vault()
    if not vault.root.is_dir():  # or a mistyped path would pass someone's CI
        raise InputError(f"There is no vault at {vault.root}. Set SOURCEBOOK_VAULT, or research a first note.")
    return vault


@commands.command()
def check(
    page: Annotated[str | None, typer.Argument(metavar="PAGE", help="Only this page.")] = None, as_json: AsJson = False
) -> None:
    """Audit captures, quotes, citations, links and scores. Exits 1 on a problem."""
    from vault.audit import audit

    problems = audit(_open_existing_vault(), page)
    if as_json:
        print_json({"ok": not problems, "problems": problems})
    else:
        for problem in problems:
            say(str(problem))
        say(f"Problems: {len(problems)}" if problems else "No problem found.", "bold red" if problems else "green")
    raise typer.Exit(1 if problems else 0)


@commands.command()
def history(
    ref: Annotated[str | None, typer.Argument(metavar="REF", help=_REF)] = None, as_json: AsJson = False
) -> None:
    """List the revisions of a page, a run or the vault."""
    from features.revision_ids import expand_run_id

    vault = _open_vault()
    revisions = vault.history(expand_run_id(vault, ref) if ref else None)
    if as_json:
        print_json({"revisions": revisions})
        return
    for revision in revisions:
        _show_revision(revision)
    if not revisions:
        say("Nothing has been published yet.")


@commands.command()
def diff(ref: Ref, as_json: AsJson = False) -> None:
    """Show what the latest revision of a page or run changed."""
    from features.revision_ids import expand_run_id

    vault = _open_vault()
    changes = vault.diff(expand_run_id(vault, ref))
    if as_json:
        print_json({"diff": changes})
        return
    show_diff(changes or "No page was changed.")


@commands.command()
def undo(ref: Ref, as_json: AsJson = False) -> None:
    """Take back a run, or a page's latest revision. Your edits and later research stay."""
    from features.revision_ids import expand_run_id

    vault = _open_vault()
    revision = vault.undo(expand_run_id(vault, ref))
    print_json(revision) if as_json else _show_revision(revision)


@commands.command()
def redo(ref: Ref, as_json: AsJson = False) -> None:
    """Bring back what the latest undo of a page or run took away."""
    from features.revision_ids import expand_run_id

    vault = _open_vault()
    revision = vault.redo(expand_run_id(vault, ref))
    print_json(revision) if as_json else _show_revision(revision)


@commands.command()
def tidy(as_json: AsJson = False) -> None:
    """Bring pages and links up to date after a git merge, or after you moved pages."""
    revision = _open_existing_vault().tidy()
    if as_json:
        print_json({"revision": revision})
    else:
        _show_revision(revision) if revision else say("Everything is up to date.")


def _show_revision(revision: "Revision") -> None:
    run = f" (run {revision.run[:8]})" if revision.run else ""
    say(revision.summary + run, "bold", lead=f"{revision.id}  {revision.time.astimezone():%Y-%m-%d %H:%M}  ")
    for page in revision.pages:
        say(f"{page.outcome} {page.path}, version {page.version}", lead="    ")
    for decision in revision.decisions:
        say(str(decision), "dim", lead="  ")
    for warning in revision.warnings:
        say(warning, "yellow", lead="    ")


@commands.command()
def conflicts(
    resolved_too: Annotated[bool, typer.Option("--all", help="List the resolved ones too.")] = False,
    as_json: AsJson = False,
) -> None:
    """List possible conflicts, with both sides."""
    from app.cli.display import show_side

    listed = [each for each in _open_vault().conflicts() if resolved_too or each.status != "resolved"]
    if as_json:
        print_json({"conflicts": listed})
        return
    for conflict in listed:
        say(f"{conflict.id}  {conflict.status}  {conflict.reason}", "bold")
        show_side("Old, kept" if conflict.choice == "keep_old" else "Old", conflict.old)
        show_side("New, kept" if conflict.choice == "keep_new" else "New", conflict.new)
    say("Answer with: sourcebook resolve ID CHOICE" if listed else "No possible conflict waits for an answer.")


@commands.command()
def resolve(
    conflict: Annotated[str, typer.Argument(metavar="ID", help="As `conflicts` lists it.")],
    choice: Annotated[Choice, typer.Argument(metavar="CHOICE", help="Which side stands.")],
    as_json: AsJson = False,
) -> None:
    """Settle a possible conflict on every page that it touches."""
    settled = _open_vault().resolve(conflict, choice)
    if as_json:
        print_json(settled)
        return
    say(f"{settled.id} is {settled.status}: {settled.choice}.")
    for warning in settled.warnings:
        say(warning, "yellow")
