"""What of a page may be shown to anyone: the cited statements that we wrote, and nothing that the user did."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from domain.claim import Claim, Evidence
from domain.errors import NotFoundError
from domain.page import RETIRED
from features.exports.references import citations, labels_in, reference
from vault.browse import read_inside
from vault.merging.merge import require_mergeable
from vault.merging.units import Unit, join_units, split_units
from vault.obsidian import frontmatter
from vault.obsidian.rules import without_comments
from vault.pages.ledger import Ledger
from vault.store import Vault

_PRIVATE_TAG = re.compile(r"(?<!\S)#private(?![\w-])", re.IGNORECASE)
_ITEM = re.compile(r"(?P<indent>[> ]*)(?:[-*+]|(?P<number>\d+)[.)]) ")
_NOTE_SIDE = "**Your note:**"  # opens the user's side of a conflict


class Public(NamedTuple):
    markdown: str  # empty when no statement is left
    withheld: int  # paragraphs and list items


def why_private(vault: Vault, page: Ledger, text: str) -> str | None:
    """A page is no more public than its dossier's index. Raises `VaultError` if either is damaged."""
    require_mergeable(page.path, text, page.base)  # broken properties could hide a `private`
    properties = {name.lower(): str(value).lower() for name, value in page.properties.items()}
    if properties.get("publish") in ("false", "no", "off") or properties.get("private") in ("true", "yes", "on"):
        return "a property keeps it private"
    if _PRIVATE_TAG.search(" #".join([text, *page.tags])):
        return "it is tagged private"
    if _measured_notes(vault, page):
        return "it has measurements by a script that could read your notes"
    if properties.get("conclusion") in RETIRED:
        return f"it is {properties['conclusion']}"
    with suppress(NotFoundError):  # the page has outlived its index
        index = vault.page(page.dossier) if page.dossier else None
        if index and why_private(vault, index, read_inside(vault, index.path) or ""):
            return f"its dossier's index, {index.path}, is not public"
    return None


def _measured_notes(vault: Vault, page: Ledger) -> bool:
    """A script may print anything that it reads, and its output names no file."""
    if all(each.kind != "Internal measurement" for claim in page.claims() for each in claim.evidence):
        return False
    notes, receipts = notes_folder(vault.root), filter(None, map(vault.receipt, page.runs))
    sources = (Path(source) for receipt in receipts for source in receipt.plan.sources)
    return any(source.is_relative_to(notes) or notes.is_relative_to(source) for source in sources)


def notes_folder(root: Path) -> Path:
    """Where the user's own notes are: the vault, or the Obsidian vault that it is part of."""
    return next((folder for folder in root.parents if (folder / ".obsidian").is_dir()), root)


def public_part(page: Ledger, text: str, notes: Path) -> Public:
    cited = citations(page)
    citable = {label for label, uses in cited.items() if not any(_is_private(each, notes) for _, each in uses)}
    units = [unit for unit in split_units(without_comments(frontmatter.split(text)[1])) if not unit.is_footnote]
    shown, withheld = [], 0
    for unit, following in zip(units, [*units[1:], None], strict=False):
        if unit.is_heading or _is_public(unit, page, citable):
            shown.append(Unit(unit.key, unit.text))
        else:
            shown += _rest(unit, page, citable) or _stand_in(unit, following)
            withheld += 1
    body = join_units(_without_empty_sections(shown))
    footnotes = "".join(f"{reference(label, cited)}\n" for label in labels_in(body) if label in citable)
    return Public(f"\n{body}\n{footnotes}" if footnotes else "", withheld)


def public_claims(vault: Vault, page: Ledger) -> list[Claim]:
    """The statements of the page's public part, in reading order. A damaged page raises `VaultError`."""
    text, notes = read_inside(vault, page.path) or "", notes_folder(vault.root)
    shown = [] if why_private(vault, page, text) else page.vouched(public_part(page, text, notes).markdown)
    return [claim for claim in shown if not any(_is_private(each, notes) for each in claim.evidence)]


def _is_private(evidence: Evidence, notes: Path) -> bool:
    return evidence.kind == "Note" or Path(evidence.origin).is_relative_to(notes)


def _is_public(unit: Unit, page: Ledger, citable: set[str]) -> bool:
    """Uncited lines come from the idea note, but for our notices in callouts."""
    if not page.base.wrote(unit) or _NOTE_SIDE in unit.text:
        return False
    labels, claims = set(labels_in(unit.text)), _claims_in(unit, page)
    if not labels:
        return not claims and unit.text.startswith(">") and unit.key.startswith("b-")
    return labels <= citable and not _uses_note(claims)


def _claims_in(unit: Unit, page: Ledger) -> list[Claim]:
    return [claim for block in page.blocks() if block.id == unit.key for claim in block.all_claims()]


def _uses_note(claims: list[Claim]) -> bool:
    return any(each.kind == "Note" for claim in claims for each in claim.evidence)


def _rest(unit: Unit, page: Ledger, citable: set[str]) -> list[Unit]:
    """The sentences or rows that the user has left alone. A step, or a block with its code, is whole or withheld."""
    ours = None if page.base.wrote(unit) else page.base.our_share(unit)  # else it is withheld for what it says
    is_step = (item := _ITEM.match(unit.text)) and item["number"]
    if ours is None or is_step or any(part.is_below for part in unit.parts):
        return []
    if not unit.labels or _uses_note(_claims_in(unit, page)):
        return []
    lost_header = unit.text.lstrip("> ").startswith("|") and ours.parts[0] != unit.parts[0]
    return [] if lost_header or not set(labels_in(ours.text)) <= citable else [Unit(unit.key, ours.text)]


def _stand_in(unit: Unit, following: Unit | None) -> list[Unit]:
    """A procedure must not seem whole without one of its steps, nor an item pass its children to its neighbour."""
    if not (item := _ITEM.match(unit.text)):
        return []
    is_parent = following and len(following.text) - len(following.text.lstrip("> ")) > len(item["indent"]) + 1
    return [Unit(unit.key, f"{item[0]}*(withheld)*")] if item["number"] or is_parent else []


def _without_empty_sections(units: list[Unit]) -> list[Unit]:
    following = [*units[1:], None]
    return [
        unit
        for unit, after in zip(units, following, strict=False)
        if not unit.is_heading or (after and not after.is_heading and (unit.text[0] == "#" or after.text[0] == ">"))
    ]
