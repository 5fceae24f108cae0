"""Plain text: paragraphs, underlined headings and bulleted lists."""

import re
from collections.abc import Iterator

from domain.decoding import decode
from domain.text import squeeze
from tools.reading.content import Block, Content, Outline
from tools.reading.markdown import split_frontmatter, titled

_UNDERLINED = re.compile(r"(?:[=~^*#-]{3,}\n)?(.{1,120})\n([=~^*#-])\2{2,}[ \t]*(?:\n|$)")
_RULED_SESSION = re.compile(r"-{4,}\n([$%>] .*?)(?:\n-{4,})?[ \t]*", re.DOTALL)  # commands between rules: no heading
_BULLET = re.compile(r"\s*[-*•]\s+")
_NUMBERED = re.compile(r"\s*\d{1,2}[.)]\s")
_WRAP_WIDTH = 130


def read_plain(data: bytes, charset: str | None) -> Content:
    properties, body = split_frontmatter(decode(data, charset))
    content, outline, levels = Content([]), Outline(), dict[str, int]()
    for paragraph in re.split(r"\n\s*\n", body.strip()):
        if session := _RULED_SESSION.fullmatch(paragraph):
            content.blocks.append(Block(session[1], "code", outline.path))
            continue
        if heading := _UNDERLINED.match(paragraph):
            outline.enter(levels.setdefault(heading[2], len(levels)), squeeze(heading[1]))
            content.title = content.title or ("" if content.blocks else squeeze(heading[1]))
            paragraph = paragraph[heading.end() :]
        content.blocks += (_block(lines, outline.path) for lines in _pieces(paragraph.split("\n")))
    return titled(content, properties)


def _pieces(lines: list[str]) -> Iterator[str]:
    """A list item starts a new piece, and so does the line after one too long to have been wrapped."""
    start = 0
    for index, line in enumerate(lines[1:], 1):
        if _BULLET.match(line) or _NUMBERED.match(line) or len(lines[index - 1]) > _WRAP_WIDTH:
            yield " ".join(lines[start:index])
            start = index
    yield " ".join(lines[start:])


def _block(text: str, headings: tuple[str, ...]) -> Block:
    if bullet := _BULLET.match(text):
        return Block(squeeze(text[bullet.end() :]), "item", headings)
    return Block(squeeze(text), "item" if _NUMBERED.match(text) else "text", headings)
