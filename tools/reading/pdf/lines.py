"""The printed lines of a PDF's page, with their places and type sizes."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from contextlib import closing
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from domain.text import squeeze
from tools.reading.content import format_subscript, format_superscript
from tools.reading.pdf.layout import Line, Piece

_RUN = re.compile(r"[^\r\n\x02\ufffe]+[\x02\ufffe]?")  # PDFium marks a hyphen that ends a line, and omits the break
_LIGATURES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff]{2,}")
# Control and private codes, and glyph numbers that cling to a right-to-left word in the guise of another script.
_NO_MEANING = re.compile("[\x00-\x08\x0b-\x1f\ue000-\uf8ff\ufffd]|(?<=[\u0590-\u06ff])[\u0100-\u058f]+")
# TeX's bitmap fonts have no names and no table of meanings. These are their ligatures, quotation marks and dashes.
_TEX_T1 = dict(zip([*range(0x1B, 0x20), 0x10, 0x11, 0x15, 0x16], "ﬀﬁﬂﬃﬄ“”–—", strict=True))
_BOLD = re.compile(rb"(?i)bold|black|-medi$|cmbx|sfbx|sfsx")
_FIXED_WIDTH = re.compile(rb"(?i)courier|mono(?!type)|consol|menlo|cmtt|sftt")
_WIDE_GAP = 0.95  # of the type size
_JUMP = 0.35  # enough to part two cells, where words are parted by real spaces
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "¸": "\u0327"}


class _Glyph(NamedTuple):
    x: float
    y: float
    size: float
    angle: int


def read_page_lines(page: pdfium.PdfPage, number: int) -> list[Line]:
    with closing(page.get_textpage()) as textpage:
        lines = _Page(textpage, number).read_lines()
    angles: Counter[int] = Counter()
    for line in lines:
        pieces = (piece._replace(text=_clean_text(piece.text)) for piece in line.pieces)
        line.pieces = [piece for piece in pieces if piece.text]
        angles[line.angle] += len(line.text)
    # Stamps and watermarks run in another direction than the text.
    return [line for line in lines if line.text and line.angle == angles.most_common(1)[0][0]]


def _clean_text(text: str) -> str:
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # characters beyond 16 bits come in halves
    text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), re.sub("[\x02\ufffe\xad]$", "-", text))
    text = re.sub("([¨´ˆ˜ˇ¸])([A-Za-z])", lambda found: found[2] + _ACCENTS[found[1]], text)  # as old TeX prints them
    text = re.sub("^[\uf0a7\uf0b7]", "•", text.strip())  # Word's bullets
    return squeeze(_NO_MEANING.sub("", re.sub(r"(?<!\S)[¨´ˇ¸](?!\S)", "", text)))


class _Page:
    def __init__(self, textpage: pdfium.PdfTextPage, number: int) -> None:
        self.handle, self.number = textpage.raw, number
        self.text = "".join(map(self.read_character, range(textpage.count_chars())))
        self.text = _RIGHT_TO_LEFT.sub(lambda word: _reorder_ligatures(word, textpage), self.text)
        spaces = [space.start() for space in re.finditer(" ", self.text)][:200]
        self.draws_spaces = sum(map(self.is_added, spaces)) < len(spaces) / 2  # TeX draws none

    def is_added(self, index: int) -> bool:
        """Return whether the character is a space that PDFium inserted for a gap, and is not in the file."""
        return bool(raw.FPDFText_IsGenerated(self.handle, index) == 1)

    def read_character(self, index: int) -> str:
        code = raw.FPDFText_GetUnicode(self.handle, index)
        # Where a font has no table of meanings, PDFium passes the glyph's number off as a character.
        unknown = code > 0x10FFFF or (code > 0xFF and raw.FPDFText_HasUnicodeMapError(self.handle, index) == 1)
        if code in _TEX_T1 and not self.read_font(index):
            return _TEX_T1[code]
        return "\ufffd" if unknown else chr(code)

    def measure_glyph(self, index: int) -> _Glyph:
        """Return a character's position, size and angle. The position is measured along the direction of writing."""
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
        raw.FPDFText_GetCharOrigin(self.handle, index, x, y)
        raw.FPDFText_GetMatrix(self.handle, index, matrix)
        size = abs(raw.FPDFText_GetFontSize(self.handle, index)) * math.hypot(matrix.c, matrix.d)
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        along, across = x.value * cos + y.value * sin, y.value * cos - x.value * sin
        return _Glyph(along, across, round(size, 1) or 1.0, round(math.degrees(angle) / 10))

    def read_font(self, index: int) -> bytes:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self.handle, index, name, len(name), None)
        return name.value

    def is_invisible(self, index: int) -> bool:
        """Return whether the character is drawn invisibly, like the text that a scanner's OCR lays over a picture."""
        drawn = raw.FPDFText_GetTextObject(self.handle, index)
        return bool(drawn and raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)

    def read_lines(self) -> list[Line]:
        """Return the page's lines. PDFium breaks a line at each superscript, so runs on one baseline are rejoined."""
        lines: list[Line] = []
        for run in _RUN.finditer(self.text):
            inked = [index for index in range(*run.span()) if not self.text[index].isspace()]
            if not inked:
                continue
            line = self.measure_run(inked)
            if lines and _continues_line(lines[-1], line):
                _extend(lines[-1], self.split_run(run, lines[-1], line))
                lines[-1].fixed_width &= line.fixed_width
                if line.size > lines[-1].size and len(run[0]) > len(lines[-1].text) / 2:
                    lines[-1].size, lines[-1].baseline = line.size, line.baseline
            else:
                line.pieces = self.split_run(run, line, line)
                lines.append(line)
        return lines

    def find_right_edge(self, index: int) -> float:
        """Return the x coordinate at which the character ends."""
        glyph, box = self.measure_glyph(index), raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self.handle, index, box)
        return glyph.x + glyph.size / 2 if glyph.angle else float(box.right)

    def measure_run(self, inked: list[int]) -> Line:
        """Return a line without text that has the position, size and style of the characters at these indexes.

        It samples three. A long run may open with a large initial, so it takes their median size, not the largest.
        """
        first, middle, last = (self.measure_glyph(inked[place]) for place in (0, len(inked) // 2, -1))
        usual = sorted((first, middle, last), key=lambda glyph: glyph.size)[1 if len(inked) > 30 else 2]
        fonts = [self.read_font(inked[place]) for place in (0, len(inked) // 2, -1)]
        bold, fixed_width = (all(map(style.search, fonts)) for style in (_BOLD, _FIXED_WIDTH))
        whole = Piece("", min(first.x, last.x), max(first.x, self.find_right_edge(inked[-1])))
        return Line(
            [whole], self.number, usual.y, usual.size, bold, usual.angle, fixed_width, self.is_invisible(inked[0])
        )

    def split_run(self, run: re.Match[str], line: Line, own: Line) -> list[Piece]:
        """Return the run's text in pieces, cut at wide gaps, with superscript and subscript digits marked.

        `line` is the line that the run belongs to, and `own` holds the run's own measurements.
        """

        def mark_script(digit: re.Match[str]) -> str:
            glyph = self.measure_glyph(run.start() + digit.start())
            rise = (glyph.y - line.baseline) / line.size if glyph.size < 0.85 * line.size else 0
            return (
                format_superscript(digit[0])
                if 0.2 < rise < 0.7
                else format_subscript(digit[0])
                if -0.5 < rise < -0.08
                else digit[0]
            )

        text = re.sub(r"[0-9]|[-−](?=[0-9])", mark_script, run[0])
        pieces, start, left = [], 0, own.left
        for space in re.finditer(r"(?<=\S) +(?=\S)", text):
            stop, resumes = (
                self.find_right_edge(run.start() + space.start() - 1),
                self.measure_glyph(run.start() + space.end()).x,
            )
            is_stretched = text[space.start() - 1] in ".,;:" and not own.fixed_width  # justifying widens these most
            is_jump = self.draws_spaces and self.is_added(run.start() + space.start())
            if resumes - stop > (_JUMP if is_jump else 1.5 if is_stretched else _WIDE_GAP) * line.size:
                pieces.append(Piece(text[start : space.start()], left, stop))
                start, left = space.end(), resumes
        return [*pieces, Piece(text[start:], left, own.right)]


def _extend(line: Line, pieces: list[Piece]) -> None:
    last, first = line.pieces[-1], pieces[0]
    gap = (first.left - last.right) / line.size
    if gap <= _WIDE_GAP:
        space = " " if gap > 1 / 6 else ""
        pieces[0] = Piece(line.pieces.pop().text + space + first.text, last.left, first.right)
    line.pieces += pieces


def _reorder_ligatures(word: re.Match[str], textpage: pdfium.PdfTextPage) -> str:
    """Return a right-to-left word with the letters of each ligature back in order, since PDFium reverses them."""
    glyphs = groupby(range(*word.span()), key=textpage.get_charbox)
    return "".join(word.string[index] for _, shared in glyphs for index in reversed(list(shared)))


def _continues_line(line: Line, run: Line) -> bool:
    size = max(line.size, run.size)
    return abs(line.baseline - run.baseline) < 0.6 * size and run.left > line.right - size and line.angle == run.angle
