"""A page as a picture, with quotes highlighted. Like all use of PDFium, this runs only in a worker process."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing
from io import BytesIO

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageDraw

from domain.errors import UnreadableError
from domain.source import Document
from tools.reading.content import Raw, keep_letters
from tools.reading.documents import build_document
from tools.reading.formats import PDF, extract
from tools.reading.masking import mask_document, mask_text
from tools.reading.pdf.glyphs import Glyphs
from tools.reading.pdf.pages import open_pdf, read_lines

_Box = tuple[int, int, int, int]  # left, top, right and bottom, in pixels

HOLDS_SECRET = "it shows a key or password, which is masked in its text"
_PIXELS = 1568  # of the longer side; models scale larger pictures down
_HIGHLIGHT = (255, 228, 110)
_FEWEST_LETTERS = 16  # of a part of a quote, for it to be told from other words
_GUTTER, _CONTEXT = 16, 110  # pixels of white that part columns, and of the page above and below a quote


def draw_page(raw: Raw, number: int, is_masked: bool, quotes: Sequence[str], is_close: bool) -> bytes:
    """Return the page as a PNG, or with `is_close` the part around the quotes, if they are found on it.

    `is_masked` says that the document's text had secrets. A page that shows one raises `UnreadableError`.
    """
    with closing(open_pdf(raw.data)) as pdf:
        if not 1 <= number <= len(pdf):
            raise UnreadableError(f"the file has {len(pdf):,} pages")
        try:
            with closing(pdf[number - 1]) as page:
                text = "\n".join(line.text for line in read_lines(page, number))
                if mask_text(text) != text or (is_masked and _shows_masked_words(raw, number, text)):
                    raise UnreadableError(HOLDS_SECRET)
                bitmap = page.render(scale=_PIXELS / max(page.get_size()))
                picture, boxes = bitmap.to_pil().convert("RGB"), list(_find_boxes(page, bitmap, quotes))
        except pdfium.PdfiumError as error:
            raise UnreadableError("it is damaged") from error
    marks = Image.new("RGB", picture.size, "white")
    for box in boxes:
        ImageDraw.Draw(marks).rectangle(box, _HIGHLIGHT)
    marked = ImageChops.multiply(picture, marks)
    (marked.crop(_frame(marked, boxes)) if is_close and boxes else marked).save(saved := BytesIO(), "PNG")
    return saved.getvalue()


def _shows_masked_words(raw: Raw, number: int, text: str) -> bool:
    """Return whether the page has any word that masking takes out of the document, wherever it was recognised."""
    plain = build_document(extract(PDF, raw), raw.name, raw.name)
    masked, letters = mask_document(plain), keep_letters(text)
    for (page, is_scanned, before), (_, _, after) in zip(_list_texts(plain), _list_texts(masked), strict=True):
        if before != after:
            if page == number or (is_scanned and abs(page - number) < 2):  # a passage may run over the page
                return True
            hidden = map(keep_letters, set(before.split()) - set(after.split()))
            if any(part in letters for word in hidden for part in re.findall(r".{4,12}", word)):
                return True
    return False


def _list_texts(document: Document) -> Iterator[tuple[int, bool, str]]:
    """Yield the title and each passage's texts, with their page and whether that is a scan."""
    yield 1, document.passages[0].ocr, document.title
    for passage in document.passages:
        yield passage.page or 0, passage.ocr, passage.text
        yield (passage.page or 0) if passage.ocr else 0, passage.ocr, " ".join((*passage.headings, *passage.columns))


def _fold(text: str) -> str:
    return keep_letters(unicodedata.normalize("NFKD", text))


def _find_boxes(page: pdfium.PdfPage, bitmap: pdfium.PdfBitmap, quotes: Sequence[str]) -> Iterator[_Box]:
    """Yield a box for each printed line of the quotes. They are sought by their letters, since layout adds signs."""
    if not quotes:
        return
    with closing(page.get_textpage()) as textpage:
        glyphs = Glyphs(page, textpage)
    folded = [_fold(glyphs.characters[index]) for index in glyphs.ink.tolist()]
    owners, place = np.repeat(np.arange(len(folded)), list(map(len, folded))), bitmap.get_posconv(page).to_bitmap
    for start, end in (span for quote in quotes for span in _locate(_fold(quote), "".join(folded))):
        places = np.arange(owners[start], owners[end - 1] + 1)
        runs = glyphs.run[places]
        breaks = np.abs(np.diff(glyphs.baselines[runs])) > 0.7 * glyphs.sizes[runs].max()
        for line in np.split(glyphs.boxes[places], breaks.nonzero()[0] + 1):
            corners = place(line[:, 0].min(), line[:, 1].max()), place(line[:, 2].max(), line[:, 3].min())
            (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
            yield left - 2, top - 1, right + 2, bottom + 1


def _locate(quote: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the stretches of the text that spell the quote. A figure or another page may come between them."""
    least, done, at = min(_FEWEST_LETTERS, len(quote)), 0, 0
    while quote and done + least <= len(quote):
        starts = [found.start() for found in re.finditer(re.escape(quote[done : done + least]), text)]
        lengths = {start: _count_shared(quote[done:], text[start:]) for start in starts}
        if starts:
            start = max(starts, key=lambda start: (lengths[start], start >= at))
            at = start + lengths[start]
            yield start, at
        done += lengths[start] if starts else 1


def _count_shared(first: str, second: str) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _frame(picture: Image.Image, boxes: list[_Box]) -> _Box:
    """Return the part of the page that holds the boxes, as wide as their column, with some lines above and below."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    top, bottom = max(min(tops) - _CONTEXT, 0), min(max(bottoms) + _CONTEXT, picture.height)
    inked = (np.asarray(picture.convert("L"))[top:bottom] < 160).any(axis=0).tobytes()
    left = inked.rfind(bytes(_GUTTER), 0, max(min(lefts), 0))
    right = inked.find(bytes(_GUTTER), max(rights))
    left, right = max(left, 0), right + _GUTTER if right >= 0 else picture.width
    spare = max(picture.width * 2 // 5 - (right - left), 0) // 2
    return max(left - spare, 0), top, min(right + spare, picture.width), max(bottom, top + 1)
