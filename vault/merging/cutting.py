"""Cutting a line of Markdown into sentences, with or without footnotes, however a formatter has wrapped it."""

import re
from collections.abc import Callable, Iterator, Sequence

from vault.merging.parts import (
    CITATION,
    HARD_BREAK,
    LABEL,
    LEAD,
    LONE_TAG,
    SPACE,
    STOP,
    Part,
    Unit,
    cut_at,
    parse_sentence,
    split_cells,
)

MAX_PIECES = 12  # a known sentence is sought across so many full stops, which keeps long paragraphs quick
_BOUNDARY = re.compile(
    rf"(?P<cited>{CITATION.pattern})|(?P<stop>{STOP})(?={SPACE})(?!{LONE_TAG})|(?<=\S)(?={HARD_BREAK})"
)
_ABBREVIATION = re.compile(r"\b(?:[^\W\d]|[A-Z][a-z])\.\Z")
_QUOTATION = re.compile(rf"""{SPACE}*(?:(?:{LABEL.pattern}){SPACE}+)?["]""", re.DOTALL)


def split_sentences(markdown: str) -> list[Part]:
    """Cut a line into sentences, each with its footnotes. A quotation stays whole, and so do emphasis and links."""
    ends = [0]
    for found in _BOUNDARY.finditer(markdown):
        if _ends_sentence(markdown[ends[-1] : found.end()], found, markdown[found.end() :]):
            ends.append(found.end())
    return cut_at(markdown, ends[1:])


def list_sentences(unit: Unit) -> Sequence[Part]:
    """Return the unit's parts or, of a table, the sentences in its cells."""
    if not unit.is_table:
        return unit.parts
    return [part for row in unit.parts[1:] for cell in split_cells(row.text)[1:] for part in split_sentences(cell)]


def _ends_sentence(piece: str, found: re.Match[str], rest: str) -> bool:
    if not (gap := LEAD.match(rest)) or not gap[0]:
        return False
    goes_on = rest[gap.end() :][:1].islower() and not re.match(HARD_BREAK, rest)
    closing = _QUOTATION.match(piece) and CITATION.search(piece + rest)
    if closing and (piece + rest)[: closing.start()].endswith(('"', ")")):
        return len(piece) >= closing.end()
    if found["cited"]:
        is_over = re.search(rf"{STOP}\Z", piece.removesuffix(found[0])) or re.match(HARD_BREAK, rest)
        return bool(is_over or _QUOTATION.match(rest)) and _is_balanced(piece)
    if found["stop"] and (goes_on or _ABBREVIATION.search(piece) or not found[0].strip(")*_")):
        return False
    return _is_balanced(piece)


def _is_balanced(markdown: str) -> bool:
    bare = re.sub(r"\\.|`[^`]*`|(?<!\S)\*(?!\S)", "", markdown)
    is_paired = all(bare.count(sign) % 2 == 0 for sign in ("`", '"', "*", "**"))
    return is_paired and bare.count("[") <= bare.count("]")


def split_around_known(markdown: str, is_known: Callable[[Part], bool]) -> list[Part]:
    """Split a line into sentences so that each one that `is_known` accepts stays whole, wherever it starts and ends."""
    places = sorted({0, len(markdown), *(found.end() for found in _BOUNDARY.finditer(markdown))})
    parts, done = list[Part](), 0
    for number, start in enumerate(places):
        ends = places[number + 1 :][:MAX_PIECES] if start >= done else []
        if end := next((end for end in ends if is_known(parse_sentence(markdown[start:end]))), 0):
            parts += [*split_sentences(markdown[done:start]), parse_sentence(markdown[start:end])]
            done = end
    return parts + split_sentences(markdown[done:])


def split_in_two(part: Part) -> Iterator[tuple[Part, Part]]:
    """Yield each way to split the part in two at a sentence boundary, as for a user's remark before our sentence."""
    if not part.is_below and not part.text.lstrip("> ").startswith("|"):
        for end in _BOUNDARY.finditer(part.text):
            yield parse_sentence(part.lead + part.text[: end.end()]), parse_sentence(part.text[end.end() :])
