"""A page's characters, with their places and meanings. A page has thousands, so they are measured as arrays."""

import ctypes
import math
import re

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from domain.source import UNREADABLE
from tools.reading.pdf import calls
from tools.reading.pdf.calls import Array, ask_each, measure_each
from tools.reading.pdf.fonts import Font, choose_meanings, decode_symbol, describe_font, restore_ligature
from tools.reading.pdf.printed import SLANTED

_HYPHEN = 0xFFFE  # PDFium's mark for a hyphen that ends a line, and for the code 0


def mark_codes(signs: str) -> Array:
    """Return a table that tells, for each code, whether it is one of the signs."""
    marks = np.zeros(0x10000, bool)
    marks[list(map(ord, signs))] = True
    return marks


def get_previous(values: Array) -> Array:
    """Return, for each place, the value before it. The first place has its own."""
    return np.concatenate((values[:1], values[:-1]))


_IS_INK = ~mark_codes(" \t\r\n\xa0\u3000" + "".join(map(chr, range(0x2000, 0x200C))))
_WIDEST_LETTER = np.full(0x10000, np.inf)  # in type sizes, of those that a ligature may be named by
_WIDEST_LETTER[list(map(ord, "filh"))] = 0.46, 0.46, 0.46, 0.85
_IS_RIGHT_TO_LEFT = mark_codes("".join(map(chr, [*range(0x590, 0x700), *range(0xFB1D, 0xFF00)])))


def _read_codes(textpage: pdfium.PdfTextPage) -> Array:
    """Return the page's characters as UTF-16 codes, one for each of PDFium's indexes."""
    length = textpage.count_chars()
    codes = np.zeros(2 * length + 2, np.uint16)
    if raw.FPDFText_GetText(textpage, 0, length, codes.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))) == length + 1:
        return codes[:length]
    singly = ask_each(calls.get_char_code, calls.point_to(textpage), np.arange(length), int)  # the text left some out
    return np.where(singly > 0xFFFF, ord(UNREADABLE), np.where(singly == 2, _HYPHEN, singly)).astype(np.uint16)


class Glyphs:
    """The characters that a page shows, in the order in which it draws them.

    `characters` holds all that PDFium counts, with spaces and line breaks, and `ink` the indexes of the visible ones.
    The other arrays have a value for each visible character, or for each run: the characters of one text object.
    """

    def __init__(self, page: pdfium.PdfPage, textpage: pdfium.PdfTextPage) -> None:
        self.textpage, self.handle = textpage, calls.point_to(textpage)
        self.all_codes = _read_codes(textpage)
        self.characters = list(self.all_codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass"))
        self._find_ink(page.get_bbox())
        if len(self.ink):
            self._find_runs()
            self._measure_runs()
            self._decode_fonts()
            self._restore_ligatures()
            self.is_backward = _IS_RIGHT_TO_LEFT.take(self.codes)
            if self.is_backward.any():
                self._order_ligatures()

    def _find_ink(self, edges: tuple[float, float, float, float]) -> None:
        codes = self.all_codes
        inked = _IS_INK.take(codes)
        is_break = np.concatenate(([False], (codes[:-1] == 13) & (codes[1:] == 10), [False]))[: len(codes) + 1]
        strays = ((codes < 32) & ~(inked | is_break[1:] | is_break[:-1])).nonzero()[0]
        inked[strays] = ask_each(calls.is_unmapped, self.handle, strays, int) == 1  # TeX's "fl" is a line break's code
        self.ink = inked.nonzero()[0]
        self.boxes = measure_each(calls.get_char_box, self.handle, self.ink, 4)
        left, top, right, bottom = self.boxes.T
        shown = (right >= edges[0]) & (top >= edges[1]) & (left <= edges[2]) & (bottom <= edges[3])
        if not shown.all():
            self.ink, self.boxes = self.ink[shown], self.boxes[shown]
        self.codes = codes[self.ink]

    def _find_runs(self) -> None:
        """Find each character's text object. A word whose ends share one is not looked into."""
        self.spaced = self.ink - get_previous(self.ink) != 1
        firsts = self.spaced.nonzero()[0]
        lengths = np.concatenate((firsts[1:], [len(self.ink)])) - firsts
        heads, tails = self._get_objects(firsts), self._get_objects(firsts + lengths - 1)
        objects = heads.repeat(lengths)
        mixed = ((heads != tails).repeat(lengths) & ~self.spaced).nonzero()[0]
        objects[mixed] = self._get_objects(mixed)
        self.opens = objects != get_previous(objects)
        self.opens[0] = True
        self.starts, self.run = self.opens.nonzero()[0], self.opens.cumsum() - 1
        self.objects: list[int] = objects[self.starts].tolist()

    def _get_objects(self, places: Array) -> Array:
        return ask_each(calls.get_char_object, self.handle, self.ink[places], np.uint64)

    def _measure_runs(self) -> None:
        """Find each run's size, direction and baseline, and each character's edges along that direction."""
        indexes = self.ink[self.starts]
        a, b, c, d, x, y = measure_each(calls.get_char_matrix, self.handle, indexes, 6).T
        stated = ask_each(calls.get_char_size, self.handle, indexes, float)
        self.sizes = np.abs(stated * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
        self.directions, self.baselines = np.zeros(len(indexes), int), y
        self.lefts, top, self.rights, bottom = self.boxes.T
        if (quarters := np.arctan2(b * stated, a * stated) * (2 / math.pi)).any():
            turns = np.rint(quarters).astype(int) % 4
            self.directions = np.where(np.abs(quarters - np.rint(quarters)) > 0.12, SLANTED, turns)
            self.baselines = np.choose(turns, [y, -x, -y, x])
            left, right, each = self.lefts, self.rights, turns[self.run]
            self.lefts = np.choose(each, [left, bottom, -right, -top])
            self.rights = np.choose(each, [right, top, -left, -bottom])

    def _decode_fonts(self) -> None:
        """Name each run's font, and give a meaning, or the mark of an unknown one, to characters that have none."""
        numbers: dict[int, int] = {}
        self.font_of_run = np.array([numbers.setdefault(f, len(numbers)) for f in map(calls.get_font, self.objects)])
        self.font_of = self.font_of_run[self.run]
        samples = np.zeros(len(numbers), int)
        samples[self.font_of_run] = self.starts
        self.fonts = [self._read_font(index) for index in self.ink[samples].tolist()]
        is_hyphen = np.zeros(len(self.ink), bool)
        for place in (self.codes == _HYPHEN).nonzero()[0].tolist():
            index = int(self.ink[place])
            is_hyphen[place] = raw.FPDFText_IsHyphen(self.textpage, index) == 1
            self.characters[index] = "-" if is_hyphen[place] else chr(calls.get_char_code(self.handle, index) & 0xFFFF)
        is_doubted = np.array([bool(font.meanings or font.symbols) for font in self.fonts])
        odd = np.concatenate((((self.codes < 32) | (self.codes > 126)).nonzero()[0], samples))
        is_doubted[self.font_of[self._find_unmapped(odd[~is_hyphen[odd]])]] = True
        unmapped = self._find_unmapped((is_doubted[self.font_of] & ~is_hyphen).nonzero()[0])
        for number in set(self.font_of[unmapped].tolist()) | {n for n, font in enumerate(self.fonts) if font.symbols}:
            self._give_meanings(number, unmapped[self.font_of[unmapped] == number])
        self.sizes = np.fmax(self.sizes.round(1), 1)

    def _find_unmapped(self, places: Array) -> Array:
        codes, flags = self.codes[places], ask_each(calls.is_unmapped, self.handle, self.ink[places], int)
        unmapped: Array = places[(flags == 1) | (codes == 0) | (codes == _HYPHEN)]
        return unmapped

    def _read_font(self, index: int) -> Font:
        name = ctypes.create_string_buffer(128)
        calls.get_char_font(self.handle, index, name, ctypes.c_ulong(len(name)), None)
        return describe_font(name.value.decode("latin-1"))

    def _give_meanings(self, number: int, unmapped: Array) -> None:
        font, indexes, characters = self.fonts[number], self.ink[unmapped].tolist(), self.characters
        if font.symbols:
            unknown = set(indexes)
            for index in self.ink[self.font_of == number].tolist():
                opens_line = not index or self.all_codes[index - 1] == 10
                characters[index] = decode_symbol(characters[index], font.symbols, index in unknown, opens_line)
            return
        words = zip([-2, *indexes], indexes, strict=False)
        printed = "".join([characters[at] if at - 1 == before else f" {characters[at]}" for before, at in words])
        meanings = choose_meanings(font, printed)
        for index in indexes:
            characters[index] = meanings.get(ord(characters[index]), UNREADABLE)
        if not font.name:  # a bitmap font has no name to tell a typewriter's by, and may state its size in any unit
            widths, runs = np.sort(self.rights[unmapped] - self.lefts[unmapped]), self.font_of_run == number
            usual = float(widths[len(widths) // 2])
            if len(set(printed)) > 12 and widths[-1] - widths[0] < 0.1 * usual:
                self.fonts[number] = font._replace(fixed_width=True)
            if not 0.5 * usual < self.sizes[runs].max() < 8 * usual:
                self.sizes[runs] = round(2 * usual)

    def _restore_ligatures(self) -> None:
        """Mend the ligatures that the file names by one letter. They are far wider than that letter is elsewhere."""
        widths = (self.rights - self.lefts) / self.sizes[self.run]
        is_alone = (self.lefts > get_previous(self.rights) - 1) | self.spaced
        places = ((widths > _WIDEST_LETTER.take(self.codes)) & is_alone & np.append(is_alone[1:], True)).nonzero()[0]
        for font, code in set(zip(self.font_of[places].tolist(), self.codes[places].tolist(), strict=True)):
            usual = widths[(self.codes == code) & (self.font_of == font)].min()
            own = places[(self.codes[places] == code) & (self.font_of[places] == font) & (widths[places] > 1.7 * usual)]
            for place in own.tolist() if usual > 0.18 and not self.fonts[font].meanings else ():
                self.characters[self.ink[place]] = restore_ligature(chr(code), widths[place] / usual)

    def _order_ligatures(self) -> None:
        """Put the letters of each right-to-left ligature back in order, since PDFium reverses most of them."""
        shares_box = (self.boxes == get_previous(self.boxes)).all(axis=1) & ~self.spaced
        for ligature in re.finditer(
            b"\0\1+", (shares_box & self.is_backward & get_previous(self.is_backward)).tobytes()
        ):
            first, last = self.ink[ligature.start()], self.ink[ligature.end() - 1] + 1
            if "".join(self.characters[first:last]) not in ("لا", "لأ", "لإ", "لآ"):
                self.characters[first:last] = self.characters[first:last][::-1]
