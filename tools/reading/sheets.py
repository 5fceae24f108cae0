"""Excel and OpenDocument workbooks: the rows of each visible sheet."""

from datetime import datetime, time
from io import BytesIO

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from domain.errors import UnreadableError
from tools.reading.archives import COMPOUND_FILE, LOCKED, open_archive
from tools.reading.content import Content, Raw
from tools.reading.tables import DITTO, read_grid


def read(raw: Raw) -> Content:
    if not (raw.suffix == ".xls" and raw.data.startswith(COMPOUND_FILE)):
        open_archive(raw)
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(raw.data))
    except PasswordError as error:
        raise UnreadableError(LOCKED) from error
    content = Content([])
    for about in workbook.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            content.omissions.append(f"sheet {about.name} is hidden")
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        raw.check_count(len(content.blocks) + sheet.height)
        first = sheet.start[0] + 1 if sheet.start else 1
        content.blocks += (
            block._replace(headings=(about.name,), place=f"{about.name}, row {number}")
            for number, block in enumerate(read_grid(_read_rows(sheet)), first)
        )
    return content


def _read_rows(sheet: CalamineSheet) -> list[list[str]]:
    rows = [list(map(format_value, row)) for row in sheet.to_python()]
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        if 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0]) and rows[first - top][column - left]:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = DITTO
    return rows


def format_value(value: object) -> str:
    """Return a cell's value as a spreadsheet shows it. Numbers have at most 15 digits, so 0.1 + 0.2 is 0.3."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)
