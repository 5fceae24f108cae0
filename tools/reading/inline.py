"""The text of HTML elements, and the markup inside a line that changes its meaning."""

import re
from itertools import islice

from lxml import etree

from tools.reading.content import KEPT_SPACE, format_subscript, format_superscript
from tools.reading.elements import Element
from tools.reading.maths import format_mathml
from tools.reading.runs import TICKED, UNTICKED

LEVELS = {f"h{level}": level for level in range(1, 7)}
BLOCKS = frozenset(
    {*LEVELS, "ul", "ol", "dl", "address", "article", "aside", "blockquote", "body", "caption", "center", "dd"}
    | {"details", "div", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li", "main"}
    | {"nav", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr"}
)
NUMBER = "data-sourcebook-number"
_INLINE = "abbr acronym b bdi big cite code em font i ins kbd mark nobr q samp small span strong time tt u var wbr"


def extract_text(element: Element, line_break: str = " ") -> str:
    parts = [element.text or ""]
    for child in element:
        gap = line_break if child.tag == "br" or child.tag in BLOCKS else ""
        parts += ["" if child.tag == "br" or line_break == "\n" else gap, extract_text(child, line_break), gap]
        parts.append(child.tail or "")
    return "".join(parts)


def list_links(element: Element) -> list[str]:
    return [link.get("href") for link in element.iter("a") if link.get("href")]


def flatten(root: Element) -> None:
    """Remove inline tags other than links, in place. Formulas, superscripts and struck words become plain text."""
    for formula in list(root.iter("math", "mml:math", "m:math")):
        _replace(formula, format_mathml(formula).strip())
    for box in root.xpath(".//input[@type='checkbox' or @type='radio']"):
        if (box.tail or "").strip() or box.xpath("ancestor::form|ancestor::td"):  # others work a page's menus
            _replace(box, (UNTICKED if box.get("checked") is None else TICKED) + " ")
    for element in reversed(list(root.iter("sup", "sub"))):
        text = "".join(element.itertext())
        _replace(element, text and (format_superscript(text) if element.tag == "sup" else format_subscript(text)))
    for element in list(root.iter("del", "s", "strike")):  # a struck price or claim must not read as current
        text = "".join(element.itertext())
        _replace(element, f"~~{text}~~" if text.strip() else text)
    for code in root.iter("code"):
        if "  " in (code.text or "") and "\n" not in code.text:
            code.text = re.sub(r"(?<=\S) {2,}(?=\S)", lambda gap: KEPT_SPACE * len(gap[0]), code.text)
    _mend_blocks(root)
    etree.strip_tags(root, *_INLINE.split())


def _replace(element: Element, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = "span", text


def _mend_blocks(root: Element) -> None:
    for inner in reversed(root.xpath(".//dt/dt | .//dt/dd | .//dd/dd | .//dd/dt")):  # libxml2 nests those left unclosed
        inner.getparent().addnext(inner)
    for listed in root.iter("ol"):
        _number_items(listed)
    for layout in root.xpath(".//div[@class='literallayout'][not(ancestor::td)]"):  # DocBook's preformatted text
        _replace(layout, "".join(layout.itertext()).replace("\xa0", " "))
        layout.tag = "pre"
    for table in root.iter("table"):
        rows = list(islice(table.iter("tr"), 2))
        if len(rows) == 2 and _looks_like_header(*rows):
            for cell in rows[0]:
                cell.tag = "th"


def _looks_like_header(first: Element, second: Element) -> bool:
    """Return whether a table's unmarked first row is a header.

    It is if it is all bold or italic, or holds short names over figures or over more than two columns.
    """
    names = [extract_text(cell).strip() for cell in first]
    if len(names) < 2 or first.find("th") is not None:
        return False
    if not first.xpath("*//text()[normalize-space()][not(ancestor::b|ancestor::strong|ancestor::em)]"):
        return True
    is_short = all(0 < len(name.split()) <= 3 for name in names[1:]) and not re.search(r"\d|:", "".join(names))
    return is_short and len(second) == len(first) and (len(names) > 2 or extract_text(second[1]).strip()[:1].isdigit())


def apply_styles(root: Element, css: str) -> None:
    """Turn spans that CSS raises, lowers or strikes into `sup`, `sub` and `del`. Books and mail are styled so."""
    tags = {
        name: tag
        for selectors, _, rule in (block.rpartition("{") for block in css.split("}"))
        if (tag := _find_script_tag(rule))
        for name in re.findall(r"(?:^|[,{])\s*(?:span)?\.([\w-]+)\s*(?=,|$)", selectors)
    }
    for span in root.iter("span"):
        styled = [_find_script_tag(span.get("style", "")), *map(tags.get, span.get("class", "").split())]
        span.tag = next(filter(None, styled), "span")


def _find_script_tag(rule: str) -> str:
    """Return `sup`, `sub` or `del` if a CSS rule raises, lowers or strikes text, and otherwise an empty string."""
    if re.search(r"text-decoration[\w-]*\s*:[^;]*line-through", rule):
        return "del"
    if aligned := re.search(r"vertical-align\s*:\s*(sup|sub)", rule):
        return aligned[1]
    moved = "baseline" in rule and "font-size" in rule and re.search(r"(?<![\w-])top\s*:\s*(-?)0?\.\d+em", rule)
    return ("sup" if moved[1] else "sub") if moved else ""


def _number_items(listed: Element) -> None:
    """Give each item of a numbered list the number that a browser shows, as its `NUMBER` attribute."""
    start = listed.get("start", "")
    number = int(start[:9]) if start.isdecimal() else 1
    for item in listed.iterfind("li"):
        own = item.get("value", "")
        number = int(own[:9]) if own.isdecimal() else number
        item.set(NUMBER, str(number))
        number += 1
