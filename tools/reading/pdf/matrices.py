"""Matrices and lists of cases, whose rows stand above each other after a tall bracket."""

from collections.abc import Callable
from itertools import pairwise

from tools.reading.pdf.printed import Span

# A tall bracket is built of parts, and its top comes first.
_OPENING = dict(zip("([{|‖⎛⎡⎧", "([{|‖([{", strict=True))
_CLOSING = dict(zip(")]}|‖⎞⎤⎫", ")]}|‖)]}", strict=True))


def join_matrices(spans: list[Span], write: Callable[[list[Span]], str]) -> list[Span]:
    """Return the spans with each matrix as one, such as `(1, 2; 3, 4)`. `write` puts spans on a line."""
    signs: list[list[int]] = []  # the indexes of each large sign's parts
    for index in (index for index, span in enumerate(spans) if span.style.hangs):
        if signs and signs[-1][-1] == index - 1 and abs(spans[index].left - spans[index - 1].left) < 1:
            signs[-1].append(index)
        else:
            signs.append([index])
    spans, found, done = list(spans), list[Span](), 0
    for before, after in pairwise([*signs, [len(spans)]]):
        opening, inner, end = spans[before[0]], spans[before[-1] + 1 : after[0]], after[-1] + 1
        if before[0] < done:
            continue
        if end <= len(spans) and _encloses(opening, inner, spans[after[0]]):
            closing, right = _CLOSING[spans[after[0]].text], spans[after[0]].right
        elif before[0] and (inner := _list_cases(spans[before[0] - 1], opening, spans[before[-1] + 1 :])):
            closing, right, end = "}", max(span.right for span in inner), before[-1] + 1 + len(inner)
        else:
            continue
        rows = _split_rows(inner)
        if len(rows) < 2 or (len(rows[0]) == 1 and inner[0].size < 0.9 * opening.size):
            continue  # a binomial in a line of text reads as raised and lowered
        cells = "; ".join(", ".join(write(cell).rstrip(",;") for cell in row) for row in rows)
        text = _OPENING[opening.text] + cells + closing
        middle = (_find_baseline(rows[0]) + _find_baseline(rows[-1])) / 2
        found += spans[done : before[0]]
        found.append(Span(text, opening.left, right, middle, opening.size, inner[0].style, 1))
        done = end
        if done < len(spans) and not spans[done].parted and spans[done].left - right > 1:
            spans[done] = spans[done]._replace(parted=1)
    return found + spans[done:]


def _list_cases(lead: Span, brace: Span, later: list[Span]) -> list[Span]:
    """Return the spans that a lone brace holds. It reaches as far below the line that leads to it as above."""
    if _OPENING.get(brace.text) != "{" or not 0 < brace.left - lead.right < brace.size:
        return []
    cases: list[Span] = []
    for last, span in pairwise([brace, *later]):
        is_back = span.baseline > last.baseline + 0.3 * span.size and abs(span.baseline - lead.baseline) < 0.5
        if is_back or span.left < brace.left or abs(span.baseline - lead.baseline) > brace.baseline - lead.baseline:
            break
        cases.append(span)
    return [] if any(span.style.hangs for span in cases) else cases


def _encloses(opening: Span, inner: list[Span], closing: Span) -> bool:
    is_pair = opening.text in _OPENING and closing.text in _CLOSING and abs(opening.baseline - closing.baseline) < 1
    return is_pair and bool(inner) and all(opening.left < span.left < closing.left for span in inner)


def _find_baseline(row: list[list[Span]]) -> float:
    return max((span for cell in row for span in cell), key=lambda span: span.size).baseline


def _split_rows(spans: list[Span]) -> list[list[list[Span]]]:
    """Return the spans by row and cell."""
    rows, size = [[spans[:1]]], max(span.size for span in spans)
    for last, span in pairwise(spans):
        if span.left < last.right and _find_baseline(rows[-1]) - span.baseline > 0.8 * size:
            rows.append([[span]])
        elif span.parted == 2 or span.left - last.right > 0.7 * size:
            rows[-1].append([span])
        else:
            rows[-1][-1].append(span)
    return rows
