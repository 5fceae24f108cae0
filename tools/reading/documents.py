"""A reader's blocks as a document of numbered passages."""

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
_INVISIBLE = re.compile("[\xad\u200b\u2060\u202a-\u202e\u2066-\u2069]")


def numbered(content: Content, origin: str, name: str) -> Document:
    """`name` is the title if the content has none."""
    title = _line(content.title) or name
    paths = {path: _headings(path, title) for path in {block.headings for block in content.blocks}}
    headers = {cells: tuple(map(_line, cells)) for cells in {block.columns for block in content.blocks}}
    pieces = ((block, text) for block in content.blocks for text in _texts(block))
    passages = tuple(
        Passage(
            number=number,
            text=text.replace(KEPT_SPACE, " "),
            kind=block.kind,
            headings=paths[block.headings],
            page=block.page,
            place=_line(block.place),
            ocr=block.ocr,
            links=tuple(dict.fromkeys(filter(None, (_target(link, origin) for link in block.links)))),
            columns=headers[block.columns],
        )
        for number, (block, text) in enumerate(pieces, 1)
    )
    if not passages:
        raise UnreadableError(NO_TEXT)
    omissions = tuple(map(_line, content.omissions))
    return Document(
        origin=origin,
        title=title,
        passages=passages,
        published=content.published,
        status=_line(content.status),
        omissions=omissions,
    )


def _target(link: str, origin: str) -> str:
    """A URL, or a path relative to the file. Nothing for a place in the same document, a script or an address."""
    link = link.strip()
    if link.startswith(WEB):
        return link
    if re.match(r"#|[A-Za-z][\w+.-]*:", link):
        return ""
    try:
        return urljoin(origin, link) if origin.startswith(WEB) else _line(unquote(link))
    except ValueError:
        return ""


def _line(text: str) -> str:
    return squeeze(_tidy(text).replace(KEPT_SPACE, " "))


def _repeats(heading: str, title: str) -> bool:
    return heading.casefold() == title.casefold() or title.endswith(f": {unnumbered(heading)}")


def _headings(path: tuple[str, ...], title: str) -> tuple[str, ...]:
    tidied = map(_line, path)
    return tuple(heading for heading in tidied if heading and not _repeats(heading, title))


def _tidy(text: str) -> str:
    if text.isprintable() and text.isascii():
        return text
    return clean(_INVISIBLE.sub("", text.replace(",\u200b", ", ")))  # a list of numbers must not fuse into one


def _texts(block: Block) -> Iterator[str]:
    """The block's text, cut between sentences if it is too long to be one passage."""
    text = clean(block.text) if block.kind == "code" else squeeze(_tidy(block.text))
    if not (text.strip() if block.kind == "code" else any(map(str.isalnum, text))):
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
