"""Cuts a page's characters into spans: where the font changes, at wide gaps, and at rules."""

from itertools import repeat

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tools.reading.pdf import calls
from tools.reading.pdf.calls import Array, ask_each
from tools.reading.pdf.glyphs import Glyphs, get_previous, mark_codes
from tools.reading.pdf.overlays import fill_gaps, find_retraced_baselines, tick_boxes
from tools.reading.pdf.printed import CELL_GAP, SLANTED, WORD_GAP, Rule, Rules, Span, Style
from tools.reading.pdf.rules import list_objects, read_rules, turn_rules

# Gaps that part cells, as shares of the type size.
_STRETCHED_GAP = 1.5  # after punctuation, where justifying widens a space most
_FIGURE_GAP = 0.45  # between two figures: wider than the space in 12 000
_JUMP = 0.12  # to another text object, with no space drawn, in a file that draws its spaces
_MOST_RULES = 400
_IS_PUNCTUATION, _IS_FIGURE = mark_codes(".,;:"), mark_codes("0123456789%")
_IS_CURRENCY, _ENDS_AMOUNT = mark_codes("$€£¥"), mark_codes("0123456789%)-–")


def read_spans(page: pdfium.PdfPage, textpage: pdfium.PdfTextPage) -> tuple[list[Span], Rules]:
    """Return the page's spans in the order in which they are drawn, and its rules."""
    glyphs = Glyphs(page, textpage)
    if not len(glyphs.ink):
        return [], Rules([], [])
    drawn, texts = list_objects(page), set(glyphs.objects)
    own = texts.intersection(drawn)
    is_wrapped = len(own) <= len(texts) / 20  # the whole page is one embedded drawing, and no figure
    rules = read_rules([each for each in drawn if each not in texts], is_wrapped)
    parted, cuts = _find_cuts(glyphs, rules)
    has_ticks, retraced = tick_boxes(glyphs), find_retraced_baselines(glyphs)
    if len(retraced):  # any gap in such a line may hold a sign
        is_gap = glyphs.lefts - get_previous(glyphs.rights) > WORD_GAP * glyphs.sizes[glyphs.run]
        cuts |= is_gap & np.isin(glyphs.baselines, retraced)[glyphs.run]
    starts = cuts.nonzero()[0]
    runs, characters = glyphs.run[starts], glyphs.characters
    ends = glyphs.ink[np.concatenate((starts[1:], [len(cuts)])) - 1] + 1
    stretches = map(characters.__getitem__, map(slice, glyphs.ink[starts].tolist(), ends.tolist()))
    edges = np.minimum.reduceat(glyphs.lefts, starts), np.maximum.reduceat(glyphs.rights, starts)
    measures = (each.tolist() for each in (*edges, glyphs.baselines[runs], glyphs.sizes[runs]))
    styles = map(_list_styles(glyphs, texts if is_wrapped else own).__getitem__, runs.tolist())
    fields = zip(map("".join, stretches), *measures, styles, parted[starts].tolist(), strict=True)
    spans: list[Span] = list(map(tuple.__new__, repeat(Span), fields))
    if has_ticks:
        spans = [span for span in spans if span.text.strip()]
    return fill_gaps(spans) if len(retraced) else spans, rules


def _list_styles(glyphs: Glyphs, own: set[int]) -> list[Style]:
    """Return each run's style. A scanner's OCR lays invisible text over the picture, in fonts of its own."""
    is_own = np.fromiter(map(own.__contains__, glyphs.objects), bool)
    keys = ((glyphs.font_of_run * 5 + glyphs.directions) * 2 + is_own).tolist()
    styles = {}
    for key, drawn in dict(zip(keys, glyphs.objects, strict=True)).items():
        font, is_hidden = glyphs.fonts[key // 10], calls.get_render_mode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
        styles[key] = Style(font.bold, font.fixed_width, key // 2 % 5, not key % 2, is_hidden, font.hangs)
    return list(map(styles.__getitem__, keys))


def _find_cuts(glyphs: Glyphs, rules: Rules) -> tuple[Array, Array]:
    """Return how each character is parted from the one before, as in `Span.parted`, and which start a span."""
    sizes = glyphs.sizes[glyphs.run]
    gaps = (glyphs.lefts - get_previous(glyphs.rights)) / np.maximum(sizes, get_previous(sizes))
    parted = (glyphs.spaced & (glyphs.all_codes[glyphs.ink - 1] != 10)).astype(np.int8)
    cuts = glyphs.opens | (glyphs.spaced & (parted == 0))
    places = (gaps > 0.1).nonzero()[0]  # what follows looks only at these few
    codes, before = glyphs.codes[places], glyphs.codes[places - 1]
    # PDFium misses a space that is made by spacing letters out. In a spaced-out word, all the gaps are wide.
    is_lone = np.minimum(gaps[places - 1], gaps.take(places + 1, mode="clip")) < WORD_GAP / 2
    is_latin = (np.minimum(codes, before) > 64) & (np.maximum(codes, before) < 0x250)
    missed = places[~glyphs.spaced[places] & (gaps[places] > WORD_GAP) & is_lone & is_latin]
    parted[missed], cuts[missed] = 1, True
    is_fixed, is_formula = np.array([(font.fixed_width, bool(font.meanings)) for font in glyphs.fonts]).T
    if is_formula.any():  # a formula's italic letters stand a little apart
        are_close = is_formula[glyphs.font_of] & (glyphs.codes > 64)
        joined = is_formula[glyphs.font_of] & get_previous(are_close) & (gaps < WORD_GAP) & glyphs.spaced
        parted[joined], cuts[joined] = 0, True
    widest = np.where(_IS_PUNCTUATION[before] & ~is_fixed[glyphs.font_of[places]], _STRETCHED_GAP, CELL_GAP)
    is_leader = (before == ord(".")) & (glyphs.codes[places - 2] == ord("."))
    widest[_IS_FIGURE[codes] & (_IS_FIGURE[before] | is_leader)] = _FIGURE_GAP
    # Accounts set a currency sign at the left of its cell, close to the amount before it.
    widest[_IS_CURRENCY[codes] & _ENDS_AMOUNT[before] & ~is_fixed[glyphs.font_of[places]]] = _FIGURE_GAP
    is_wide = gaps[places] > widest
    narrow = places[~is_wide & (glyphs.spaced | glyphs.opens)[places]]
    for wide in (
        places[is_wide],
        _find_jumps(glyphs, narrow[gaps[narrow] > _JUMP]),
        *_find_walls(glyphs, narrow, rules),
    ):
        parted[wide], cuts[wide] = 2, True
    if rules.level:
        cuts[_find_rule_ends(glyphs, rules.level[:_MOST_RULES])] = True
    if glyphs.is_backward.any():  # each word is a span, to be put in order by its place
        cuts = np.where(glyphs.is_backward | get_previous(glyphs.is_backward), glyphs.spaced, cuts | glyphs.spaced)
    return parted, cuts


def _find_jumps(glyphs: Glyphs, places: Array) -> Array:
    """Return the places that the file jumps to, though it draws its spaces, as between a spreadsheet's close cells."""
    inner = glyphs.ink[glyphs.spaced & ~glyphs.opens]
    sample = ask_each(calls.is_generated, glyphs.handle, inner[:: len(inner) // 12 + 1] - 1, bool)
    if sample.sum() > len(sample) / 4:
        return places[:0]  # TeX draws none
    runs = glyphs.run[places]
    places = places[glyphs.opens[places] & glyphs.spaced[places] & (glyphs.sizes[runs] == glyphs.sizes[runs - 1])]
    jumps: Array = places[ask_each(calls.is_generated, glyphs.handle, glyphs.ink[places - 1] + 1, bool)]
    in_sentences = ((glyphs.codes[jumps] > 96) & (glyphs.codes[jumps - 1] > 96)).sum()
    return jumps if in_sentences <= max(len(jumps), len(sample), 12) / 4 else jumps[:0]  # or each word is an object


def _find_walls(glyphs: Glyphs, places: Array, rules: Rules) -> list[Array]:
    """Return, for each direction of writing, the places before which an upright rule stands."""
    found = []
    for direction in set(glyphs.directions.tolist()) - {SLANTED}:
        if upright := turn_rules(rules, direction).upright[:_MOST_RULES]:
            at, start, end = np.array(upright).T
            own = places[glyphs.directions[glyphs.run[places]] == direction]
            own = own[at.searchsorted(glyphs.rights[own - 1] - 0.2) < at.searchsorted(glyphs.lefts[own] + 0.2)]
            height = (glyphs.baselines + 0.3 * glyphs.sizes)[glyphs.run[own], None]
            between = (glyphs.rights[own - 1, None] - 0.2 <= at) & (at <= glyphs.lefts[own, None] + 0.2)
            found.append(own[(between & (start < height) & (height < end)).any(axis=1)])
    return found


def _find_rule_ends(glyphs: Glyphs, level: list[Rule]) -> Array:
    """Return the places before which a rule starts or ends that runs over or through the text."""
    ys, starts, ends = np.array(level).T
    xs, ys = np.concatenate((starts, ends)), np.concatenate((ys, ys))
    middles = (glyphs.lefts + glyphs.rights) / 2
    passed = np.sort(xs).searchsorted(middles)
    places = ((passed > get_previous(passed)) & ~glyphs.opens).nonzero()[0]
    rises = (ys - glyphs.baselines[glyphs.run[places], None]) / glyphs.sizes[glyphs.run[places], None]
    between = (middles[places - 1, None] <= xs) & (xs < middles[places, None])
    found: Array = places[(between & (rises > 0.15) & (rises < 1.1)).any(axis=1)]
    return found
