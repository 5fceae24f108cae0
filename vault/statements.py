"""Blocks of claims as Markdown. Quotations stand in quotation marks or a block quote; our own words are marked."""

import re
from collections.abc import Mapping
from textwrap import shorten

from domain.claim import Claim, Evidence
from domain.page import Block
from domain.source import PassageKind, unnumbered
from domain.text import STOP_WORDS, squeeze
from vault.markup import code_block, escape, escape_line
from vault.names import file_name

LONG_LABEL = 40
Premises = Mapping[str, tuple[str, Claim]]  # a claim's id to its block's id and itself


def footnote_label(evidence: Evidence) -> str:
    return f"{evidence.source}-{evidence.passage}"


def references(claim: Claim) -> str:
    return "".join(f"[^{label}]" for label in dict.fromkeys(map(footnote_label, claim.evidence)))


def is_set_off(claim: Claim) -> bool:
    """Whether the claim prints a quote with code or several passages, which needs lines of its own."""
    shapes = claim.evidence[0].shapes
    return not claim.wording and (len(shapes) > 1 or shapes == ["code"])


def inline(text: str) -> str:
    return escape(squeeze(text))


def quotation(evidence: Evidence) -> str:
    """An ellipsis shows where an opening word such as "However," was left off."""
    is_cut = evidence.offset and evidence.quote.partition(" ")[0] in STOP_WORDS
    return f'"{"…" if is_cut else ""}{inline(evidence.quote)}"'


def render_block(block: Block, previous: Block | None, step: int, premises: Premises, heading: str = "") -> str:
    """`heading` is that of the block's section."""
    if block.kind == "table":
        return f"{_table(block, premises)}\n\n^{block.id}"
    first = block.claims[0]
    marker = f"{step}. " if block.kind == "step" else "- "
    label = block.label or _label(first, previous.claims[-1] if previous and previous.claims else None, heading)
    if is_set_off(first) and len(block.claims) == 1:
        head = f"{marker}**{inline(label or first.evidence[0].label or 'Quote')}**{references(first)}"
        lines = (f"{' ' * len(marker)}>{line and ' '}{line}" for line in _set_off(first.evidence[0]).split("\n"))
        return "\n".join([f"{head} {_grade(first, premises)} ^{block.id}", *lines])
    return f"{'' if block.kind == 'paragraph' else marker}{_prose(block.claims, label, premises)} ^{block.id}"


def _label(claim: Claim, previous: Claim | None, heading: str = "") -> str:
    """A long label is not repeated in full. What is left never leans on its neighbour, which the user may delete."""
    evidence = claim.evidence[0]
    if claim.wording:
        return ""
    if heading == unnumbered(evidence.title):
        return evidence.label.removeprefix(heading).removeprefix(" › ")
    repeated = previous and not previous.wording and previous.evidence[0].label == evidence.label
    if repeated and len(evidence.label) > LONG_LABEL:
        return (
            shorten(unnumbered(evidence.heading or evidence.title), LONG_LABEL, placeholder="…").lstrip("…")
            or evidence.label
        )
    return evidence.label


def _prose(claims: list[Claim], label: str, premises: Premises) -> str:
    """A grade that several claims in a row share is given once, after the last."""
    grades = [_grade(claim, premises) for claim in claims]
    parts = []
    for number, claim in enumerate(claims):
        if number:
            label = _label(claim, None) if claim.evidence[0].label != claims[number - 1].evidence[0].label else ""
        if label:
            parts.append(f"**{inline(label)}:**")
        words = escape_line(squeeze(claim.wording)) if claim.wording else quotation(claim.evidence[0])
        parts.append(words + references(claim))
        if grades[number + 1 : number + 2] != [grades[number]]:
            parts.append(grades[number])
    return " ".join(parts)


def _grade(claim: Claim, premises: Premises) -> str:
    if not claim.wording:
        return f"*{claim.confidence}*"
    links = [
        f"[[#^{premises[name][0]}|{file_name(shorten(premises[name][1].statement, 45, placeholder='…'))}]]"
        for name in claim.premises
        if name in premises
    ]
    if links:
        return f"*{'contested, ' if claim.confidence == 'contested' else ''}inferred from* {' and '.join(links)}"
    return "*inferred*" if claim.confidence == "inferred" else f"*{claim.confidence}, paraphrased*"


def _set_off(evidence: Evidence) -> str:
    text, previous = "", ""
    for shape, part in _parts(evidence):
        if text:
            text += "\n" if shape == previous and shape in ("item", "row") else "\n\n"
        line = code_block(part) if shape == "code" else escape_line(squeeze(part))
        text += f"- {line}" if shape in ("item", "row") else line
        previous = shape
    return text


def _parts(evidence: Evidence) -> list[tuple[PassageKind, str]]:
    """Blank lines part the passages, but code has blank lines of its own: then all between the samples is code."""
    parts, shapes = evidence.quote.strip("\n").split("\n\n"), evidence.shapes
    if len(parts) == len(shapes):
        return list(zip(shapes, parts, strict=True))
    if "code" not in shapes or len(parts) < len(shapes):
        return [("code" if "\n" in part else "text", part) for part in parts]
    before, after = shapes.index("code"), shapes[::-1].index("code")
    end = len(parts) - after
    joined = [*parts[:before], "\n\n".join(parts[before:end]), *parts[end:]]
    return list(zip(shapes[: before + 1] + shapes[len(shapes) - after :], joined, strict=True))


def _table(block: Block, premises: Premises) -> str:
    rows = [["", *map(inline, block.columns)], ["---"] * (len(block.columns) + 1)]
    for row in block.rows:
        cells = (_prose(cell, "", premises) or "—" for cell in row.cells)
        rows.append([f"**{inline(row.label)}**" if row.label.strip() else "", *cells])
    return "\n".join("| " + " | ".join(re.sub(r"(?<!^\\)\|", r"\\|", cell) for cell in row) + " |" for row in rows)
