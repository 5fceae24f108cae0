"""The automatic numbers of clauses, headings and notes. Office files store only the rules that make them."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tools.reading.runs import decode_symbols

_NUMERALS = ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i")
_NUMERAL_VALUES = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
_TELLING_BULLETS = frozenset("☐☑☒✓✔✗✘")


class Level(NamedTuple):
    """How one level of a list is numbered."""

    pattern: str = ""  # such as "%1.%2", where %1 is the count of the first level
    form: str = "1"  # how the first number looks: 1, 01, a, A, i or I; empty for none
    start: int = 1
    restarts: bool = True  # after an item of a level above
    all_digits: bool = False  # whatever form the levels above have, as in "Article II" and "Section 2.1"


class Counter:
    """Counts the items of one list. Levels are counted from 0."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def end_level(self, depth: int) -> None:
        """Make this level and those below it count from their start again."""
        self._counts = {index: count for index, count in self._counts.items() if index < depth}

    def label_item(self, levels: Mapping[int, Level], depth: int, start: int | None = None) -> str:
        """Count an item, and return its label. `start` sets its number."""
        rules = {index: levels.get(index, Level()) for index in range(10)}
        counts = {index: count for index, count in self._counts.items() if index <= depth or not rules[index].restarts}
        self._counts = counts = {index: rules[index].start for index in range(depth) if index in levels} | counts
        counts[depth] = counts.get(depth, rules[depth].start - 1) + 1 if start is None else start

        def fill(field: re.Match[str]) -> str:
            index = int(field[1]) - 1
            form = "1" if rules[depth].all_digits and index < depth else rules[index].form
            return format_count(counts.get(index, rules[index].start), form)

        return re.sub(r"%([1-9])", fill, rules[depth].pattern).strip()


def format_count(count: int, form: str) -> str:
    """Return a number in the form of `Level.form`. Other forms, and numbers that a form lacks, give digits."""
    if form in ("a", "A") and 0 < count < 1000:
        return chr(ord(form) + (count - 1) % 26) * ((count + 25) // 26)
    if form in ("i", "I") and 0 < count < 4000:
        numeral = ""
        for letters, value in zip(_NUMERALS, _NUMERAL_VALUES, strict=True):
            times, count = divmod(count, value)
            numeral += letters * times
        return numeral.upper() if form == "I" else numeral
    return str(count).zfill(2 if form == "01" else 1) if form else ""


def read_bullet(character: str, font: str) -> str:
    """Return a list's bullet if it says something, as a tick or an empty box does, and otherwise nothing."""
    sign = decode_symbols(character, font)
    return sign if sign in _TELLING_BULLETS else ""


def prefix_label(label: str, text: str) -> str:
    return f"{label} {text}" if label and text.strip() else text
