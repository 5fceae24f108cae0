"""A document's sections, from the headings over its passages."""

import re
from collections import Counter
from dataclasses import dataclass

from domain.errors import NotFoundError
from domain.source import Document, Passage, unnumbered
from domain.text import squeeze

SEPARATOR = " › "
_BEFORE, _AFTER, _LIST = 2, 2, 12  # neighbours of a passage that is read, and how far a list is followed
_LISTED = ("item", "row")


@dataclass
class Section:
    """A heading's passages, with its subsections'. Text before any heading is a section named after the document."""

    name: str  # the path of headings, numbered if it comes again
    headings: tuple[str, ...]
    first: int
    last: int
    words: int = 0

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else self.name


def list_sections(document: Document) -> list[Section]:
    found: list[Section] = []
    enclosing: list[Section] = []
    named: Counter[str] = Counter()
    for passage in document.passages:
        paths = [passage.headings[:depth] for depth in range(1, len(passage.headings) + 1)] or [()]
        enclosing = [section for section, path in zip(enclosing, paths, strict=False) if section.headings == path]
        for path in paths[len(enclosing) :]:
            named[name := format_path(document.title, path)] += 1
            if named[name] > 1:
                name += f" ({named[name]})"
            enclosing.append(Section(name, path, passage.number, passage.number))
            found.append(enclosing[-1])
        for section in enclosing:
            section.last, section.words = passage.number, section.words + len(passage.text.split())
    return found


def format_path(title: str, headings: tuple[str, ...]) -> str:
    return SEPARATOR.join(headings) or title


def find_section(document: Document, wanted: str) -> Section:
    """Return the section that matches by name, number in the outline, heading or part of its name, in that order."""
    listed, key = list_sections(document), _normalize_name(wanted)
    matches = [
        *(section for section in listed if _normalize_name(section.name) == key),
        *(section for number, section in enumerate(listed, 1) if str(number) == key),
        *(
            section
            for section in listed
            if key in (_normalize_name(section.heading), _normalize_name(unnumbered(section.heading)))
        ),
        *(section for section in listed if key in _normalize_name(section.name) and not key.isdigit()),
    ]
    if not matches:
        raise NotFoundError(f"“{document.title}” has no section “{wanted[:80]}”. Its outline lists them.")
    return matches[0]


def get_page_number(passage: Passage) -> str:
    """Return the number that the passage's page is cited by, which is the printed one. It is empty if there is none."""
    return (passage.place.removeprefix("p. ") or str(passage.page)) if passage.page else ""


def find_page(document: Document, number: str) -> int | None:
    """Return the position in the file of the page with this printed number.

    A page without text is counted on from the nearest number. If nothing is near, the number is taken as the position.
    """
    positions = {get_page_number(passage): passage.page for passage in reversed(document.passages) if passage.page}
    if number in positions or not re.fullmatch(r"\d{1,6}", number):
        return positions.get(number)
    steps = ((int(number) - int(known), page) for known, page in positions.items() if known.isdecimal())
    step, page = min(steps, key=lambda pair: abs(pair[0]), default=(int(number), 0))
    return page + step if page + step > 0 else int(number)


def find_passages(document: Document, wanted: str) -> list[Passage]:
    """Return a section's passages, or a page's if `wanted` is like "p. 5"."""
    page = re.fullmatch(r"(?i)p(?:\. ?|age |(?:age)? ?(?=\d))(\S{1,20})", wanted)
    position = find_page(document, page[1]) if page else None
    if position and (passages := [passage for passage in document.passages if passage.page == position]):
        return passages
    section = find_section(document, wanted)
    return list(document.passages[section.first - 1 : section.last])


def add_neighbours(document: Document, passage: Passage, characters: int) -> list[Passage]:
    """Return the passage with those around it, whatever their headings, since a condition may stand in either.

    A list or table at either end is followed further, to the line that introduces it or to its end.
    """
    passages, at = document.passages, passage.number - 1
    first, last = max(0, at - _BEFORE), min(len(passages) - 1, at + _AFTER)
    while first > max(0, at - _LIST) and passages[first].kind in _LISTED:
        first -= 1
    while last < min(len(passages) - 1, at + _LIST) and passages[last + 1].kind in _LISTED:
        last += 1
    before = list(passages[first:at])
    while sum(len(each.text) for each in before) > characters - len(passage.text) and before:
        before.pop(0)  # the passage itself must be on the first page
    return [*before, *passages[at : last + 1]]


def _normalize_name(name: str) -> str:
    return squeeze(name).casefold().replace(" > ", SEPARATOR)


def list_nearby_passages(document: Document, passage: Passage, reach: int) -> list[Passage]:
    """Return the passage, and up to `reach` on each side that stand under the same heading or one below it."""
    depth, first, last = len(passage.headings), passage.number, passage.number

    def is_nearby(number: int) -> bool:
        if not 1 <= number <= len(document.passages) or abs(number - passage.number) > reach:
            return False
        return document.passage(number).headings[: depth or 1] == passage.headings

    while is_nearby(first - 1):
        first -= 1
    while is_nearby(last + 1):
        last += 1
    return list(document.passages[first - 1 : last])
