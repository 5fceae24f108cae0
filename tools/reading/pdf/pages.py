"""A PDF's pages, from their text or by OCR. PDFium is not thread-safe, so this runs only in a worker process."""

import math
from collections import defaultdict
from contextlib import closing
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from domain.errors import UnreadableError
from domain.text import squeeze
from tools.reading.archives import LOCKED
from tools.reading.formats import has_ocr
from tools.reading.isolation import restart_clock
from tools.reading.pdf.fields import insert_fields
from tools.reading.pdf.layout import arrange_lines
from tools.reading.pdf.lines import build_lines, list_plain_lines
from tools.reading.pdf.printed import SLANTED, Line, Rules, Span
from tools.reading.pdf.rules import turn_rules
from tools.reading.pdf.spans import read_spans

_LAYOUT_ERRORS = (ArithmeticError, LookupError, RecursionError, ValueError)
_LONGEST_STAMP = 200  # characters that run across the page's text; more are text of their own
_FEWEST_LETTERS = 100  # on a page that a picture fills; fewer are a stamp or a page number
_OCR_PIXELS = 2000
_PAGES_A_TURN = 200  # the time limit holds for so many pages, or a long manual could not be read


class Bookmark(NamedTuple):
    level: int
    title: str
    page: int


class Printed(NamedTuple):
    pages: list[list[Line]]
    bookmarks: list[Bookmark]
    metadata: dict[str, str]  # Title, Author, Subject, Keywords, doi and so on, where the file states them
    labels: dict[int, str]  # the numbers that the file gives its pages, such as "iv"
    damaged: list[int]  # the numbers of pages
    scanned: list[int]  # the numbers of pages that need OCR, which is not installed


def open_pdf(data: bytes) -> pdfium.PdfDocument:
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise UnreadableError(LOCKED if locked else "it is not a sound PDF") from error
    pdf.init_forms()
    return pdf


def read_pages(data: bytes, most_pages: int) -> Printed:
    """Return a PDF's lines by page, its bookmarks and metadata, and which pages could not be read."""
    with closing(open_pdf(data)) as pdf:
        if len(pdf) > most_pages:
            raise UnreadableError(f"it has over {most_pages:,} pages; split it, or raise SOURCEBOOK_MAX_DOCUMENT_MB")
        found = Printed([], *_read_catalogue(pdf), [], [])
        for number in range(1, len(pdf) + 1):
            if number % _PAGES_A_TURN == 0:
                restart_clock()
            try:
                with closing(pdf[number - 1]) as page:
                    lines = read_lines(page, number)
                    if (is_scan := _is_scan(page, lines)) and has_ocr():
                        lines = _recognise_page(page, number)
                    elif is_scan:
                        found.scanned.append(number)
                found.pages.append(lines)
            except pdfium.PdfiumError:
                found.damaged.append(number)
        return found


def read_lines(page: pdfium.PdfPage, number: int) -> list[Line]:
    """Return the page's lines in reading order. If the layout defeats us, they come as PDFium gives them."""
    with closing(page.get_textpage()) as textpage:
        try:
            return lay_out_page(*read_spans(page, textpage), number, page)
        except _LAYOUT_ERRORS:
            return insert_fields(list_plain_lines(textpage.get_text_range(), number), page, number)


def lay_out_page(spans: list[Span], rules: Rules, number: int, page: pdfium.PdfPage | None = None) -> list[Line]:
    """Return the spans as lines in reading order, each direction's apart, with the fields of the page's form."""
    directions: dict[int, list[Span]] = defaultdict(list, {0: []})
    for turn, group in groupby(spans, attrgetter("style.direction")):
        directions[turn] += group
    lengths = {turn: len("".join(map(attrgetter("text"), own))) for turn, own in directions.items()}
    main, found = max(lengths, key=lengths.__getitem__), []
    for turn in sorted(directions, key=lambda turn: turn != main):
        turned = turn_rules(rules, turn) if turn != SLANTED else Rules([], [])
        lines = build_lines(directions[turn], turned.level, number)
        lines = arrange_lines(insert_fields(lines, page, number) if page is not None and not turn else lines, turned)
        for line in lines:
            is_stamp = turn != main and (turn == SLANTED or lengths[turn] < _LONGEST_STAMP)
            if line.role == "text" and (is_stamp or line.style.in_figure):
                line.role = "aside"
        found += lines
    return found


def _is_scan(page: pdfium.PdfPage, lines: list[Line]) -> bool:
    if sum(len(line.text) for line in lines[:_FEWEST_LETTERS]) >= _FEWEST_LETTERS:
        return False
    boxes = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > (math.prod(page.get_size()) / 2 if lines else 0))


def _recognise_page(page: pdfium.PdfPage, number: int) -> list[Line]:
    from tools.reading.pdf.ocr import recognise_lines

    picture = page.render(scale=_OCR_PIXELS / max(page.get_size())).to_pil()
    return arrange_lines(recognise_lines(picture, number), Rules([], []))


def _read_catalogue(pdf: pdfium.PdfDocument) -> tuple[list[Bookmark], dict[str, str], dict[int, str]]:
    """Return the bookmarks, the metadata and the pages' labels."""
    try:
        entries = ((entry, entry.get_dest()) for entry in pdf.get_toc())
        marks = [Bookmark(entry.level, entry.get_title(), (to.get_index() or 0) + 1) for entry, to in entries if to]
        stated = {key: value for key in (*pdf.METADATA_KEYS, "doi") if (value := squeeze(pdf.get_metadata_value(key)))}
        return marks, stated, {index + 1: squeeze(pdf.get_page_label(index)) for index in range(len(pdf))}
    except UnicodeDecodeError:
        return [], {}, {}
