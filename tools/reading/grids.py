"""Finds the tables on a sheet, where nothing but empty rows and columns marks them, and their headers."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from tools.reading.content import Block
from tools.reading.tables import DATE, DITTO, Cell, Table, is_header_row, read_grid

Grid = Mapping[int, Mapping[int, str]]  # the filled cells, by row and column; a row with none is a gap
_LONGEST_NOTE = 5  # rows
_FIGURE = re.compile(r"\W*(?:[A-Z]{3} ?)?\d")


def read_table(rows: Sequence[Sequence[Cell]], marked: Collection[int] = ()) -> Iterator[Block]:
    """Yield the rows of a table in a document or on a slide. `marked` are those that the file calls its header."""
    table, has_begun, is_grouped = Table(), False, False
    for index, cells in enumerate(rows):
        may_be_header = (not has_begun or is_grouped) and index < len(rows) - 1
        is_header = len(cells) > 1 and (index in marked or (may_be_header and is_header_row([c.text for c in cells])))
        has_begun = has_begun or len(cells) > 1  # a title may run across the top
        is_grouped = is_header and any(cell.across > 1 for cell in cells[1:])  # the next row names single columns
        yield table.row(
            (cell._replace(text="") if is_header and cell.text == DITTO else cell for cell in cells), is_header
        )


def read_sheet(grid: Grid, bold: Collection[int] = ()) -> Iterator[tuple[int, Block]]:
    """Yield each row of each table on the sheet, with its number. `bold` are the rows that are all in bold."""
    for stacked in _split_at_empty_rows(grid, bold):
        if len(stacked) <= _LONGEST_NOTE and all(len(row) == 1 for row in stacked.values()) and _has_columns(grid):
            yield from ((number, Block("".join(row.values()))) for number, row in stacked.items())
            continue
        for table in _split_at_empty_columns(stacked):
            columns = sorted({column for row in table.values() for column in row})
            rows = [[row.get(column, "") for column in columns] for row in table.values()]
            yield from zip(table, read_grid(rows), strict=True)


def _split_at_empty_rows(grid: Grid, bold: Collection[int]) -> list[dict[int, Mapping[int, str]]]:
    tables: list[dict[int, Mapping[int, str]]] = []
    above: Mapping[int, str] = {}  # the last of the open table's fullest rows
    lines: dict[int, Mapping[int, str]] = {}  # single cells after a gap: a group's name, a note or the next title
    for is_filled, numbers in groupby(grid, lambda number: bool(grid[number])):
        part = {number: grid[number] for number in numbers if is_filled}
        if not is_filled or (len(above) > 1 and not _has_columns(part)):
            lines |= part
            continue
        if not tables or _starts_table(part, above, bold):
            tables += [lines, {}] if lines else [{}]
            above, lines = {}, {}
        tables[-1] |= lines | part
        above, lines = max(*reversed(part.values()), above, key=len), {}
    return [*tables, lines] if lines else tables


def _has_columns(grid: Grid) -> bool:
    return any(len(row) > 1 for row in grid.values())


def _starts_table(part: Grid, above: Mapping[int, str], bold: Collection[int]) -> bool:
    """Return whether rows that follow a gap are a table of their own. A gap may also just part groups of rows."""
    numbers = [number for number, row in part.items() if len(row) > 1]
    if len(numbers) < 2 or not above:
        return False
    first, rest = part[numbers[0]], [part[number] for number in numbers[1:]]
    if not is_header_row([first.get(column, "") for column in sorted({*first, *rest[0]})]):
        return max(map(max, (first, *rest))) < max(above) and len(above) > 2 and all(len(row) == 2 for row in rest)
    if numbers[0] in bold and numbers[-1] not in bold:
        return True
    # A header has words or years where the rows around it have amounts.
    amounts = {column for row in (above, *rest) for column, text in row.items() if _is_amount(text)}
    named = {column for column, text in first.items() if any(map(str.isalnum, text)) and not _is_amount(text)}
    if amounts:
        return len(amounts & named) > len(amounts) / 2
    return len(first) != len(above) and len(first) >= max(map(len, rest))


def _is_amount(text: str) -> bool:
    return bool(_FIGURE.match(text)) and not DATE.fullmatch(text)


def _split_at_empty_columns(table: Grid) -> list[Grid]:
    """Part tables that stand side by side. Each has two columns or more, and the first of them names its rows."""
    used = sorted({column for row in table.values() if len(row) > 1 for column in row})
    for before, column in pairwise(used[1:-1]):
        if column == before + 1:
            continue
        names = [row[column] for row in table.values() if column in row]
        has_figures = any(_FIGURE.match(row.get(before, "")) for row in table.values())
        if len(names) > 1 and has_figures and not any(map(_FIGURE.match, names)):
            left = {number: {at: row[at] for at in row if at < column} for number, row in table.items()}
            right = {number: {at: row[at] for at in row if at >= column} for number, row in table.items()}
            return [*_split_at_empty_rows(left, ()), *_split_at_empty_columns({n: r for n, r in right.items() if r})]
    return [table]
