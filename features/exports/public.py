"""What of a page may be shown to anyone: the cited statements that we wrote, and nothing that the user did."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from domain.addresses import hide_credentials
from domain.claim import Claim, Evidence
from domain.errors import NotFoundError
from domain.obsidian import remove_comments
from domain.privacy import read_publish_mark
from features.exports.labels import WITHHELD, relabel_page, relabel_units
from features.exports.quotes import narrow_quote
from features.exports.references import Citations, collect_citations, format_footnote, labels_in
from tools.reading.masking import mask_text
from vault.browse import read_inside
from vault.merging.merge import belongs_under, require_mergeable
from vault.merging.parts import Unit
from vault.merging.units import join_units, split_units
from vault.note_files import find_obsidian_vault, read_marks
from vault.obsidian import frontmatter
from vault.pages.footnotes import Footnote, define_footnote, gather_footnotes, render_quotation
from vault.pages.ledger import Ledger, map_claims
from vault.pages.render import name_dispute_block
from vault.pages.update import prepare_for_rendering
from vault.privacy import (
    is_personal,
    is_private_conflict,
    links_to_private_page,
    list_drawn_pages,
    list_sources,
    read_note_words,
    read_run_note,
    why_private,
)
from vault.store import Vault

_ITEM = re.compile(r"(?P<indent>[> ]*)(?:[-*+]|(?P<number>\d+)[.)]) ")
_NOTE_SIDE = "**Your note:**"  # opens the user's side of a conflict
_ORIGINAL_CODE = re.compile(r"\n([> ]*> )The source has:(?:\n\1.*|\n[> ]*>$)*", re.MULTILINE)


class Public(NamedTuple):
    markdown: str  # empty when no statement is left
    withheld: int  # paragraphs and list items


def why_not_public(vault: Vault, page: Ledger, text: str) -> str | None:
    """Return why strangers may not see the page, or None. Raises `VaultError` if it or its index is damaged."""
    require_mergeable(page.path, text, page.base)
    if reason := why_private(vault, page):
        return reason
    if (wanted := read_publish_mark(text)) is False:
        return "it has the property `publish: false`"
    if not wanted and any(_is_unpublished(vault, run) for run in page.runs):
        return "its note has the property `publish: false`. To publish it, give the page `publish: true`"
    if _may_have_measured_notes(vault, page):
        return "it has measurements by a script that could read your notes"
    if page.is_retired:
        return f"it is {page.conclusion}"
    for drawn in () if wanted else list_drawn_pages(vault, page):
        in_use = drawn.model_copy(update={"moved_to": "", "properties": {}})  # retiring a page hides no fact of it
        if why_not_public(vault, in_use, read_inside(vault, drawn.path) or ""):
            return f"it draws on {drawn.path}, which is not public. To publish it, give the page `publish: true`"
    with suppress(NotFoundError):  # the user has said that the page is not private, though its index is gone
        index = vault.page(page.dossier) if page.dossier else None
        if index and why_not_public(vault, index, read_inside(vault, index.path) or ""):
            return f"its dossier's index, {index.path}, is not public"
    return None


def _is_unpublished(vault: Vault, run: str) -> bool:
    """Return whether the run's note had `publish: false`, or the note's file has it now."""
    receipt = vault.receipt(run)
    is_marked_now = bool(receipt and read_marks(receipt.note_file).unpublished)
    return is_marked_now or read_publish_mark(read_run_note(vault, run)) is False


def _may_have_measured_notes(vault: Vault, page: Ledger) -> bool:
    """Return whether the page cites an experiment whose script could read, and so print, the user's notes."""
    if all(each.kind != "Internal measurement" for claim in page.claims() for each in claim.evidence):
        return False
    sources = filter(Path.is_absolute, map(Path, list_sources(vault, page)))
    return any(
        source.is_relative_to(vault.root)
        or vault.root.is_relative_to(source)
        or find_obsidian_vault(source)
        or any(source.rglob(".obsidian"))
        for source in sources
    )


def find_notes_folder(root: Path) -> Path:
    """Return the folder of the user's own notes: the vault, or the Obsidian vault that it is part of."""
    return find_obsidian_vault(root) or root


def extract_public_part(vault: Vault, page: Ledger, text: str) -> Public:
    is_withheld, cited = partial(is_personal, vault, list_sources(vault, page)), collect_citations(page)
    citable = {label for label, uses in cited.items() if not any(is_withheld(each) for _, each in uses)}
    sums = {label: each for label, each in gather_footnotes(page).items() if _is_sourced_sum(each)}
    citable |= sums.keys()
    blocks = [*page.blocks(), *prepare_for_rendering(page).blocks()]
    personal = {block.id for block in blocks for claim in block.all_claims() if _is_personal(claim, is_withheld)}
    personal |= {name_dispute_block(each) for each in page.disputes if is_private_conflict(vault, each)}
    summary = {block.id for block in prepare_for_rendering(page).summary}
    units = [
        unit for unit in split_units(remove_comments(frontmatter.split(text)[1], strictly=True)) if not unit.is_footnote
    ]
    shown, withheld = [], 0
    for unit, following in zip(units, [*units[1:], None], strict=False):
        is_closed = unit.key in personal or links_to_private_page(vault, unit.text)
        if not is_closed and (unit.is_heading or _is_public(unit, page, citable)):
            shown.append(Unit(unit.key, unit.text))
        else:
            rest = [] if is_closed else _keep_unedited(unit, page, citable)
            shown += rest or _make_placeholder(unit, following, unit.key in summary)
            withheld += 1
    narrow = {label: [(claim, narrow_quote(claim, each)) for claim, each in uses] for label, uses in cited.items()}
    own = read_note_words(vault, page)
    shown = relabel_units(vault, page, _drop_empty_sections(shown), cited, own)
    body = join_units([_narrow_unit(unit, cited, narrow) for unit in shown])
    labels = (label for label in labels_in(body) if label in citable)
    footnotes = "".join(f"{define_footnote(x, sums[x]) if x in sums else format_footnote(x, narrow)}\n" for x in labels)
    return Public(own.cut_addresses(hide_credentials(f"\n{body}\n{footnotes}")) if footnotes else "", withheld)


def public_claims(vault: Vault, page: Ledger) -> list[Claim]:
    """Return the claims in the page's public part, in reading order. A damaged page raises `VaultError`."""
    text, is_withheld = read_inside(vault, page.path) or "", partial(is_personal, vault, list_sources(vault, page))
    if why_not_public(vault, page, text):
        return []
    shown = public_page(vault, page).vouched(extract_public_part(vault, page, text).markdown)
    return [claim for claim in shown if not _is_personal(claim, is_withheld)]


def public_page(vault: Vault, page: Ledger) -> Ledger:
    """Return a copy of the page with the title, tags and addresses that anyone may see."""
    cut = read_note_words(vault, page).cut_addresses

    def with_public_addresses(claim: Claim) -> Claim:
        evidence = [each.model_copy(update={"origin": cut(each.origin)}) for each in claim.evidence]
        return claim.model_copy(update={"evidence": evidence})

    return map_claims(relabel_page(vault, page), with_public_addresses)


def _narrow_unit(unit: Unit, cited: Citations, narrow: Citations) -> Unit:
    """Return the block with a conflict's quotes narrowed, and without the original that follows adapted code."""
    text = _ORIGINAL_CODE.sub("", unit.text)
    for label in cited.keys() & labels_in(text) if "\n  > - " in text else ():
        for (_, whole), (_, part) in zip(cited[label], narrow[label], strict=True):
            text = text.replace(render_quotation(whole), render_quotation(part))
    return Unit(unit.key, text)


def _is_sourced_sum(footnote: Footnote) -> bool:
    """Return whether the footnote is a calculation whose claims all cite a source, and not only the user's note."""
    return not footnote.evidence and all(claim.citations for claim in footnote.claims)


def _is_personal(claim: Claim, is_withheld: Callable[[Evidence], bool]) -> bool:
    """Return whether the claim is the user's own or rests on their notes, or holds a password that was not masked."""
    return claim.by_user or any(map(is_withheld, claim.evidence)) or mask_text(claim.statement) != claim.statement


def _is_public(unit: Unit, page: Ledger, citable: set[str]) -> bool:
    """Return whether anyone may see the block: we wrote it, and it rests on citable sources or is our own notice."""
    if not page.base.wrote(unit) or _NOTE_SIDE in unit.text:
        return False
    labels, claims = set(labels_in(unit.text)), _list_claims_in(unit, page)
    if labels:
        return labels <= citable
    if claims:
        return all(claim.evidence for claim in claims)
    return unit.text.startswith(">") and unit.key.startswith("b-")


def _list_claims_in(unit: Unit, page: Ledger) -> list[Claim]:
    return [claim for block in page.blocks() if block.id == unit.key for claim in block.all_claims()]


def _keep_unedited(unit: Unit, page: Ledger, citable: set[str]) -> list[Unit]:
    """Return the sentences or rows of an edited block that are still ours. A step or code is never shown in part."""
    ours = None if page.base.wrote(unit) else page.base.remove_user_text(unit)  # else it is withheld for what it says
    is_step = (item := _ITEM.match(unit.text)) and item["number"]
    if ours is None or is_step or any(part.is_below for part in unit.parts):
        return []
    if not unit.labels:
        return []
    lost_header = unit.text.lstrip("> ").startswith("|") and ours.parts[0] != unit.parts[0]
    return [] if lost_header or not set(labels_in(ours.text)) <= citable else [Unit(unit.key, ours.text)]


def _make_placeholder(unit: Unit, following: Unit | None, in_summary: bool) -> list[Unit]:
    """Return a "(withheld)" placeholder for a hidden summary block, numbered step or parent item; else nothing."""
    if not (item := _ITEM.match(unit.text)):
        return [Unit(unit.key, f"> {WITHHELD}")] if in_summary else []
    is_parent = following and len(following.text) - len(following.text.lstrip("> ")) > len(item["indent"]) + 1
    return [Unit(unit.key, f"{item[0]}{WITHHELD}")] if item["number"] or is_parent or in_summary else []


def _drop_empty_sections(units: list[Unit]) -> list[Unit]:
    kept: list[Unit] = []
    for unit in reversed(units):
        if not unit.is_heading or (kept and belongs_under(unit, kept[-1])):
            kept.append(unit)
    return kept[::-1]
