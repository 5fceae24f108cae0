"""What of a page may be shown to anyone: the cited statements that we wrote, and nothing that the user did."""

import re
from pathlib import Path
from typing import NamedTuple

from app.exports.references import evidence_by_label, reference
from app.web.obsidian import without_comments
from domain.claim import Evidence
from domain.page import RETIRED
from vault import frontmatter
from vault.ledger import Ledger
from vault.markup import FOOTNOTE_REFERENCE
from vault.units import Unit, join_units, split_units

_PRIVATE_TAG = re.compile(r"(?<!\S)#private(?![\w-])", re.IGNORECASE)
_NOTE_SIDE = "**Your note:**"  # opens the user's side of a conflict


class Public(NamedTuple):
    markdown: str  # empty when no statement is left
    withheld: int  # paragraphs and list items


def why_private(page: Ledger, text: str) -> str | None:
    properties = {name.lower(): str(value).lower() for name, value in page.properties.items()}
    if properties.get("publish") in ("false", "no", "off") or properties.get("private") in ("true", "yes", "on"):
        return "a property keeps it private"
    if _PRIVATE_TAG.search(" #".join([text, *page.tags])):
        return "it is tagged private"
    return f"it is {properties['conclusion']}" if properties.get("conclusion") in RETIRED else None


def notes_folder(root: Path) -> Path:
    """Where the user's own notes are: the vault, or the Obsidian vault that it is part of."""
    return next((folder for folder in root.parents if (folder / ".obsidian").is_dir()), root)


def public_part(page: Ledger, text: str, notes: Path) -> Public:
    evidence = evidence_by_label(page)
    citable = {label for label, cited in evidence.items() if not any(_is_in(notes, each) for each in cited)}
    units = [unit for unit in split_units(without_comments(frontmatter.split(text)[1])) if not unit.is_footnote]
    shown = [unit for unit in units if unit.is_heading or _is_public(unit, page, citable)]
    body = join_units([Unit(unit.key, unit.text) for unit in _without_empty_sections(shown)])
    labels = [label for label in dict.fromkeys(FOOTNOTE_REFERENCE.findall(body)) if label in citable]
    footnotes = "".join(reference(label, evidence[label], page) for label in labels)
    return Public(f"\n{body}\n{footnotes}" if labels else "", len(units) - len(shown))


def _is_in(folder: Path, evidence: Evidence) -> bool:
    return Path(evidence.origin).is_relative_to(folder)


def _is_public(unit: Unit, page: Ledger, citable: set[str]) -> bool:
    """Uncited lines come from the idea note, but for the notices in the warning callout."""
    if not page.base.wrote(unit) or _NOTE_SIDE in unit.text:
        return False
    labels = set(FOOTNOTE_REFERENCE.findall(unit.text))
    return labels <= citable if labels else unit.text.startswith(">")


def _without_empty_sections(units: list[Unit]) -> list[Unit]:
    following = [*units[1:], None]
    return [
        unit
        for unit, after in zip(units, following, strict=False)
        if not unit.is_heading or (after and not after.is_heading and (unit.text[0] == "#" or after.text[0] == ">"))
    ]
