"""PDF files: paragraphs with their pages, under headings from the bookmarks or the type sizes."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from domain.source import PassageKind
from domain.text import sentence_spans
from tools.reading.content import Block, Content, Outline, keep_letters
from tools.reading.pdf.layout import Line
from tools.reading.pdf.pages import Bookmark
from tools.reading.pdf.paragraphs import BULLET, NUMBERED, Joiner, group_paragraphs, remove_furniture
from tools.reading.tables import is_header_row

_LONGEST_HEADING = 160
_SECTION_NUMBER = re.compile(r"(?i)(?:(?:chapter|section|part|appendix) )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*\.?\s+")


class _Paragraph(NamedTuple):
    text: str
    lines: list[Line]

    @property
    def size(self) -> float:
        return self.lines[0].size


def build_content(pages: list[list[Line]], bookmarks: list[Bookmark], stated_title: str) -> Content:
    """Turn printed lines into a title and blocks of prose, code and table rows under their headings."""
    lines = remove_furniture(pages)
    if not lines:
        return Content([])
    if sum(len(line.text) for line in lines if line.fixed_width) > 0.8 * sum(len(line.text) for line in lines):
        for line in lines:  # the whole document is in a typewriter font, so the font does not mark code
            line.fixed_width = False
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body, joiner = sizes.most_common(1)[0][0], Joiner(lines)
    found = [_Paragraph(joiner.join(group), group) for group in group_paragraphs(lines)]
    title = _choose_title(
        stated_title, [paragraph for paragraph in found if paragraph.lines[0].page == lines[0].page], body
    )
    levels = _find_heading_levels(found, bookmarks, body)
    outline, blocks, headers = Outline(), list[Block](), _find_table_headers(found)
    for index, paragraph in enumerate(found):
        first = paragraph.lines[0]
        if first.cells:
            blocks.append(Block(paragraph.text, "row", outline.path, first.page, ocr=first.ocr, columns=headers[index]))
        elif all(line.fixed_width for line in paragraph.lines):
            blocks.append(Block(_rebuild_code(paragraph.lines), "code", outline.path, first.page))
        elif index in levels and paragraph.text != title:
            outline.enter(levels[index], paragraph.text)
        elif paragraph.text != title or len(found) == 1:
            ocr = any(line.ocr for line in paragraph.lines)
            blocks += (block._replace(ocr=ocr) for block in _split_at_pages(paragraph, joiner, outline.path))
    return Content(blocks, title)


def _find_table_headers(found: list[_Paragraph]) -> list[tuple[str, ...]]:
    """Return, for each paragraph, the header of its table. Consecutive rows of one width are one table."""
    headers: list[tuple[str, ...]] = []
    for _, group in groupby((paragraph.lines[0] for paragraph in found), lambda line: len(line.cells)):
        first, *rest = group
        above = found[len(headers) - 1].lines[0]
        goes_on = bool(headers and above.cells) and 0 < above.baseline - first.baseline < 2.5 * first.size
        is_pairs = len(first.cells) == 2 and not first.bold and not (rest and rest[0].cells[1][:1].isdigit())
        is_terse = all(cell.istitle() and cell.replace(" ", "").isalpha() for cell in first.cells)
        is_named = is_header_row(first.cells) and (is_terse or not is_pairs) and not goes_on
        headers += [tuple(first.cells) if is_named else ()] * (1 + len(rest))
    return headers


def _rebuild_code(lines: list[Line]) -> str:
    """Return the lines as code, with indents, gaps and blank lines worked out from their places on the page."""
    pieces = [piece for line in lines for piece in line.pieces]
    margin = min(piece.left for piece in pieces)
    advance = max(median((piece.right - piece.left) / len(piece.text) for piece in pieces), 1)
    steps = [above.baseline - line.baseline for above, line in pairwise(lines)]
    leading = max(min([*steps, 1.5 * lines[0].size]), 1)
    code = ""
    for line, step in zip(lines, [0.0, *steps], strict=True):
        text = ""
        for piece in line.pieces:
            text = (f"{text} " if text else "").ljust(round((piece.left - margin) / advance)) + piece.text
        code += "\n" * max(round(step / leading), 1 if code else 0) + text
    return code


def _choose_title(stated: str, first_page: list[_Paragraph], body: float) -> str:
    """Return the PDF's title: the stated one if the first page shows it, or else that page's largest text.

    The stated title is otherwise the last resort, since it is often a template's or a file's name.
    """
    if stated and keep_letters(stated) in keep_letters(" ".join(paragraph.text for paragraph in first_page[:8])):
        return stated
    worded = [paragraph for paragraph in first_page if 3 < len(keep_letters(paragraph.text)) < 2 * _LONGEST_HEADING]
    largest = max(worded, key=lambda paragraph: paragraph.size, default=None)
    if largest and largest.size > 1.15 * body:
        return largest.text
    return "" if re.search(r"(?i)^untitled|^microsoft \w+ -|\.\w{2,4}$", stated) else stated


def _find_heading_levels(found: list[_Paragraph], bookmarks: list[Bookmark], body: float) -> dict[int, int]:
    """Return the level of each paragraph that is a heading, by its index, from bookmarks and type sizes."""
    marked = {(mark.page, key): mark.level for mark in bookmarks for key in _list_spellings(mark.title)}
    short = {index: one for index, one in enumerate(found) if len(one.text) <= _LONGEST_HEADING}
    keys = [(index, (one.lines[0].page, key)) for index, one in short.items() for key in _list_spellings(one.text)]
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


def _list_spellings(heading: str) -> set[str]:
    """Return the heading's letters with and without its section number, which bookmarks often leave out."""
    number = _SECTION_NUMBER.match(heading)
    return {keep_letters(heading), keep_letters(heading[number.end() :]) if number else ""} - {""}


def _reads_as_heading(paragraph: _Paragraph, body: float) -> bool:
    text = paragraph.text
    wordy = sum(map(str.isalpha, text)) >= max(2, len(text) / 2)
    sentence = text.endswith((".", ",", ";")) or text[0].islower()
    return wordy and paragraph.size >= body and not sentence and not paragraph.lines[0].cells


def _split_at_pages(paragraph: _Paragraph, joiner: Joiner, headings: tuple[str, ...]) -> Iterator[Block]:
    """Yield a paragraph as one block for each page that it runs over, cut between sentences."""
    text, lines = paragraph
    bullet = BULLET.match(text)
    kind: PassageKind = "item" if bullet or NUMBERED.match(text) else "text"
    start, page = bullet.end() if bullet else 0, lines[0].page
    for index, line in enumerate(lines):
        if index and line.page != lines[index - 1].page:
            turn = len(joiner.join(lines[:index]))
            cut = next((opening for opening, _ in sentence_spans(text) if opening >= max(turn, start)), len(text))
            yield Block(text[start:cut].strip(), kind, headings, page)
            start, page = cut, line.page
    yield Block(text[start:], kind, headings, page)
