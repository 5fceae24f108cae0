"""Where a document's hyperlinks stand. A passage keeps only their targets, but a fact check needs their sentence."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from domain.addresses import find_addresses
from domain.decoding import decode
from tools.reading.content import Raw
from tools.reading.documents import WEB
from tools.reading.elements import Element
from tools.reading.formats import HTML, MARKDOWN, PDF, detect_format
from tools.reading.inline import BLOCKS

_BEFORE = 40  # characters
_XML = etree.XMLParser(resolve_entities=False)


class Hyperlink(NamedTuple):
    before: str  # the text of its paragraph that leads up to it
    label: str
    address: str


def list_hyperlinks(raw: Raw) -> list[Hyperlink]:
    """Return the web links of a Markdown, HTML, Word or PDF file in reading order. The file must be readable."""
    form = detect_format(raw, "")
    if form is MARKDOWN or form is HTML:
        from tools.reading import html, markdown

        text = decode(raw.data)
        found = _list_in_html(markdown.render_markdown(text) if form is MARKDOWN else html.parse(text))
    elif form is PDF:
        found = _list_in_pdf(raw.data)
    else:
        found = _list_in_word(raw.data) if form.module == "docx" else iter(())
    return [link for link in found if link.address.startswith(WEB)]


def _list_in_html(root: Element) -> Iterator[Hyperlink]:
    before = ""
    for event, element in etree.iterwalk(root, ("start", "end")):
        before = "" if element.tag in BLOCKS else before
        if event == "start" and element.tag == "a":
            yield Hyperlink(before, "".join(element.itertext()), element.get("href", "").strip())
        before = (before + ((element.text if event == "start" else element.tail) or ""))[-_BEFORE:]


def _list_in_word(data: bytes) -> Iterator[Hyperlink]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for part in filter(
            None, map(re.compile(r"word/(document|footnotes|endnotes)\.xml").fullmatch, archive.namelist())
        ):
            relations = f"word/_rels/{part[1]}.xml.rels"
            listed = etree.fromstring(archive.read(relations), _XML) if relations in archive.namelist() else ()
            targets = {each.get("Id"): each.get("Target", "") for each in listed}
            yield from _list_in_part(etree.fromstring(archive.read(part[0]), _XML), targets)


def _list_in_part(root: Element, targets: dict[str, str]) -> Iterator[Hyperlink]:
    """Yield the links of one part of a Word file. Word writes a link as an element, or as a field around its label."""
    before = code = label = ""
    for element in root.iter("{*}p", "{*}t", "{*}hyperlink", "{*}instrText", "{*}fldChar"):
        values = {etree.QName(name).localname: value for name, value in element.items()}
        match etree.QName(element).localname:
            case "p":
                before = ""
            case "t" if code:
                label += element.text or ""
            case "t":
                before = (before + (element.text or ""))[-_BEFORE:]
            case "hyperlink":
                yield Hyperlink(before, "".join(element.itertext("{*}t")), targets.get(values.get("id", ""), ""))
            case "instrText":
                code += element.text or ""
            case "fldChar" if values.get("fldCharType") == "end":
                if code.split()[:1] == ["HYPERLINK"]:
                    yield Hyperlink(before, label, "".join(find_addresses(code)[:1]))
                before, code, label = before + label, "", ""


def _list_in_pdf(data: bytes) -> Iterator[Hyperlink]:
    import ctypes

    import pypdfium2
    from pypdfium2 import raw as pdfium

    with pypdfium2.PdfDocument(data) as document:
        for page in document:
            text, position, link = page.get_textpage(), ctypes.c_int(0), pdfium.FPDF_LINK()
            while pdfium.FPDFLink_Enumerate(page, position, link):
                box, target = pdfium.FS_RECTF(), ctypes.create_string_buffer(4096)
                pdfium.FPDFLink_GetAnnotRect(link, box)
                pdfium.FPDFAction_GetURIPath(document, pdfium.FPDFLink_GetAction(link), target, len(target))
                (bottom, top), middle = sorted((box.bottom, box.top)), (box.bottom + box.top) / 2
                band = {"bottom": (bottom + middle) / 2, "top": (top + middle) / 2}  # clear of the lines around it
                before = text.get_text_bounded(left=0, right=box.left - 1, **band)[-_BEFORE:]
                label = text.get_text_bounded(left=box.left + 1, right=box.right - 1, **band)
                yield Hyperlink(before, label, target.value.decode(errors="replace"))
