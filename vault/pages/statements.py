"""Blocks of claims as Markdown. Quotations stand in quotation marks or a block quote; only exceptions are marked."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain, repeat
from textwrap import indent, shorten

from pygments.lexers import get_all_lexers

from domain.claim import Claim, Evidence
from domain.page import Block
from domain.source import PassageKind, unnumbered
from domain.text import squeeze
from vault.obsidian.markup import code_block, escape_line
from vault.pages.footnotes import cited_by, inline, render_quotation, render_references
from vault.pages.wording import HARD_BREAK, render_wording

LONG_LABEL = 40
_OTHER_LANGUAGES = {"conf", "csv", "env", "jsonc", "log", "plaintext", "txt", "yml"}


def is_set_off(claim: Claim) -> bool:
    """Return whether the claim prints a quote with code or several passages, which needs lines of its own."""
    if claim.kind == "code" or claim.wording:
        return False
    shapes = claim.evidence[0].shapes
    return len(shapes) > 1 or shapes == ["code"]


def is_adapted(claim: Claim) -> bool:
    return claim.adapted or (claim.kind == "code" and bool(claim.citations) and claim.is_paraphrase)


def render_block(block: Block, previous: Block | None, step: int, heading: str = "") -> str:
    """Return one block as Markdown with its footnotes and id. `heading` is that of the block's section."""
    if block.kind == "table":
        return f"{_render_table(block)}\n\n^{block.id}"
    first = block.claims[0]
    marker = {"step": f"{step}. ", "item": "- ", "paragraph": ""}[block.kind]
    label = block.label or _choose_label(first, previous.claims[-1] if previous and previous.claims else None, heading)
    if is_set_off(first) and len(block.claims) == 1:
        marker = marker or "- "
        head = f"**{inline(label or first.evidence[0].label or 'Quote')}**{_render_ending([first])}"
        below = [render_block_quote(_render_long_quote(first.evidence[0]))]
    else:
        code = [claim for claim in block.claims if claim.kind == "code"]
        head = _render_prose([claim for claim in block.claims if claim.kind != "code"], label, code)
        if len(code) == len(block.claims):  # a fence can hold neither a footnote nor an id, so it needs a line above
            name = label or next((each.label for each in first.citations), "") or "Code"
            head = f"**{inline(name)}**{_render_ending(code)}"
        below = list(map(_render_code, code))
    return indent_block(block, marker, [f"{head}{_render_plots(block.claims)} ^{block.id}", *below])


def indent_block(block: Block, marker: str, lines: list[str]) -> str:
    """Return the block's lines after its list marker and any box to tick, indented to its depth."""
    text = ("[ ] " if block.is_task and marker else "") + "\n".join(lines)
    text = marker + indent(text, " " * len(marker), _has_text)[len(marker) :]
    return indent(text, "    " * block.depth, _has_text)


def _render_plots(claims: list[Claim]) -> str:
    """Return the embeds of the plots that the claims cite. They stand in the block, so that they move with it."""
    paths = dict.fromkeys(evidence.plot for claim in claims for evidence in claim.citations if evidence.plot)
    return "".join(f" ![[{path}]]" for path in paths)


def _has_text(line: str) -> bool:
    """Return whether the line has more than its line break. Spaces count, so that code keeps them."""
    return line != "\n"


def render_block_quote(markdown: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in markdown.split("\n"))


def _render_code(claim: Claim) -> str:
    shown = code_block(claim.statement)
    if shown.startswith("`") and claim.language and claim.language.lower() in _list_safe_languages():
        return shown.replace("\n", f"{claim.language}\n", 1)
    return shown


@cache
def _list_safe_languages() -> set[str]:
    """Return the language names that a code fence may carry. Obsidian would run others, such as `dataviewjs`."""
    return {name for _, names, _, _ in get_all_lexers(plugins=False) for name in names} | _OTHER_LANGUAGES


def _choose_label(claim: Claim, previous: Claim | None, heading: str = "") -> str:
    """Return the source label to print before a quote.

    It is shortened if it repeats the heading or a long last label.
    """
    if claim.wording or claim.kind == "code":
        return ""
    evidence = claim.evidence[0]
    if heading == unnumbered(evidence.title):
        return evidence.label.removeprefix(heading).removeprefix(" › ")
    repeated = previous and not previous.wording and previous.evidence[0].label == evidence.label
    if repeated and len(evidence.label) > LONG_LABEL:
        return (
            shorten(unnumbered(evidence.heading or evidence.title), LONG_LABEL, placeholder="…").lstrip("…")
            or evidence.label
        )
    return evidence.label


def _render_prose(claims: list[Claim], label: str, code: Sequence[Claim] = ()) -> str:
    """Return the claims as running text with footnotes. The last sentence also carries those of the `code` below it."""
    text = ""
    for previous, claim, following in zip([None, *claims], claims, [*claims[1:], None], strict=False):
        if previous:
            text += HARD_BREAK if "\n" in (_last_sign(previous), (claim.wording or "")[:1]) else " "
            label = _choose_label(claim, None)
            if previous.citations and previous.citations[0].label == label:
                label = ""
        if label:
            text += f"**{inline(label)}:** "
        text += (
            render_wording(claim, render_inner_marks(claim)) if claim.wording else render_quotation(claim.evidence[0])
        )
        if following is None:
            text += _render_ending([claim, *code])
        elif not _can_share_footnotes(claim, following):
            text += _render_ending([claim])
    return text


def _last_sign(claim: Claim) -> str:
    return (claim.wording or "").rstrip(" ")[-1:]


def _can_share_footnotes(claim: Claim, following: Claim) -> bool:
    """Return whether the footnotes after the following sentence serve for this one too. A quotation keeps its own."""
    if not (claim.wording and following.wording) or render_inner_marks(claim) or render_inner_marks(following):
        return False
    if claim.is_outdated:  # a mark speaks of one sentence
        return False
    return cited_by(claim).keys() == cited_by(following).keys() and _list_tags(claim) == _list_tags(following)


def _find_inner_marks(claim: Claim) -> list[tuple[int, str]]:
    """Return each place in mid-sentence where the writer put a mark, with the footnote's label."""
    spans = [span for span in claim.spans if span.kind in ("citation", "calculation")]
    if not spans:
        return []
    labels = {evidence[0].source if evidence else "": label for label, evidence in cited_by(claim).items()}
    found = ((span.start, labels.get(span.target if span.kind == "citation" else "")) for span in spans)
    end = len((claim.wording or "").rstrip())
    return list(dict.fromkeys((place, label) for place, label in found if label and 0 < place < end))


def render_inner_marks(claim: Claim) -> dict[int, str]:
    places = _find_inner_marks(claim)
    return {place: render_references(label for other, label in places if other == place) for place, _ in places}


def _render_ending(claims: Sequence[Claim]) -> str:
    """Return the footnotes and tags that follow these claims, which end at one place."""
    inside = {label for _, label in _find_inner_marks(claims[0])}
    labels = dict.fromkeys(label for claim in claims for label in cited_by(claim) if label not in inside)
    tags = ", ".join(dict.fromkeys(tag for claim in claims for tag in _list_tags(claim)))
    return render_references(labels) + (f" *({tags})*" if tags else "")


def _list_tags(claim: Claim) -> list[str]:
    tags = {"adapted": is_adapted(claim), "contested": claim.confidence == "contested", "unsourced": claim.unsourced}
    tags["outdated"] = claim.is_outdated
    return [name for name, applies in tags.items() if applies]


def _render_long_quote(evidence: Evidence) -> str:
    text, previous = f"Columns: {inline(', '.join(evidence.columns))}" if evidence.columns else "", ""
    for shape, part in _split_passages(evidence):
        if text:
            text += "\n" if shape == previous and shape in ("item", "row") else "\n\n"
        line = code_block(part) if shape == "code" else escape_line(squeeze(part))
        text += f"- {line}" if shape in ("item", "row") else line
        previous = shape
    return text


def _split_passages(evidence: Evidence) -> list[tuple[PassageKind, str]]:
    """Split a quote at blank lines into its passages, each with its kind. Code keeps its own blank lines."""
    parts, shapes = evidence.quote.strip("\n").split("\n\n"), evidence.shapes
    if len(parts) == len(shapes):
        return list(zip(shapes, parts, strict=True))
    if "code" not in shapes or len(parts) < len(shapes):
        return [("code" if "\n" in part else "text", part) for part in parts]
    before, after = shapes.index("code"), shapes[::-1].index("code")
    end = len(parts) - after
    joined = [*parts[:before], "\n\n".join(parts[before:end]), *parts[end:]]
    return list(zip(shapes[: before + 1] + shapes[len(shapes) - after :], joined, strict=True))


def _render_table(block: Block) -> str:
    return arrange_table(block, lambda cell, row, column: _render_prose(cell, ""))


def arrange_table(block: Block, render_cell: Callable[[list[Claim], str, str], str]) -> str:
    """Return a table's Markdown. `render_cell` is given a cell's claims, row label and column."""
    rows = [[inline(block.corner), *map(inline, block.columns)], ["---"] * (len(block.columns) + 1)]
    for row in block.rows:
        placed = zip(row.cells, chain(block.columns, repeat("")), strict=False)
        cells = (render_cell(cell, row.label, column).replace(HARD_BREAK, " ") or "—" for cell, column in placed)
        rows.append([f"**{inline(row.label)}**" if row.label.strip() else "", *cells])
    return "\n".join("| " + " | ".join(re.sub(r"(?<!^\\)\|", r"\\|", cell) for cell in row) + " |" for row in rows)
