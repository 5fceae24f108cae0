"""Commands that take pages out of the vault."""

import mimetypes
import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import AsJson, current_settings
from app.cli.terminal import print_json, say, section
from domain.errors import InputError
from features.exports.formats import FORMATS, Format

commands = typer.Typer()


@commands.command()
def export(
    page: Annotated[str, typer.Argument(metavar="PAGE", help="A page's title, path or id, or another note's name.")],
    form: Annotated[
        Format | None,
        typer.Option("--format", help="By default that of the output's ending, such as .docx or .bib, or else html."),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="PATH", help="A file, a folder, or - for standard output."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a file that exists outside the vault.")] = False,
    public: Annotated[bool, typer.Option("--public", help="Withhold your note and edits, as `publish` does.")] = False,
    alone: Annotated[bool, typer.Option("--alone", help="A dossier's index without its pages.")] = False,
) -> None:
    """Save a page or dossier as HTML, Markdown, Word or PDF, its tables as CSV, or its sources as BibTeX or CSL."""
    from features.exports.page import export_page
    from vault.store import Vault

    vault, target = Vault(current_settings()), Path(output or ".").expanduser()
    form = form or ("html" if target.is_dir() else _infer_format(target))
    if output == "-" and form in ("docx", "pdf") and sys.stdout.isatty():
        raise InputError(f"A terminal cannot show {form}. Name a file with --output.")
    name, data = export_page(vault, page, form, public, alone)
    if output == "-":
        sys.stdout.buffer.write(data)
        return
    target = target / name if target.is_dir() else target
    _save(target, data, replace=force and not target.resolve().is_relative_to(vault.root))
    say(f"Saved {target}")


def _infer_format(target: Path) -> Format:
    """Return the export format that the file's ending implies, by default HTML. Refuse an unsupported file type."""
    media_type = mimetypes.guess_type(target.name)[0]
    for form, kind in FORMATS.items():
        if target.suffix.lower() == kind.suffix or media_type == kind.media_type:
            return form
    if media_type:
        endings = ", ".join(kind.suffix for kind in FORMATS.values())
        raise InputError(f"There is no {target.suffix} format. End the name in one of {endings}, or give --format.")
    return "html"


def _save(target: Path, data: bytes, replace: bool) -> None:
    try:
        with target.open("wb" if replace else "xb") as file:
            file.write(data)
    except FileExistsError:
        raise InputError(f"{target} exists. Name another --output or, outside the vault, add --force.") from None
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}. Name another --output.") from None


@commands.command()
def publish(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the site goes, outside the vault.")],
    title: Annotated[str, typer.Option(help="The site's name.")] = "Sourcebook",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be published.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write the wiki as a static site, with quotes and links but no captures, notes of yours or local paths."""
    from features.exports.site import publish_site
    from vault.store import Vault

    report = publish_site(Vault(current_settings()), folder, title, dry_run)
    if as_json:
        print_json(report)
        return
    pages = [each.page + (f" (blocks withheld: {each.withheld})" if each.withheld else "") for each in report.pages]
    section("Pages", pages)
    section("Left out", [f"{page}: {reason}" for page, reason in report.left_out.items()])
    section("Files to remove" if dry_run else "Files removed", report.removed)
    counts = f"{len(report.written)} of the site's {len(report.written) + len(report.unchanged)} files"
    say(f"\nWould write {counts} in {report.folder}" if dry_run else f"\nWrote {counts} in {report.folder}")
