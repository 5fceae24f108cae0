"""PowerPoint presentations: each slide's text, tables, chart data and speaker's notes, under its title."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import groupby
from typing import Any

from pptx import Presentation
from pptx.shapes.group import GroupShape

from tools.reading.archives import open_archive
from tools.reading.content import Block, Content, Raw, format_subscript, format_superscript, prefix_place
from tools.reading.elements import Element, get_local_name
from tools.reading.maths import format_office_math
from tools.reading.sheets import format_value
from tools.reading.tables import DITTO, read_grid

_FURNITURE = ("SLIDE_NUMBER", "FOOTER", "HEADER", "DATE")
_FIXED_WIDTH = ("courier", "consolas", "mono", "menlo")


def read(raw: Raw) -> Content:
    open_archive(raw)
    content = Content([])
    for number, slide in enumerate(Presentation(BytesIO(raw.data)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            content.omissions.append(f"slide {number} is hidden")
            continue
        head = slide.shapes.title
        title = " ".join(block.text for block in _read_paragraphs(head.element)) if head is not None else ""
        body = list(_read_shapes(shape for shape in slide.shapes if shape != head))
        notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
        blocks = prefix_place(body or [Block(title)], f"slide {number}")  # a slide may say all in its title
        blocks += prefix_place(_read_paragraphs(notes.element), f"slide {number}, notes") if notes is not None else []
        content.blocks += (block._replace(headings=(title,)) for block in blocks)
        content.title = content.title or (title if number == 1 else "")
    return content


def _read_shapes(shapes: Iterable[Any]) -> Iterator[Block]:
    """Yield the shapes' blocks from the top of the slide down. The file lists them in the order they were drawn."""
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        role = shape.placeholder_format.type.name if shape.is_placeholder else ""
        if isinstance(shape, GroupShape):
            yield from _read_shapes(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from read_grid(
                [[_read_cell(cell) for cell in row.iterfind("{*}tc")] for row in shape.element.iter("{*}tr")]
            )
        elif getattr(shape, "has_chart", False):
            yield from _read_chart(shape.chart.element)
        elif role not in _FURNITURE:
            yield from _read_paragraphs(shape.element, is_list=role in ("BODY", "OBJECT"))


def _read_cell(cell: Element) -> str:
    return DITTO if cell.get("vMerge") in ("1", "true") else " ".join(map(_read_text, cell.iter("{*}p")))


def _read_chart(chart: Element) -> Iterator[Block]:
    """Yield a chart's title, and its data as table rows. It reads the XML, as python-pptx refuses some charts."""

    def read_points(series: Element, *names: str) -> dict[str, str]:
        found = (point for name in names for point in series.iterfind(f"{{*}}{name}//{{*}}pt"))
        return {point.get("idx"): point.findtext("{*}v") or "" for point in reversed(list(found))}

    yield from (Block(_read_text(line)) for line in chart.iterfind("{*}chart/{*}title//{*}p"))
    for labels, group in groupby(chart.iter("{*}ser"), lambda series: read_points(series, "cat", "xVal")):
        columns = [(series.findtext("{*}tx//{*}v") or "", read_points(series, "val", "yVal")) for series in group]
        rows = [
            [labels[key], *(_format_number(values.get(key)) for _, values in columns)]
            for key in sorted(labels, key=int)
        ]
        yield from read_grid([["", *(name for name, _ in columns)], *rows]) if rows else ()


def _format_number(stored: str | None) -> str:
    try:
        return format_value(float(stored or ""))
    except ValueError:
        return stored or ""


def _read_paragraphs(shape: Element, is_list: bool = False) -> list[Block]:
    paragraphs = list(shape.iter("{*}p"))
    fonts = [font.get("typeface", "").lower() for font in shape.iterfind(".//{*}r/{*}rPr/{*}latin")]
    if fonts and sum(any(name in font for name in _FIXED_WIDTH) for font in fonts) == len(shape.findall(".//{*}r")):
        return [Block("\n".join(map(_read_text, paragraphs)), "code")]
    return [
        Block(_read_text(paragraph), "item" if is_list or paragraph.find("{*}pPr/{*}buChar") is not None else "text")
        for paragraph in paragraphs
    ]


def _read_text(paragraph: Element) -> str:
    return "".join(map(_read_run, paragraph))


def _read_run(run: Element) -> str:
    if get_local_name(run) in ("br", "m"):
        return format_office_math(run) or "\n"
    text, style = run.findtext("{*}t") or "", run.find("{*}rPr")
    if style is None or not text.strip():
        return text
    if style.get("strike", "noStrike") != "noStrike":
        return f"~~{text}~~"
    rise = float(style.get("baseline", "0").rstrip("%"))
    return format_superscript(text) if rise > 0 else format_subscript(text) if rise < 0 else text
