"""Turns printed lines into a title, and blocks of prose, code and table rows under their headings."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from statistics import median
from typing import NamedTuple

from domain.source import PassageKind, row_text
from domain.text import sentence_spans
from tools.reading.content import Block, Content, Outline, keep_letters
from tools.reading.pdf.cells import FIGURE
from tools.reading.pdf.furniture import remove_furniture
from tools.reading.pdf.layout import CAPTION
from tools.reading.pdf.pages import Bookmark
from tools.reading.pdf.paragraphs import BULLET, NUMBERED, Joiner, group_paragraphs
from tools.reading.pdf.printed import Line

_LONGEST_HEADING = 160
_SECTION_NUMBER = re.compile(r"(?i)(?:(?:chapter|section|part|appendix) )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*\.?\s+")


class _Paragraph(NamedTuple):
    text: str
    lines: list[Line]

    @property
    def size(self) -> float:
        return self.lines[0].size


def build_content(
    pages: list[list[Line]], bookmarks: list[Bookmark], stated_title: str, labels: dict[int, str]
) -> Content:
    """Return the document's content. A page is cited by the number that it prints, or else by its label."""
    lines, numbers = remove_furniture(pages, _find_body_size(chain.from_iterable(pages)))
    if not lines:
        return Content([])
    body = _find_body_size(lines)  # on slides, the running foot may be most of the text
    if sum(len(line.text) for line in lines if line.style.fixed_width) > 0.8 * sum(len(line.text) for line in lines):
        for line in lines:  # the whole document is in a typewriter font, so the font does not mark code
            line.style = line.style._replace(fixed_width=False)
    for line in filter(_has_figures_apart, lines):
        line.text = row_text(piece.text for piece in line.pieces)
    joiner = Joiner(lines)
    found = [_Paragraph(joiner.join(group), group) for group in group_paragraphs(lines, body)]
    opening = [one for one in found if one.lines[0].page == lines[0].page and one.lines[0].role == "text"]
    title = _choose_title(stated_title, opening, body)
    blocks = _list_blocks(found, _find_heading_levels(found, bookmarks, body), title, joiner)
    places = {page: f"p. {name}" for page, name in (labels | numbers).items() if name and name != str(page)}
    return Content(
        [block._replace(place=places.get(block.page or 0, "")) for block in blocks] if places else blocks, title
    )


def _find_body_size(lines: Iterable[Line]) -> float:
    sizes: dict[float, int] = defaultdict(int)
    for line in lines:
        sizes[line.size] += len(line.text) * (10 if line.role in ("text", "field") else 1)
    return max(sizes, key=sizes.__getitem__, default=0.0)


def _has_figures_apart(line: Line) -> bool:
    """Return whether a line outside any table has figures that tabs part. With a space, they would read as one."""
    if len(line.pieces) < 2 or line.role != "text" or line.style.fixed_width:
        return False
    apart = ((a.text, b.text) for a, b in pairwise(line.pieces) if b.left - a.right > 1.5 * line.size)
    return any(a[-1].isdigit() and b[0].isdigit() and FIGURE.fullmatch(b) for a, b in apart)


def _list_blocks(found: list[_Paragraph], levels: dict[int, int], title: str, joiner: Joiner) -> list[Block]:
    outline, blocks, path = Outline(), list[Block](), tuple[str, ...]()
    _carry_headers([paragraph.lines[0] for paragraph in found])
    for index, paragraph in enumerate(found):
        first = paragraph.lines[0]
        if first.role == "row":
            text, columns = joiner.mend(paragraph.text), tuple(map(joiner.mend, first.columns))
            blocks.append(Block(text, "row", path, first.page, ocr=first.style.ocr, columns=columns))
        elif all(line.style.fixed_width for line in paragraph.lines) and first.role == "text":
            blocks.append(Block(_rebuild_code(paragraph.lines), "code", path, first.page))
        elif index in levels and paragraph.text != title:
            if levels.get(index + 1, math.inf) <= levels[index] or index + 1 == len(found):
                blocks.append(Block(paragraph.text, "text", path, first.page))  # it heads nothing, and would be lost
            else:
                outline.enter(levels[index], paragraph.text)
                path = outline.path
        elif paragraph.text != title or len(found) == 1:
            blocks += _split_at_pages(paragraph, joiner, path)
    return blocks


def _carry_headers(lines: list[Line]) -> None:
    """Give a table that goes on from the page before that page's header, unless its first row is set as a new one."""
    guessed: tuple[str, ...] = ()
    for above, line in pairwise(lines):
        if not line.width or line.width != above.width:
            guessed = ()
            continue
        if line.page > above.page and above.columns and not line.style.bold and line.columns[:1] != above.columns[:1]:
            guessed = line.columns
        if line.columns in ((), guessed):
            line.columns = above.columns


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
    short = {
        index: one
        for index, one in enumerate(found)
        if len(one.text) <= _LONGEST_HEADING and one.lines[0].role == "text" and not CAPTION.match(one.text)
    }
    pages = {mark.page for mark in bookmarks}
    keys = [
        (index, (page, key))
        for index, one in short.items()
        if (page := one.lines[0].page) in pages
        for key in _list_spellings(one.text)
    ]
    stressed = {index for index, one in short.items() if one.size > 1.15 * body or one.lines[0].style.bold}
    levels = {index: marked[key] for index, key in keys if key in marked}
    by_size = {found[index].size: level for index, level in levels.items() if index in stressed}
    guessed = [
        index
        for index in stressed - levels.keys()
        if _reads_as_heading(found[index], body) and (not levels or found[index].size > 1.05 * body)
    ]
    if len(guessed) > 1 and (front := min(guessed)) < 3:  # the authors, in a size that no heading has
        names = [i for i in sorted(guessed)[:3] if i < 3 and not found[i].lines[0].style.bold and i > front]
        later = {found[index].size for index in guessed if index > 2}
        guessed = [i for i in guessed if i not in names or not later or found[i].size >= min(later)]
    sizes = sorted({found[index].size for index in guessed} | by_size.keys(), reverse=True)
    return {index: by_size.get(found[index].size, sizes.index(found[index].size)) for index in guessed} | levels


def _list_spellings(heading: str) -> set[str]:
    """Return the heading's letters with and without its section number, which bookmarks often leave out."""
    number = _SECTION_NUMBER.match(heading)
    return {keep_letters(heading), keep_letters(heading[number.end() :]) if number else ""} - {""}


def _reads_as_heading(paragraph: _Paragraph, body: float) -> bool:
    text = paragraph.text
    wordy = sum(map(str.isalpha, text)) >= max(2, len(text) / 2)
    sentence = text.endswith((".", ",", ";")) or text[0].islower() or text[0] == "•"
    return wordy and paragraph.size >= body and not sentence


def _split_at_pages(paragraph: _Paragraph, joiner: Joiner, headings: tuple[str, ...]) -> Iterator[Block]:
    """Yield a paragraph as one block for each page that it runs over, cut between sentences."""
    text, lines = paragraph
    ocr = any(line.style.ocr for line in lines)
    bullet = BULLET.match(text)
    kind: PassageKind = "item" if bullet or NUMBERED.match(text) else "text"
    start, page = bullet.end() if bullet else 0, lines[0].page
    for index, line in enumerate(lines):
        if index and line.page != lines[index - 1].page:
            turn = len(joiner.join(lines[:index]))
            cut = next((opening for opening, _ in sentence_spans(text) if opening >= max(turn, start)), len(text))
            yield Block(text[start:cut].strip(), kind, headings, page, ocr=ocr)
            start, page = cut, line.page
    yield Block(text[start:], kind, headings, page, ocr=ocr)
