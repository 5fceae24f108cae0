"""An HTML tree as blocks. Every word stays, in its order, which trafilatura's own output does not promise."""

import re
from typing import TypeAlias

from lxml import etree

from domain.source import PassageKind
from domain.text import squeeze
from tools.reading.content import CELL_SEPARATOR, Block, Outline, lowered, raised

Element: TypeAlias = etree._Element

LEVELS = {f"h{level}": level for level in range(1, 7)}
_TERM_LEVEL = 10
_INLINE = "a abbr acronym b bdi big cite code em font i ins kbd mark nobr q samp small span strong time tt u var wbr"
_LISTS = ("ul", "ol", "dl")
_BLOCKS = frozenset(
    {*LEVELS, *_LISTS, "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details"}
    | {"div", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main", "nav", "p"}
    | {"pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr"}
)
_BOX_LABEL = re.compile(r"(?i)(note|tip|hint|warning|caution|important|attention|danger):?")
_LONGEST_ROW = 1500
_LONGEST_HEADING = 300


def blocks_of(root: Element) -> list[Block]:
    """Flattens the tree's inline elements as it goes."""
    for element in reversed(list(root.iter("sup", "sub"))):
        text = "".join(element.itertext())
        element.clear(keep_tail=True)
        element.text = text and (raised(text) if element.tag == "sup" else lowered(text))
    for element in root.iter("del", "s", "strike"):  # a struck price or claim must not read as current
        text = "".join(element.itertext())
        element.clear(keep_tail=True)
        element.text = f"~~{text}~~" if text.strip() else text
    for inner in reversed(root.xpath(".//dt/dt | .//dt/dd | .//dd/dd | .//dd/dt")):  # libxml2 nests those left unclosed
        inner.getparent().addnext(inner)
    etree.strip_tags(root, "sup", "sub", *_INLINE.split())
    walk = _Walk()
    walk.block(root)
    return walk.blocks


def text_of(element: Element, line_break: str = " ") -> str:
    parts = [element.text or ""]
    for child in element:
        gap = line_break if child.tag == "br" or child.tag in _BLOCKS else ""
        parts += ["" if child.tag == "br" or line_break == "\n" else gap, text_of(child, line_break), gap]
        parts.append(child.tail or "")
    return "".join(parts)


def _cell_text(cell: Element) -> str:
    """On one line, with a mark between paragraphs that end without one."""
    for paragraph in cell.findall("p")[:-1]:
        if len(paragraph) == 0 and (text := (paragraph.text or "").rstrip()) and text[-1] not in ".:;,!?":
            paragraph.text = text + ";"
    return squeeze(text_of(cell))


def _is_data_row(row: Element) -> bool:
    """Old pages lay out whole articles with tables."""
    if next(row.iter("table", "pre", *LEVELS), None) is not None:
        return False
    if any(text.strip() for text in row.xpath("text()")):  # words outside the cells
        return False
    if len(row) < 2 and not _has_header(row):
        return False
    return len(row.findall(".//br")) < 6 and len(squeeze("".join(row.itertext()))) <= _LONGEST_ROW


def _has_header(row: Element) -> bool:
    first = next(next(row.iterancestors("table"), row).iter("tr"))
    return first.find("th") is not None


class _Walk:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.outline = Outline()
        self.parts: list[str] = []
        self.kind: PassageKind = "text"
        self.label = ""  # of a "Note" box; it opens the next passage rather than a section
        self.terms = 0  # how many definitions enclose this point

    def add(self, text: str, kind: PassageKind) -> None:
        if not text:
            return
        if kind == "text" and not self.label and _BOX_LABEL.fullmatch(text):
            self.label = text.rstrip(":")
            return
        if self.label and kind == "text":
            text = f"{self.label}: {text}"
        elif self.label:
            self.blocks.append(Block(f"{self.label}:", "text", self.outline.path))
        self.label = ""
        self.blocks.append(Block(text, kind, self.outline.path))

    def flush(self) -> None:
        if self.parts:
            self.add(squeeze("".join(self.parts)), self.kind)
            self.parts = []

    def children(self, element: Element) -> None:
        if element.text:
            self.parts.append(element.text)
        for child in element:
            if child.tag in _BLOCKS:
                self.block(child)
            elif child.tag == "br":
                self.line_break(child)
            else:
                self.children(child)
            if child.tail:
                self.parts.append(child.tail)

    def line_break(self, element: Element) -> None:
        following = element.getnext()
        if following is not None and following.tag == "br" and not (element.tail or "").strip():
            self.flush()
        else:
            self.parts.append(" ")

    def block(self, element: Element) -> None:
        self.flush()
        if element.tag in LEVELS:
            self.heading(squeeze(text_of(element)), LEVELS[element.tag])
        elif element.tag == "pre":
            self.add(text_of(element, "\n").rstrip().lstrip("\n"), "code")
        elif element.tag == "dl":
            self.definitions(element)
        elif element.tag == "tr" and _is_data_row(element):
            cells = [_cell_text(cell) for cell in element]
            self.add(squeeze(CELL_SEPARATOR.join(cells)) if any(cells) else "", "row")
        else:
            self.container(element)

    def container(self, element: Element) -> None:
        kind, headings = self.kind, self.outline.open
        self.kind = "item" if element.tag == "li" else kind
        self.children(element)
        self.flush()
        self.kind = kind
        if element.tag in ("aside", "blockquote", "details", "figure"):
            self.outline.open = headings

    def heading(self, text: str, level: int) -> None:
        is_prose = len(text) > (_LONGEST_HEADING // 3 if text.endswith(".") else _LONGEST_HEADING)
        if is_prose or (level > 1 and _BOX_LABEL.fullmatch(text)):
            self.add(text, "text")
        elif text:
            self.label = ""
            self.outline.enter(level + _TERM_LEVEL * self.terms, text)

    def definitions(self, element: Element) -> None:
        terms: list[str] = []
        headings = self.outline.open
        self.add(squeeze(element.text or ""), self.kind)
        for child in element.xpath("*[not(self::div and dt)] | div[dt]/*"):  # a term and its definition may share a div
            if child.tag == "dt":
                terms.append(squeeze(text_of(child)))
            else:
                self.definition(", ".join(filter(None, terms)), child)
                terms = []
            self.add(squeeze(child.tail or ""), self.kind)
        self.outline.open = headings
        for term in terms:
            self.add(term, "item")

    def definition(self, term: str, element: Element) -> None:
        self.terms += 1
        if term:
            self.outline.enter(_TERM_LEVEL * self.terms, term)
        before = len(self.blocks)
        self.block(element)
        if len(self.blocks) == before:
            self.add(term, "item")
        self.terms -= 1
