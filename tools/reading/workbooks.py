"""Workbooks: the tables on each visible sheet, with each cell as it is shown."""

from collections.abc import Iterator

from tools.reading import ods, xls, xlsx
from tools.reading.archives import COMPOUND_FILE, open_archive
from tools.reading.content import Content, Raw, prefix_place
from tools.reading.grids import read_sheet
from tools.reading.sheet import Sheet
from tools.reading.tables import ACROSS, DITTO


def read(raw: Raw) -> Content:
    content = Content([])
    for sheet in _list_sheets(raw):
        if sheet.is_hidden:
            content.omissions.append(f"sheet {sheet.name} is hidden")
            continue
        raw.check_count(len(content.blocks) + len(sheet.cells))
        grid = _lay_out(sheet)
        if sum(map(len, grid.values())) < sum(map(len, sheet.cells.values())):
            content.omissions.append(f"sheet {sheet.name} has hidden rows or columns")
        rows = read_sheet(grid, sheet.cells.keys() - sheet.plain_rows)
        blocks = [block._replace(place=f"row {number + 1}") for number, block in rows] + sheet.drawn
        content.blocks += (block._replace(headings=(sheet.name,)) for block in prefix_place(blocks, sheet.name))
        content.omissions += (f"sheet {sheet.name} {omission}" for omission in sorted(sheet.omissions))
    return content


def _list_sheets(raw: Raw) -> Iterator[Sheet]:
    if raw.suffix == ".xls" and raw.data.startswith(COMPOUND_FILE):
        return xls.list_sheets(raw)
    archive = open_archive(raw)
    if "xl/workbook.bin" in archive.NameToInfo:
        return xls.list_binary_sheets(raw)
    return ods.list_sheets(archive, raw) if "content.xml" in archive.NameToInfo else xlsx.list_sheets(archive)


def _mark_merged_cells(sheet: Sheet) -> None:
    """Mark the places that merged cells cover. A title, or a heading with nothing above it, gets no mark beside it."""
    for rows, columns in sorted(sheet.merged, key=lambda spanned: spanned[0].start):
        if text := sheet.cells.get(rows.start, {}).pop(columns.start, ""):
            shown = [row for row in rows if row in sheet.cells and row not in sheet.hidden_rows] or [rows.start]
            for row in shown:
                above = sheet.cells.get(row - 1, {}) if sheet.cells[row] else {}
                sheet.cells[row] |= {column: ACROSS for column in above if column in columns}
                sheet.cells[row][columns.start] = text if row == shown[0] else DITTO


def _lay_out(sheet: Sheet) -> dict[int, dict[int, str]]:
    """Return the visible cells, with an empty row for each gap between rows, and columns that close up likewise."""
    _mark_merged_cells(sheet)
    used = {column for row in sheet.cells.values() for column in row}
    columns = [column for column in range(max(used, default=0) + 1) if column not in sheet.hidden_columns]
    places = {column: place for place, column in enumerate(columns)}
    numbers = sorted({*sheet.cells, *(row + 1 for row in sheet.cells), *(row - 1 for row in sheet.cells)})
    return {
        row: {places[column]: text for column, text in sorted(sheet.cells.get(row, {}).items()) if column in places}
        for row in numbers
        if row not in sheet.hidden_rows
    }
