"""Groups a PDF's printed lines into paragraphs."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from domain.text import CJK
from tools.reading.pdf.layout import Line

BULLET = re.compile(r"[•◦▪■●‣]\s*|[–*-]\s+")
NUMBERED = re.compile(r"(?:\d{1,2}[.)]|\((?:\d{1,2}|[a-z]|[ivx]+)\))\s")
SENTENCE_END = re.compile(r"""[.!?:。！？]["'”’)\]⁰¹²³⁴⁵⁶⁷⁸⁹]*$""")
_PAGE_NUMBER = re.compile(r"(?i)[-– ]*(page )?(\d{1,4}|[ivx]{1,5})( ?(of|/) ?\d+)?[-– ]*")
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}\s*[\divx]+$")
_UNSPACED = re.compile(f"(?![\uac00-\ud7af])[{CJK}，。、；：！？]")


def remove_furniture(pages: list[list[Line]]) -> list[Line]:
    """Return all lines except page numbers, entries of a table of contents, and running headers and footers."""
    edges = [_find_edge_lines(page) for page in pages]
    places = Counter(place for edge in edges for place in {_make_position_key(line) for line in edge})
    enough = max(2, min(3, len(pages)))
    furniture = {
        id(line) for edge in edges for line in edge if places[_make_position_key(line)] >= enough and _is_label(line)
    }
    furniture |= {
        id(line)
        for edge in edges
        for line in edge
        if _PAGE_NUMBER.fullmatch(line.text) and _can_be_page_number(line, pages)
    }
    # A running head that names the section changes too often to recur, but it keeps to the height of those that do.
    heights = Counter((round(line.baseline), line.size) for edge in edges for line in edge if id(line) in furniture)
    furniture |= {
        id(line)
        for edge in edges
        for line in edge
        if heights[round(line.baseline), line.size] >= max(3, len(pages) / 3)
    }
    return [
        line for page in pages for line in page if id(line) not in furniture and not _CONTENTS_ENTRY.search(line.text)
    ]


def _find_edge_lines(page: list[Line]) -> list[Line]:
    """Return a page's top and bottom lines, if they stand apart from the rest."""
    heights = sorted({round(line.baseline) for line in page})
    if len(heights) < 2:
        return []
    gaps = {heights[0]: heights[1] - heights[0], heights[-1]: heights[-1] - heights[-2]}
    return [line for line in page if gaps.get(round(line.baseline), 0) > 1.5 * line.size]


def _make_position_key(line: Line) -> tuple[str, int]:
    return re.sub(r"[\d\s]+", "", line.text), round(line.baseline / 4)


def _is_label(line: Line) -> bool:
    """Return whether a line is short and small enough for a running header, unlike a heading such as "Chapter 2"."""
    return len(line.text) < 150 and line.size < 13


def _can_be_page_number(number: Line, pages: list[list[Line]]) -> bool:
    return len(pages) > 1 or number.text.strip("-– ") == "1" or "age" in number.text


def group_paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    steps = Counter(
        round((a.baseline - b.baseline) / b.size, 1)
        for a, b in pairwise(lines)
        if a.size == b.size and not SENTENCE_END.search(a.text)
    )
    leading = next((step for step, _ in steps.most_common() if 0.9 <= step <= 2.6), 1.2)
    start = 0
    for index in range(1, len(lines)):
        if _starts_paragraph(lines[index - 1], lines[index], _find_right_margin(lines, index - 1), leading):
            yield lines[start:index]
            start = index
    if lines:
        yield lines[start:]


def _find_right_margin(lines: list[Line], index: int) -> float:
    """Return how far to the right the neighbouring lines of the same column reach."""
    line = lines[index]
    near = lines[max(0, index - 3) : index + 4]
    return max(other.right for other in near if other.page == line.page and abs(other.left - line.left) < 4 * line.size)


def _starts_paragraph(above: Line, line: Line, margin: float, leading: float) -> bool:
    if above.cells or line.cells:
        return True
    if above.fixed_width and line.fixed_width:
        return above.page != line.page or not 0 < above.baseline - line.baseline < 4 * line.size
    ended = SENTENCE_END.search(above.text) is not None
    if above.fixed_width != line.fixed_width and (ended or margin - above.right > 8 * above.size):
        return True
    runs_on = not ended and (line.text[0].islower() or above.text.endswith(("-", ",")))
    if BULLET.match(line.text) and (ended or line.text[0] not in "–-*" or BULLET.match(above.text)):
        return True
    if abs(above.size - line.size) > 0.07 * above.size or above.bold != line.bold:
        return not (runs_on and 0 < above.baseline - line.baseline < 1.2 * leading * line.size)
    step = (above.baseline - line.baseline) / line.size
    if above.page != line.page or step < 0:  # a new page or column
        return not runs_on and (ended or margin - above.right > 2 * above.size)
    if step > 1.22 * leading:
        return True
    next_word = (1 if _UNSPACED.match(line.text) else len(line.text.split()[0]) + 2) * 0.6 * line.size
    stops_short = margin - above.right > next_word and above.size < 13
    indented = line.left - above.left > 0.7 * line.size and not (BULLET.match(above.text) or NUMBERED.match(above.text))
    return (stops_short and not runs_on) or (ended and (indented or NUMBERED.match(line.text) is not None))


class Joiner:
    """Joins printed lines. It uses the document's other words to decide whether a hyphen at a line's end stays."""

    def __init__(self, lines: list[Line]) -> None:
        unbroken = re.sub(r"(?<!\S)\S+-\n\S+", " ", "\n".join(line.text for line in lines).lower())
        self._known = set(re.findall(r"\w+", unbroken)) | set(re.findall(r"\b(?=(\w+-\w+))", unbroken))

    def join(self, lines: list[Line]) -> str:
        parts = [lines[0].text]
        for line in lines[1:]:
            before = re.search(r"(\w+)[-–]$", parts[-1])
            after = re.match(r"\w+", line.text)
            if before and after and parts[-1].endswith("-") and self._is_split_word(before[1], after[0]):
                parts[-1] = parts[-1][:-1]
            elif not (before and after) and not (_UNSPACED.match(parts[-1][-1]) and _UNSPACED.match(line.text)):
                parts.append(" ")
            parts.append(line.text)
        return "".join(parts)

    def _is_split_word(self, head: str, tail: str) -> bool:
        if not (head + tail).isalpha():
            return False
        if (head + tail).lower() in self._known:
            return True
        if f"{head}-{tail}".lower() in self._known or tail[0].isupper() != head[-1].isupper():
            return False
        return not all(len(part) > 3 and part.lower() in self._known for part in (head, tail))
