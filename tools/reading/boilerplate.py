"""Telling a page's own text from the navigation, notices and advertising around it."""

import re
import unicodedata
import warnings

from lxml import etree

from tools.reading.content import Block, keep_letters
from tools.reading.elements import Element
from tools.reading.walk import extract_blocks
from tools.reading.walls import has_challenge_markup, moves_on, refuse_wall

_NEVER_TEXT = (
    *(
        "head",
        "title",
        "script",
        "style",
        "template",
        "noscript",
        "svg",
        "canvas",
        "iframe",
        "object",
        "video",
        "audio",
    ),
    *("button", "select", "textarea", "dialog", "nav", "annotation", "rt", "rp"),
)
_FURNITURE_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "doc-toc"}
)
_FURNITURE_NAMES = frozenset(
    """navheader navfooter navbar nav navigation navbox menu breadcrumb breadcrumbs toc table-of-contents indexdiv
    toctree-wrapper headerlink hash-link mw-editsection sr-only visually-hidden screen-reader-text skip-link
    cookie-banner cookie-notice cookie-consent cookie-bar footer site-footer site-header docnav
    list-of-tables list-of-figures list-of-examples list-of-equations linenos lineno katex-html""".split()  # noqa: SIM905
)
_HIDDEN = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_DOCUMENTATION = re.compile(
    r"(?i)docbook|docutils|sphinx|mkdocs|docusaurus|rustdoc|javadoc|doxygen|asciidoc|pandoc|texi"
)
_DIRECTION = re.compile(r"(?is)\W*(?:(?:prev|previous|next)(?: page| chapter|:.*)?|up|home|(?:back to )?top)\W*")
_LONGEST_LABELS = 60  # letters beside the links of a navigation bar, such as the name of the book
_LONGEST_JUDGED = 1_000_000  # characters of text; a longer page is a book, and trafilatura would take minutes
_SHINGLE = 12


def strip_invisible(root: Element) -> None:
    etree.strip_elements(root, *_NEVER_TEXT, with_tail=False)


def extract_main_blocks(root: Element) -> list[Block]:
    """Return the blocks of a page's own text, without navigation and advertising.

    Markup decides on plain pages and manuals. On other pages trafilatura, which is far slower, decides.
    """
    generator = " ".join(root.xpath("head/meta[@name='generator']/@content"))
    busy = next(root.iter("script", "form", "iframe"), None) is not None and not _DOCUMENTATION.search(generator)
    length = root.xpath("string-length(body)") - sum(len(code.text or "") for code in root.iter("script", "style"))
    approved = _extract_approved_text(root) if busy and length < _LONGEST_JUDGED else ""
    is_challenge, is_passing = has_challenge_markup(root), moves_on(root)
    strip_invisible(root)
    strip_furniture(root)
    if approved:
        _strip_asides(root, approved)
        blocks = extract_blocks(root)
        blocks = _remove_repeats(_keep_approved(blocks, approved) or blocks)
    else:
        main = root.xpath("//main|//*[@role='main']")
        blocks = extract_blocks(main[0] if len(main) == 1 and "".join(main[0].itertext()).strip() else root)
    refuse_wall(blocks, is_challenge, is_passing)
    return blocks


def strip_furniture(root: Element) -> None:
    for element in root.findall("body//*"):
        if (
            (element.attrib or element.tag == "footer")
            and _is_furniture(element)
            and not element.xpath(".//main|.//article//p")
        ):
            element.clear(keep_tail=True)
    for element in root.xpath("//ul[li/a]"):
        if not _extract_unlinked_text(element):
            element.clear(keep_tail=True)
    strip_navigation(root)


def strip_navigation(root: Element) -> None:
    """Remove "previous" and "next" links from the tree, and lists that only link to places in this page."""
    lines: dict[Element, bool] = {}  # whether markup says that it is navigation
    for link in root.iterfind(".//a[@href]"):
        is_marked = link.get("accesskey") in ("p", "n", "u", "h") or link.get("rel") in ("prev", "next", "up")
        if is_marked or _DIRECTION.fullmatch("".join(link.itertext())):
            line = next(link.iterancestors("p", "div", "ul", "table"), link)
            lines[line] = lines.get(line, False) or is_marked
    for line, is_marked in lines.items():
        rest = _extract_unlinked_text(line)
        if not rest or (is_marked and len(rest) < _LONGEST_LABELS and not line.xpath(".//p|.//pre|.//h1|.//h2")):
            line.clear(keep_tail=True)
    for listed in root.xpath("(//ul|//ol|//dl)[.//a[starts-with(@href, '#')]]"):
        if not _extract_unlinked_text(listed).strip("0123456789") and not listed.xpath(
            ".//a[not(contains(@href, '#'))]"
        ):
            listed.clear(keep_tail=True)


def _strip_asides(root: Element, approved: str) -> None:
    """Remove captions, and headings such as "Related articles" that are not in the approved text."""
    for element in list(root.iter("h2", "h3", "h4", "h5", "h6", "figcaption")):
        if element.tag == "figcaption" or _normalize("".join(element.itertext())) not in approved:
            element.clear(keep_tail=True)


def _remove_repeats(blocks: list[Block]) -> list[Block]:
    """Return the blocks without repeats of a text under the same heading, such as pull quotes. Code is all kept."""
    first: dict[object, Block] = {}
    for index, block in enumerate(blocks):
        first.setdefault(index if block.kind == "code" else (block.text, block.headings), block)
    return list(first.values())


def _is_furniture(element: Element) -> bool:
    get = element.get
    if element.tag == "footer" or get("role") in _FURNITURE_ROLES or get("hidden") not in (None, "until-found"):
        return True
    if not _FURNITURE_NAMES.isdisjoint(get("class", "").split()) or (
        element.tag == "div" and get("id") in ("toc", "footer", "banner")
    ):
        return True
    return _HIDDEN.search(get("style", "")) is not None and element.find(".//math") is None


def _extract_unlinked_text(element: Element) -> str:
    return keep_letters("".join(element.xpath(".//text()[not(ancestor::a[@href])]")))


def _extract_approved_text(root: Element) -> str:
    """Return the letters and digits of what trafilatura takes for the page's main text."""
    warnings.filterwarnings("ignore", "SOCKS support in urllib3")  # from its downloader, which is not used
    import trafilatura
    from lxml import html

    # It loses words around nested inline tags, but needs the links to recognise navigation.
    copy = html.document_fromstring(etree.tostring(root, method="html", encoding="unicode"))
    etree.strip_tags(copy, "code", "em", "i", "b", "strong", "sup", "sub", "font")
    return _normalize(trafilatura.extract(copy, include_comments=False) or "")


def _normalize(text: str) -> str:
    return keep_letters(unicodedata.normalize("NFKC", text))


def _keep_approved(blocks: list[Block], approved: str) -> list[Block]:
    """Return the blocks that are mostly in the approved text. A short one counts only next to others that are."""
    shingles = {approved[start : start + _SHINGLE] for start in range(len(approved))}
    texts = [_normalize(block.text) for block in blocks]
    held = [
        _measure_overlap(text, shingles) >= 0.6 if len(text) >= 2 * _SHINGLE else text in approved for text in texts
    ]
    sure = [index for index, text in enumerate(texts) if held[index] and len(text) >= 4 * _SHINGLE]
    if not sure:
        return [block for block, keep in zip(blocks, held, strict=True) if keep]
    first, last = sure[0], sure[-1]
    while first and held[first - 1]:
        first -= 1
    while last + 1 < len(blocks) and held[last + 1]:
        last += 1
    return [blocks[index] for index in range(first, last + 1) if held[index] or blocks[index].kind == "code"]


def _measure_overlap(text: str, shingles: set[str]) -> float:
    starts = range(0, len(text) - _SHINGLE + 1, _SHINGLE // 2)
    return sum(text[start : start + _SHINGLE] in shingles for start in starts) / len(starts)
