"""A page's lines in reading order: columns of prose one after the other, and tables as rows."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from domain.source import row_text

_MARKER = re.compile(r"[^\w\s]|\(?(?:\d{1,2}(?:\.\d+)*|[a-z]|[ivx]+)[.)]|\[\d+\]")  # opens a list item, and is no cell

_Columns = list[tuple[float, float]]  # the left and right edge of each


class Piece(NamedTuple):
    """A stretch of a line between wide gaps."""

    text: str
    left: float
    right: float


@dataclass
class Line:
    pieces: list[Piece]
    page: int
    baseline: float  # grows up the page
    size: float
    bold: bool = False
    angle: int = 0
    fixed_width: bool = False
    ocr: bool = False
    cells: list[str] = field(default_factory=list)  # of a table's row

    @property
    def text(self) -> str:
        return row_text(self.cells) if self.cells else " ".join(piece.text for piece in self.pieces)

    @property
    def left(self) -> float:
        return self.pieces[0].left

    @property
    def right(self) -> float:
        return self.pieces[-1].right


def arrange_lines(lines: list[Line]) -> list[Line]:
    """Return a page's lines in reading order, with columns one after the other and tables as rows."""
    starts = Counter(round(piece.left) for line in lines for piece in line.pieces)
    for gutter in sorted(start - 2 for start, count in starts.most_common(6) if count >= 3):
        bands = groupby(lines, lambda line, x=gutter: any(piece.left < x < piece.right for piece in line.pieces))  # type: ignore[misc]
        lines = [line for crosses, band in bands for line in (band if crosses else _order_columns(list(band), gutter))]
    return _merge_table_rows(lines)


def _order_columns(band: list[Line], gutter: float) -> list[Line]:
    """Return the lines left of the gutter and then those right of it, if they are two columns of prose.

    Otherwise, as for a table, the lines are returned unchanged.
    """
    halves = [
        (is_right, replace(line, pieces=list(pieces)))
        for line in band
        for is_right, pieces in groupby(line.pieces, lambda piece: piece.left >= gutter)
    ]
    left, right = ([half for is_right, half in halves if is_right == side] for side in (False, True))
    turns = sum(a != b for (a, _), (b, _) in pairwise(halves))
    return left + right if turns >= 3 and _is_running_prose(left) and _is_running_prose(right) else band


def _is_running_prose(lines: list[Line]) -> bool:
    running = sum(
        a.text[-1] not in ".!?" and b.text[0].isalpha() and not b.text[0].isupper() for a, b in pairwise(lines)
    )
    wide = median((line.pieces[0].right - line.left) / line.size for line in lines) >= 9
    return wide and running >= 0.25 * (len(lines) - 1)


def _merge_table_rows(lines: list[Line]) -> list[Line]:
    found, start = list[Line](), 0
    while start < len(lines):
        end, columns = _find_table(lines, start)
        rows = _build_rows(lines[start:end], columns)
        filled = [sum(map(bool, row.cells)) for row in rows]
        # Formulas and the labels of a figure also have gaps, but they fill no grid.
        is_table = sum(count > 1 and count >= len(columns) / 2 for count in filled) >= max(2, 0.6 * len(rows))
        found += rows if is_table else [lines[start]]
        start = end if is_table else start + 1
    return found


def _has_cells(line: Line) -> bool:
    is_item = len(line.pieces) == 2 and _MARKER.fullmatch(line.pieces[0].text)
    return len(line.pieces) > 1 and not is_item and not line.fixed_width


def _find_table(lines: list[Line], start: int) -> tuple[int, _Columns]:
    """Return the end index and the columns of the table that starts at this line, or `start` and no columns."""
    if not _has_cells(lines[start]):
        return start, []
    columns, end = _merge_columns([], lines[start]), start + 1
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if abs(lines[index - 1].baseline - line.baseline) > 3.5 * line.size:
            break
        if any(_count_overlaps(piece, columns) > 1 for piece in line.pieces):
            is_short = line.right - line.left < 0.75 * (columns[-1][1] - columns[0][0])
            if len(columns) < 3 or len(line.pieces) > 1 or not is_short or end < index:
                break
        elif _has_cells(line) or line.left >= columns[1][0]:
            columns, end = _merge_columns(columns, line), index + 1
    return end, columns


def _count_overlaps(piece: Piece, columns: _Columns) -> int:
    return sum(piece.left < right and left < piece.right for left, right in columns)


def _merge_columns(known: _Columns, line: Line) -> _Columns:
    merged: _Columns = []
    for left, right in sorted([*known, *((piece.left, piece.right) for piece in line.pieces)]):
        if merged and left < merged[-1][1]:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _build_rows(lines: list[Line], columns: _Columns) -> list[Line]:
    """Sort a table's lines into rows of cells.

    A row ends where the text goes back to an earlier column, or drops further than a wrapped cell's next line.
    """
    rows: list[Line] = []
    last, bottom = len(columns), 0.0
    for line in lines:
        for piece in line.pieces:
            is_label = _count_overlaps(piece, columns) > 1
            column = 0 if is_label else max(sum(left <= piece.left for left, _ in columns) - 1, 0)
            if column < last or line.baseline < bottom - 1.45 * line.size:
                rows.append(replace(line, cells=[""] * len(columns)))
                bottom = line.baseline
            rows[-1].cells[column] = f"{rows[-1].cells[column]} {piece.text}".strip()
            last, bottom = len(columns) if is_label else column, min(bottom, line.baseline)
    return rows
