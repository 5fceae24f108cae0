"""Word documents. Read with lxml, since Word libraries lose tracked changes, notes or formulas."""

import re
import zipfile
from collections.abc import Iterator

from domain.errors import UnreadableError
from domain.source import PassageKind
from domain.text import squeeze
from tools.reading.archives import get_attribute, list_related, open_archive, parse_part
from tools.reading.content import Block, Content, Outline, Raw, append_block, label_note
from tools.reading.docx_text import Style, TextReader, accept_changes, get_value
from tools.reading.drawings import read_graphics
from tools.reading.elements import Element, get_local_name
from tools.reading.grids import read_table
from tools.reading.runs import join_lines, mark_tabs
from tools.reading.tables import DITTO, Cell

_CODE_STYLE = re.compile(r"code|preformatted|verbatim")


def read(raw: Raw) -> Content:
    archive = open_archive(raw)
    main = next((name for name in archive.namelist() if re.fullmatch(r"word/document\d?\.xml", name)), None)
    if main is None:
        raise UnreadableError("it is not a Word document")
    body = accept_changes(parse_part(archive, main))
    related = list_related(archive, main)
    reader = TextReader(archive, body, related)
    content = _read_content(body, reader, archive, related)
    stated = squeeze(parse_part(archive, "docProps/core.xml").findtext("{*}title") or "")
    content.title = content.title or stated or _find_sole_heading(content.blocks)
    content.blocks += dict.fromkeys(_read_margins(body, reader, archive, related))
    return content


def _read_content(root: Element, reader: TextReader, archive: zipfile.ZipFile, related: dict[str, str]) -> Content:
    content, outline = Content([]), Outline()
    for element in _iter_parts(root):
        if get_local_name(element) == "tbl":
            content.blocks += (row._replace(headings=outline.path) for row in _read_rows(element, reader))
        elif get_local_name(element) == "graphicData":
            content.blocks += (
                each._replace(headings=outline.path) for each in read_graphics(element, archive, related)
            )
        else:
            _add_paragraph(content, outline, reader.get_style(element), reader.read(element))
        while reader.notes:
            label, body = reader.notes.pop(0)
            content.blocks.append(label_note(label, join_lines(map(reader.read, body.iter("{*}p"))), outline.path))
    content.blocks = mark_tabs(content.blocks)
    return content


def _add_paragraph(content: Content, outline: Outline, style: Style, text: str) -> None:
    if (not text.strip() and _classify_style(style) != "code") or style.name.startswith("toc "):
        return
    if style.name == "title" and not content.title:
        content.title = squeeze(text)
    elif style.level is not None:
        outline.enter(style.level, squeeze(text))
    else:
        append_block(content.blocks, Block(text, _classify_style(style), outline.path))


def _read_margins(
    body: Element, reader: TextReader, archive: zipfile.ZipFile, related: dict[str, str]
) -> Iterator[Block]:
    """Yield the lines of the page headers and footers, other than those that number the pages."""
    for reference in body.iter("{*}headerReference", "{*}footerReference"):
        is_shown = get_attribute(reference, "type") == "default" or (
            get_attribute(reference, "type") == "first" and reference.getparent().find("{*}titlePg") is not None
        )
        part = accept_changes(parse_part(archive, related.get(get_attribute(reference, "id"), "") if is_shown else ""))
        for line in part.iter("{*}p"):
            fields = line.xpath(".//*[local-name()='instrText']/text() | .//@*[local-name()='instr']")
            if "PAGE" not in "".join(fields):
                place = "page " + get_local_name(reference).removesuffix("Reference")
                yield from mark_tabs([Block(reader.read(line), place=place)])


def _iter_parts(element: Element) -> Iterator[Element]:
    """Yield the paragraphs, tables and graphics in the element, with those in text boxes."""
    for child in element:
        name = get_local_name(child)
        # A table of one column is a box of prose.
        is_table = name == "tbl" and any(len(_list_children(row, "tc")) > 1 for row in _list_children(child, "tr"))
        if is_table or name in ("p", "graphicData"):
            yield child
        yield from child.iter("{*}graphicData") if is_table else _iter_parts(child)


def _list_children(element: Element, name: str) -> list[Element]:
    """Return a table's rows or a row's cells, including those inside a content control."""
    return [
        each
        for child in element
        for each in ([child] if get_local_name(child) == name else child.iterfind(f"{{*}}sdtContent/{{*}}{name}"))
    ]


def _read_rows(table: Element, reader: TextReader) -> Iterator[Block]:
    rows = _list_children(table, "tr")
    cells = [
        [Cell("")] * min(int(get_value(row, "{*}trPr/{*}gridBefore") or 0), 63)
        + [_read_cell(cell, reader) for cell in _list_children(row, "tc")]
        for row in rows
    ]
    marks = (row.find("{*}trPr/{*}tblHeader") for row in rows)
    marked = {at for at, mark in enumerate(marks) if mark is not None and get_value(mark) not in ("0", "false")}
    return read_table(cells, marked)


def _read_cell(cell: Element, reader: TextReader) -> Cell:
    merge = cell.find("{*}tcPr/{*}vMerge")
    is_covered = merge is not None and get_value(merge) != "restart"
    text = (
        DITTO
        if is_covered
        else join_lines(line for each in cell.iter("{*}p") for line in reader.read(each).split("\n"))
    )
    return Cell(text, int(get_value(cell, "{*}tcPr/{*}gridSpan") or 1))


def _classify_style(style: Style) -> PassageKind:
    if _CODE_STYLE.search(style.name):
        return "code"
    return "item" if style.list_id or style.name.startswith(("list bullet", "list number")) else "text"


def _find_sole_heading(blocks: list[Block]) -> str:
    tops = {block.headings[0] for block in blocks if block.headings}
    return tops.pop() if len(tops) == 1 and blocks[0].headings else ""
