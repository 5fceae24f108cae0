"""Tables as rows that keep their columns, and carry the table's header."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from domain.source import row_text
from domain.text import squeeze
from tools.reading.content import Block

DITTO = "〃"  # under a cell that spans rows: repeating its words would add to the source's text
ACROSS = "←"  # beside a cell that spans columns
DATE = re.compile(r"(?:\d\d?[-/.]){0,2}(?:19|20)\d\d(?:[-/.]\d\d?){0,2}")
_QUANTITY = re.compile(r"(?!(?:19|20)\d\d\b)(?:[A-Z]{3} )?\W*\d[\d.,]*(?: ?[^\s\d]+)?")
_WIDEST_SPAN = 50


class Cell(NamedTuple):
    text: str
    across: int = 1
    down: int = 1


class Table:
    """Turns a table's rows, given in order, into blocks. It remembers the header and the cells that span rows."""

    def __init__(self) -> None:
        self.columns: tuple[str, ...] = ()
        self._in_header = False
        self._spanned: dict[int, int] = {}  # how many more rows each column's cell covers

    def row(self, cells: Iterable[Cell], is_header: bool = False) -> Block:
        cells = list(cells)
        is_title = sum(bool(cell.text.strip()) for cell in cells) < 2
        laid = list(self._expand_spans(cells, "" if is_header or is_title else ACROSS))
        texts = [text for text, _ in laid]
        if not is_header:
            self._in_header = False
            return Block(row_text(texts + [""] * (len(self.columns) - len(texts))), "row", columns=self.columns)
        above = self.columns if self._in_header else ()
        names = zip_longest(above, (name for _, name in laid), fillvalue="")
        self.columns, self._in_header = tuple(squeeze(" ".join(pair)) for pair in names), True
        return Block(row_text(texts), "row", columns=tuple(texts))

    def _expand_spans(self, cells: Iterable[Cell], beside: str) -> Iterator[tuple[str, str]]:
        """Yield, for each column of a row, its text and the name that the column would get if this is a header."""
        covered, column = set(self._spanned), 0
        self._spanned = {place: left - 1 for place, left in self._spanned.items() if left > 1}
        for cell in cells:
            while column in covered:
                yield DITTO, ""
                column += 1
            text = squeeze(cell.text)
            for offset in range(min(max(cell.across, 1), _WIDEST_SPAN)):
                if cell.down > 1:
                    self._spanned[column] = cell.down - 1
                yield beside if offset and text else text, "" if text == DITTO else text
                column += 1
        yield from ((DITTO if place in covered else "", "") for place in range(column, max(covered, default=-1) + 1))


def is_header_row(cells: Sequence[str]) -> bool:
    """Return whether an unmarked first row reads as a header: it has words, and no figures but years and dates."""
    figures = [cell.strip() for cell in cells if any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell))]
    figures += [cell for cell in cells[1:] if len(cells) == 2 and _QUANTITY.fullmatch(cell.strip())]  # a label's value
    has_corner = bool(figures) and not cells[0].strip()  # years alone, over rows that are named on the left
    return (has_corner or any(map(str.isalpha, "".join(cells)))) and all(map(DATE.fullmatch, figures))


def read_grid(rows: Sequence[Sequence[str]]) -> list[Block]:
    """Return one block for each row. The table starts at the first row that is over half full, below any titles."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    fullest = max(filled, default=0)
    width = max((index for row in rows for index, cell in enumerate(row, 1) if cell.strip()), default=0)
    start = next((index for index, count in enumerate(filled) if _is_full(rows[index], count, fullest)), 0)
    blocks, table = [Block(" ".join(row)) for row in rows[:start]], Table()
    has_body = any(filled[start + 1 :])
    if has_body and _is_group_header(rows, start):
        blocks.append(table.row(_merge_empty_cells(rows[start][:width]), is_header=True))
    elif has_body and start and _is_group_header(rows, start - 1):
        blocks[-1] = table.row(_merge_empty_cells(rows[start - 1][:width]), is_header=True)
    body = rows[len(blocks) :]
    is_named = has_body and is_header_row(body[0])
    return blocks + [table.row(map(Cell, row[:width]), is_named and not index) for index, row in enumerate(body)]


def _is_group_header(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Return whether this row names groups of columns, above a row that names the single columns."""
    upper, lower = (sum(bool(cell.strip()) for cell in row[1:]) for row in rows[index : index + 2])
    are_names = ":" not in "".join(rows[index]) and len(rows[index]) >= len(rows[index + 1])
    return 0 < upper < lower and are_names and len(rows) > index + 2 and is_header_row(rows[index + 1])


def _merge_empty_cells(row: Sequence[str]) -> list[Cell]:
    """Return the row's cells, each widened to span the empty cells after it."""
    cells: list[Cell] = []
    for text in row:
        if cells and not text.strip():
            cells[-1] = cells[-1]._replace(across=cells[-1].across + 1)
        else:
            cells.append(Cell(text))
    return cells


def _is_full(row: Sequence[str], count: int, fullest: int) -> bool:
    """Return whether a row with `count` filled cells is full enough to start the table. Its corner may be empty."""
    return count > fullest / 2 or (0 < count == fullest - 1 and not row[0].strip())
