"""Figures that line up and yet are no table: the ticks on a chart's axis, and large figures over their labels."""

import re
from dataclasses import replace

from tools.reading.pdf.cells import FIGURE, Entry, Tier, measure_step
from tools.reading.pdf.printed import Line, Piece

TICK = re.compile(r"[-−]?\d+(?:\.\d+)?%?")
_AMOUNT = re.compile(r"\W*\d\S*(?: \w{1,3})?")


def parse_tick(word: str) -> float:
    return float(word.rstrip("%").replace("−", "-"))


def mark_charts(lines: list[Line]) -> list[Line]:
    """Return the ticks of upright axes, marked as parts of a figure, and the labels after them, each to stand alone."""
    ticks, found, axis = _find_ticks(lines), list[Line](), list[Line]()
    for line in lines if ticks else ():
        if line in ticks:
            line.style = line.style._replace(in_figure=True)
            axis.append(line)
        elif axis and _is_plotted(line, axis):
            line.role = "field"
        else:
            axis = []
            continue
        found.append(line)
    return found


def _is_plotted(line: Line, axis: list[Line]) -> bool:
    is_beside = axis[0].baseline - line.size < line.baseline < axis[-1].baseline + 2 * line.size
    return is_beside and line.left > axis[0].right and len(line.pieces) == 1 and line.text.count(" ") < 2


def _find_ticks(lines: list[Line]) -> set[Line]:
    """Return round figures in even steps, each above the last. Text is drawn down a page, and an axis up it."""
    ticks = set[Line]()
    for low, middle, high in zip(lines, lines[1:], lines[2:], strict=False):
        is_climbing = low.baseline < middle.baseline < high.baseline and low.left < high.right and high.left < low.right
        if is_climbing and all(TICK.fullmatch(line.text) for line in (low, middle, high)):
            a, b, c = (parse_tick(line.text) for line in (low, middle, high))
            if a < b and abs(a + c - 2 * b) < 1e-6 and round(a / (b - a), 6).is_integer():
                ticks |= {low, middle, high}
    return ticks


def label_figures(tiers: list[Tier], placed: dict[Line, list[Line]]) -> list[Tier]:
    """Join each of a row of large figures to the words under it, in `placed`, and return the other tiers."""
    for start, figures in enumerate(tiers[:-1]):
        if len(figures) < 2 or not all(_AMOUNT.fullmatch(entry.text) for entry in figures):
            continue
        texts, end = [entry.text for entry in figures], start + 1
        while end < len(tiers) and measure_step(tiers[end - 1], tiers[end]) < (6 if end == start + 1 else 1.6):
            owners = [_find_owners(label, figures) for label in tiers[end]]
            if any(len(own) != 1 for own in owners) or (end == start + 1 and len(owners) != len(figures)):
                break
            for label, (owner,) in zip(tiers[end], owners, strict=True):
                texts[owner] += f" {label.text}"
            end += 1
        if end > start + 1:
            placed |= {entry.line: [] for tier in tiers[start:end] for entry in tier}
            for text, entry in zip(texts, figures, strict=True):
                pieces, size = [Piece(text, entry.left, entry.right)], tiers[start + 1][0].line.size
                placed[entry.line].append(replace(entry.line, pieces=pieces, size=size, role="field"))
            return tiers[:start] + label_figures(tiers[end:], placed)
    return tiers


def _find_owners(label: Entry, figures: Tier) -> list[int]:
    """Return which of the figures stand over these words, in much larger type."""
    return [
        index
        for index, figure in enumerate(figures)
        if figure.left < label.right and label.left < figure.right and figure.line.size > 1.4 * label.line.size
        if not FIGURE.fullmatch(label.text)
    ]
