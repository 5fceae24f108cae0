"""Excel's workbooks. Read with lxml, since the quick libraries leave out formats and hidden rows."""

import re
import zipfile
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from lxml import etree

from domain.errors import UnreadableError
from domain.source import UNREADABLE
from tools.reading.archives import get_attribute, list_related, parse_part
from tools.reading.content import Block
from tools.reading.drawings import read_graphics, read_paragraphs
from tools.reading.elements import Element, get_local_name
from tools.reading.number_formats import BUILT_IN, format_number, format_text
from tools.reading.runs import TICKED, UNTICKED, Look, Run, classify_rise, join_lines, join_runs
from tools.reading.sheet import Sheet

_TRUE = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_Text = list[tuple[str, Look | None]]  # a run without a look has that of its cell


class _Style(NamedTuple):
    code: str = "General"
    look: Look = Look()
    is_bold: bool = False


class _Book(NamedTuple):
    strings: list[_Text]
    styles: dict[str, _Style]
    from_1904: bool


def list_sheets(archive: zipfile.ZipFile) -> Iterator[Sheet]:
    main = next((name for name in list_related(archive, "").values() if "workbook" in name.lower()), "xl/workbook.xml")
    if main not in archive.NameToInfo:
        raise UnreadableError("it is not a workbook")
    root, related = parse_part(archive, main), list_related(archive, main)
    strings, styles = (
        parse_part(archive, next((name for name in archive.NameToInfo if name.lower().endswith(ending)), ""))
        for ending in ("/sharedstrings.xml", "xl/styles.xml")
    )
    from_1904 = get_attribute(root.find("{*}workbookPr"), "date1904") in _TRUE
    book = _Book(list(map(_read_text, strings.iterfind("{*}si"))), _read_styles(styles), from_1904)
    for entry in root.iterfind("{*}sheets/{*}sheet"):
        sheet = Sheet(entry.get("name", ""), entry.get("state", "visible") != "visible")
        if not sheet.is_hidden and (name := related.get(get_attribute(entry, "id"))):
            _read_cells(sheet, archive, name, book)
            sheet.drawn += _read_drawings(archive, name)
        yield sheet


def _read_styles(root: Element) -> dict[str, _Style]:
    stated = root.iterfind("{*}numFmts/{*}numFmt")
    codes = BUILT_IN | {int(each.get("numFmtId")): each.get("formatCode", "") for each in stated}
    fonts = {str(index): font for index, font in enumerate(root.iterfind("{*}fonts/{*}font"))}
    styles = {}
    for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        font = fonts.get(style.get("fontId"), style)
        code = codes.get(int(style.get("numFmtId", 0)), "General")
        styles[str(index)] = _Style(code, _read_look(font), _is_on(font.find("{*}b")))
    return styles


def _is_on(flag: Element | None) -> bool:
    return flag is not None and flag.get("val", "1") in _TRUE


def _read_look(font: Element) -> Look:
    stated = {get_local_name(each): each.get("val", "") for each in font}
    script = classify_rise({"superscript": 1, "subscript": -1}.get(stated.get("vertAlign", ""), 0))
    return Look(_is_on(font.find("{*}strike")), script=script, font=stated.get("name") or stated.get("rFont", ""))


def _read_text(item: Element) -> _Text:
    runs = [(part.findtext("{*}t") or "", part.find("{*}rPr")) for part in (item, *item.iterfind("{*}r"))]
    return [
        (_ESCAPE.sub(lambda code: chr(int(code[1], 16)), text), None if font is None else _read_look(font))
        for text, font in runs
    ]


def _parse_address(address: str) -> tuple[int, int]:
    """Return the row and column of an address such as B3, counted from 0."""
    letters = address.rstrip("0123456789")
    column = reduce(lambda count, letter: count * 26 + ord(letter) - 64, letters.upper()[:3], 0)
    return int(address[len(letters) :] or 1) - 1, column - 1


def _read_cells(sheet: Sheet, archive: zipfile.ZipFile, name: str, book: _Book) -> None:
    row = -1
    tags = ("{*}row", "{*}col", "{*}mergeCell")
    for _, element in etree.iterparse(archive.open(name), tag=tags, resolve_entities=False):
        kind, is_hidden = get_local_name(element), element.get("hidden") in _TRUE
        if kind == "col" and (is_hidden or float(element.get("width", 1)) == 0):
            sheet.hidden_columns.update(range(int(element.get("min")) - 1, min(int(element.get("max")), 16_384)))
        elif kind == "mergeCell":
            corners = list(map(_parse_address, element.get("ref").split(":")))
            (top, left), (bottom, right) = corners[0], corners[-1]
            sheet.merged.append((range(top, min(bottom, row) + 1), range(left, right + 1)))
        elif kind == "row":
            row, column = int(element.get("r", row + 2)) - 1, -1
            sheet.hidden_rows.update([row] if is_hidden else [])
            for cell in element.iterfind("{*}c"):
                column = _parse_address(cell.get("r"))[1] if cell.get("r") else column + 1
                style = book.styles.get(cell.get("s", "0"), _Style())
                sheet.put(row, column, _read_cell(cell, style, book, sheet) if len(cell) else "", style.is_bold)
        element.clear()


def _read_cell(cell: Element, style: _Style, book: _Book, sheet: Sheet) -> str:
    kind, value = cell.get("t", "n"), cell.findtext("{*}v")
    if kind == "inlineStr" or (kind == "s" and value):
        runs = book.strings[int(value)] if kind == "s" else _read_text(next(cell.iter("{*}is"), cell))
        text = join_runs(Run(text, look or style.look) for text, look in runs)
        return format_text(join_lines(text.split("\n")), style.code)
    if not value and kind != "str" and cell.find("{*}f") is not None:
        sheet.omissions.add("has formulas that were saved without results; open it and save it again")
        return UNREADABLE
    if value and kind == "n":
        value = format_number(float(value), style.code, book.from_1904)
    elif value and kind == "b":
        value = "TRUE" if value in _TRUE else "FALSE"
    return join_runs([Run(value or "", style.look)]) if style.look.struck or kind != "n" else value or ""


def _read_drawings(archive: zipfile.ZipFile, sheet: str) -> Iterator[Block]:
    """Yield the text boxes, charts and check boxes that lie on a sheet."""
    for name in list_related(archive, sheet).values():
        if "/drawings/" in name and name.endswith(".vml"):
            yield from _read_check_boxes(archive.read(name) if name in archive.NameToInfo else b"<xml/>")
        elif "/drawings/" in name:
            root = parse_part(archive, name)
            etree.strip_elements(root, "{*}Fallback")
            for shape in root.iter("{*}sp"):
                is_hidden = get_attribute(shape.find("*/{*}cNvPr"), "hidden") in _TRUE
                yield from () if is_hidden else read_paragraphs(shape)
            yield from read_graphics(root, archive, list_related(archive, name))


def _read_check_boxes(markup: bytes) -> Iterator[Block]:
    root = etree.fromstring(markup, etree.XMLParser(resolve_entities=False, recover=True))  # Excel leaves <br> open
    for control in () if root is None else root.iter("{*}ClientData"):
        if control.get("ObjectType") in ("Checkbox", "Radio"):
            label = "".join(text for box in control.getparent().iter("{*}textbox") for text in box.itertext())
            anchor = re.findall(r"\d+", control.findtext("{*}Anchor") or "")
            sign = TICKED if (control.findtext("{*}Checked") or "").strip() == "1" else UNTICKED
            yield Block(f"{sign} {label}", place=f"row {int(anchor[2]) + 1}" if len(anchor) > 2 else "")
