"""Excel's binary workbooks: the old `.xls`, and `.xlsb`."""

from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO, StringIO
from itertools import pairwise
from typing import Any

import xlrd
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from domain.errors import UnreadableError
from tools.reading.archives import LOCKED
from tools.reading.content import Raw
from tools.reading.number_formats import BUILT_IN, format_number, format_text
from tools.reading.runs import Look, Run, classify_rise, join_lines, join_runs
from tools.reading.sheet import Sheet


def list_sheets(raw: Raw) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(file_contents=raw.data, formatting_info=True, ragged_rows=True, logfile=StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableError(LOCKED) from error
        raise
    for stored in book.sheets():
        sheet = Sheet(stored.name, bool(stored.visibility))
        sheet.hidden_rows = {row for row, about in stored.rowinfo_map.items() if about.hidden}
        sheet.hidden_columns = {column for column, about in stored.colinfo_map.items() if about.hidden}
        sheet.merged = [(range(top, end), range(left, right)) for top, end, left, right in stored.merged_cells]
        for row in range(stored.nrows):
            for column, cell in enumerate(stored.row(row)):
                text = _read_cell(cell, stored.rich_text_runlist_map.get((row, column), []), book)
                sheet.put(row, column, text, book.font_list[book.xf_list[cell.xf_index].font_index].bold)
        yield sheet


def _read_cell(cell: Any, changes: list[tuple[int, int]], book: Any) -> str:
    """Return a cell as it is shown. `changes` say from which character on each font is used."""
    style = book.xf_list[cell.xf_index]
    code = BUILT_IN.get(style.format_key) or getattr(book.format_map.get(style.format_key), "format_str", "") or ""
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        text = format_number(cell.value, code, bool(book.datemode))
    elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
        text = "TRUE" if cell.value else "FALSE"
    else:
        text = xlrd.error_text_from_code[cell.value] if cell.ctype == xlrd.XL_CELL_ERROR else cell.value
    stretches = pairwise([(0, style.font_index), *changes, (len(text), 0)])
    text = join_runs(Run(text[start:end], _read_look(book.font_list[font])) for (start, font), (end, _) in stretches)
    return format_text(join_lines(text.split("\n")), code) if cell.ctype == xlrd.XL_CELL_TEXT else text


def _read_look(font: Any) -> Look:
    return Look(bool(font.struck_out), script=classify_rise({1: 1, 2: -1}.get(font.escapement, 0)), font=font.name)


def list_binary_sheets(raw: Raw) -> Iterator[Sheet]:
    book = CalamineWorkbook.from_filelike(BytesIO(raw.data))
    for about in book.sheets_metadata:
        sheet = Sheet(about.name, about.visible != SheetVisibleEnum.Visible)
        sheet.omissions.add("is read without its number formats, and with any hidden rows; save it as .xlsx")
        for row, values in enumerate(book.get_sheet_by_name(about.name).to_python(skip_empty_area=False)):
            for column, value in enumerate(values):
                sheet.put(row, column, _format_value(value))
        yield sheet


def _format_value(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return (
        format_number(value)
        if isinstance(value, float)
        else str(value).upper()
        if isinstance(value, bool)
        else str(value)
    )
