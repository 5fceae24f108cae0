"""Turns a reader's blocks into a document of numbered passages."""

import re
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote, urljoin

from domain.decoding import clean
from domain.errors import UnreadableError
from domain.source import Document, Passage, unnumbered
from domain.text import sentence_spans, squeeze
from tools.reading.content import KEPT_SPACE, Block, Content

NO_TEXT = "it holds no text"
WEB = ("http://", "https://")
_LONGEST_PASSAGE = 4000
_STRETCH = re.compile(
    rf"\S.{{0,{_LONGEST_PASSAGE - 1}}}(?= |$)|\S{{1,{_LONGEST_PASSAGE}}}"
)  # for text with no full stops
_ORNAMENT = re.compile(r"[-–—_=~*.:·•…#>`|〃\u2500-\u259f ]+")  # a rule, a bare bullet or an empty row
_INVISIBLE = re.compile("[\xad\u200b\u2060\u202a-\u202e\u2066-\u2069]")


def build_document(content: Content, origin: str, name: str) -> Document:
    """Return the content as a document of numbered passages. `name` is the title if the content has none."""
    title = _tidy_line(content.title) or name
    paths = {path: _tidy_headings(path, title) for path in {block.headings for block in content.blocks}}
    headers = {cells: tuple(map(_tidy_line, cells)) for cells in {block.columns for block in content.blocks}}
    pieces = ((block, text) for block in content.blocks for text in _split_block(block))
    passages = tuple(
        Passage(
            number=number,
            text=text.replace(KEPT_SPACE, " "),
            kind=block.kind,
            headings=paths[block.headings],
            page=block.page,
            place=_tidy_line(block.place),
            ocr=block.ocr,
            links=tuple(dict.fromkeys(filter(None, (_resolve_link(link, origin) for link in block.links)))),
            columns=headers[block.columns],
        )
        for number, (block, text) in enumerate(pieces, 1)
    )
    if not passages:
        raise UnreadableError(NO_TEXT)
    omissions = tuple(map(_tidy_line, content.omissions))
    return Document(
        origin=origin,
        title=title,
        passages=passages,
        published=content.published,
        status=_tidy_line(content.status),
        paper=content.paper,
        omissions=omissions,
    )


def _resolve_link(link: str, origin: str) -> str:
    """Return a link as a URL or a relative path. Anchors and schemes such as `mailto:` give an empty string."""
    link = link.strip()
    if link.startswith(WEB):
        return link
    if re.match(r"#|[A-Za-z][\w+.-]*:", link):
        return ""
    try:
        return urljoin(origin, link) if origin.startswith(WEB) else _tidy_line(unquote(link))
    except ValueError:
        return ""


def _tidy_line(text: str) -> str:
    return squeeze(_tidy(text).replace(KEPT_SPACE, " "))


def _repeats_title(heading: str, title: str) -> bool:
    return heading.casefold() == title.casefold() or title.endswith(f": {unnumbered(heading)}")


def _tidy_headings(path: tuple[str, ...], title: str) -> tuple[str, ...]:
    tidied = map(_tidy_line, path)
    return tuple(heading for heading in tidied if heading and not _repeats_title(heading, title))


def _tidy(text: str) -> str:
    if text.isprintable() and text.isascii():
        return text
    return clean(_INVISIBLE.sub("", text.replace(",\u200b", ", ")))  # a list of numbers must not fuse into one


def _split_block(block: Block) -> Iterator[str]:
    """Yield the block's text, cut between sentences if it is too long to be one passage."""
    text = clean(block.text) if block.kind == "code" else squeeze(_tidy(block.text))
    if not text.strip() or (block.kind != "code" and _ORNAMENT.fullmatch(text)):
        return
    if len(text) <= _LONGEST_PASSAGE or block.kind == "code":
        yield text
        return
    cuts = [0]
    for opening, end in sentence_spans(text):
        if end - cuts[-1] > _LONGEST_PASSAGE // 2 and opening > cuts[-1]:
            cuts.append(opening)
    for start, end in pairwise([*cuts, len(text)]):
        yield from map(str.strip, _STRETCH.findall(text[start:end]))
