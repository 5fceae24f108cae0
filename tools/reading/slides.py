"""PowerPoint presentations: each slide's text, tables, chart data and speaker's notes, under its title."""

import zipfile
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

from pptx import Presentation
from pptx.shapes.group import GroupShape

from tools.reading.archives import get_attribute, list_related, open_archive
from tools.reading.content import Block, Content, Raw, add_slide
from tools.reading.drawings import read_drawn_table, read_graphics, read_paragraphs
from tools.reading.elements import Element
from tools.reading.placement import Box, order_boxes

_FURNITURE = ("SLIDE_NUMBER", "FOOTER", "HEADER", "DATE")


def read(raw: Raw) -> Content:
    archive, content = open_archive(raw), Content([])
    deck = Presentation(BytesIO(raw.data))
    names = {key: link.target_part.partname for key, link in deck.part.rels.items() if not link.is_external}
    keys = [entry.rId for entry in deck.element.iterfind("{*}sldIdLst/{*}sldId")]
    for number, (key, slide) in enumerate(zip(keys, deck.slides, strict=True), 1):  # `slides` renames their parts
        if slide.element.get("show") in ("0", "false"):
            content.omissions.append(f"slide {number} is hidden")
            continue
        _choose_alternatives(slide.element)
        head = slide.shapes.title
        title = " ".join(block.text for block in read_paragraphs(head.element)) if head is not None else ""
        shapes = (shape for shape in slide.shapes if shape != head)
        boxes = _read_shapes(shapes, archive, list_related(archive, names[key].lstrip("/")))
        body = order_boxes([box for box in boxes if _is_on_slide(box, deck)])
        notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
        add_slide(content, number, title, body, [] if notes is None else read_paragraphs(notes.element))
    return content


def _choose_alternatives(slide: Element) -> None:
    """Put the newest form of a shape in place of its alternatives, which python-pptx skips. Formulas come so."""
    for element in list(slide.iter("{*}AlternateContent")):
        parent = element.getparent()
        parent[parent.index(element) : parent.index(element) + 1] = element.findall("{*}Choice[1]/*")


def _is_on_slide(box: Box, deck: Any) -> bool:
    is_past = box.left > (deck.slide_width or box.left) or box.top > (deck.slide_height or box.top)
    return not is_past and box.left + box.width >= 0 and box.top + box.height >= 0


def _read_shapes(shapes: Iterable[Any], archive: zipfile.ZipFile, related: dict[str, str]) -> Iterator[Box]:
    for shape in shapes:
        element: Element = shape.element
        if element.find("*/{*}cNvPr") is None or get_attribute(element.find("*/{*}cNvPr"), "hidden") in ("1", "true"):
            continue
        role = shape.placeholder_format.type.name if shape.is_placeholder else ""
        blocks: list[Block] = []
        if isinstance(shape, GroupShape):
            blocks = order_boxes(list(_read_shapes(shape.shapes, archive, related)))
        elif getattr(shape, "has_table", False):
            blocks = list(read_drawn_table(element))
        elif role not in _FURNITURE:
            blocks = [*read_paragraphs(element, role in ("BODY", "OBJECT")), *read_graphics(element, archive, related)]
        yield Box(shape.left or 0, shape.top or 0, shape.width or 0, shape.height or 0, blocks)
