"""PDF files: paragraphs with their pages, under headings from the bookmarks or the type sizes."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from domain.errors import UnreadableError
from domain.source import PassageKind
from domain.text import sentence_spans
from tools.reading.content import Block, Content, Outline, letters
from tools.reading.pdf_lines import Bookmark, Line, printed
from tools.reading.pdf_paragraphs import BULLET, NUMBERED, Joiner, paragraphs, without_furniture

_FEWEST_LETTERS_A_PAGE = 8
_LONGEST_HEADING = 160
_SECTION_NUMBER = re.compile(r"(?i)(?:(?:chapter|section|part|appendix) )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*\.?\s+")


class _Paragraph(NamedTuple):
    text: str
    lines: list[Line]

    @property
    def size(self) -> float:
        return self.lines[0].size


def read_pdf(data: bytes) -> Content:
    pages, bookmarks, stated_title = printed(data)
    lines = without_furniture(pages)
    if sum(len(letters(line.text)) for line in lines) < _FEWEST_LETTERS_A_PAGE * max(1, len(pages)):
        raise UnreadableError("it holds images but next to no text; run it through OCR first")
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body, joiner = sizes.most_common(1)[0][0], Joiner(lines)
    found = [_Paragraph(joiner.join(group), group) for group in paragraphs(lines)]
    title = _title(stated_title, [paragraph for paragraph in found if paragraph.lines[0].page == lines[0].page], body)
    levels = _levels(found, bookmarks, body)
    outline, blocks = Outline(), list[Block]()
    for index, paragraph in enumerate(found):
        if index in levels and paragraph.text != title:
            outline.enter(levels[index], paragraph.text)
        elif paragraph.text != title or len(found) == 1:
            blocks += _blocks(paragraph, joiner, outline.path)
    return Content(blocks, title)


def _title(stated: str, first_page: list[_Paragraph], body: float) -> str:
    """The stated title is often a template's or a file's name, so the page's largest type comes before it."""
    if stated and letters(stated) in letters(" ".join(paragraph.text for paragraph in first_page[:8])):
        return stated
    worded = [paragraph for paragraph in first_page if 3 < len(letters(paragraph.text)) < 2 * _LONGEST_HEADING]
    largest = max(worded, key=lambda paragraph: paragraph.size, default=None)
    if largest and largest.size > 1.15 * body:
        return largest.text
    return "" if re.search(r"(?i)^untitled|^microsoft \w+ -|\.\w{2,4}$", stated) else stated


def _levels(found: list[_Paragraph], bookmarks: list[Bookmark], body: float) -> dict[int, int]:
    """The level of each paragraph that is a heading. Type of the same size as a bookmarked heading ranks with it."""
    marked = {(mark.page, key): mark.level for mark in bookmarks for key in _spellings(mark.title)}
    short = {index: one for index, one in enumerate(found) if len(one.text) <= _LONGEST_HEADING}
    keys = [(index, (one.lines[0].page, key)) for index, one in short.items() for key in _spellings(one.text)]
    stressed = {index for index, one in short.items() if one.size > 1.15 * body or one.lines[0].bold}
    levels = {index: marked[key] for index, key in keys if key in marked}
    by_size = {found[index].size: level for index, level in levels.items() if index in stressed}
    guessed = [
        index
        for index in stressed - levels.keys()
        if _reads_as_heading(found[index], body) and (not levels or found[index].size > 1.05 * body)
    ]
    sizes = sorted({found[index].size for index in guessed} | by_size.keys(), reverse=True)
    return {index: by_size.get(found[index].size, sizes.index(found[index].size)) for index in guessed} | levels


def _spellings(heading: str) -> set[str]:
    """With and without its number, which bookmarks often leave out."""
    number = _SECTION_NUMBER.match(heading)
    return {letters(heading), letters(heading[number.end() :]) if number else ""} - {""}


def _reads_as_heading(paragraph: _Paragraph, body: float) -> bool:
    text = paragraph.text
    wordy = sum(map(str.isalpha, text)) >= max(2, len(text) / 2)
    sentence = text.endswith((".", ",", ";")) or text[0].islower()
    return wordy and paragraph.size >= body and not sentence and not paragraph.lines[0].is_row


def _blocks(paragraph: _Paragraph, joiner: Joiner, headings: tuple[str, ...]) -> Iterator[Block]:
    """A paragraph that runs over a page is cut between sentences, so each has the page where it starts."""
    text, lines = paragraph
    bullet = BULLET.match(text)
    kind: PassageKind = "item" if bullet or NUMBERED.match(text) else "row" if lines[0].is_row else "text"
    start, page = bullet.end() if bullet else 0, lines[0].page
    for index, line in enumerate(lines):
        if index and line.page != lines[index - 1].page:
            turn = len(joiner.join(lines[:index]))
            cut = next((opening for opening, _ in sentence_spans(text) if opening >= max(turn, start)), len(text))
            yield Block(text[start:cut].strip(), kind, headings, page)
            start, page = cut, line.page
    yield Block(text[start:], kind, headings, page)
