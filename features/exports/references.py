"""Footnotes that stand alone: they carry the quote in place of a link to a capture, and name no local folder."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from domain.claim import Claim, Evidence
from domain.obsidian import FOOTNOTE_REFERENCE
from vault.merging.base import Base
from vault.merging.labels import OUR_LABEL, shorten_label
from vault.merging.parts import Part, Unit
from vault.merging.units import join_units, split_units
from vault.obsidian.markup import without_code
from vault.pages.footnotes import Footnote, cited_by, define_footnote
from vault.pages.ledger import Ledger

_OUR_LABEL = re.compile(OUR_LABEL)
_ADDRESS_ONWARDS = re.compile(r" · \\?\[\[| — (?!https?://)(?=.* \| Claim: )| \| Claim: ")
_END_OF_STATEMENT = re.compile(r"(?m)\s+\^[\w-]+[ \t]*$|\Z")
_TABLE = re.compile(r"([> ]*)\|")

Citations = dict[str, list[tuple[Claim, Evidence]]]  # by the footnote's label


def collect_citations(page: Ledger | None) -> Citations:
    found: defaultdict[str, list[tuple[Claim, Evidence]]] = defaultdict(list)
    disputed = [side.claim for each in page.disputes for side in (each.old, each.new) if side.claim] if page else []
    for claim in [*page.claims(), *disputed] if page else ():
        for label, cited in cited_by(claim).items():
            for evidence in cited:
                found[label].append((claim, evidence))
        for evidence in claim.evidence:  # a page has the long labels of earlier releases until it is next written
            found[f"{evidence.source}-{evidence.passage}"].append((claim, evidence))
    return dict(found)


def labels_in(markdown: str) -> list[str]:
    return list(dict.fromkeys(FOOTNOTE_REFERENCE.findall(without_code(markdown))))


def rewrite_footnotes(body: str, cited: Citations, base: Base | None) -> str:
    """Return the body with our footnotes made self-contained, and cited text that the user changed marked as edited."""
    units, altered = split_units(body), set[str]()
    for unit in units:
        if unit.labels and base and not unit.is_footnote and not base.wrote(unit):
            parts = base.split_known(unit).parts
            edited = [part for part in parts if not base.own(part)]
            altered.update(label for part in edited for label in part.labels)
            unit.text = _mark_edited(unit, parts, edited) if edited or unit.afterthought else unit.text
    for unit in units:
        if unit.is_footnote and _OUR_LABEL.fullmatch(label := unit.key[2:].partition("]")[0]):
            unknown = _ADDRESS_ONWARDS.split(" ".join(unit.text.split()))[0]
            unit.text = format_footnote(label, cited, altered) if label in cited else unknown
    return join_units(units)


def _mark_edited(unit: Unit, parts: Sequence[Part], edited: list[Part]) -> str:
    """Return the block's text with "(edited)" after each edited sentence, or once for a table, code or quote."""
    if table := _TABLE.match(unit.text):
        return f"{table[1]}*(edited table)*\n{table[1].rstrip()}\n{unit.text}"
    if not (unit.afterthought or any(part.is_below for part in edited)):
        return unit.with_parts([replace(p, text=f"{p.text} *(edited)*") if p in edited else p for p in parts]).text
    return _END_OF_STATEMENT.sub(r" *(edited)*\g<0>", unit.text, count=1)


def format_footnote(label: str, cited: Citations, altered: Collection[str] = ()) -> str:
    """Return a footnote's self-contained definition. A quote that the page prints is repeated only if `altered`."""
    uses = cited[label]
    if uses[0][1].kind == "Note":
        return f"[^{label}]: The author's own note."
    footnote = Footnote(claims=[claim for claim, _ in uses], evidence=[evidence for _, evidence in uses])
    return define_footnote(label, footnote, stands_alone=True, repeats_quotes=shorten_label(label) in altered)
