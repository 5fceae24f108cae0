"""A Markdown body cut into the units that are merged: blocks with an id, footnotes, headings and other lines."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from domain.text import digest, squeeze

_BLOCK_ID = re.compile(r"(?<!\S)\^(b-[0-9a-f]{6,}\b|[A-Za-z0-9-]+(?=\s*$))")
_FOOTNOTE = re.compile(r"\[\^[^\]\s]+\](?=:)")
_ID_LINE = re.compile(r"[> ]*\^[A-Za-z0-9-]+\s*$")
_TABLE_ROW = re.compile(r"[> ]*\|")
_NESTED_QUOTE = re.compile(r"(?:> ?)?(?: {2,}|\t)>")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_LIST_MARKER = re.compile(r"^([>\s]*)(?:[-*+]|\d+[.)])\s")


@dataclass
class Unit:
    key: str  # the block id, `[^label]` of a footnote, or a digest of the text
    text: str
    gap: str | None = None  # the blank lines before it; None when its neighbour changed

    @property
    def fingerprint(self) -> str:
        return _fingerprint(self.text)

    @property
    def is_footnote(self) -> bool:
        return self.key.startswith("[^")

    @property
    def is_heading(self) -> bool:
        return bool(re.match(r"#{1,6} |> \[!\w+\][+-]?\s*$", self.text))

    @property
    def is_item(self) -> bool:
        return bool(_LIST_MARKER.match(self.text))


def _fingerprint(text: str) -> str:
    """Blind to what editors do unasked: renumbering lists, padding tables and trimming lines."""
    text = _LIST_MARKER.sub(r"\1- ", unicodedata.normalize("NFC", text))
    if _TABLE_ROW.match(text):
        text = re.sub(r" *\| *", "|", re.sub("-{2,}", "-", text))
    return digest(str(len(text) - len(text.lstrip())), squeeze(text), length=12)


def split_units(body: str) -> list[Unit]:
    lines = body.split("\n")
    units: list[Unit] = []
    seen: Counter[str] = Counter()
    start, gap = 0, ""
    while start < len(lines):
        if _is_blank(lines[start]):
            start, gap = start + 1, gap + lines[start] + "\n"
            continue
        end, key = _extent(lines, start)
        text = "\n".join(lines[start:end])
        key = key or _fingerprint(text)
        seen[key] += 1
        units.append(Unit(key if seen[key] == 1 else f"{key}#{seen[key]}", text, gap))
        start, gap = end, ""
    return units


def _is_blank(line: str) -> bool:
    return line.strip() in ("", ">")


def _extent(lines: list[str], start: int) -> tuple[int, str | None]:
    """Where the unit that starts here ends, and its id if it has one."""
    line = lines[start]
    if fence := _FENCE.match(line):
        closing = (end for end in range(start + 1, len(lines)) if lines[end].strip().startswith(fence.group(1)))
        return next(closing, start) + 1, None
    if footnote := _FOOTNOTE.match(line):
        return start + 1, footnote.group()
    if _TABLE_ROW.match(line):
        return _table_extent(lines, start)
    if ids := _BLOCK_ID.findall(line):
        return _skip(lines, start + 1, _NESTED_QUOTE), ids[-1]
    return start + 1, None


def _table_extent(lines: list[str], start: int) -> tuple[int, str | None]:
    end = _skip(lines, start, _TABLE_ROW)
    for last in range(end, min(end + 2, len(lines))):
        if _ID_LINE.match(lines[last]):
            return last + 1, lines[last].strip("> ^\t")
        if not _is_blank(lines[last]):
            break
    return end, None


def _skip(lines: list[str], start: int, pattern: re.Pattern[str]) -> int:
    return next((end for end in range(start, len(lines)) if not pattern.match(lines[end])), len(lines))


def join_units(units: list[Unit]) -> str:
    parts = []
    for previous, unit in zip([None, *units], units, strict=False):
        parts += [_gap_between(previous, unit) if unit.gap is None else unit.gap, unit.text, "\n"]
    return "".join(parts)


def _gap_between(previous: Unit | None, unit: Unit) -> str:
    if previous is None:
        return ""
    quoted = previous.text.startswith(">"), unit.text.startswith(">") and not unit.text.startswith("> [!")
    if quoted[0] != quoted[1] or unit.is_heading:
        return "\n"
    if previous.is_heading or (previous.is_item and unit.is_item) or (previous.is_footnote and unit.is_footnote):
        return ""
    return ">\n" if all(quoted) else "\n"
