"""Ends each sentence that has no footnote with an unseen mark, so that it can be clicked like a cited one."""

import re
from dataclasses import replace

from domain.claim import Claim
from vault.merging.cutting import split_sentences
from vault.merging.meaning import normalize_text
from vault.merging.parts import Part
from vault.merging.shown import wording_shown
from vault.merging.units import join_units, split_units
from vault.obsidian import frontmatter
from vault.obsidian.rules import sentence_mark
from vault.pages.ledger import Ledger

_CELL = re.compile(r"(?<=\| )(?:\\.|[^|\\])+?(?= *\|)")
_ENDS_IN_FOOTNOTE = re.compile(r"\[\^\S+\](?:[\s>]+[*_][^*_]+[*_])?\Z")


def mark_sentences(page: Ledger, markdown: str) -> str:
    """Return the page's body with a mark that names the claim after each such sentence."""
    blocks = {block.id: block for block in page.blocks()}
    units = split_units(frontmatter.split(markdown)[1])
    for number, unit in enumerate(units):
        if (block := blocks.get(unit.key)) and unit.is_table:
            header, *rows = unit.parts
            units[number] = unit.with_parts([header, *(_mark_row(row, block.all_claims()) for row in rows)])
        elif block:
            units[number] = unit.with_parts(
                [_mark_sentence(part, block.claims) for part in page.base.split_known(unit).parts]
            )
    return "\n" + join_units(units)


def _mark_row(row: Part, claims: list[Claim]) -> Part:
    label = row.wording.partition("\n")[0]
    claims = sorted(claims, key=lambda claim: label not in claim.context)

    def mark_cell(cell: re.Match[str]) -> str:
        parts = [_mark_sentence(part, claims) for part in split_sentences(cell[0])]
        return "".join(part.lead + part.text for part in parts) or cell[0]

    return replace(row, text=_CELL.sub(mark_cell, row.text))


def _mark_sentence(part: Part, claims: list[Claim]) -> Part:
    """Return the sentence with a hidden mark that names its claim, unless it already ends in a footnote.

    The user's own sentence gets a mark with no name, which only separates it from the cited one that follows.
    """
    if part.is_below or _ENDS_IN_FOOTNOTE.search(part.text):
        return part
    words = normalize_text(part.wording)
    holding = sorted((c for c in claims if words in wording_shown(c)), key=lambda c: words != wording_shown(c))
    return replace(part, text=part.text + sentence_mark(holding[0].id if holding and words else ""))
