"""A page as paragraphs, lists, tables and footnotes, which the Word and PDF writers set on paper."""

import base64
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, Literal
from urllib.parse import unquote

from lxml import html
from pydantic import BaseModel

from features.exports.plots import DATA

Element = Any  # lxml has no types
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_STYLES = {"strong": "bold", "mark": "bold", "em": "italic", "code": "code", "s": "struck"}
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = (*_HEADINGS, "p", "pre", "blockquote", "ul", "ol", "table", "div", "section", "hr")


class Span(BaseModel):
    text: str = ""
    bold: bool = False
    italic: bool = False
    code: bool = False
    struck: bool = False
    raised: bool = False
    link: str = ""
    target: int = 0  # the bookmark of the heading that it links to
    footnote: int = 0  # the number of the footnote that it refers to, in place of any text
    repeated: bool = False  # that footnote has been referred to before


class Paragraph(BaseModel):
    kind: Literal["paragraph"] = "paragraph"
    spans: list[Span]
    heading: int = 0  # its level
    bookmark: int = 0  # of a heading: its number among the headings
    leads: bool = False  # it stays on the same page as what follows


class Code(BaseModel):
    kind: Literal["code"] = "code"
    text: str


class Quote(BaseModel):
    kind: Literal["quote"] = "quote"
    blocks: list["Block"]


class Items(BaseModel):
    kind: Literal["items"] = "items"
    start: int | None  # None for bullets
    items: list[list["Block"]]


class Table(BaseModel):
    kind: Literal["table"] = "table"
    rows: list[list[list[Span]]]  # the first is the header


class Picture(BaseModel):
    kind: Literal["picture"] = "picture"
    png: list[int]  # its bytes, as Typst can read them from JSON


Block = Picture | Paragraph | Code | Quote | Items | Table


class Layout(BaseModel):
    title: str
    subtitle: str
    blocks: list[Block]
    footnotes: list[list[Span]]  # in the order of their numbers, from 1


def lay_out(title: str, subtitle: str, markup: str) -> Layout:
    """Parse a page's HTML into blocks and footnotes for Word and PDF, so that every format reads Markdown alike."""
    reader = _Reader(html.fragment_fromstring(_replace_unprintable(markup), create_parent="div"))
    blocks = list(reader.blocks(reader.root))
    return Layout(
        title=_replace_unprintable(title),
        subtitle=_replace_unprintable(subtitle),
        blocks=blocks,
        footnotes=reader.footnotes,
    )


def _replace_unprintable(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


class _Reader:
    def __init__(self, root: Element) -> None:
        self.root = root
        self.footnotes: list[list[Span]] = []
        self._numbers: dict[str, int] = {}
        self._definitions = {f"#{item.get('id')}": item for item in root.xpath("*[@class='footnotes']/ol/li")}
        for section in root.find_class("footnotes"):
            section.drop_tree()
        self._bookmarks: dict[Element, int] = {}
        self._targets: dict[str, int] = {}
        for number, heading in enumerate((each for each in root.iter(*_HEADINGS) if each.text_content().strip()), 1):
            self._bookmarks[heading] = number
            self._targets.setdefault(f"#{heading.get('id')}", number)

    def blocks(self, parent: Element) -> Iterator[Block]:
        """Yield the blocks inside an HTML element. Loose text, as in a tight list's item, becomes a paragraph."""
        loose = _make_spans(parent.text, Span())
        for child in parent:
            if child.tag in (*_BLOCKS, "img"):
                yield from _make_paragraph(loose)
                yield from self._read_block(child)
                loose = []
            else:
                loose += self._read_spans(child, Span())
            loose += _make_spans(child.tail, Span())
        yield from _make_paragraph(loose)

    def _read_block(self, element: Element) -> Iterator[Block]:
        if element.tag in _HEADINGS:  # the title is the page's only first level
            level, bookmark = max(1, _HEADINGS.index(element.tag)), self._bookmarks.get(element, 0)
            yield from _make_paragraph(self._read_spans(element, Span()), heading=level, bookmark=bookmark)
        elif element.tag == "p":
            is_title = "callout-title" in element.classes
            yield from _make_paragraph(self._read_spans(element, Span(bold=is_title)), leads=is_title)
            yield from (block for image in element.iter("img") for block in self._read_block(image))
        elif element.tag == "img":
            yield Picture(png=list(base64.b64decode(element.get("src").removeprefix(DATA))))
        elif element.tag == "pre":
            yield Code(text=element.text_content().removesuffix("\n"))
        elif element.tag == "blockquote":
            yield Quote(blocks=list(self.blocks(element)))
        elif element.tag in ("ul", "ol"):
            start = int(element.get("start", 1)) if element.tag == "ol" else None
            yield Items(start=start, items=[list(self.blocks(item)) for item in element])
        elif element.tag == "table":
            rows = [[self._read_cell(cell) for cell in row] for row in element.iter("tr")]
            yield Table(rows=rows)
        else:
            yield from self.blocks(element)

    def _read_cell(self, cell: Element) -> list[Span]:
        return _separate_marks(self._read_spans(cell, Span(bold=cell.tag == "th")))

    def _read_spans(self, element: Element, style: Span, in_footnote: bool = False) -> list[Span]:
        address = element.get("href", "")
        if address in self._definitions and not in_footnote:
            return [self._cite_footnote(address)]
        if element.tag in ("br", "input"):  # an input is a task's box
            return [Span(text="\n" if element.tag == "br" else "☒" if element.get("checked") else "☐")]
        changes: dict[str, object] = {_STYLES[element.tag]: True} if element.tag in _STYLES else {}
        changes |= {"link": address} if address.lower().startswith(("http://", "https://", "mailto:")) else {}
        changes |= {"target": self._targets.get(unquote(address), style.target)}
        style = style.model_copy(update=changes)
        spans = _make_spans(element.text, style)
        for child in element:
            spans += self._read_spans(child, style, in_footnote) + _make_spans(child.tail, style)
        return spans

    def _cite_footnote(self, address: str) -> Span:
        if repeated := address in self._numbers:
            return Span(footnote=self._numbers[address], repeated=repeated)
        self.footnotes.append(_trim_spans(self._read_spans(self._definitions[address], Span(), in_footnote=True)))
        return Span(footnote=self._numbers.setdefault(address, len(self.footnotes)))


def _make_spans(text: str | None, style: Span) -> list[Span]:
    """Return the text as one span in this style, with line ends as spaces; no span if it is empty."""
    return [style.model_copy(update={"text": text.replace("\n", " ")})] if text else []


def _make_paragraph(spans: list[Span], heading: int = 0, bookmark: int = 0, leads: bool = False) -> Iterator[Paragraph]:
    if spans := _trim_spans(spans):
        yield Paragraph(spans=_separate_marks(spans), heading=heading, bookmark=bookmark, leads=leads)


def _separate_marks(spans: list[Span]) -> list[Span]:
    """Return the spans with commas between adjacent footnote marks, and brackets around marks after a digit.

    Otherwise footnotes 1 and 2 would read as 12, and footnote 5 after 10 as a power.
    """
    done: list[Span] = []
    for are_marks, run in groupby(spans, lambda span: bool(span.footnote)):
        if not are_marks:
            done += run
            continue
        marks = [span for mark in run for span in (Span(text=",", raised=True), mark)][1:]
        after_digit = done and done[-1].text[-1:].isdigit()
        done += [Span(text="\xa0[", raised=True), *marks, Span(text="]", raised=True)] if after_digit else marks
    return done


def _trim_spans(spans: list[Span]) -> list[Span]:
    """Return the spans without blank ones at either end, and without spaces at the start of a line."""
    kept = [place for place, span in enumerate(spans) if span.footnote or span.text.strip()]
    spans = spans[kept[0] : kept[-1] + 1] if kept else []
    for previous, span in zip([None, *spans], spans, strict=False):
        if (previous is None or previous.text == "\n") and not span.code:
            span.text = span.text.lstrip(" ")
    return spans
