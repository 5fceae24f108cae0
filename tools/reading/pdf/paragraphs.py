"""Groups a PDF's printed lines into paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from domain.text import CJK
from tools.reading.pdf.layout import CAPTION
from tools.reading.pdf.printed import BREAK, Line

BULLET = re.compile(r"[•◦▪●‣]\s*|[–*-]\s+(?!\d)")
NUMBERED = re.compile(r"(?:\d{1,2}[.)]|\((?:\d{1,2}|[a-z]|[ivx]+)\))(?:\s|(?=[A-Z][a-z]))")
SENTENCE_END = re.compile(r"""[.!?:。！？]["'”’)\]⁰¹²³⁴⁵⁶⁷⁸⁹]*$""")
_BROKEN, _WORD = re.compile(r"(\w+)[-–]$"), re.compile(r"\w+")
_BROKEN_IN_CELL = re.compile(rf"(\w+)-{BREAK}(?=(\w*))")
_PUNCTUATION = ".,;:!?()[]\"'“”‘’"
_BOXES = "☐☑☒□⊠"
_MOST_IN_THE_WAY = 150  # rows, labels, captions and notes between two parts of a paragraph
_LONGEST_ITEM = 12  # lines
_UNSPACED = re.compile(f"(?![\uac00-\ud7af])[{CJK}，。、；：！？]")


def group_paragraphs(lines: list[Line], body: float) -> list[list[Line]]:
    """Return the lines in paragraphs. What stands in the way of one, such as a figure or footnote, comes after it."""
    groups, resumed = list(_split_paragraphs(lines)), set[int]()
    for index, group in enumerate(groups):
        at = index
        while index not in resumed and (at := _find_rest(group, groups, at + 1, body)):
            group += groups[at]
            resumed.add(at)
    return _put_captions_first([group for index, group in enumerate(groups) if index not in resumed])


def _split_paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    steps = Counter(
        round((a.baseline - b.baseline) / b.size, 1)
        for a, b in pairwise(lines)
        if a.size == b.size and a.role == "text" and a.text[-1] not in ".!?:"
    )
    leading = next((step for step, _ in steps.most_common() if 0.9 <= step <= 2.6), 1.2)
    start = 0
    for index in range(1, len(lines)):
        if _starts_paragraph(lines, index, leading):
            yield lines[start:index]
            start = index
    if lines:
        yield lines[start:]


def _find_rest(group: list[Line], groups: list[list[Line]], start: int, body: float) -> int:
    """Return the index of the group in which an unfinished paragraph goes on, past floats and footnotes, or 0."""
    last = group[-1]
    if last.role != "text" or last.style.fixed_width or _ends_sentence(last) or abs(last.size - body) > 0.05 * body:
        return 0
    if last.right - last.left < 12 * last.size or CAPTION.match(group[0].text):
        return 0
    for index in range(start, min(start + _MOST_IN_THE_WAY, len(groups))):
        line = groups[index][0]
        if line.page > last.page + 2:
            break
        if line.role == "text" and line.size > 0.95 * body and not CAPTION.match(line.text):
            is_full = len(group) > 1 and last.right > group[-2].right - 1
            is_flush = len(groups[index]) > 1 and abs(line.left - groups[index][1].left) < 1
            is_alike = abs(line.size - last.size) < 0.05 * body and line.style == last.style
            goes_on = line.text[0].islower() or (is_full and is_flush and not line.text[0].isdigit())
            return index if index > start and is_alike and goes_on else 0
    return 0


def _put_captions_first(groups: list[list[Line]]) -> list[list[Line]]:
    """Move each caption that is printed under its table to before it, where it cannot pass for the next table's."""
    start = 0
    for index, group in enumerate(groups):
        if group[0].role == "row":
            continue
        caption = CAPTION.match(group[0].text) if start < index else None
        if caption and caption[1] and 0 < groups[index - 1][0].baseline - group[0].baseline < 5 * group[0].size:
            above = groups[start - 1][0] if start else None
            other = CAPTION.match(above.text) if above and above.page == group[0].page else None
            if not (above and other and other[1] and 0 < above.baseline - groups[start][0].baseline < 8 * above.size):
                groups[start : index + 1] = [group, *groups[start:index]]
        start = index + 1
    return groups


def _ends_sentence(line: Line) -> bool:
    return not line.text[-1].isalpha() and SENTENCE_END.search(line.text[-8:]) is not None


def _measure_room(lines: list[Line], index: int) -> float:
    """Return how far a line stops short of the neighbouring lines of the same column."""
    line = lines[index]
    near = lines[max(0, index - 3) : index + 4]
    return max([o.right for o in near if o.page == line.page and abs(o.left - line.left) < 4 * line.size]) - line.right


def _starts_paragraph(lines: list[Line], index: int, leading: float) -> bool:
    above, line = lines[index - 1], lines[index]
    if above.role != "text" or line.role != "text":
        is_same_figure = above.role == line.role == "aside" and above.page == line.page and above.style.in_figure
        return not (is_same_figure and line.style.in_figure)
    if above.style.fixed_width and line.style.fixed_width:
        return above.page != line.page or not 0 < above.baseline - line.baseline < 4 * line.size
    ended, step = _ends_sentence(above), (above.baseline - line.baseline) / line.size
    if above.style.fixed_width != line.style.fixed_width and (
        ended or _measure_room(lines, index - 1) > 8 * above.size
    ):
        return True
    runs_on = not ended and (line.text[0].islower() or above.text.endswith(("-", ",")))
    if not line.text[0].isalpha() and (_opens_item(above, line, ended) or _opens_list(lines, index)):
        return True
    if abs(above.size - line.size) > 0.07 * above.size or above.style.bold != line.style.bold:
        return not (runs_on and 0 < step < 1.2 * leading)
    if above.page != line.page or step < 0:  # a new page or column
        is_caption = CAPTION.match(line.text) is not None
        return is_caption or (not runs_on and (ended or _measure_room(lines, index - 1) > 2 * above.size))
    if step > 1.22 * leading:
        return not (
            runs_on and step < 1.5 * leading and above.right > line.right - 1 and abs(above.left - line.left) < 1
        )
    if runs_on:
        return False
    next_word = (1 if _UNSPACED.match(line.text) else len(line.text.partition(" ")[0]) + 2) * 0.6 * line.size
    if above.size < 13 and _measure_room(lines, index - 1) > next_word:
        return True
    indented = line.left - above.left > 0.7 * line.size and not (BULLET.match(above.text) or NUMBERED.match(above.text))
    return ended and (indented or NUMBERED.match(line.text) is not None)


def _opens_item(above: Line, line: Line, ended: bool) -> bool:
    if line.text[0] in "–-*":  # in the middle of a sentence, these are no bullets
        return bool(BULLET.match(line.text) and (ended or BULLET.match(above.text)))
    is_next = NUMBERED.match(line.text) and (
        NUMBERED.match(above.text) or above.text[0] in "•◦▪●‣" or line.left < above.left - 2 * line.size
    )
    return bool(is_next) or line.text[0] in _BOXES or BULLET.match(line.text) is not None


def _opens_list(lines: list[Line], index: int) -> bool:
    """Return whether a line is numbered 1, and one soon after is numbered 2 at the same indent."""
    line = lines[index]
    if not (number := NUMBERED.match(line.text)) or number[0].strip("(.) ") != "1":
        return False
    second, later = number[0].replace("1", "2"), lines[index + 1 : index + _LONGEST_ITEM]
    return any(other.text.startswith(second) and abs(other.left - line.left) < 1 for other in later)


class Joiner:
    """Joins printed lines. It uses the document's other words to decide whether a hyphen at a line's end stays."""

    def __init__(self, lines: list[Line]) -> None:
        words = "\n".join([line.text for line in lines]).lower().replace("-\n", "\0").split()
        self._known = {word.strip(_PUNCTUATION) for word in set(words) if "\0" not in word}
        for compound in [word.split("-") for word in self._known if "-" in word]:
            self._known.update(compound, map("-".join, pairwise(compound)))

    def join(self, lines: list[Line]) -> str:
        parts = [lines[0].text]
        for line in lines[1:]:
            last = parts[-1]
            before = _BROKEN.search(last.rpartition(" ")[2]) if last[-1] in "-–" else None
            if before and (after := _WORD.match(line.text)):
                if last[-1] == "-" and self._is_split_word(before[1], after[0]):
                    parts[-1] = last[:-1]
            elif last[-1] < "\u2e80" or not (_UNSPACED.match(last[-1]) and _UNSPACED.match(line.text)):
                parts.append(" ")
            parts.append(line.text)
        return "".join(parts)

    def mend(self, cell: str) -> str:
        """Return the text of a cell or row with the words whole that its lines' ends broke."""
        return _BROKEN_IN_CELL.sub(self._mend_word, cell) if BREAK in cell else cell

    def _mend_word(self, word: re.Match[str]) -> str:
        return word[1] if word[2] and self._is_split_word(word[1], word[2]) else f"{word[1]}-"

    def _is_split_word(self, head: str, tail: str) -> bool:
        if not (head + tail).isalpha():
            return False
        if (head + tail).lower() in self._known:
            return True
        if f"{head}-{tail}".lower() in self._known or tail[0].isupper() != head[-1].isupper():
            return False
        return not all(len(part) > 3 and part.lower() in self._known for part in (head, tail))
