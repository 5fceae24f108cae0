"""A page as a Word file, with Word's own footnotes, numbered lists and styles."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.shared import Pt
from docx.text.paragraph import Paragraph as WordParagraph

from features.exports.layout import Block, Code, Items, Layout, Paragraph, Picture, Quote, Span, Table
from features.exports.word_styles import INDENT, Xml, add_list, element, set_up


@dataclass(frozen=True)
class _Place:
    depth: int = 0  # in lists and quotations
    style: str = "Normal"


def write_word(layout: Layout) -> bytes:
    writer = _Writer(layout)
    writer.add(layout.blocks, _Place())
    writer.document.save(file := BytesIO())
    return file.getvalue()


class _Writer:
    def __init__(self, layout: Layout) -> None:
        self.document, self._layout = docx.Document(), layout
        set_up(self.document)
        properties = self.document.core_properties
        properties.title, properties.author, properties.comments = layout.title[:255], "", ""
        properties.created = properties.modified = datetime.now(UTC)
        self._footnotes = _add_footnotes_part(self.document.part)
        self.document.add_paragraph(layout.title, "Title")
        if layout.subtitle:
            self.document.add_paragraph(layout.subtitle, "Subtitle")

    def add(self, blocks: list[Block], place: _Place) -> None:
        for block in blocks:
            match block:
                case Paragraph():
                    paragraph = self._add_paragraph(f"Heading {block.heading}" if block.heading else place.style, place)
                    paragraph.paragraph_format.keep_with_next = block.leads or None
                    self._write(paragraph, block.spans, self.document.part)
                    self._add_bookmark(paragraph, block.bookmark)
                case Code():
                    self._add_paragraph("Code", place).add_run(block.text)
                case Picture():
                    self._add_paragraph(place.style, place).add_run().add_picture(BytesIO(bytes(block.png)), Pt(360))
                case Quote():
                    self.add(block.blocks, _Place(place.depth + 1, "Quote"))
                case Items():
                    self._add_items(block, replace(place, depth=place.depth + 1))
                case Table():
                    self._add_table(block)

    def _add_paragraph(self, style: str, place: _Place) -> WordParagraph:
        paragraph = self.document.add_paragraph(style=style)
        paragraph.paragraph_format.left_indent = Pt(INDENT * place.depth) if place.depth else None
        return paragraph

    def _add_bookmark(self, paragraph: WordParagraph, number: int) -> None:
        if number:
            unique = len(self._layout.footnotes) + number  # the footnotes' bookmarks have the ids before it
            paragraph._p.get_or_add_pPr().addnext(element("bookmarkStart", id=unique, name=f"_Heading{number}"))
            paragraph._p.append(element("bookmarkEnd", id=unique))

    def _add_items(self, block: Items, place: _Place) -> None:
        number = add_list(self.document, block.start, place.depth)
        for item in block.items:
            paragraph = self.document.add_paragraph(style=place.style)
            numbering = element("numPr", element("ilvl", val=0), element("numId", val=number))
            paragraph._p.get_or_add_pPr().append(numbering)
            if item and isinstance(first := item[0], Paragraph):
                self._write(paragraph, first.spans, self.document.part)
                item = item[1:]
            self.add(item, place)

    def _add_table(self, block: Table) -> None:
        table = self.document.add_table(len(block.rows), len(block.rows[0]), "Table Grid")
        table.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))
        for row, cells in zip(table.rows, block.rows, strict=True):
            for cell, spans in zip(row.cells, cells, strict=True):
                self._write(cell.paragraphs[0], spans, self.document.part)
        self.document.add_paragraph()  # Word joins two tables that touch

    def _write(self, paragraph: WordParagraph, spans: list[Span], part: XmlPart) -> None:
        """Append the spans to the paragraph. Links are registered with `part`, the file part that holds it."""
        for span in spans:
            if span.footnote:
                paragraph._p.extend(
                    self._cross_reference(span.footnote) if span.repeated else self._add_footnote(span.footnote)
                )
                continue
            run = paragraph.add_run(span.text)
            run._r.style = "InlineCode" if span.code else "Hyperlink" if span.link or span.target else None
            run.bold, run.italic = span.bold or None, span.italic or None
            run.font.strike, run.font.superscript = span.struck or None, span.raised or None
            if span.link:
                target = part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
                paragraph._p.append(element("hyperlink", run._r, **{"r:id": target}))
            elif span.target:
                paragraph._p.append(element("hyperlink", run._r, anchor=f"_Heading{span.target}"))

    def _add_footnote(self, number: int) -> list[Xml]:
        """Add the footnote, and return the XML of its mark, inside a bookmark that later citations refer to."""
        text = element("p", element("pPr", element("pStyle", val="FootnoteText")), _make_mark(element("footnoteRef")))
        self._footnotes.element.append(element("footnote", text, id=number))
        spans = [Span(text=" "), *self._layout.footnotes[number - 1]]
        self._write(WordParagraph(text, self.document), spans, self._footnotes)
        return [
            element("bookmarkStart", id=number, name=f"_Ref{number}"),
            _make_mark(element("footnoteReference", id=number)),
            element("bookmarkEnd", id=number),
        ]

    def _cross_reference(self, number: int) -> list[Xml]:
        """Return the XML of a field that cites an earlier footnote again, and follows it when it is renumbered."""
        instruction, shown = element("instrText"), element("t")
        instruction.text, shown.text = rf"NOTEREF _Ref{number} \f \h", str(number)
        begin, middle, end = (element("fldChar", fldCharType=kind) for kind in ("begin", "separate", "end"))
        return [_make_mark(part) for part in (begin, instruction, middle, shown, end)]


def _make_mark(content: Xml) -> Xml:
    return element("r", element("rPr", element("rStyle", val="FootnoteReference")), content)


def _add_footnotes_part(main: Any) -> XmlPart:
    """Add the footnotes part that python-docx lacks, with the two separators that Word requires, and return it."""
    rules = [
        element("footnote", element("p", element("r", element(kind))), type=kind, id=number)
        for number, kind in ((-1, "separator"), (0, "continuationSeparator"))
    ]
    part = XmlPart(
        PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, element("footnotes", *rules), main.package
    )
    main.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    (compatibility,) = main.settings.element.xpath("w:compat")
    compatibility.addprevious(element("footnotePr", element("footnote", id=-1), element("footnote", id=0)))
    return part
