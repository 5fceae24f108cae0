"""What a page prints around its text: running heads, watermarks, its number, and the ticks on a chart's axes."""

import re
from collections import Counter
from itertools import groupby, pairwise

from tools.reading.pdf.labels import TICK, parse_tick
from tools.reading.pdf.layout import CAPTION
from tools.reading.pdf.printed import SLANTED, Line

_NUMBER = r"\d{1,5}|(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(rf"[-– ]*(?i:page )?({_NUMBER})(?: ?(?:of|/) ?\d+)?[-– ]*")
_NUMBER_IN_HEAD = re.compile(r"^(\d{1,5}) | (\d{1,5})$|(?i:\bpage) (\d{1,5})\b")
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}[\s|]*(\d{1,4}|[ivx]+)$")
_LEADER = re.compile(r" ?(?:\. ?){5,}")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}


def remove_furniture(pages: list[list[Line]], body: float) -> tuple[list[Line], dict[int, str]]:
    """Return the lines of the text itself, and the number that each page prints. `body` is the text's type size."""
    edges = [line for page in pages for line in _find_edge_lines(page) if not _looks_like_heading(line, body)]
    numbers, furniture = _find_page_numbers(edges, len(pages))
    keys = {line: _make_key(line, numbers.get(line.page, str(line.page))) for line in edges}
    keys |= {line: (line.text, 0) for page in pages for line in page if line.style.direction == SLANTED}
    places = Counter(key for key, _ in {(key, line.page) for line, key in keys.items()})
    furniture |= {line for line, key in keys.items() if places[key] >= max(2, min(3, len(pages)))}
    # A running head that names the section changes too often to recur, but it keeps to the height of those that do.
    heights = Counter((round(line.baseline), line.size) for line in furniture)
    furniture |= {line for line in edges if heights[round(line.baseline), line.size] >= max(3, len(pages) / 3)}
    furniture.update(line for page in pages for line in _find_ticks(page))
    furniture.update(line for page in pages if len(pages) > 3 for line in _find_contents(page))
    lines = [line for page in pages for line in page if line not in furniture]
    for line in lines:
        if ". . . ." in line.text or "....." in line.text:
            line.text = _LEADER.sub(" … ", line.text).strip()
            line.role = "field" if line.role == "text" and line.text[-1].isdigit() else line.role
    return lines, numbers


def _find_contents(page: list[Line]) -> list[Line]:
    """Return the entries of a table of contents: dots lead to numbers that rise, which prices seldom do."""
    dotted = [line for line in page if ". . . ." in line.text or "....." in line.text]
    entries = {line: found[1] for line in dotted if (found := _CONTENTS_ENTRY.search(line.text))}
    numbers = [int(number) for number in entries.values() if number.isdecimal()]
    return list(entries) if len(numbers) > 3 and sum(a > b for a, b in pairwise(numbers)) <= len(numbers) // 12 else []


def _find_edge_lines(page: list[Line]) -> list[Line]:
    """Return a page's top and bottom lines, if they stand apart from the rest. Up to two lines may stand together."""
    lines = [line for line in page if line.role != "aside"]
    heights = sorted({round(line.baseline) for line in lines})
    gaps: dict[int, int] = {}
    for ordered in (heights[:3], heights[:-4:-1]):
        steps = [abs(a - b) for a, b in pairwise(ordered)]
        if len(steps) == 2 and len(heights) > 8 and steps[0] < 14 and steps[1] > 2 * steps[0]:
            gaps |= dict.fromkeys(ordered[:2], steps[1])
        elif steps:
            gaps[ordered[0]] = steps[0]
    return [line for line in lines if gaps.get(round(line.baseline), 0) > 1.5 * line.size and line.role == "text"]


def _looks_like_heading(line: Line, body: float) -> bool:
    return (
        len(line.text) > 200
        or (line.size > 1.12 * body and line.style.bold and not line.text.isdigit())
        or line.size > max(13, 1.3 * body)
    )


def _make_key(line: Line, number: str) -> tuple[str, int]:
    return "".join(part for part in re.split(r"(\w+)|\s", line.text) if part and part != number), round(
        line.baseline / 4
    )


def _find_page_numbers(edges: list[Line], count: int) -> tuple[dict[int, str], set[Line]]:
    """Return each page's printed number, and the lines that hold nothing else. Numbers must rise with the pages."""
    found = []
    for line in edges:
        alone = _PAGE_NUMBER.fullmatch(line.text)
        for match in [alone] if alone else _NUMBER_IN_HEAD.finditer(line.text):
            number = "".join(match.groups(""))
            found.append((line, number, (number.isdigit(), _parse_number(number) - line.page), bool(alone)))
    # In running text, only numbers at one height count, or footnotes 1 and 2 would number their pages.
    series = Counter(offset for offset, _ in {(offset, line.page) for line, _, offset, _ in found})
    level = Counter((offset, round(line.baseline / 4)) for line, _, offset, _ in found)
    numbers, lines = {}, set()
    for line, number, offset, is_alone in sorted(found, key=lambda each: series[each[2]]):
        if series[offset] > 1 if is_alone else level[offset, round(line.baseline / 4)] > max(1, min(2, count - 2)):
            numbers[line.page] = number
    for line, number, _, is_alone in found:
        if is_alone and numbers.get(line.page, number) == number and (count > 1 or number == "1" or "age" in line.text):
            lines.add(line)
    offsets = {page: int(number) - page for page, number in numbers.items() if number.isdigit()}
    if len(set(offsets.values())) == 1 and len(offsets) > count / 2:  # a first or full page often prints none
        (shift,) = set(offsets.values())
        numbers = {page: str(page + shift) for page in range(1, count + 1) if page + shift > 0} | numbers
    return numbers, lines


def _parse_number(number: str) -> int:
    if number.isdigit():
        return int(number)
    values = [_ROMAN[letter] for letter in number]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def _find_ticks(page: list[Line]) -> list[Line]:
    """Return the lines that only number a chart's axis: at least three bare figures, in even steps."""
    has_figure = any((caption := CAPTION.match(line.text)) and not caption[1] for line in page)
    ticks = []
    for is_bare, group in groupby(page, lambda line: (has_figure or line.style.in_figure) and _is_bare(line)):
        if is_bare:
            values = [(line, parse_tick(word)) for line in group for word in line.text.split()]
            even = set[int]()
            for index, ((_, a), (_, b), (_, c)) in enumerate(zip(values, values[1:], values[2:], strict=False)):
                if a != b and abs(a + c - 2 * b) < 1e-6:
                    even |= {index, index + 1, index + 2}
            others = {line for index, (line, _) in enumerate(values) if index not in even}
            ticks += [line for line, _ in values if line not in others]
    return ticks


def _is_bare(line: Line) -> bool:
    return line.role != "row" and line.text[-1] in "0123456789%" and all(map(TICK.fullmatch, line.text.split()))
