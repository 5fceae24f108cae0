"""What a file draws out of turn: a tick over a box, and signs from another font in the gaps of a line."""

import re
from itertools import groupby, pairwise
from operator import attrgetter

import numpy as np

from tools.reading.pdf.calls import Array
from tools.reading.pdf.glyphs import Glyphs
from tools.reading.pdf.printed import CELL_GAP, WORD_GAP, Span

_BOX = re.compile("[☐□◻❏❐❑❒]")
_MARKED = dict.fromkeys("✓✔√", "☑") | dict.fromkeys("✗✘✕✖×Xx", "☒")


def tick_boxes(glyphs: Glyphs) -> bool:
    """Make one sign of each box and the tick or cross that is printed on it. Return whether there was any."""
    if not _BOX.search("".join(glyphs.characters)):
        return False
    signs, is_changed = [glyphs.characters[index] for index in glyphs.ink.tolist()], False
    boxes = np.array([place for place, sign in enumerate(signs) if _BOX.match(sign)], int)
    left, top, right, bottom = glyphs.boxes[boxes].T
    for place in (place for place, sign in enumerate(signs) if sign in _MARKED):
        x, y = glyphs.boxes[place].reshape(2, 2).mean(axis=0)
        for box in boxes[(left < x) & (x < right) & (bottom < y) & (y < top)][:1]:
            glyphs.characters[glyphs.ink[box]], glyphs.characters[glyphs.ink[place]] = _MARKED[signs[place]], ""
            is_changed = True
    return is_changed


def find_retraced_baselines(glyphs: Glyphs) -> Array:
    """Return the baselines on which the file goes back, as LibreOffice does for signs that the text's font lacks."""
    starts, baselines = glyphs.starts[1:], glyphs.baselines
    goes_back = (baselines[1:] == baselines[:-1]) & (glyphs.rights[starts] < glyphs.lefts[starts - 1] + 0.5)
    retraced: Array = baselines[:0] if glyphs.is_backward.any() else baselines[1:][goes_back]
    return retraced


def fill_gaps(spans: list[Span]) -> list[Span]:
    """Return the spans with those that were drawn into the gaps of their line put in their places."""
    found: list[Span] = []
    for _, group in groupby(spans, attrgetter("baseline")):
        drawn = list(group)
        placed = sorted(drawn, key=attrgetter("left"))
        if placed[0] is not drawn[0] or any(b.left < a.right - 0.2 * b.size for a, b in pairwise(placed)):
            found += drawn
            continue
        neighbours = set(pairwise(drawn))
        found.append(placed[0])
        for last, span in pairwise(placed):
            gap = (span.left - last.right) / span.size
            parted = 2 if gap > CELL_GAP else 1 if gap > WORD_GAP else 0
            found.append(span if (last, span) in neighbours else span._replace(parted=parted))
    return found
