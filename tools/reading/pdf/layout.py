"""A page's lines in reading order: columns of prose one after the other, and tables as rows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from operator import ne
from statistics import median

from tools.reading.pdf.cells import FIGURE, Entry, Tier, list_tiers, measure_step
from tools.reading.pdf.grids import find_grids
from tools.reading.pdf.labels import label_figures, mark_charts
from tools.reading.pdf.printed import Line, Rule, Rules
from tools.reading.pdf.rows import build_rows

CAPTION = re.compile(
    r"(?i:(tab)(?:le|elle|leau|la|\.)|fig(?:ure|ura|\.)|abbildung|chart|exhibit) ?"
    r"[A-Z]{0,2}[-.]?(?:\d+(?:[-.–]\d+)*[a-z]?|[IVX]+)"
    r"(?:[.:|—–]| [-–—:|]| [A-Z]|$)"
)
_MARKER = re.compile(r"[^\w\s]|o|\(?(?:\d{1,2}(?:\.\d+)*|[a-zA-Z]|[ivx]+)[.)]|\[\d+\]")  # opens a list item
_NARROWEST_COLUMN = 11  # of prose, in type sizes


def arrange_lines(lines: list[Line], rules: Rules) -> list[Line]:
    """Return lines of one direction in reading order. The file's own order holds, unless it mixes two columns."""
    charted = mark_charts(lines)
    if all(len(line.pieces) == 1 for line in lines) and not _has_neighbours(lines):
        return lines
    typed = [line for line in lines if len(line.text) > 9 and not line.text.strip("-_= ")]
    rules = rules._replace(level=rules.level + [Rule(line.baseline + 3, line.left, line.right) for line in typed])
    tables: dict[Line, list[Line]] = {line: [] for line in typed}  # what replaces each line of a table
    tables |= {line: [line] for line in charted}
    for left, bottom, right, top in find_grids(rules, lines):
        inside = [line for line in lines if bottom < line.baseline + 0.3 * line.size < top and line not in tables]
        _place_table([line for line in inside if left - 5 < line.left and line.right < right + 5], rules, tables, True)
    lines = _part_columns(lines, tables)
    for zone in _split_zones([line for line in lines if line not in tables]):
        for run in _find_runs(label_figures(list_tiers(zone), tables)):
            _place_run(run, zone, rules, tables)
    return [placed for line in lines for placed in tables.get(line, [line])]


def _has_neighbours(lines: list[Line]) -> bool:
    """Return whether lines stand side by side that are too many, or too short, to be two columns of prose."""
    heights = Counter(round(line.baseline / 3) for line in lines if line.right - line.left < 20 * line.size)
    return sum(count > 1 for count in heights.values()) > 1


def _place_table(lines: list[Line], rules: Rules, tables: dict[Line, list[Line]], is_ruled: bool) -> None:
    if len(lines) > 1 and (rows := build_rows(lines, rules, is_ruled)):
        tables |= {line: [] for line in lines}
        tables[sorted(lines, key=lambda line: line.baseline)[len(lines) // 2]] = rows


def _place_run(run: list[Tier], zone: list[Line], rules: Rules, tables: dict[Line, list[Line]]) -> None:
    """Make a table of the tiers. If they are none, they may be a table and something else, parted by the widest gap."""
    members = {entry.line for tier in run for entry in tier}
    _place_table([line for line in zone if line in members], rules, tables, False)
    if len(run) > 3 and run[0][0].line not in tables:
        steps = [measure_step(above, below) for above, below in pairwise(run)]
        if max(steps) > 1.3 * median(steps):
            cut = steps.index(max(steps)) + 1
            for part in (*_find_runs(run[:cut]), *_find_runs(run[cut:])):
                _place_run(part, zone, rules, tables)


def _part_columns(lines: list[Line], tables: dict[Line, list[Line]]) -> list[Line]:
    """Return the lines with columns of prose one after the other, where the file draws them line by line."""
    lefts = [piece.left for line in lines if line not in tables for piece in line.pieces if len(piece.text) > 18]
    starts = Counter(map(round, lefts))
    for gutter in sorted(start - 2 for start, count in starts.most_common(4) if count >= 3)[1:]:
        sides = [left >= gutter for left in lefts]
        if sum(map(ne, sides, sides[1:])) < 3:
            continue
        crossing = [line in tables or any(p.left < gutter < p.right for p in line.pieces) for line in lines]
        bands = [
            (crosses, [line for _, line in band])
            for crosses, band in groupby(zip(crossing, lines, strict=True), lambda pair: pair[0])
        ]
        lines = [line for crosses, band in bands for line in (band if crosses else _order_columns(band, gutter))]
    return lines


def _order_columns(band: list[Line], gutter: float) -> list[Line]:
    sides = [piece.left >= gutter for line in band for piece in line.pieces]
    if sum(map(ne, sides, sides[1:])) < 3:
        return band
    left, right = (
        [
            replace(line, pieces=half)
            for line in band
            if (half := [p for p in line.pieces if (p.left >= gutter) == side])
        ]
        for side in (False, True)
    )
    return left + right if _is_running_prose(left) and _is_running_prose(right) else band


def _is_running_prose(lines: list[Line]) -> bool:
    running = sum(
        a.text[-1] not in ".!?" and b.text[0].isalpha() and not b.text[0].isupper() for a, b in pairwise(lines)
    )
    wide = median((line.pieces[0].right - line.left) / line.size for line in lines) >= 9
    return wide and running >= max(0.25 * (len(lines) - 1), 1)


def _split_zones(lines: list[Line]) -> list[list[Line]]:
    """Return the page's columns apart, so that a table in one takes in nothing of the next.

    A column is drawn whole before the next, which starts further up and to the right of it. A table's cell is too,
    but the text then comes back to the left.
    """
    for index in range(3, len(lines) - 2):
        above, line = lines[index - 1], lines[index]
        if line.baseline < above.baseline + 2 * line.size or line.left < above.right:
            continue
        before = [each for each in lines[:index] if each.baseline < line.baseline + line.size]
        after = [each for each in lines[index:] if each.baseline > above.baseline - line.size]
        edge = min(each.left for each in after)
        is_apart = sum(each.right > edge + 1 for each in before) <= len(before) / 8
        if is_apart and len(before) > 3 and len(after) > 2 and (_is_text(before) or _is_text(after)):
            return [lines[:index], *_split_zones(lines[index:])]
    return [lines]


def _is_text(lines: list[Line]) -> bool:
    wide = sum(line.pieces[0].right - line.left > _NARROWEST_COLUMN * line.size for line in lines)
    return wide > max(5, len(lines) / 3) or sum(len(line.pieces) > 1 for line in lines) > len(lines) / 2


def _has_cells(tier: Tier) -> bool:
    if len(tier) < 2 or (len(tier) == 2 and _MARKER.fullmatch(tier[0].text) and not _MARKER.fullmatch(tier[1].text)):
        return False
    if all(entry.text[0] == "•" and entry.text[1:] for entry in tier):
        return False  # lists side by side
    if len(tier) > 3 and sum(entry.text.islower() and " " not in entry.text for entry in tier) > len(tier) / 2:
        gaps = [b.left - a.right for a, b in pairwise(tier)]
        if sum(abs(gap - median(gaps)) < 0.5 for gap in gaps) > 0.6 * len(gaps):
            return False  # a justified line, whose spaces are all stretched alike
    is_code = all(entry.line.style.fixed_width for entry in tier)
    return not is_code or sum(bool(FIGURE.fullmatch(entry.text)) for entry in tier) > max(1, len(tier) / 2)


def _find_runs(tiers: list[Tier]) -> Iterator[list[Tier]]:
    """Yield each run of tiers that may be a table: some have cells, and none is prose, a caption or far away."""
    start = floor = 0
    while start < len(tiers):
        if not _has_cells(tiers[start]) or CAPTION.match(tiers[start][0].text):
            start += 1
            continue
        end, widest = start + 1, tiers[start]
        for index in range(start + 1, len(tiers)):
            tier = tiers[index]
            if measure_step(tiers[index - 1], tier) > 3.6 or CAPTION.match(tier[0].text) or _is_prose(tier, widest):
                break
            is_heading = len(tier) == 1 and tier[0].line.size > 1.15 * max(entry.line.size for entry in widest)
            if is_heading or index - end > 6 or _starts_anew(tiers[start:index], tier):
                break
            if _has_cells(tier):
                end, widest = index + 1, max(tier, widest, key=len)
            elif index == end and measure_step(tiers[index - 1], tier) < 1.4 and _wraps(tier[0], widest):
                end += 1
        first = start
        while first > floor and measure_step(tiers[first - 1], tiers[first]) < 1.9 and _heads(tiers[first - 1], widest):
            first -= 1
        if end - start > 2 or (end - start == 2 and measure_step(tiers[start], tiers[start + 1]) < 2.4):
            yield tiers[first:end]
        start = floor = end


def _starts_anew(run: list[Tier], tier: Tier) -> bool:
    """Return whether the tier opens another table: it stands apart from the run, and in other columns."""
    step = measure_step(run[-1], tier)
    if (
        len(run) < 2
        or len(tier) < 2
        or step < 1.7
        or step < 1.4 * median(measure_step(above, below) for above, below in pairwise(run))
    ):
        return False
    entries = [entry for above in run[-6:] for entry in above[1:]]
    in_line = sum(
        any(
            min(abs(a.left - b.left), abs(a.right - b.right), abs(a.left + a.right - b.left - b.right) / 2) < 3
            for a in entries
        )
        for b in tier[1:]
    )
    is_data = sum(any(FIGURE.fullmatch(entry.text) for entry in above[1:]) for above in run) > 1
    if in_line < (len(tier) - 1) / 2:
        return is_data or step > 3
    has_labels = any(above[0].left < tier[0].right for above in run)  # or it is a header with an empty corner
    return is_data and has_labels and step > 2.2 and len(tier) != max(map(len, run))


def _is_prose(tier: Tier, widest: Tier) -> bool:
    """Return whether the tier starts in the first column of a table's widest tier, and runs on over the others."""
    first = tier[1] if len(tier) == 2 and _MARKER.fullmatch(tier[0].text) else tier[0]
    reach = max(widest[1].right, (widest[0].left + widest[-1].right) / 2) if len(widest) > 2 else widest[1].left
    is_sentence = first.text[0].isupper() and first.text[-1] == "." and first.text.count(" ") > 1
    return first.left < widest[0].right and (first.right > reach or is_sentence) and first is tier[-1]


def _wraps(entry: Entry, widest: Tier) -> bool:
    return entry.left > widest[1].left - entry.line.size or (entry.right < widest[1].left and entry.text[0].islower())


def _heads(tier: Tier, widest: Tier) -> bool:
    """Return whether a lone entry above a table names some of its columns."""
    entry = tier[0]
    is_within = widest[0].right < entry.left and entry.right < widest[-1].right + 2 * entry.line.size
    is_centred = abs(entry.left + entry.right - widest[0].left - widest[-1].right) < entry.line.size
    return (
        is_within and not is_centred and entry.line.size < 1.1 * widest[0].line.size and not CAPTION.match(entry.text)
    )
