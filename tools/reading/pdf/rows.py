"""The rows of a table: which printed lines make one row, and which rows are its header."""

import re
from collections import Counter
from dataclasses import replace
from itertools import chain, pairwise
from math import inf

from domain.source import row_text
from tools.reading.pdf.cells import FIGURE, LEADER, Column, Entry, Tier, assign_columns, list_tiers, mark_merged_cells
from tools.reading.pdf.headers import count_header_tiers, group_header
from tools.reading.pdf.printed import BREAK, Line, Piece, Rule, Rules
from tools.reading.tables import ACROSS, Cell, Table


def build_rows(lines: list[Line], rules: Rules, is_ruled: bool) -> list[Line]:
    """Return the lines as a table's rows, or nothing if they make no table. A title or note in its box stays text."""
    tiers = list_tiers(lines)
    top, bottom = tiers[0][0].line.baseline, tiers[-1][0].line.baseline
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    upright = [rule for rule in rules.upright if left < rule.at < right and rule.start < top and rule.end > bottom]
    level = [rule for rule in rules.level if bottom < rule.at < top and rule.start < right and rule.end > left]
    walled = [n for n, tier in enumerate(tiers) if len(tier) > 1 or not is_ruled or _list_walls(tier, upright)]
    if len(walled) < 2:
        return []
    title, tiers, notes = tiers[: walled[0]], tiers[walled[0] : walled[-1] + 1], tiers[walled[-1] + 1 :]
    for tier in tiers:
        for entry in tier:
            entry.is_figure = FIGURE.fullmatch(entry.text) is not None
    columns = assign_columns(tiers, upright)
    if not is_ruled and len(tiers) > 3 and len(tiers[-1]) == 2 and not _is_in_line(tiers[-1][-1], tiers[:-1]):
        stray = _list_lines(tiers[-1:])  # a line with a tab in it, under the table
        rows = build_rows([line for line in lines if line not in stray], rules, is_ruled)
        return rows and rows + stray
    if len(columns) < 2:
        return []
    between = [[], *(_list_between(level, above, below) for above, below in pairwise(tiers))]
    count = count_header_tiers(tiers, between, columns)
    header = group_header(tiers[:count], between, columns, upright)
    body = _group_body(tiers[count:], between[count:], columns, is_ruled)
    if not _fills_grid(header + body, len(columns), is_ruled):
        return []
    mark_merged_cells(body, columns, level, upright)
    rows = [row for part in _split_repeats(header, body, len(columns)) for row in _write_rows(*part)]
    return [*_list_lines(title), *rows, *_list_lines(notes)]


def _is_in_line(entry: Entry, tiers: list[Tier]) -> bool:
    return entry.first > 0 and any(other.first == entry.first for tier in tiers for other in tier)


def _list_lines(tiers: list[Tier]) -> list[Line]:
    return list(dict.fromkeys(entry.line for tier in tiers for entry in tier))


def _list_walls(tier: Tier, upright: list[Rule]) -> list[Rule]:
    return [rule for rule in upright if rule.start < tier[0].line.baseline + 2 < rule.end]


def _list_between(level: list[Rule], above: Tier, below: Tier) -> list[Rule]:
    """Return the rules between two tiers, without those that only underline an entry."""
    low, high = below[0].line.baseline + 0.4 * below[0].line.size, above[0].line.baseline + 0.3 * above[0].line.size
    return [
        rule
        for rule in level
        if low < rule.at < high and not any(abs(rule.start - e.left) + abs(rule.end - e.right) < 2 for e in above)
    ]


def _group_body(tiers: list[Tier], between: list[list[Rule]], columns: list[Column], is_ruled: bool) -> list[Tier]:
    bands: list[list[Tier]] = []
    for tier, rules in zip(tiers, between, strict=True):
        if rules or not bands:
            bands.append([])
        bands[-1].append(tier)
    drawn = sorted((entry for tier in tiers for entry in tier), key=lambda entry: entry.order)
    fewest = max(Counter(entry.first for entry in drawn if entry.is_figure).values(), default=0) - 1
    is_by_rows = sum(a.first > b.first for a, b in pairwise(drawn)) >= max(1, fewest / 2)
    parted = [_part_band(band, columns, is_by_rows) for band in bands]
    # Where rules part most rows, they part all but those that have figures of their own.
    if len(bands) > (1 if is_ruled else 3) and sum(len(rows) == 1 for rows in parted) >= len(bands) / 3:
        parted = [rows if sum(map(_stands_alone, rows)) > 1 else [list(chain(*rows))] for rows in parted]
    return [row for rows in parted for row in rows]


def _stands_alone(row: Tier) -> bool:
    """Return whether the row has a label and figures, or is a title across the columns."""
    has_figures = any(entry.is_figure and entry.first for entry in row)
    return (
        any(entry.first == 0 and (has_figures or entry.last > 0) for entry in row[:1]) and not row[0].text[0].islower()
    )


def _part_band(tiers: list[Tier], columns: list[Column], is_by_rows: bool) -> list[Tier]:
    rows = [list(tiers[0])]
    steps = [above[0].line.baseline - below[0].line.baseline for above, below in pairwise(tiers)]
    usual = sorted(step for step, tier in zip(steps, tiers[1:], strict=True) if len(tier) > 1 and tier[0].first == 0)
    for tier, step, onward in zip(tiers[1:], steps, [*steps[1:], inf], strict=False):
        is_tight = bool(usual) and step < min(0.85 * usual[len(usual) // 2], 1.2 * onward)
        is_drawn_within = is_by_rows and _is_drawn_within(rows[-1], tier, columns)
        if _continues(rows[-1], tier, step / tier[0].line.size, is_tight, is_drawn_within):
            rows[-1] += tier
        else:
            rows.append(list(tier))
    return rows


def _is_drawn_within(row: Tier, tier: Tier, columns: list[Column]) -> bool:
    """Return whether the file draws the tier before the row's last cell, and some line above it had to wrap."""
    if min(entry.order for entry in tier) > max(entry.order for entry in row):
        return False
    above = {entry.first: entry for entry in row}
    for entry in tier:
        left, right = columns[entry.first]
        word = (len(entry.text.partition(" ")[0]) + 1) * (entry.right - entry.left) / len(entry.text)
        if (line := above.get(entry.first)) and line.right - line.left + word < right - left and len(tier) > 1:
            return entry.text[0].islower()
    return True


def _continues(row: Tier, tier: Tier, step: float, is_tight: bool, is_drawn_within: bool) -> bool:
    """Return whether the tier holds further lines of the row's cells. `step` is its distance in type sizes."""
    above = {entry.first: entry for entry in row}
    stacked = [(above[entry.first], entry) for entry in tier if entry.first in above]
    if step > 1.7 or any(a.is_figure and b.is_figure and (b.first or len(tier) > 1) for a, b in stacked):
        return False
    if is_drawn_within or (
        step < 0.8 and len(stacked) < 2
    ):  # the latter for cells that are centred beside a taller one
        return True
    if any(a.is_figure != b.is_figure and b.first for a, b in stacked):
        return all(b.text[0] == "(" for _, b in stacked)
    if tier[0].first:
        return len(tier) < len(above) or not any(entry.is_figure for entry in tier)
    label, start = tier[0], above.get(0)
    if start is None or label.left < start.left - 2 or label.line.style.bold != start.line.style.bold:
        return False
    runs_on = (label.text[0].islower() or label.text[0] == "(") and not row[0].text[0].islower()
    if len(above) == 1 or len(tier) == 1:
        return not start.text.endswith(":") and (runs_on or (is_tight and len(tier) == 1) or start.text[-1] in ",-/&")
    return (runs_on and not any(entry.is_figure for entry in tier)) or (is_tight and len(tier) < len(above))


def _fills_grid(rows: list[Tier], width: int, is_ruled: bool) -> bool:
    """Formulas, justified lines and the labels of a figure also have gaps, but they fill no grid."""
    filled = [len({entry.first for entry in row if entry.first == entry.last}) for row in rows]
    if is_ruled:
        return sum(count > 1 for count in filled) > 1 and sum(filled) > 0.25 * width * len(rows)
    full = sum(count > 1 and count >= width / 2 for count in filled)
    are_equations = all(_is_numbered_equation(row, width) for row in rows if len(row) > 1)
    return full >= max(2, 0.5 * len(rows)) and not are_equations


def _is_numbered_equation(row: Tier, width: int) -> bool:
    has_number = any(re.fullmatch(r"\(\d+(?:\.\d+)?\w?\)", entry.text) for entry in row[1:])
    return has_number and (width == 2 or any(re.search(r"\S ?[=≠≈≡≤≥<>]", entry.text) for entry in row))


def _split_repeats(header: list[Tier], body: list[Tier], width: int) -> list[tuple[list[Tier], list[Tier], int]]:
    """Return a long table that is printed in parts side by side, each under the same header, as those parts."""
    names = [[entry.text for row in header for entry in row if entry.first == column] for column in range(width)]
    step = next((n for n in range(2, width // 2 + 1) if all(names) and names == names[:n] * (width // n)), width)

    def cut(rows: list[Tier], start: int) -> list[Tier]:
        parts = ([entry for entry in row if start <= entry.first < start + step] for row in rows)
        return [[replace(e, first=e.first - start, last=e.last - start) for e in part] for part in parts if part]

    return (
        [(header, body, width)]
        if step == width
        else [(cut(header, at), cut(body, at), step) for at in range(0, width, step)]
    )


def _write_rows(header: list[Tier], body: list[Tier], width: int) -> list[Line]:
    table, lines = Table(), []
    for index, row in enumerate(header + body):
        texts = [""] * width
        for entry in row:
            texts[entry.first] = _extend_cell(texts[entry.first], entry.text)
        for column in (at for entry in row if entry.is_merged for at in range(entry.first, min(entry.last + 1, width))):
            texts[column] = texts[column] or ACROSS
        columns = table.row(_list_headings(row, texts), True).columns if index < len(header) else table.columns
        line = row[0].line
        piece = Piece(row_text(texts), line.left, line.right)
        lines.append(Line([piece], line.page, line.baseline, line.size, line.style, "row", columns, width))
    return lines


def _list_headings(row: Tier, texts: list[str]) -> list[Cell]:
    """Return a header's cells, each as wide as the empty columns that it stands over."""
    cells: list[Cell] = []
    for column, text in enumerate(texts):
        if cells and not text and any(entry.first < column <= entry.last for entry in row):
            cells[-1] = cells[-1]._replace(across=cells[-1].across + 1)
        else:
            cells.append(Cell(text))
    return cells


def _extend_cell(text: str, more: str) -> str:
    more = LEADER.sub("", more) if ".." in more or ". ." in more else more
    if not text or not more:
        return text or more
    if text[-1] == "-" and text[-2:-1].isalnum():
        return text + BREAK + more
    return f"{text}; {more}" if text[-1].isdigit() and more[0].isdigit() else f"{text} {more}"  # 3 and 4 are not 34
