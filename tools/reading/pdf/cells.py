"""A table's columns, from its upright rules and the white between its entries, and the cells that are merged."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from itertools import pairwise

from tools.reading.pdf.printed import Line, Rule
from tools.reading.tables import DITTO

FIGURE = re.compile(r"[^\w]*\d[\d\W]*(?:\^?[a-zA-Z]{1,2})?[^\w]*|[-–—−.…*†#]+")  # or a sign that stands for none

LEADER = re.compile(r"(?: ?\.){4,}$|^(?:\. ?){4,}")
Column = tuple[float, float]  # its left and right edge


@dataclass(slots=True, eq=False)
class Entry:
    """A piece of a line, in a table."""

    text: str
    left: float
    right: float
    line: Line
    order: int  # in which the file draws it
    first: int = 0  # the columns that it covers
    last: int = 0
    is_figure: bool = False
    is_merged: bool = False  # its cell is known to span those columns, and does not just run over


Tier = list[Entry]  # the entries at one height, from left to right


def list_tiers(lines: list[Line]) -> list[Tier]:
    tiers: list[Tier] = []
    height, order, numbered = 0.0, 0, []
    for line in lines:
        numbered.append((line, order))
        order += len(line.pieces)
    for line, order in sorted(numbered, key=lambda pair: -pair[0].baseline):
        entries = [Entry(*piece, line, place) for place, piece in enumerate(line.pieces, order)]
        if tiers and height - line.baseline < 0.35 * line.size:
            tiers[-1] = sorted(tiers[-1] + entries, key=lambda entry: entry.left)
        else:
            tiers.append(entries)
            height = line.baseline
    return tiers


def measure_step(above: Tier, below: Tier) -> float:
    """Return how far apart two tiers are, in the lower one's type size."""
    return (above[0].line.baseline - below[0].line.baseline) / below[0].line.size


def assign_columns(tiers: list[Tier], upright: list[Rule]) -> list[Column]:
    """Return a table's columns, and note in each entry which of them it covers."""
    columns = _find_columns(tiers)
    _assign(tiers, columns)
    walls = [rule.at for rule in upright]
    for index in reversed(range(len(columns) - 1)):
        (left, end), (start, right) = columns[index : index + 2]
        if bisect_left(walls, end - 1) == bisect_right(walls, start + 1) and _are_one(tiers, index, bool(walls)):
            columns[index : index + 2] = [(left, right)]
            _assign(tiers, columns)
    return columns


def _find_columns(tiers: list[Tier]) -> list[Column]:
    """The fullest tiers come first, so that an entry over several columns is known as such, and does not fuse them."""
    lefts: list[float] = []
    rights: list[float] = []
    for tier in sorted(tiers, key=len)[::-1]:
        for entry in tier:
            first, end = bisect_right(rights, entry.left), bisect_left(lefts, entry.right)
            if first >= end:
                if len(tier) > 1 or first in (0, len(lefts)):
                    lefts.insert(first, entry.left)
                    rights.insert(first, entry.right)
            elif first + 1 == end:
                lefts[first], rights[first] = min(lefts[first], entry.left), max(rights[first], entry.right)
    return list(zip(lefts, rights, strict=True))


def _assign(tiers: list[Tier], columns: list[Column]) -> None:
    lefts, rights = [left for left, _ in columns], [right for _, right in columns]
    for tier in tiers:
        for entry in tier:
            first, last = bisect_right(rights, entry.left), bisect_left(lefts, entry.right) - 1
            entry.first, entry.last = (first, last) if first <= last else (max(last, 0), min(first, len(lefts) - 1))


def _are_one(tiers: list[Tier], index: int, is_ruled: bool) -> bool:
    """Return whether a column and the next, with no rule between them, are one."""
    left, right, across = dict[int, Entry](), dict[int, Entry](), 0
    for number, tier in enumerate(tiers):
        for entry in tier:
            if entry.first <= index + 1 and entry.last >= index:
                if entry.first <= index < entry.last:
                    across += 1
                else:
                    (left if entry.last == index else right)[number] = entry
    both = left.keys() & right.keys()
    if not (left and right) or all(entry.text in "$€£¥•" or LEADER.fullmatch(entry.text) for entry in left.values()):
        return True
    if all(LEADER.fullmatch(entry.text) for entry in right.values()):
        return True
    figures = sum(left[number].is_figure or right[number].is_figure for number in both)
    is_justified = not figures and all(left[number].line is right[number].line for number in both)
    if across and (
        (is_justified and 2 * across >= len(both))
        or (is_ruled and 2 * figures <= len(both) < 4)
        or (is_ruled and is_justified)
    ):
        return True  # the words of a narrow cell stand far apart
    if is_ruled:
        return len(both) < 2 or len(both) <= min(len(left), len(right)) / 4
    upper, lower = sorted((left, right), key=min)
    has_figures = any(entry.is_figure for number, entry in upper.items() if number)
    return max(upper) < min(3, min(lower)) and (len(lower) > 1 or not has_figures)  # a heading beside its figures


def mark_merged_cells(rows: list[Tier], columns: list[Column], level: list[Rule], upright: list[Rule]) -> None:
    """Move each merged cell's words to its first row and column, note its width, and put ditto marks under them."""
    middles = [(left + right) / 2 for left, right in columns]
    is_walled = all(any(left < rule.at < right for rule in upright) for left, right in pairwise(middles))
    for row in rows if is_walled else ():
        if len(row) < len(columns):
            fences = [rule.at for rule in upright if rule.start < row[0].line.baseline + 2 < rule.end]
            for entry in row:
                start = max((at for at in fences if at < entry.left + 1), default=middles[0] - 1)
                taken = [other.last + 1 for other in row if other.last < entry.first]
                entry.first = min(entry.first, max([bisect_left(middles, start), *taken]))
                stop = min((at for at in fences if at > entry.right - 1), default=middles[-1] + 1)
                if fences and not any(other is not entry and start < other.left < stop for other in row):
                    entry.last, entry.is_merged = max(entry.last, bisect_left(middles, stop) - 1), True
    for entry in (entry for row in rows for entry in row if entry.is_figure and entry.last > entry.first > 0):
        offset = entry.left + entry.right - columns[entry.first][0] - columns[entry.last][1]
        entry.is_merged |= abs(offset) < 0.5 * entry.line.size
    heights = [sum(entry.line.baseline for entry in row) / len(row) + 2 for row in rows]
    places = [rule.at for rule in level]
    between = [level[bisect_left(places, low) : bisect_left(places, high)] for high, low in pairwise(heights)]
    for column, middle in enumerate(middles if level else ()):
        cuts = [n for n, rules in enumerate(between, 1) if any(rule.start < middle < rule.end for rule in rules)]
        for first, end in pairwise([0, *cuts, len(rows)]):
            is_boxed = end - first > 1 and all(between[first : end - 1]) and bool(cuts)
            if is_boxed or (end - first > 1 and not column):
                _merge_down(rows[first:end], column, is_boxed, (heights[first] + heights[end - 1]) / 2 - 2)


def _merge_down(rows: list[Tier], column: int, is_boxed: bool, middle: float) -> None:
    """Make one cell of a column's rows, if the rules between them stop short of it, or its one label is centred."""
    own = [entry for row in rows for entry in row if entry.first == column]
    holders = [row for row in rows if any(entry.first == column for entry in row)]
    if not own or any(entry.last > column for entry in own) or any(all(e in own for e in row) for row in rows):
        return
    is_centred = abs((own[0].line.baseline + own[-1].line.baseline) / 2 - middle) < 0.25 * own[0].line.size
    is_wrapped = all(
        a.line.baseline - b.line.baseline < 1.3 * a.line.size and not a.is_figure for a, b in pairwise(own)
    )
    if (is_boxed and is_wrapped) or (len(holders) == 1 and is_centred):
        for row in rows:
            row[:] = [entry for entry in row if entry not in own]
            row += own if row is rows[0] else [replace(own[0], text=DITTO)]
