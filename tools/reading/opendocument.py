"""OpenDocument texts and presentations."""

import re
from collections.abc import Iterable, Iterator

from domain.text import squeeze
from tools.reading.archives import get_attribute, open_archive, parse_part
from tools.reading.content import Block, Content, Outline, Raw, add_slide, append_block, label_note
from tools.reading.elements import Element, get_local_name
from tools.reading.grids import read_table
from tools.reading.number_formats import format_number
from tools.reading.odf_text import TextReader
from tools.reading.placement import Box, order_boxes
from tools.reading.runs import Look, join_lines, mark_tabs
from tools.reading.tables import DITTO, Cell

_LEFT_OUT = frozenset(
    {"annotation", "tracked-changes", "table-of-content", "alphabetical-index", "illustration-index", "table-index"}
    | {"note", "notes", "forms"}
)
_FURNITURE = ("title", "page-number", "footer", "header", "date-time")
_MILLIMETRES = {"cm": 10, "mm": 1, "in": 25.4, "pt": 25.4 / 72}


def read(raw: Raw) -> Content:
    archive = open_archive(raw)
    reader = TextReader(archive)
    slides = reader.body.findall("{*}presentation/{*}page")
    content = _read_slides(slides, reader) if slides else read_content([reader.body], reader)
    content.title = content.title or parse_part(archive, "meta.xml").findtext(".//{*}title") or ""
    content.blocks += () if slides else dict.fromkeys(_read_margins(reader))
    return content


def read_content(elements: Iterable[Element], reader: TextReader) -> Content:
    content, outline = Content([]), Outline()
    for element in _iter_parts(elements, reader):
        name = get_local_name(element)
        if name in ("p", "h"):
            _add_paragraph(content, outline, element, reader)
        else:
            blocks = _read_table(element, reader) if name == "table" else _read_drawn(element, reader)
            content.blocks += (block._replace(headings=outline.path) for block in blocks)
        while reader.notes:
            note = reader.notes.pop(0)
            text = join_lines(map(reader.read, note.iter("{*}p")))
            content.blocks.append(label_note(note.findtext("{*}note-citation") or "*", text, outline.path))
    content.blocks = mark_tabs(content.blocks)
    return content


def read_cell(cell: Iterable[Element], reader: TextReader, look: Look | None = None) -> str:
    paragraphs = (each for each in _iter_parts(cell, reader, True) if get_local_name(each) in ("p", "h"))
    return join_lines(line for each in paragraphs for line in reader.read(each, look).split("\n"))


def _iter_parts(elements: Iterable[Element], reader: TextReader, in_cell: bool = False) -> Iterator[Element]:
    """Yield the visible paragraphs, tables, objects and form fields, with those in text boxes."""
    for element in elements:
        name = get_local_name(element)
        is_hidden = get_attribute(element, "display") == "none" or get_attribute(element, "is-hidden") == "true"
        if name in _LEFT_OUT or is_hidden or get_attribute(element, "class") in _FURNITURE:
            continue
        # A table of one column is a box of prose.
        is_table = name == "table" and not in_cell and any(len(row) > 1 for row in element.iter("{*}table-row"))
        if is_table or name in ("p", "h", "object", "control"):
            yield element
        yield from () if is_table else _iter_parts(element, reader, in_cell)


def _add_paragraph(content: Content, outline: Outline, paragraph: Element, reader: TextReader) -> None:
    text, styles = reader.read(paragraph), reader.get_properties(get_attribute(paragraph, "style-name"))["names"]
    if re.search(r"(?i)preformatted|code", styles):
        append_block(content.blocks, Block(text, "code", outline.path))
    elif not text.strip():
        return
    elif "Title" in styles.split()[:2] and not content.title:
        content.title = squeeze(text)
    elif get_local_name(paragraph) == "h":
        outline.enter(int(get_attribute(paragraph, "outline-level") or 1), squeeze(text))
    else:
        is_item = get_local_name(paragraph.getparent()) == "list-item"
        content.blocks.append(Block(text, "item" if is_item else "text", outline.path))


def _read_margins(reader: TextReader) -> Iterator[Block]:
    """Yield the lines of the page headers and footers, other than those that number the pages."""
    for margin in reader.common.iter("{*}header", "{*}footer", "{*}header-first", "{*}footer-first"):
        for line in margin.iter("{*}p") if get_attribute(margin, "display") != "false" else ():
            if line.find(".//{*}page-number") is None:
                place = "page " + get_local_name(margin).removesuffix("-first")
                yield from mark_tabs([Block(reader.read(line), place=place)])


def _read_table(table: Element, reader: TextReader) -> Iterator[Block]:
    rows = [row for row in table.iter("{*}table-row") if next(row.iterancestors("{*}table")) is table]
    spans: dict[tuple[int, int], int] = {}  # how wide the cell is that covers each place from above
    grid: list[list[Cell]] = []
    for number, row in enumerate(rows):
        grid.append([])
        cells = (cell for cell in row for _ in range(min(count_cells(cell, "columns-repeated"), 100)))
        for column, cell in enumerate(cells):
            if get_local_name(cell) == "table-cell":
                across, down = count_cells(cell, "columns-spanned"), min(count_cells(cell, "rows-spanned"), len(rows))
                spans |= {(below, column): across for below in range(number + 1, number + down)}
                grid[-1].append(Cell(read_cell(cell, reader), across))
            elif (number, column) in spans:
                grid[-1].append(Cell(DITTO, spans[number, column]))
    marked = {at for at, row in enumerate(rows) if get_local_name(row.getparent()) == "table-header-rows"}
    return read_table(grid, marked)


def count_cells(element: Element, name: str) -> int:
    return int(get_attribute(element, f"number-{name}") or 1)


def _read_drawn(element: Element, reader: TextReader) -> Iterator[Block]:
    """Yield a chart's titles and data; or a formula or a form's field, unless a paragraph has shown it."""
    chart = reader.read_object(element).find("{*}body/{*}chart") if get_local_name(element) == "object" else None
    if chart is None:
        yield from (
            [Block(reader.read_sign(element))] if next(element.iterancestors("{*}p", "{*}h"), None) is None else ()
        )
        return
    for title in chart.iter("{*}title", "{*}subtitle"):
        yield Block(" ".join(title.itertext()))
    shares = {get_attribute(each, "name") for each in chart.getroottree().iter("{*}percentage-style")}
    codes = {
        get_attribute(each, "name"): get_attribute(each, "data-style-name")
        for each in chart.getroottree().iter("{*}style")
    }
    is_share = {codes.get(get_attribute(each, "style-name")) in shares for each in chart.iter("{*}series")} == {True}
    rows = [
        [Cell(_read_point(cell, "0.##%" if is_share else "")) for cell in row] for row in chart.iter("{*}table-row")
    ]
    yield from read_table(rows, {0})


def _read_point(cell: Element, code: str) -> str:
    value = get_attribute(cell, "value")
    return "" if value == "NaN" else format_number(float(value), code) if value else cell.findtext("{*}p") or ""


def _read_slides(slides: list[Element], reader: TextReader) -> Content:
    content = Content([])
    for number, slide in enumerate(slides, 1):
        if reader.get_properties(get_attribute(slide, "style-name")).get("drawing-page-visibility") == "hidden":
            content.omissions.append(f"slide {number} is hidden")
            continue
        title = " ".join(read_cell(each, reader) for each in slide if get_attribute(each, "class") == "title")
        notes = read_content(slide.iterfind("{*}notes/*"), reader).blocks
        add_slide(content, number, title, order_boxes([_read_shape(shape, reader) for shape in slide]), notes)
    return content


def _read_shape(shape: Element, reader: TextReader) -> Box:
    if get_local_name(shape) == "g" and (boxes := [_read_shape(each, reader) for each in shape if each.attrib]):
        left, top = min(box.left for box in boxes), min(box.top for box in boxes)
        right, bottom = max(box.left + box.width for box in boxes), max(box.top + box.height for box in boxes)
        return Box(left, top, right - left, bottom - top, order_boxes(boxes))
    left, top, width, height = (_parse_length(get_attribute(shape, name)) for name in ("x", "y", "width", "height"))
    content = read_content([shape], reader)
    return Box(left, top, width, height, content.blocks)


def _parse_length(length: str) -> float:
    return float(length[:-2]) * _MILLIMETRES[length[-2:]] if length[-2:] in _MILLIMETRES else 0
