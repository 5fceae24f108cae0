"""Web pages."""

import re
from datetime import date

from lxml import etree

from domain.decoding import decode
from domain.errors import UnreadableError
from domain.source import unnumbered
from domain.text import squeeze
from tools.reading.boilerplate import extract_main_blocks
from tools.reading.content import Block, Content, Raw, keep_letters, parse_date
from tools.reading.elements import Element
from tools.reading.inline import apply_styles
from tools.reading.papers import describe_page

_DECLARED = re.compile(rb"""(?i)<(?:meta[^<>]{0,200}?charset|\?xml[^<>]{0,60}?encoding)\s*=\s*["']?([\w-]+)""")
_BEFORE_SITE_NAME = re.compile(r" [-–—·] |[|_]")
_HEAD_TAGS = ("title", "meta", "link", "base", "style", "script", "noscript", "template")
_DATE_NAMES = frozenset(
    {"article:published_time", "citation_publication_date", "citation_date", "datepublished", "date", "pubdate"}
    | {"dc.date", "dc.date.issued", "dcterms.issued", "dcterms.date", "publishdate"}
)


def parse(markup: str) -> Element:
    # A parser is not safe to share between threads.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(re.sub(r"(?i)</(?:html|body)\s*>", "", markup).encode(), parser)
    if root is None:
        raise UnreadableError("it holds no text")
    _move_text_out_of_head(root)
    return root


def _move_text_out_of_head(root: Element) -> None:
    """Move content that libxml2 left in `<head>` into the body. That happens when a page omits `<body>`."""
    body = root.find("body")
    body = etree.SubElement(root, "body") if body is None else body
    strays = [element for element in root.iterfind("head/*") if element.tag not in _HEAD_TAGS]
    body[:0] = strays


def read(raw: Raw) -> Content:
    declared = _DECLARED.search(raw.data[:16_384])
    root = parse(decode(raw.data, raw.charset or (declared[1].decode() if declared else None)))
    named = squeeze(root.xpath("string(//title[not(ancestor::svg)])"))
    top = [squeeze("".join(heading.itertext())).rstrip("¶# ") for heading in root.iter("h1")]
    top += map(squeeze, root.xpath("head/meta[@property='og:title']/@content"))
    published, paper = _find_published_date(root), describe_page(root)
    apply_styles(root, "".join(root.xpath("//style/text()")))
    chapter, blocks = _find_chapter(root), extract_main_blocks(root)
    return Content(blocks, _qualify_title(chapter, _choose_title(named, top, blocks)), published, paper=paper)


def _find_chapter(root: Element) -> str:
    """Return the title of the manual's chapter that the page links up to, if the page's text also shows it."""
    above = squeeze(root.xpath("string(//*[@rel='up' or @accesskey='u']/@title)"))
    return above if above and above in squeeze(root.xpath("string(body)")) else ""


def _qualify_title(chapter: str, title: str) -> str:
    """Put the chapter's name before a numbered one-word title such as "2.1 Introduction", which many pages share."""
    name, above = unnumbered(title), unnumbered(chapter)
    is_bare = name != title and name.isalpha() and name.istitle()
    return f"{above}: {name}" if is_bare and 0 < len(above.split()) <= 4 and name not in above else title


def _choose_title(named: str, top: list[str], blocks: list[Block]) -> str:
    """Return the heading that `<title>` repeats, since it lacks the site's name; or else `<title>` itself."""
    headings = [*top, *(heading for block in blocks[:5] for heading in block.headings)]
    opening = keep_letters(_BEFORE_SITE_NAME.split(named)[0])
    repeated = [
        heading
        for heading in headings
        if keep_letters(heading) == opening
        or (len(named) <= 2 * len(heading) and keep_letters(heading) in keep_letters(named))
    ]
    shorter = [heading for heading in repeated if len(heading) < len(named)]
    return max(shorter or repeated, key=len, default="") or named or next(iter(headings), "")


def _find_published_date(root: Element) -> date | None:
    stated = [
        meta.get("content")
        for meta in root.iter("meta")
        if (meta.get("property") or meta.get("name") or meta.get("itemprop") or "").lower() in _DATE_NAMES
    ]
    for script in root.iter("script"):
        if script.get("type") == "application/ld+json":
            stated += re.findall(r'"datePublished"\s*:\s*"([^"]+)', script.text or "")
    for time in root.iter("time"):
        if (
            time.get("itemprop") == "datePublished"
            or time.get("pubdate") is not None
            or "published" in time.get("class", "")
        ):
            stated.append(time.get("datetime"))
    return next(filter(None, map(parse_date, stated)), None)
