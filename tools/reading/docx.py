"""Word documents. Read with lxml, since Word libraries lose tracked changes, notes or formulas."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from domain.errors import UnreadableError
from domain.source import PassageKind
from domain.text import squeeze
from tools.reading.archives import get_attribute, open_archive, parse_part
from tools.reading.content import Block, Content, Outline, Raw, format_subscript, format_superscript
from tools.reading.elements import Element, get_local_name
from tools.reading.maths import format_office_math
from tools.reading.tables import DITTO, Cell, Table, is_header_row

_LONGEST_SCRIPT = 4
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CODE_STYLE = re.compile(r"code|preformatted|verbatim")


class _Style(NamedTuple):
    name: str = ""  # built-in names are English in every language's Word
    level: int | None = None
    listed: bool = False


def read(raw: Raw) -> Content:
    archive = open_archive(raw)
    main = next((name for name in archive.namelist() if re.fullmatch(r"word/document\d?\.xml", name)), None)
    if main is None:
        raise UnreadableError("it is not a Word document")
    names = (main, "word/styles.xml", "word/footnotes.xml", "word/endnotes.xml", "docProps/core.xml")
    body, styles, footnotes, endnotes, properties = (parse_part(archive, name) for name in names)
    for root in (body, footnotes, endnotes):  # tracked deletions, and the second copy of each text box
        etree.strip_elements(root, "{*}del", "{*}moveFrom", "{*}Fallback")
    definitions = {get_attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}
    known = {key: _resolve_style(style, definitions) for key, style in definitions.items()}
    content = _read_content(body, known)
    content.blocks += _read_content(footnotes, known).blocks + _read_content(endnotes, known).blocks
    content.title = (
        content.title or squeeze(properties.findtext("{*}title") or "") or _find_sole_heading(content.blocks)
    )
    return content


def _get_value(element: Element | None) -> str:
    return get_attribute(element, "val")


def _resolve_style(element: Element, definitions: dict[str, Element], depth: int = 0) -> _Style:
    parent = definitions.get(_get_value(element.find("{*}basedOn"))) if depth < 10 else None
    inherited = _Style() if parent is None else _resolve_style(parent, definitions, depth + 1)
    name = _get_value(element.find("{*}name")).lower()
    heading = re.fullmatch(r"heading (\d)", name)
    return _apply_overrides(
        _Style(name, int(heading[1]) - 1 if heading else inherited.level, inherited.listed), element
    )


def _apply_overrides(style: _Style, element: Element) -> _Style:
    """Return the style with the element's own outline level and list setting applied."""
    level, numbering = (_get_value(element.find(f"{{*}}pPr/{{*}}{path}")) for path in ("outlineLvl", "numPr/{*}numId"))
    if level.isdecimal():  # level 9 means body text, and list 0 means no list
        style = style._replace(level=int(level) if int(level) < 9 else None)
    return style._replace(listed=numbering != "0") if numbering else style


def _read_content(root: Element, styles: dict[str, _Style]) -> Content:
    content, outline = Content([]), Outline()
    for element in _iter_paragraphs_and_tables(root):
        if get_local_name(element) == "tbl":
            content.blocks += (row._replace(headings=outline.path) for row in _read_rows(element))
            continue
        style = _apply_overrides(styles.get(_get_value(element.find("{*}pPr/{*}pStyle")), _Style()), element)
        text = _read_paragraph(element)
        if (not text.strip() and _classify_style(style) != "code") or style.name.startswith("toc "):
            continue
        if style.name == "title" and not content.title:
            content.title = squeeze(text)
        elif style.level is not None:
            outline.enter(style.level, squeeze(text))
        else:
            _append(content.blocks, Block(text, _classify_style(style), outline.path))
    return content


def _iter_paragraphs_and_tables(element: Element) -> Iterator[Element]:
    for child in element:
        # A table of one column is a box of prose.
        is_table = get_local_name(child) == "tbl" and any(
            len(_list_children(row, "tc")) > 1 for row in _list_children(child, "tr")
        )
        if is_table or get_local_name(child) == "p":
            yield child
        if not is_table:
            yield from _iter_paragraphs_and_tables(child)


def _list_children(element: Element, name: str) -> list[Element]:
    """Return a table's rows or a row's cells, including those inside a content control."""
    return [
        each
        for child in element
        for each in ([child] if get_local_name(child) == name else child.iterfind(f"{{*}}sdtContent/{{*}}{name}"))
    ]


def _read_rows(element: Element) -> Iterator[Block]:
    table, rows, has_begun = Table(), _list_children(element, "tr"), False
    for row in rows:
        cells = [Cell("")] * int(_get_value(row.find("{*}trPr/{*}gridBefore")) or 0) + list(
            map(_read_cell, _list_children(row, "tc"))
        )
        is_marked = row.find("{*}trPr/{*}tblHeader") is not None
        is_first = not has_begun and len(cells) > 1 and row is not rows[-1]
        is_header = len(cells) > 1 and (is_marked or (is_first and is_header_row([cell.text for cell in cells])))
        has_begun = has_begun or len(cells) > 1  # a title may run across the top
        yield table.row(
            (cell._replace(text="") if is_header and cell.text == DITTO else cell for cell in cells), is_header
        )


def _read_cell(cell: Element) -> Cell:
    merge = cell.find("{*}tcPr/{*}vMerge")
    text = (
        DITTO
        if merge is not None and _get_value(merge) != "restart"
        else " ".join(map(_read_paragraph, cell.iter("{*}p")))
    )
    return Cell(text, int(_get_value(cell.find("{*}tcPr/{*}gridSpan")) or 1))


def _classify_style(style: _Style) -> PassageKind:
    if _CODE_STYLE.search(style.name):
        return "code"
    return "item" if style.listed or style.name.startswith(("list bullet", "list number")) else "text"


def _append(blocks: list[Block], block: Block) -> None:
    """Append a block, joining it to the previous one if both are code. Word makes each line of code a paragraph."""
    if blocks and blocks[-1].kind == block.kind == "code" and blocks[-1].headings == block.headings:
        block = block._replace(text=f"{blocks.pop().text}\n{block.text}")
    blocks.append(block)


def _read_paragraph(paragraph: Element) -> str:
    runs = (
        run for run in paragraph.iter("{*}r", "{*}oMath") if next(run.iterancestors("{*}p", "{*}oMath")) is paragraph
    )
    return "".join(format_office_math(run) if get_local_name(run) == "oMath" else _read_run(run) for run in runs)


def _read_run(run: Element) -> str:
    text = "".join(
        (each.text or "") if get_local_name(each) == "t" else _SIGNS.get(get_local_name(each), "") for each in run
    )
    if not text.strip():
        return text
    hidden, struck = (run.find(f"{{*}}rPr/{{*}}{name}") for name in ("vanish", "strike"))
    if hidden is not None and _get_value(hidden) not in ("0", "false"):
        return ""
    if struck is not None and _get_value(struck) not in ("0", "false"):
        return f"~~{text}~~"
    position = _get_value(run.find("{*}rPr/{*}vertAlign"))
    if (rise := _get_value(run.find("{*}rPr/{*}position"))).strip("-0") and len(
        text
    ) <= _LONGEST_SCRIPT:  # moved by hand
        position = "subscript" if rise.startswith("-") else "superscript"
    return (
        format_superscript(text)
        if position == "superscript"
        else format_subscript(text)
        if position == "subscript"
        else text
    )


def _find_sole_heading(blocks: list[Block]) -> str:
    tops = {block.headings[0] for block in blocks if block.headings}
    return tops.pop() if len(tops) == 1 and blocks[0].headings else ""
