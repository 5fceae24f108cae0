"""OpenDocument texts and presentations. They are written out as HTML and then read as any page is."""

import re
import zipfile
from html import escape

from domain.errors import UnreadableError
from tools.reading.archives import get_attribute, open_archive, parse_part
from tools.reading.content import Block, Content, Raw, prefix_place
from tools.reading.elements import Element, get_local_name
from tools.reading.html import parse
from tools.reading.maths import format_mathml
from tools.reading.tables import is_header_row
from tools.reading.walk import extract_blocks

_TAGS = {"list-item": "li", "table": "table", "table-row": "tr", "text-box": "div"}
_SIGNS = {"tab": "\t", "line-break": "<br>"}
_LEFT_OUT = frozenset(
    {"annotation", "tracked-changes", "table-of-content", "alphabetical-index", "illustration-index", "table-index"}
    | {"note", "notes", "covered-table-cell", "title", "desc", "image", "forms", "hidden-text", "number"}
)
_FURNITURE = ("page-number", "footer", "header", "date-time")


def read(raw: Raw) -> Content:
    archive = open_archive(raw)
    root = parse_part(archive, "content.xml")
    if (body := root.find("{*}body")) is None:
        raise UnreadableError("it is not an OpenDocument file")
    writer = _Writer(
        archive,
        [*parse_part(archive, "styles.xml").iter("{*}style", "{*}list-style"), *root.iter("{*}style", "{*}list-style")],
    )
    content = Content([], parse_part(archive, "meta.xml").findtext(".//{*}title") or "")
    slides = body.findall("{*}presentation/{*}page")
    for number, slide in enumerate(slides, 1):
        title = " ".join("".join(each.itertext()) for each in slide if get_attribute(each, "class") == "title")
        blocks = prefix_place(writer.read_blocks(slide) or [Block(title)], f"slide {number}")
        blocks += prefix_place(writer.read_blocks(*slide.iterfind("{*}notes")), f"slide {number}, notes")
        content.blocks += (block._replace(headings=(title,)) for block in blocks)
        content.title = content.title or (title if number == 1 else "")
    if not slides:
        content.blocks = writer.read_blocks(body) + prefix_place(
            writer.read_blocks(*body.iter("{*}note-body")), "notes"
        )
        titles = (each for each in body.iter("{*}p") if "Title" in writer.list_style_names(each))
        content.title = next(("".join(each.itertext()) for each in titles), content.title)
    return content


class _Writer:
    """Converts OpenDocument elements to HTML, and that to blocks."""

    def __init__(self, archive: zipfile.ZipFile, styles: list[Element]) -> None:
        self._archive = archive
        self._styles = {get_attribute(style, "name"): style for style in styles}

    def read_blocks(self, *elements: Element) -> list[Block]:
        markup = "".join(map(self._render_children, elements)).replace(
            "</pre><pre>", "\n"
        )  # each line of code is a paragraph
        return extract_blocks(parse("<body>" + markup))

    def list_style_names(self, element: Element) -> list[str]:
        """Return the name of the element's style, and of the style that it is derived from."""
        name = get_attribute(element, "style-name")
        return [name, get_attribute(self._styles.get(name), "parent-style-name")]

    def _render_children(self, element: Element) -> str:
        parts = (self._render_element(child) + escape(child.tail or "") for child in element)
        return escape(element.text or "") + "".join(parts)

    def _render_element(self, element: Element) -> str:
        name = get_local_name(element)
        if name in _LEFT_OUT or get_attribute(element, "class") in ("title", *_FURNITURE):
            return ""
        if name == "s":
            return " " * min(int(get_attribute(element, "c") or 1), 200)
        if name == "object":
            formula = parse_part(self._archive, get_attribute(element, "href").removeprefix("./") + "/content.xml")
            return escape(format_mathml(formula)) if get_local_name(formula) == "math" else ""
        if name == "a":
            return f'<a href="{escape(get_attribute(element, "href"))}">{self._render_children(element)}</a>'
        if name == "table-cell":
            return self._render_cell(element)
        tag = _TAGS.get(name) or self._choose_tag(name, element)
        return _SIGNS.get(name) or f"<{tag}>{self._render_children(element)}</{tag}>"

    def _choose_tag(self, name: str, element: Element) -> str:
        own = self._styles.get(get_attribute(element, "style-name"))
        if name == "h":
            return f"h{min(int(get_attribute(element, 'outline-level') or 1), 6)}"
        if name == "p":
            return "pre" if re.search(r"(?i)preformatted|code", " ".join(self.list_style_names(element))) else "p"
        if name == "list":
            return (
                "ol" if own is not None and len(own) and get_local_name(own[0]) == "list-level-style-number" else "ul"
            )
        looks = own.find("{*}text-properties") if own is not None and name == "span" else None
        if get_attribute(looks, "text-line-through-style") not in ("", "none"):
            return "del"
        position = get_attribute(looks, "text-position")
        return "sub" if position.startswith(("sub", "-")) else "sup" if position[:1] not in ("", "0") else "span"

    def _render_cell(self, cell: Element) -> str:
        row = cell.getparent()
        is_first = row is next(next(row.iterancestors("{*}table")).iter("{*}table-row"))
        is_header = get_local_name(row.getparent()) == "table-header-rows" or (
            is_first and len(row) > 1 and is_header_row(["".join(each.itertext()) for each in row])
        )
        across, down, times = (
            int(get_attribute(cell, f"number-{name}") or 1)
            for name in ("columns-spanned", "rows-spanned", "columns-repeated")
        )
        tag = "th" if is_header else "td"
        return f'<{tag} colspan="{across}" rowspan="{down}">{self._render_children(cell)}</{tag}>' * min(times, 100)
