"""The paper, styles and list definitions of a Word export."""

from typing import Any

from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement
from docx.shared import Cm, Pt, RGBColor

Xml = Any  # lxml has no types
INDENT = 20  # points for each level of a list or quotation


def element(tag: str, *children: Xml, **attributes: object) -> Xml:
    """Return a new XML element. Names without a prefix are in WordprocessingML's namespace."""
    named = {qn(name if ":" in name else f"w:{name}"): str(value) for name, value in attributes.items()}
    made = OxmlElement(f"w:{tag}", named)
    made.extend(children)
    return made


def set_up(document: Document) -> None:
    section = document.sections[0]
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = Cm(2.4)
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(element("fldSimple", element("r"), instr="PAGE"))

    styles: Any = document.styles
    styles["Normal"].paragraph_format.space_after = Pt(6)
    styles["Subtitle"].font.size, styles["Subtitle"].font.italic = Pt(10), False
    styles["Quote"].font.italic = False  # or a mark such as (adapted) would not stand out
    styles["Quote"].element.get_or_add_pPr().append(
        element("pBdr", element("left", val="single", sz=12, space=8, color="BFBFBF"))
    )
    code, note = (styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, builtin=name != "Code") for name in _PARAGRAPHS)
    code.element.get_or_add_pPr().append(element("shd", val="clear", color="auto", fill="F3F3F3"))
    for style, space in ((code, 6), (note, 2)):
        style.base_style, style.font.size = styles["Normal"], Pt(9)
        style.paragraph_format.line_spacing, style.paragraph_format.space_after = 1, Pt(space)
    literal, link, mark = (
        styles.add_style(name, WD_STYLE_TYPE.CHARACTER, builtin=name != "Inline Code") for name in _CHARACTERS
    )
    code.font.name = literal.font.name = "Courier New"
    link.font.color.rgb, mark.font.superscript = RGBColor(0x1A, 0x4F, 0x8B), True


_PARAGRAPHS = ("Code", "Footnote Text")
_CHARACTERS = ("Inline Code", "Hyperlink", "Footnote Reference")


def add_list(document: Document, start: int | None, depth: int) -> int:
    """Define a new bulleted or numbered list and return its id, so that each list counts from its own start."""
    numbering: Xml = document.part.numbering_part.element
    definition = 1 + max(map(int, numbering.xpath("w:abstractNum/@w:abstractNumId")))
    level = element(
        "lvl",
        element("start", val=1 if start is None else start),
        element("numFmt", val="bullet" if start is None else "decimal"),
        element("lvlText", val="•" if start is None else "%1."),
        element("pPr", element("ind", left=Pt(INDENT * depth).twips, hanging=Pt(INDENT).twips)),
        ilvl=0,
    )
    numbering.xpath("w:abstractNum")[-1].addnext(element("abstractNum", level, abstractNumId=definition))
    return int(numbering.add_num(definition).numId)
