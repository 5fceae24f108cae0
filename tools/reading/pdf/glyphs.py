"""A page's characters as spans. A page has thousands, so they are measured as arrays, and not one by one."""

import ctypes
import math
import re
from itertools import count, repeat
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from domain.source import UNREADABLE
from tools.reading.pdf import calls
from tools.reading.pdf.fonts import Font, choose_meanings, decode_symbol, describe_font, restore_ligature
from tools.reading.pdf.printed import SLANTED, Rules, Span, Style
from tools.reading.pdf.rules import list_objects, read_rules, turn_rules

Array = NDArray[Any]

# Gaps, as shares of the type size.
WORD_GAP = 0.17
CELL_GAP = 0.95
_STRETCHED_GAP = 1.5  # after punctuation, where justifying widens a space most
_FIGURE_GAP = 0.45  # between two figures: wider than the space in 12 000
_JUMP = 0.12  # to another text object, with no space drawn, in a file that draws its spaces
_HYPHEN = 0xFFFE  # PDFium's mark for a hyphen that ends a line, and for the code 0


def _mark_codes(signs: str) -> Array:
    marks = np.zeros(0x10000, bool)
    marks[list(map(ord, signs))] = True
    return marks


_IS_SPACE = _mark_codes(" \t\r\n\xa0\u3000" + "".join(map(chr, range(0x2000, 0x200C))))
_IS_PUNCTUATION, _IS_FIGURE = _mark_codes(".,;:"), _mark_codes("0123456789%")
_IS_LIGATURE_PART = _mark_codes("fhil")
_IS_RIGHT_TO_LEFT = _mark_codes("".join(map(chr, [*range(0x590, 0x700), *range(0xFB1D, 0xFF00)])))


def read_codes(textpage: pdfium.PdfTextPage) -> Array:
    """Return the page's characters as UTF-16 codes, one for each of PDFium's indexes."""
    length = textpage.count_chars()
    codes = np.zeros(2 * length + 2, np.uint16)
    pointer = codes.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))
    if raw.FPDFText_GetText(textpage, 0, length, pointer) == length + 1:
        return codes[:length]
    singly = np.fromiter(map(calls.get_char_code, repeat(calls.get_address(textpage.raw)), range(length)), np.uint32)
    return np.where(singly > 0xFFFF, ord(UNREADABLE), np.where(singly == 2, _HYPHEN, singly)).astype(np.uint16)


def read_boxes(textpage: pdfium.PdfTextPage, indexes: Array) -> Array:
    """Return the left, top, right and bottom of the characters at these indexes."""
    boxes = np.zeros((len(indexes), 4), np.float32)
    handle = calls.get_address(textpage.raw)
    list(map(calls.get_char_box, repeat(handle), indexes.tolist(), count(boxes.ctypes.data, 16)))
    return boxes


class Glyphs:
    """The visible characters of a page, in the order in which they are drawn. A run is those of one text object."""

    def __init__(self, page: pdfium.PdfPage, textpage: pdfium.PdfTextPage) -> None:
        self.textpage, self.handle = textpage, calls.get_address(textpage.raw)
        self.codes = read_codes(textpage)
        self.characters = list(self.codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass"))
        self.rules = Rules([], [])
        self._find_ink(page.get_bbox())
        if len(self.ink):
            self._find_runs()
            own, texts = list_objects(page), set(self.objects)
            self.own = texts.intersection(own)
            is_wrapped = len(self.own) <= len(texts) / 20
            self.own = texts if is_wrapped else self.own
            self.rules = read_rules([each for each in own if each not in texts], is_wrapped)
            self._measure_runs()
            self._decode_fonts()
            self._restore_ligatures()

    def _find_ink(self, edges: tuple[float, float, float, float]) -> None:
        inked = ~_IS_SPACE[self.codes]
        is_break = np.append((self.codes[:-1] == 13) & (self.codes[1:] == 10), False)
        for index in np.flatnonzero((self.codes < 32) & ~inked & ~is_break & ~np.roll(is_break, 1)).tolist():
            inked[index] = calls.is_unmapped(self.handle, index) == 1  # TeX keeps "fl" where others keep a line break
        ink = np.flatnonzero(inked)
        boxes = read_boxes(self.textpage, ink)
        left, bottom, right, top = edges
        shown = (boxes[:, 2] >= left) & (boxes[:, 0] <= right) & (boxes[:, 1] >= bottom) & (boxes[:, 3] <= top)
        self.ink, self.boxes = (ink, boxes) if shown.all() else (ink[shown], boxes[shown])

    def _find_runs(self) -> None:
        """Find each character's text object. A word whose ends share one is not looked into."""
        self.spaced = np.diff(self.ink, prepend=-2) > 1
        firsts = np.flatnonzero(self.spaced)
        lengths = np.diff(firsts, append=len(self.ink))
        heads = self._get_objects(firsts)
        objects = np.repeat(heads, lengths)
        mixed = np.flatnonzero(np.repeat(heads != self._get_objects(firsts + lengths - 1), lengths) & ~self.spaced)
        objects[mixed] = self._get_objects(mixed)
        self.opens = np.append(True, objects[1:] != objects[:-1])
        self.starts, self.run = np.flatnonzero(self.opens), np.cumsum(self.opens) - 1
        self.objects: list[int] = objects[self.starts].tolist()

    def _get_objects(self, places: Array) -> Array:
        return np.fromiter(map(calls.get_char_object, repeat(self.handle), self.ink[places].tolist()), np.uint64)

    def _measure_runs(self) -> None:
        """Find each run's size, direction and baseline, and each character's edges along that direction."""
        indexes, matrices = self.ink[self.starts].tolist(), np.zeros((len(self.starts), 6), np.float32)
        list(map(calls.get_char_matrix, repeat(self.handle), indexes, count(matrices.ctypes.data, 24)))
        a, b, c, d, x, y = np.nan_to_num(matrices.astype(float), posinf=0, neginf=0).T
        stated = np.fromiter(map(calls.get_char_size, repeat(self.handle), indexes), float)
        self.sizes = np.abs(stated * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
        quarters = np.arctan2(b * np.sign(stated), a * np.sign(stated)) * (2 / math.pi)
        turns = np.rint(quarters).astype(int) % 4
        self.directions = np.where(np.abs(quarters - np.rint(quarters)) > 0.12, SLANTED, turns)
        self.baselines = np.choose(turns, [y, -x, -y, x])
        self.lefts, top, self.rights, bottom = self.boxes.T
        if turns.any():
            left, right, each = self.lefts, self.rights, turns[self.run]
            self.lefts = np.choose(each, [left, bottom, -right, -top])
            self.rights = np.choose(each, [right, top, -left, -bottom])

    def _decode_fonts(self) -> None:
        """Name each run's font, and give a meaning, or the mark of an unknown one, to characters that have none."""
        handles = np.fromiter(map(calls.get_font, self.objects), np.uint64)
        _, firsts, self.font_of_run = np.unique(handles, return_index=True, return_inverse=True)
        self.font_of, codes = self.font_of_run[self.run], self.codes[self.ink]
        odd = np.flatnonzero((codes < 32) | (codes > 126))
        for index in self.ink[odd[codes[odd] == _HYPHEN]].tolist():
            is_hyphen = raw.FPDFText_IsHyphen(self.textpage, index) == 1
            self.characters[index] = "-" if is_hyphen else chr(calls.get_char_code(self.handle, index) & 0xFFFF)
        doubted = set(self.font_of[self._find_unmapped(np.append(odd, self.starts[firsts]))].tolist())
        self.fonts = [self._read_font(index) for index in self.ink[self.starts[firsts]].tolist()]
        for number, font in enumerate(self.fonts):
            if font.symbols:
                self._decode_symbols(font, np.flatnonzero(self.font_of == number))
            elif number in doubted or font.meanings:
                places = np.flatnonzero(self.font_of == number)
                self._give_meanings(font, self._find_unmapped(places))
                if not font.name:
                    self._measure_bitmap_font(number, places)
        self.sizes = np.maximum(self.sizes.round(1), 1)

    def _find_unmapped(self, places: Array) -> Array:
        flags = np.fromiter(map(calls.is_unmapped, repeat(self.handle), self.ink[places].tolist()), int)
        codes = self.codes[self.ink[places]]
        unmapped: Array = places[(flags == 1) | (codes == 0) | (codes == _HYPHEN)]
        return unmapped

    def _read_font(self, index: int) -> Font:
        name = ctypes.create_string_buffer(128)
        raw.FPDFText_GetFontInfo(self.textpage, index, name, len(name), None)
        return describe_font(name.value.decode("latin-1"))

    def _give_meanings(self, font: Font, places: Array) -> None:
        indexes = [i for i in self.ink[places].tolist() if self.codes[i] != _HYPHEN or self.characters[i] != "-"]
        printed = "".join(
            self.characters[index] if index - 1 == before else f" {self.characters[index]}"
            for before, index in zip([-2, *indexes], indexes, strict=False)
        )
        meanings = choose_meanings(font, printed) if indexes else {}
        for index in indexes:
            self.characters[index] = meanings.get(ord(self.characters[index]), UNREADABLE)

    def _decode_symbols(self, font: Font, places: Array) -> None:
        unmapped = set(self._find_unmapped(places).tolist())
        for place, index in zip(places.tolist(), self.ink[places].tolist(), strict=True):
            opens_line = not place or self.codes[index - 1] == 10
            self.characters[index] = decode_symbol(self.characters[index], font.symbols, place in unmapped, opens_line)

    def _measure_bitmap_font(self, number: int, places: Array) -> None:
        """A bitmap font has no name to tell a typewriter's by, and may state its size in any unit."""
        widths, runs = self.rights[places] - self.lefts[places], self.font_of_run == number
        usual = float(np.median(widths))
        if len(set(self.codes[self.ink[places]].tolist())) > 12 and np.ptp(widths) < 0.1 * usual:
            self.fonts[number] = self.fonts[number]._replace(fixed_width=True)
        if not 0.5 * usual < np.median(self.sizes[runs]) < 8 * usual:
            self.sizes[runs] = round(2 * usual)

    def _restore_ligatures(self) -> None:
        codes = self.codes[self.ink]
        places = np.flatnonzero(_IS_LIGATURE_PART[codes[:-1]])
        widths = (self.rights[places] - self.lefts[places]) / self.sizes[self.run[places]]
        alone = (self.lefts[places + 1] > self.rights[places] - 1) & (self.rights[places - 1] < self.lefts[places] + 1)
        alone |= self.spaced[places] & (self.lefts[places + 1] > self.rights[places] - 1)
        for at in np.flatnonzero(alone & (widths > np.where(codes[places] == ord("h"), 0.85, 0.46))).tolist():
            place = places[at]
            if not self.fonts[self.font_of[place]].fixed_width:
                usual = widths[(codes[places] == codes[place]) & (self.font_of[places] == self.font_of[place])].min()
                letter = self.characters[self.ink[place]]
                if widths[at] > 1.7 * usual > 0.3 and letter == chr(codes[place]):
                    self.characters[self.ink[place]] = restore_ligature(letter, widths[at] / usual)

    def list_spans(self) -> list[Span]:
        if not len(self.ink):
            return []
        parted, cuts = self._find_cuts()
        starts = np.flatnonzero(cuts)
        runs = self.run[starts]
        lefts, rights = np.minimum.reduceat(self.lefts, starts), np.maximum.reduceat(self.rights, starts)
        firsts, lasts = self.ink[starts].tolist(), self.ink[np.append(starts[1:], len(cuts)) - 1].tolist()
        texts = ["".join(self.characters[first : last + 1]) for first, last in zip(firsts, lasts, strict=True)]
        styles = self._list_styles()
        measures = (each.tolist() for each in (lefts, rights, self.baselines[runs], self.sizes[runs]))
        fields = zip(texts, *measures, map(styles.__getitem__, runs.tolist()), parted[starts].tolist(), strict=True)
        return list(map(tuple.__new__, repeat(Span), fields))

    def _list_styles(self) -> list[Style]:
        """Return each run's style. A scanner's OCR lays invisible text over the picture, in fonts of its own."""
        is_own = np.fromiter(map(self.own.__contains__, self.objects), bool)
        keys = ((self.font_of_run * 5 + self.directions) * 2 + is_own).tolist()
        styles = {}
        for key, drawn in dict(zip(keys, self.objects, strict=True)).items():
            font, is_hidden = self.fonts[key // 10], calls.get_render_mode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
            styles[key] = Style(font.bold, font.fixed_width, key // 2 % 5, not key % 2, is_hidden, font.hangs)
        return list(map(styles.__getitem__, keys))

    def _find_cuts(self) -> tuple[Array, Array]:
        """Return how each character is parted from the one before, as in `Span.parted`, and which start a span."""
        codes, sizes = self.codes[self.ink], self.sizes[self.run]
        before = np.append(codes[:1], codes[:-1])
        gaps = np.append(0, (self.lefts[1:] - self.rights[:-1]) / np.maximum(sizes[1:], sizes[:-1]))
        # PDFium misses a space that is made by spacing letters out. In a spaced-out word, all the gaps are wide.
        narrow = np.append(gaps[1:], 0) < WORD_GAP / 2
        missed = ~self.spaced & (gaps > WORD_GAP) & (narrow | np.roll(narrow, 2)) & (np.minimum(codes, before) > 64)
        missed &= (np.maximum(codes, before) < 0x250) & (np.minimum(np.roll(gaps, 1), np.roll(gaps, -1)) < WORD_GAP / 2)
        is_leader = (before == ord(".")) & (np.roll(before, 1) == ord("."))
        is_fixed, is_formula = np.array([(f.fixed_width, bool(f.meanings)) for f in self.fonts])[self.font_of].T
        widest = np.where(_IS_PUNCTUATION[before] & ~is_fixed, _STRETCHED_GAP, CELL_GAP)
        widest[_IS_FIGURE[codes] & (_IS_FIGURE[before] | is_leader)] = _FIGURE_GAP
        widest[self._find_jumps(gaps, (codes > 96) & (before > 96))] = _JUMP
        wide = gaps > widest
        self._cut_at_rules(wide, np.flatnonzero((gaps > 0.1) & ~wide & (self.spaced | self.opens)))
        is_space = self.spaced & (self.codes[self.ink - 1] != 10)
        is_space &= ~(
            is_formula & np.roll(is_formula, 1) & (before > 64) & (gaps < WORD_GAP)
        )  # italic letters stand a little apart
        cuts = self.opens | wide | missed | (self.spaced & ~is_space)
        cuts[self._find_rule_ends()] = True
        if (backward := _IS_RIGHT_TO_LEFT[codes]).any():
            self._order_ligatures(backward)
            cuts = np.where(backward | np.roll(backward, 1), self.spaced, cuts | self.spaced)
            cuts[0] = True
        return np.where(wide, 2, is_space | missed), cuts

    def _find_jumps(self, gaps: Array, in_words: Array) -> Array:
        """Return the characters that the file jumps to, though it draws its spaces: a spreadsheet's close cells."""
        inner = self.ink[self.spaced & ~self.opens]
        sample = inner[:: len(inner) // 12 + 1].tolist()
        if sum(calls.is_generated(self.handle, index - 1) for index in sample) > len(sample) / 4:
            return np.zeros(0, int)  # TeX draws none
        runs = np.flatnonzero((self.sizes[1:] == self.sizes[:-1]) & self.spaced[self.starts[1:]]) + 1
        places = self.starts[runs][gaps[self.starts[runs]] < _STRETCHED_GAP]
        flags = map(calls.is_generated, repeat(self.handle), (self.ink[places - 1] + 1).tolist())
        jumps: Array = places[np.fromiter(flags, bool)]
        return (
            jumps if in_words[jumps].sum() <= max(len(jumps) / 4, len(sample) / 4) else jumps[:0]
        )  # or each word is an object

    def _cut_at_rules(self, wide: Array, places: Array) -> None:
        for direction in set(self.directions.tolist()) - {SLANTED}:
            if upright := turn_rules(self.rules, direction).upright[:500]:
                at, start, end = np.array(upright).T
                own = places[self.directions[self.run[places]] == direction]
                own = own[np.searchsorted(at, self.rights[own - 1] - 0.2) < np.searchsorted(at, self.lefts[own] + 0.2)]
                height = (self.baselines + 0.3 * self.sizes)[self.run[own], None]
                between = (self.rights[own - 1, None] - 0.2 <= at) & (at <= self.lefts[own, None] + 0.2)
                wide[own] = (between & (start < height) & (height < end)).any(axis=1)

    def _find_rule_ends(self) -> Array:
        """Return the characters before which a rule starts or ends that runs over or through them."""
        marks = sorted((x, rule.at) for rule in self.rules.level[:300] for x in (rule.start, rule.end))
        xs, ys = np.array(marks).reshape(-1, 2).T
        middles = (self.lefts + self.rights) / 2
        places = np.flatnonzero(np.diff(np.searchsorted(xs, middles)) > 0) + 1
        rises = (ys - self.baselines[self.run[places], None]) / self.sizes[self.run[places], None]
        between = (middles[places - 1, None] <= xs) & (xs < middles[places, None])
        ends: Array = places[(between & (rises > 0.15) & (rises < 1.1)).any(axis=1)]
        return ends

    def _order_ligatures(self, backward: Array) -> None:
        """Put the letters of each right-to-left ligature back in order, since PDFium reverses them."""
        shares_box = np.append(False, (self.boxes[1:] == self.boxes[:-1]).all(axis=1)) & backward & np.roll(backward, 1)
        for ligature in re.finditer(b"\0\1+", shares_box.tobytes()):
            first, last = self.ink[ligature.start()], self.ink[ligature.end() - 1] + 1
            if "".join(self.characters[first:last]) not in ("لا", "لأ", "لإ", "لآ"):  # these it may have left in order
                self.characters[first:last] = self.characters[first:last][::-1]
