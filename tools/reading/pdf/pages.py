"""A PDF's pages, from their text or by OCR. PDFium is not thread-safe, so this runs only in a worker process."""

import math
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from domain.errors import UnreadableError
from domain.text import squeeze
from tools.reading.archives import LOCKED
from tools.reading.formats import has_ocr
from tools.reading.isolation import restart_clock
from tools.reading.pdf.layout import Line, arrange_lines
from tools.reading.pdf.lines import read_page_lines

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
    damaged: list[int]  # the numbers of pages
    scanned: list[int]  # the numbers of pages that need OCR, which is not installed


def read_pages(data: bytes, most_pages: int) -> Printed:
    """Return a PDF's lines by page, its bookmarks and title, and which pages could not be read."""
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise UnreadableError(LOCKED if locked else "it is not a sound PDF") from error
    with closing(pdf):
        if len(pdf) > most_pages:
            raise UnreadableError(f"it has over {most_pages:,} pages; split it, or raise SOURCEBOOK_MAX_DOCUMENT_MB")
        found = Printed([], *_read_bookmarks_and_metadata(pdf), [], [])
        for number in range(1, len(pdf) + 1):
            if number % _PAGES_A_TURN == 0:
                restart_clock()
            try:
                with closing(pdf[number - 1]) as page:
                    lines = read_page_lines(page, number)
                    if (is_scan := _is_scan(page, lines)) and has_ocr():
                        lines = _recognise_page(page, number)
                    elif is_scan:
                        found.scanned.append(number)
                found.pages.append(arrange_lines(lines))
            except pdfium.PdfiumError:
                found.damaged.append(number)
        return found


def _is_scan(page: pdfium.PdfPage, lines: list[Line]) -> bool:
    if sum(len(line.text) for line in lines) >= _FEWEST_LETTERS:
        return False
    boxes = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > (math.prod(page.get_size()) / 2 if lines else 0))


def _recognise_page(page: pdfium.PdfPage, number: int) -> list[Line]:
    from tools.reading.ocr import recognise_lines

    return recognise_lines(page.render(scale=_OCR_PIXELS / max(page.get_size())).to_pil(), number)


def _read_bookmarks_and_metadata(pdf: pdfium.PdfDocument) -> tuple[list[Bookmark], dict[str, str]]:
    try:
        entries = ((entry, entry.get_dest()) for entry in pdf.get_toc())
        marks = [Bookmark(entry.level, entry.get_title(), (to.get_index() or 0) + 1) for entry, to in entries if to]
        return marks, {
            key: value for key in (*pdf.METADATA_KEYS, "doi") if (value := squeeze(pdf.get_metadata_value(key)))
        }
    except UnicodeDecodeError:
        return [], {}
