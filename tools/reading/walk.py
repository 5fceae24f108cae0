"""Turns an HTML tree into blocks. Every word stays, in its order, which trafilatura does not promise."""

import re

from domain.source import PassageKind
from domain.text import squeeze
from tools.reading.content import Block, Outline, strip_blank_lines
from tools.reading.elements import Element
from tools.reading.inline import BLOCKS, LEVELS, NUMBER, extract_text, flatten, list_links
from tools.reading.tables import Cell, Table

_TERM_LEVEL = 10
_BOX_LABEL = re.compile(r"(?i)(note|tip|hint|warning|caution|important|attention|danger):?")
_BOXES = frozenset(
    {"note", "tip", "hint", "warning", "caution", "important", "danger", "callout", "alert", "admonition"}
    | {"admonitionblock", "sidebar", "sidebarblock"}
)
_TITLES = frozenset({"title", "admonition-title", "sidebar-title", "callout-title"})
_LONGEST_ROW = 1500
_LONGEST_HEADING = 300


def extract_blocks(root: Element, outline: Outline | None = None) -> list[Block]:
    """Return an HTML tree's text as blocks, changing the tree. `outline` carries on an earlier tree's headings."""
    flatten(root)
    walk = _Walk(outline or Outline())
    walk.read_block(root)
    walk.end_label()
    return walk.blocks


def _read_cell(cell: Element) -> Cell:
    """Return a table cell as one line, with a semicolon after each inner paragraph that ends without punctuation."""
    for paragraph in cell.findall("p")[:-1]:
        if (text := squeeze(extract_text(paragraph))) and text[-1] not in ".:;,!?":
            paragraph.clear(keep_tail=True)
            paragraph.text = text + ";"
    spans = (cell.get(name, "") for name in ("colspan", "rowspan"))
    return Cell(extract_text(cell), *(int(span[:4]) if span.isdecimal() else 1 for span in spans))


def _is_header(row: Element) -> bool:
    named = [cell for cell in row if extract_text(cell).strip()]
    if len(named) == 1 and named[0].get("colspan", "1") != "1" and len(row) == 1:  # a title across the table
        return False
    return bool(named) and (row.getparent().tag == "thead" or all(cell.tag == "th" for cell in row if cell in named))


def _is_data_row(row: Element, is_headed: bool) -> bool:
    """Return whether a table row holds data. Old pages also use tables to lay out whole articles."""
    if next(row.iter("table", "pre", *LEVELS), None) is not None:
        return False
    if any(text.strip() for text in row.xpath("text()")):  # words outside the cells
        return False
    if is_headed:
        return True
    return len(row) > 1 and len(row.findall(".//br")) < 6 and len(squeeze("".join(row.itertext()))) <= _LONGEST_ROW


def _is_box(element: Element, classes: list[str]) -> bool:
    """Return whether the element is a note or sidebar. One with sections of its own does not count."""
    is_named = element.tag == "aside" or element.get("role") == "note" or not _BOXES.isdisjoint(classes)
    return is_named and element.find(".//h1") is None and len(list(element.iter(*LEVELS))) < 2


def _format_label(text: str) -> str:
    return text if text.endswith((":", ".", "?", "!")) else text + ":"


class _Walk:
    def __init__(self, outline: Outline) -> None:
        self.blocks: list[Block] = []
        self.outline = outline
        self.parts: list[str] = []
        self.kind: PassageKind = "text"
        self.label = ""  # of a "Note" box; it opens the next passage rather than a section
        self.terms = 0  # how many definitions enclose this point
        self.box: int | None = None  # inside a box: the number of blocks before it
        self.links: list[str] = []
        self.numbers: list[str] = []  # of the numbered list items that enclose this point
        self.table = Table()

    def add(self, text: str, kind: PassageKind, columns: tuple[str, ...] = ()) -> None:
        if not text:
            return
        if kind == "text" and not self.label and _BOX_LABEL.fullmatch(text):
            self.label = text
            return
        if self.label and kind in ("text", "item"):
            text, self.label = f"{_format_label(self.label)} {text}", ""
        self.end_label()
        place = "item " + ".".join(self.numbers) if self.numbers else ""
        self.blocks.append(Block(text, kind, self.outline.path, place=place, links=tuple(self.links), columns=columns))
        self.links = []

    def end_label(self) -> None:
        """Add the pending box label, such as "Note", as a block of its own, because no prose followed it."""
        if self.label:
            self.blocks.append(Block(_format_label(self.label), "text", self.outline.path))
        self.label = ""

    def flush(self) -> None:
        if self.parts:
            self.add(squeeze("".join(self.parts)), self.kind)
        self.parts, self.links = [], []

    def read_children(self, element: Element) -> None:
        if element.text:
            self.parts.append(element.text)
        for child in element:
            if child.tag in BLOCKS:
                self.read_block(child)
            elif child.tag == "br":
                self.read_line_break(child)
            else:
                self.links += [child.get("href")] if child.tag == "a" and child.get("href") else []
                self.read_children(child)
            if child.tail:
                self.parts.append(child.tail)

    def read_line_break(self, element: Element) -> None:
        following = element.getnext()
        if following is not None and following.tag == "br" and not (element.tail or "").strip():
            self.flush()
        else:
            self.parts.append(" ")

    def read_block(self, element: Element) -> None:
        self.flush()
        tag, classes = element.tag, element.get("class", "").split()
        opens_box = self.box == len(self.blocks) and not self.label
        if opens_box and (tag in LEVELS or not _TITLES.isdisjoint(classes)):
            self.label = squeeze(extract_text(element))
        elif tag in LEVELS:
            self.read_heading(squeeze(extract_text(element)), LEVELS[tag])
        elif tag == "pre":
            self.add(strip_blank_lines(extract_text(element, "\n")), "code")
        elif tag == "dl":
            self.read_definitions(element)
        elif tag != "tr" or not self.read_row(element):
            self.read_container(element, _is_box(element, classes))

    def read_row(self, element: Element) -> bool:
        """Add a table row as a block and return True, or return False if it only serves the layout."""
        if self.box == len(self.blocks) and (
            self.label or any(_BOX_LABEL.fullmatch(squeeze(extract_text(c))) for c in element)
        ):
            return False
        is_header = _is_header(element)
        if not _is_data_row(element, is_header or bool(self.table.columns)):
            return False
        self.links = list_links(element)
        row = self.table.row(map(_read_cell, element), is_header)
        self.add(row.text, "row", row.columns)
        return True

    def read_container(self, element: Element, is_box: bool) -> None:
        outer = self.kind, self.box, self.numbers, self.table
        headings = self.outline.open
        self.box = len(self.blocks) if is_box else self.box
        if element.tag == "li":
            self.kind = "item"
            self.numbers = [*self.numbers, element.get(NUMBER)] if element.get(NUMBER) else self.numbers
        elif element.tag == "table":
            self.table = Table()
        self.read_children(element)
        self.flush()
        if is_box:
            self.end_label()
        self.kind, self.box, self.numbers, self.table = outer
        if is_box or element.tag in ("aside", "blockquote", "details", "figure"):
            self.outline.open = headings

    def read_heading(self, text: str, level: int) -> None:
        is_prose = len(text) > (_LONGEST_HEADING // 3 if text.endswith(".") else _LONGEST_HEADING)
        if is_prose or (level > 1 and _BOX_LABEL.fullmatch(text)):
            self.add(text, "text")
        elif text:
            self.end_label()
            self.outline.enter(level + _TERM_LEVEL * self.terms, text)

    def read_definitions(self, element: Element) -> None:
        terms: list[str] = []
        headings = self.outline.open
        self.add(squeeze(element.text or ""), self.kind)
        for child in element.xpath("*[not(self::div and dt)] | div[dt]/*"):  # a term and its definition may share a div
            if child.tag == "dt":
                terms.append(squeeze(extract_text(child)))
            else:
                self.read_definition(", ".join(filter(None, terms)), child)
                terms = []
            self.add(squeeze(child.tail or ""), self.kind)
        self.outline.open = headings
        for term in terms:
            self.add(term, "item")

    def read_definition(self, term: str, element: Element) -> None:
        self.terms += 1
        if term:
            self.outline.enter(_TERM_LEVEL * self.terms, term)
        before = len(self.blocks)
        self.read_block(element)
        if len(self.blocks) == before:
            self.add(term, "item")
        self.terms -= 1
