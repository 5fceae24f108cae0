"""Formulas, which are not printed on one line: fractions, roots and large signs. Also words that are struck out."""

import re
from bisect import bisect_left
from collections.abc import Callable
from itertools import pairwise
from math import copysign
from operator import attrgetter

from tools.reading.pdf.printed import WORD_GAP, Rule, Span

_LONGEST_BAR = 260  # points, of a fraction or root
_LOOSE_ACCENTS = frozenset("¨´ˆ˜ˇ¸¯˘˚˙\u0338")
_SIMPLE = re.compile(r"[-−]?(?:[\d.,]+|[^\W\d_]+|\S)")


def apply_rules(spans: list[Span], level: list[Rule], write: Callable[[list[Span]], str]) -> list[Span]:
    """Return the spans with each fraction and root as one, and struck words marked. `write` puts spans on a line."""
    heights = [rule.at for rule in level]
    spans, found = list(spans), list[Span]()
    index, near = 0, dict[tuple[float, float], list[Rule]]()
    while index < len(spans):
        span, index = spans[index], index + 1
        if (rules := near.get(span[3:5])) is None:  # by baseline and size
            low = bisect_left(heights, span.baseline + 0.15 * span.size)
            high = bisect_left(heights, span.baseline + 1.5 * span.size, low)
            rules = near[span[3:5]] = [
                rule
                for rule in level[low:high]
                if rule.end - rule.start < _LONGEST_BAR or rule.at < span.baseline + 0.45 * span.size
            ]
        for rule in rules:
            if rule.start < span.left + 1.5 and span.right - 1.5 < rule.end:
                if stacked := _read_stack(rule, found, spans, index - 1, level, write):
                    span, index = stacked
                    break
                if marked := _mark_span(rule, span, [*found[-8:], *spans[index - 1 : index + 8]]):
                    span = marked
                    break
        found.append(span)
    return found


def _read_stack(
    rule: Rule, found: list[Span], spans: list[Span], start: int, level: list[Rule], write: Callable[[list[Span]], str]
) -> tuple[Span, int] | None:
    """Return the fraction or root whose lower part starts here, and where that ends. Its top is taken off `found`."""
    if len(found) > 1 and _is_root(rule, found[-2]) and found[-1].size < found[-2].size:
        found[-2:] = found[-1], found[-2]._replace(parted=0)  # a root's index is read first
    if not found or not (_is_beside(rule, found[-1], 1) or _is_root(rule, found[-1])):
        return None
    end = start + 1
    while end < len(spans) and _is_beside(rule, spans[end], -1):
        end += 1
    below = spans[start:end]
    if rule.at < below[0].baseline + 0.45 * below[0].size or not (count := _count_above(rule, found, below)):
        return None
    inner = [other for other in level if other is not rule and rule.start <= other.start < rule.end]
    joined = _join(rule, found, count, below, write(apply_rules(below, inner, write)), write)
    del found[-count:]
    if end < len(spans) and spans[end].parted < 2 and spans[end].left - rule.end < WORD_GAP * joined.size:
        spans[end] = spans[end]._replace(parted=spans[end].text[0].isalnum())  # 1/2 x is not 1/2x
    return joined, end


def _mark_span(rule: Rule, span: Span, near: list[Span]) -> Span | None:
    """Return the span marked as struck or overlined, if the rule starts and ends with words, as a chart's do not."""
    rise = (rule.at - span.baseline) / span.size
    beside = [other for other in near if abs(other.baseline - span.baseline) < 0.5 * span.size]
    slack = span.size * (0.5 if rise < 0.45 else 0.15)
    if rise > 0.9 or not any(abs(rule.start - other.left) < slack for other in beside):
        return None
    if not any(abs(rule.end - other.right) < slack for other in beside):
        return None
    if rise < 0.45:
        return span._replace(text=f"~~{span.text}~~")
    return (
        span._replace(text=re.sub(r"\w", "\\g<0>\u0305", span.text)) if rule.end - rule.start < 4 * span.size else None
    )


def seat_accents(spans: list[Span]) -> list[Span]:
    """Return the spans with each accent or slash that PDFium gives after its letter's words put before that letter."""
    if _LOOSE_ACCENTS.isdisjoint(map(attrgetter("text"), spans)):
        return spans
    spans = list(spans)
    for at in [at for at, span in enumerate(spans) if span.text in _LOOSE_ACCENTS]:
        accent = spans[at]
        for index in range(at - 1, max(at - 12, -1), -1):
            span = spans[index]
            if (
                abs(span.left - accent.left) < 0.5 * span.size
                and abs(span.baseline - accent.baseline) < 0.6 * span.size
            ):
                spans[index], spans[at] = span._replace(text=accent.text + span.text), accent._replace(text="")
                if at + 1 < len(spans) and abs(spans[at + 1].left - spans[at - 1].right) < WORD_GAP * span.size:
                    spans[at + 1] = spans[at + 1]._replace(parted=0)
                break
    return [span for span in spans if span.text]


def seat_large_signs(spans: list[Span]) -> list[Span]:
    """Return the spans with each large sign, such as ∑, in its line, and its limits beside it as raised and lowered."""
    spans = list(spans)
    for sign in [span for span in spans if span.style.hangs]:
        at = spans.index(sign)
        near = [
            (max(other.left - sign.right, sign.left - other.right), index)
            for index, other in enumerate(spans[max(at - 30, 0) : at + 30], max(at - 30, 0))
            if 0.5 < (sign.baseline - other.baseline) / sign.size < 1.5 and other.size > 0.9 * sign.size
        ]
        if not near or min(near)[0] > 3 * sign.size:
            continue
        baseline = spans[min(near)[1]].baseline
        first, end = at, at + 1
        while first and _is_limit(spans[first - 1], sign, baseline):
            first -= 1
        while end < len(spans) and _is_limit(spans[end], sign, baseline):
            end += 1
        limits = [
            span._replace(
                baseline=baseline + copysign(0.4 * sign.size, span.baseline - baseline),
                left=sign.right,
                right=sign.right,
                parted=0,
            )
            for span in spans[first:end]
            if span is not sign
        ]
        mates = [i for _, i in near if abs(spans[i].baseline - baseline) < 1 and not first <= i < end]
        place = max((i + 1 for i in mates if spans[i].right < sign.left + 1), default=min(mates, default=first))
        while place < len(spans) and spans[place].size < sign.size and spans[place].right < sign.left + 1:
            place += 1
        seated = [sign._replace(baseline=baseline, parted=1), *limits]
        del spans[first:end]
        place -= min(max(place - first, 0), end - first)
        spans[place:place] = seated
    return spans


def _is_limit(span: Span, sign: Span, baseline: float) -> bool:
    is_centred = abs(span.left + span.right - sign.left - sign.right) < 4 * sign.size
    return span.size < 0.9 * sign.size and is_centred and 0.7 < abs(span.baseline - baseline) / sign.size < 1.6


def _is_beside(rule: Rule, span: Span, side: int) -> bool:
    is_near = 0 < side * (span.baseline - rule.at) < 1.7 * span.size + 3
    return is_near and rule.start - 1.5 < span.left and span.right < rule.end + 1.5


def _is_one_phrase(spans: list[Span]) -> bool:
    return all(b.parted < 2 and (b.left > a.right - a.size or b.size < spans[0].size) for a, b in pairwise(spans))


def _is_root(rule: Rule, sign: Span) -> bool:
    return sign.text.endswith("√") and abs(sign.right - rule.start) < 1.5


def _count_above(rule: Rule, found: list[Span], below: list[Span]) -> int:
    """Return how many of the last spans are the rule's numerator or root sign, or 0 if it is some other rule."""
    if found and _is_root(rule, found[-1]):
        return 1
    count = 0
    while count < len(found) and _is_beside(rule, found[-1 - count], 1):
        count += 1
    if not count:
        return 0
    above = found[-count:]
    if not (_is_one_phrase(above) and _is_one_phrase(below)):
        return 0  # they are rows of a table
    main = max(above, key=lambda span: span.size)
    margins = [
        (min(s.left for s in part) - rule.start, rule.end - max(s.right for s in part)) for part in (above, below)
    ]
    is_centred = all(abs(left - right) < 0.25 * main.size for left, right in margins)
    fits = min(left for left, _ in margins) < 0.2 * main.size
    is_underline = main.baseline - rule.at < 0.18 * main.size
    return count if is_centred and fits and not is_underline else 0


def _join(
    rule: Rule, found: list[Span], count: int, below: list[Span], text: str, write: Callable[[list[Span]], str]
) -> Span:
    first, main = found[-count], max(below, key=lambda span: span.size)
    if _is_root(rule, found[-1]):
        return main._replace(text=first.text + _bracket(text), left=first.left, right=rule.end, parted=first.parted)
    text = f"{_bracket(write(found[-count:]))}/{_bracket(text)}"
    size, parted = main.size, first.parted
    if len(found) > count and abs((last := found[-count - 1]).baseline - rule.at) < 0.4 * last.size:
        size, parted = max(size, last.size), parted or last.text[-1].isalnum()  # 2 3/4 is not 23/4
    return Span(text, rule.start, rule.end, rule.at - 0.25 * size, size, main.style, parted)


def _bracket(text: str) -> str:
    return text if _SIMPLE.fullmatch(text) else f"({text})"
