"""Puts a page's spans together as printed lines, with what is raised or lowered marked as such."""

import re
import unicodedata
from collections.abc import Callable
from itertools import groupby, pairwise, takewhile
from operator import attrgetter

from domain.source import UNREADABLE
from tools.reading.content import format_subscript, format_superscript
from tools.reading.pdf.formulas import apply_rules, seat_accents, seat_large_signs
from tools.reading.pdf.matrices import join_matrices
from tools.reading.pdf.printed import CELL_GAP, WORD_GAP, Line, Piece, Rule, Span, Style

_LIGATURES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\ufb1d-\ufefc]")
_ACCENTS = dict(zip("¨´ˆ˜ˇ¸¯˘˚˙", "\u0308\u0301\u0302\u0303\u030c\u0327\u0304\u0306\u030a\u0307", strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}]) ?([A-Za-zı])|([A-Za-z])([ˆ˜¯˙])")
_NEGATED = re.compile("\u0338 ?(\\S)|/ ?([∈∋])|([∈∋]) ?/")
_NO_MEANING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\ufffe]")
# Glyph numbers that cling to a right-to-left word in the guise of another script.
_CLINGING = re.compile("(?<=[\u0590-\u06ff])[\u0100-\u058f]+")
_NEEDS_CARE = re.compile("[\x00-\x1f\x7f-\xa8\xad\xaf\xb4\xb8\u02c6-\u0338\u0590-\u06ff₀-₉∈∋\u20d7\ud800-\uffff]")
_PLAIN_SCRIPT = re.compile(r"[\d+−–=()-]+|[^\W_²³¹⁰-₉]+")
_MARKS = re.compile(r"[′″∗*†‡§¶®™©°+,]+|st|nd|rd|th")


def build_lines(spans: list[Span], level: list[Rule], page: int) -> list[Line]:
    """Return the lines of spans that all run in one direction, given the rules that are level with them."""
    if not spans:
        return []
    spans = seat_accents(spans)
    if level:
        spans = apply_rules(spans, level, _write_formula)
    if any(map(attrgetter("style.hangs"), spans)):
        spans = seat_large_signs(join_matrices(spans, _write_formula))
    lines = []
    for group, main in _group_spans(spans):
        if pieces := _write_pieces(group, main):
            style = main.style
            if len(group) > 1 and (style.bold or style.fixed_width):
                worded = [span.style for span in group if span.size >= 0.9 * main.size and span.text[0].isalnum()]
                bold, fixed_width = all(each.bold for each in worded), all(each.fixed_width for each in worded)
                style = style._replace(bold=style.bold and bold, fixed_width=style.fixed_width and fixed_width)
            lines.append(Line(pieces, page, main.baseline, main.size, style))
    return lines


def list_plain_lines(text: str, page: int) -> list[Line]:
    """Return a page's bare text as lines, with made-up places that keep them together."""
    texts = filter(None, map(_clean_text, text.replace("\ufffe", "-\r\n").split("\r\n")))
    return [Line([Piece(each, 0, 5 * len(each))], page, -12 * n, 10, Style()) for n, each in enumerate(texts)]


def _group_spans(spans: list[Span]) -> list[tuple[list[Span], Span]]:
    """Return each line's spans, and the one whose size and baseline are the line's."""
    groups: list[tuple[list[Span], Span]] = []
    group, main = spans[:1], spans[0]
    for last, span in pairwise(spans):
        if span.baseline == main.baseline and span.size == main.size and span.left >= last.left:
            group.append(span)
            main = span if len(span.text) > len(main.text) else main
        elif last.size > 1.8 * span.size and len(group) == 1 and _is_drop_capital(last, span):
            main = span._replace(text=last.text + span.text, left=last.left)
            group = [main]
        elif _continues_line(main, group, span):
            group.append(span)
            main = span if _leads_line(span, main) else main
        else:
            groups.append((group, main))
            group, main = [span], span
    return [*groups, (group, main)]


def _continues_line(main: Span, group: list[Span], span: Span) -> bool:
    last, size = group[-1], max(main.size, span.size)
    is_next_cell = span.parted == 2 and span.size > 0.9 * main.size
    is_nested = (
        span.size < last.size < main.size
        and abs(span.left - last.right) < 1
        and abs(span.baseline - last.baseline) < last.size
    )
    if abs(span.baseline - main.baseline) > (0.3 if is_next_cell else 0.62) * size and not is_nested:
        return False
    reach = last.right
    if span.size < main.size:  # an index may stand under an exponent, however long that is
        exponent = takewhile(lambda each: each.size < main.size and each.baseline > span.baseline, reversed(group))
        reach = min(each.left for each in (last, *exponent))
    return span.left > reach - size or _RIGHT_TO_LEFT.search(last.text + span.text) is not None


def _leads_line(span: Span, main: Span) -> bool:
    """Return whether the span tells the line's size better: it is larger, but for a lone sign, or longer."""
    if span.size > 1.02 * main.size:
        return len(span.text) > 1 or (len(main.text) < 4 and span.size < 1.6 * main.size)
    is_level = span.size >= main.size or abs(span.baseline - main.baseline) < 0.05 * main.size
    return is_level and len(span.text) > len(main.text) + 3


def _is_drop_capital(letter: Span, span: Span) -> bool:
    is_sunk = 0.5 * span.size < span.baseline - letter.baseline < letter.size
    return len(letter.text) == 1 and letter.text.isupper() and is_sunk and -1 < span.left - letter.right < span.size


def _write_formula(spans: list[Span]) -> str:
    return " ".join(piece.text for piece in _write_pieces(spans, max(spans, key=lambda span: span.size)))


def _write_pieces(spans: list[Span], main: Span) -> list[Piece]:
    if len(spans) == 1:
        text = _clean_text(main.text)
        return [Piece(text, main.left, main.right)] if text else []
    if not (whole := "".join([span.text for span in spans])).isascii() and _RIGHT_TO_LEFT.search(whole):
        return _write_right_to_left(spans)
    if _is_badge(spans[0], spans[1], main):
        spans = [spans[0]._replace(text=f"{spans[0].text}."), spans[1]._replace(parted=1), *spans[2:]]
    pieces, script = list[Piece](), list[Span]()
    text, shift, start, end = "", 0, spans[0].left, spans[0].left
    for span in spans:
        words, left, right, baseline, size, _, parted = span
        place, gap = 0 if baseline == main.baseline else _find_shift(span, main), (left - end) / main.size
        if script and size < script[0].size and gap < WORD_GAP:
            place = shift  # an exponent's own exponent or index
        is_cut = parted == 2 and (gap > 0.1 or size >= main.size)
        if script and (place != shift or is_cut):
            text, script = text + _write_script(script, shift), []
        if is_cut and text:
            pieces.append(Piece(text, start, end))
            text, start, gap, parted = "", left, 0, 0
        if place:
            text += " " if not script and gap > 1.5 * WORD_GAP else ""
            script.append(span._replace(parted=gap > WORD_GAP) if script else span)
        else:
            is_spaced = gap > WORD_GAP if shift else parted or gap > 0.3
            text += f" {words}" if is_spaced else words
        shift, end = place, right if right > end else end
    pieces.append(Piece(text + _write_script(script, shift) if script else text, start, end))
    return [Piece(clean, left, right) for text, left, right in pieces if (clean := _clean_text(text))]


def _is_badge(number: Span, after: Span, main: Span) -> bool:
    """Return whether a line opens with an item's number in a ball or box: small, apart, and centred on the line."""
    is_centred = number.size < 0.8 * main.size and 0.05 < (number.baseline - main.baseline) / main.size <= 0.2
    return is_centred and number.text.isdecimal() and after.left - number.right > 0.5 * main.size


def _find_shift(span: Span, main: Span) -> int:
    """Return 1 for a span that is raised, -1 for one that is lowered, and otherwise 0."""
    rise = (span.baseline - main.baseline) / main.size
    if span.size > 1.02 * main.size:
        return 0
    return 1 if rise > 0.2 else -1 if rise < -0.08 and span.size < 0.95 * main.size else 0


def _write_script(spans: list[Span], shift: int) -> str:
    """Return raised (1) or lowered (-1) text, so that 10 to the power 1.5 never reads as 101.5."""
    text = _write_formula(spans) if len(spans) > 1 else spans[0].text.strip()
    if shift > 0 and text in ("◦", "∘"):
        return "°"
    if _MARKS.fullmatch(text) and text != "+":
        return text
    write, sign = (format_superscript, "^") if shift > 0 else (format_subscript, "_")
    if re.fullmatch(r"\d+(?:, ?\d+)*,?", text):
        return ",".join(map(write, text.split(","))) if shift > 0 or "," not in text else f"_({text})"
    return write(text) if _PLAIN_SCRIPT.fullmatch(text) else f"{sign}({text})"


def _write_right_to_left(words: list[Span]) -> list[Piece]:
    """Return the pieces of a line with Arabic or Hebrew in it, putting its words in order by their places."""
    groups: list[list[Span]] = []
    for word in sorted(words, key=lambda word: word.left):
        if groups and word.left - groups[-1][-1].right < CELL_GAP * word.size:
            groups[-1].append(word)
        else:
            groups.append([word])
    pieces = [Piece(_clean_text(_order_words(group)), group[0].left, group[-1].right) for group in groups]
    return [piece for piece in pieces if piece.text]


def _order_words(words: list[Span]) -> str:
    """Return words that are given from left to right in the order in which they are read."""
    sides = [1 if _RIGHT_TO_LEFT.search(w.text) else -1 if any(map(str.isalpha, w.text)) else 0 for w in words]
    is_backward = sum(sides) > 0
    for index, side in enumerate(sides):
        if not side:  # a figure goes with the words on both sides of it, or else with the line
            around = next(filter(None, reversed(sides[:index])), 0), next(filter(None, sides[index:]), 0)
            sides[index] = around[0] if around[0] == around[1] != 0 else 1 if is_backward else -1
    runs = [list(run)[::-side] for side, run in groupby(zip(sides, words, strict=True), lambda pair: pair[0])]
    return " ".join(word.text for run in (reversed(runs) if is_backward else runs) for _, word in run)


def _clean_text(text: str) -> str:
    if not text.isascii() and _NEEDS_CARE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # large codes come in halves
        for pattern, replacement in _REPAIRS:
            text = pattern.sub(replacement, text)
    elif not text.isprintable():
        text = _NO_MEANING.sub(UNREADABLE, text)
    return " ".join((text.replace("~~ ~~", " ").replace("~~~~", "") if "~~" in text else text).split())


def _attach_accent(found: re.Match[str]) -> str:
    """Old TeX prints an accent and its letter as two characters."""
    letter, accent = (found[2], found[1]) if found[1] else (found[3], found[4])
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])


_REPAIRS: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile("\xad$"), "-"),
    (_LIGATURES, lambda found: unicodedata.normalize("NFKC", found[0])),
    (_ACCENTED, _attach_accent),
    (re.compile(r"[¨´ˇ¸](?<!\S.)(?!\S)"), ""),  # an accent that strayed from its letter
    (_NEGATED, lambda found: unicodedata.normalize("NFC", "".join(found.groups("")) + "\u0338")),
    (re.compile("^[\uf0a7\uf0b7]"), "•"),  # Word's bullets
    (re.compile("\u20d7(\\w)"), "\\1\u20d7"),  # a vector's arrow is drawn before its letter
    (re.compile("(?<=[A-Za-zΑ-ω])([⁰¹²³⁴-⁻]+)([₀-₉]+)"), r"\2\1"),  # an index is read before a power or charge
    (_CLINGING, ""),
    (_NO_MEANING, UNREADABLE),
]
