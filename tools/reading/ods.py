"""OpenDocument workbooks. They store each cell's text as it is shown."""

import re
import zipfile
from collections.abc import Iterator

from tools.reading.archives import get_attribute
from tools.reading.content import Raw
from tools.reading.elements import Element, get_local_name
from tools.reading.number_formats import format_number
from tools.reading.odf_text import TextReader
from tools.reading.opendocument import count_cells, read_cell, read_content
from tools.reading.runs import Look
from tools.reading.sheet import Sheet

_WIDEST = 16_384


def list_sheets(archive: zipfile.ZipFile, raw: Raw) -> Iterator[Sheet]:
    reader = TextReader(archive)
    for table in reader.body.iterfind("{*}spreadsheet/{*}table"):
        is_hidden = reader.get_properties(get_attribute(table, "style-name")).get("table-display") == "false"
        sheet = Sheet(get_attribute(table, "name"), is_hidden)
        styles: list[str] = []  # for each column, that of its cells
        for column in table.iter("{*}table-column"):
            count = min(count_cells(column, "columns-repeated"), _WIDEST - len(styles))
            sheet.hidden_columns.update(range(len(styles), len(styles) + count) if _is_hidden(column) else ())
            styles += [get_attribute(column, "default-cell-style-name")] * count
        number = 0
        for row in table.iter("{*}table-row"):
            count = count_cells(row, "rows-repeated")
            if _is_hidden(row) or any(len(cell) or get_attribute(cell, "value-type") for cell in row):
                raw.check_count(0 if _is_hidden(row) else len(sheet.cells) + count)
                for each in range(number, number + min(count, raw.max_blocks)):
                    sheet.hidden_rows.update([each] if _is_hidden(row) else [])
                    _read_row(sheet, each, row, styles, reader)
            number += count
        sheet.drawn += read_content(table.iterfind("{*}shapes"), reader).blocks
        yield sheet


def _is_hidden(line: Element) -> bool:
    return get_attribute(line, "visibility") in ("collapse", "filter")


def _read_row(sheet: Sheet, number: int, row: Element, styles: list[str], reader: TextReader) -> None:
    column = 0
    for cell in row:
        count = count_cells(cell, "columns-repeated")
        if get_local_name(cell) == "table-cell" and (len(cell) or get_attribute(cell, "value-type")):
            if drawn := [each for each in cell if get_local_name(each) != "p"]:
                sheet.drawn += (
                    block._replace(place=f"row {number + 1}") for block in read_content(drawn, reader).blocks
                )
            for each in range(column, min(column + count, _WIDEST)):
                style = get_attribute(cell, "style-name") or "".join(styles[each : each + 1])
                is_bold = reader.get_properties(style).get("text-font-weight") == "bold"
                sheet.put(number, each, _read_value(cell, reader, reader.apply_style(Look(), style)), is_bold)
            down, across = count_cells(cell, "rows-spanned"), count_cells(cell, "columns-spanned")
            if down > 1 or across > 1:
                sheet.merged.append((range(number, number + down), range(column, column + across)))
        column += count


def _read_value(cell: Element, reader: TextReader, look: Look) -> str:
    if paragraphs := cell.findall("{*}p"):
        text = read_cell(paragraphs, reader, look)
        lacks_sign = get_attribute(cell, "value").startswith("-") and re.fullmatch(r"[$£€¥ ]*[\d.,\s]+[$£€¥%]?", text)
        return "-" + text if lacks_sign and re.search("[1-9]", text) else text  # only its colour said so
    if value := get_attribute(cell, "value"):  # a script that writes workbooks may store the value alone
        return format_number(float(value), "0.##%" if get_attribute(cell, "value-type") == "percentage" else "")
    return "".join(get_attribute(cell, f"{kind}-value") for kind in ("string", "date", "boolean"))
