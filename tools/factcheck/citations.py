"""How a document cites: by hyperlinks, bare addresses, and marks that lead to a footnote or a list of references."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from domain.addresses import URL
from domain.source import Passage, is_bibliography, unnumbered
from domain.text import sentences
from tools.reading.hyperlinks import Hyperlink

_LABEL = re.compile(r"(?:^|(?<= ))\[\^?([\w-]{1,30})\]:? |^\^?(\d{1,3})[.):] ")  # that opens an entry
_MARK = re.compile(r"\[\^([\w-]{1,30})\]|\[(\d{1,3}(?: ?[,;–-] ?\d{1,3})*|[ivx]{1,5})\]|【(\d+)[^】]*】")
_RAISED = re.compile(r"(?:(?<=[^\W\d]{4})|(?<=\D[.,;:!?)”]))[⁰¹²³⁴⁵⁶⁷⁸⁹]+(?:,[⁰¹²³⁴⁵⁶⁷⁸⁹]+)*")  # unlike m² or 10³
_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_AUTHOR_YEAR = re.compile(
    r"([A-Z][\w’'-]+)(?: et al\.,?|(?:,| and| &) [A-Z][\w’'-]+,?|,) ((?:19|20)\d\d)[a-z]?(?:, pp?\. ?[\d–-]+)?"
)
_AUTHORS = re.compile(rf"\((?:(?:see |cf\. |; )?{_AUTHOR_YEAR.pattern})+\)")
_NOTE = re.compile(r"\[(?:\^[\w-]+|\d{1,3})\]:? ")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_SOURCES = re.compile(r"(?i)(?:sources?|citations|(?:foot|end)notes|further reading)")
_NOT_WORDS = re.compile(r"[\W\d⁰¹²³⁴⁵⁶⁷⁸⁹]*|\S+\.[a-z]{2,}\S*")  # a link's label that is a number or an address
# With each link's label as \0: links alone in brackets, and short ones after the end of a sentence.
_ASIDE = re.compile(
    r"(?i:[(\[](?:see |sources?: ?)?[\0 ,;]*\0[\0 ,;]*[)\]])|(?<=[.!?] )\0{1,40}(?:[ ,]+\0{1,40})*(?=$| [A-Z])"
)
_RANGE_OF_MARKS = 30
_CONTEXT = 20  # letters before a link, by which its place is found


class Mark(NamedTuple):
    """A stretch of a passage that cites."""

    start: int
    end: int
    addresses: Sequence[str] = ()
    is_wording: bool = False  # its words belong to the sentence too, as a link's label often does


class _Entry(NamedTuple):
    label: str
    text: str
    addresses: list[str]


def find_marks(passages: Sequence[Passage], links: Sequence[Hyperlink]) -> tuple[dict[int, list[Mark]], set[int]]:
    """Return the marks of each passage by its number, and the numbers of those that are references or footnotes."""
    marks = _place_links(passages, links)
    for passage in passages:
        own = marks[passage.number]
        for found in URL.finditer(passage.text) if passage.kind != "code" else ():
            address = found[0].rstrip(".,;:!?”")
            own.append(Mark(found.start(), found.start() + len(address), [address]))
        placed = {address for mark in own for address in mark.addresses}
        if rest := [link for link in passage.links if "://" in link and link not in placed]:
            own.append(Mark(len(passage.text) - 1, len(passage.text) - 1, rest))
    references = list(_list_references(passages, marks))
    entries = [entry for passage in references for entry in _split_entries(passage, marks[passage.number])]
    numbers = {passage.number for passage in references}
    for passage in passages:
        if passage.number not in numbers and passage.kind != "code":
            marks[passage.number] += [
                *_find_asides(passage.text, marks[passage.number]),
                *_follow(passage.text, entries),
            ]
        marks[passage.number].sort(key=lambda mark: mark.start)
    return marks, numbers


def _place_links(passages: Sequence[Passage], links: Sequence[Hyperlink]) -> dict[int, list[Mark]]:
    """Find each link's label in the passages. Only letters and digits are compared, since readers tidy the rest."""
    marks: dict[int, list[Mark]] = {passage.number: [] for passage in passages}
    text, starts = "".join(each.text for each in passages), [0, *accumulate(len(each.text) for each in passages)]
    places = [at for at, char in enumerate(text) if char.isalnum()]
    letters, cursor = _keep_letters(text), 0
    for link in links:
        before, label = _keep_letters(link.before)[-_CONTEXT:], _keep_letters(link.label)
        # The same words may stand in several places. Some readers say which passages have the link.
        homes = [(starts[at], starts[at + 1]) for at, each in enumerate(passages) if link.address in each.links]
        tries = [(before, max(cursor - len(before), 0)), (before, 0), (before[-4:], cursor), ("", cursor)]
        hits = (
            found.start() + len(lead)
            for lead, start in tries
            for found in (re.compile(lead + label).finditer(letters, start) if lead + label else ())
            if not homes or any(first <= places[found.end() - 1] < last for first, last in homes)
        )
        if (first := next(hits, None)) is None:
            continue
        cursor = first + len(label)
        index = bisect_right(starts, places[cursor - 1]) - 1
        end = places[cursor - 1] + 1 - starts[index]
        start = max(places[first] - starts[index], 0) if label else end
        start -= passages[index].text[:start].endswith("^")
        marks[passages[index].number].append(Mark(start, end, [link.address], not _NOT_WORDS.fullmatch(link.label)))
    return marks


def _keep_letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.translate(_DIGITS)))


def _list_references(passages: Sequence[Passage], marks: dict[int, list[Mark]]) -> Iterator[Passage]:
    """Yield the footnotes, and the passages in a list of references. Pasted text has a line for a heading."""
    line = ""
    for passage in passages:
        text, has_link = passage.text, bool(marks[passage.number])
        is_numbered = passage.place.startswith("item") or bool(_LABEL.match(text))
        if _SOURCES.fullmatch(name := text.strip(" :")) or is_bibliography(name):
            line = name
            continue
        line = line if is_numbered or has_link or _YEAR.search(text) else ""  # or else prose has begun again
        headings = list(map(unnumbered, passage.headings))
        # "Sources" may stand over prose too, so an entry there must look like one.
        is_entry = (is_numbered or passage.kind == "item" or len(sentences(URL.sub("", text))) < 2) and has_link
        is_listed = any(map(is_bibliography, [*headings, line])) or (
            is_entry and any(map(_SOURCES.fullmatch, [*headings, line]))
        )
        if is_listed or passage.place.startswith("note") or _NOTE.match(text):
            yield passage


def _split_entries(passage: Passage, marks: list[Mark]) -> Iterator[_Entry]:
    """Yield a reference's entries. Lines with no blank one between them have become one passage."""
    labels = {0: passage.place.removeprefix("item ")}
    labels |= {found.start(): found[1] or found[2] for found in _LABEL.finditer(passage.text)}
    for start, end in pairwise([*labels, len(passage.text)]):
        addresses = [address for mark in marks if start <= mark.start < end for address in mark.addresses]
        yield _Entry(labels[start], passage.text[start:end], addresses)


def _find_asides(text: str, marks: list[Mark]) -> Iterator[Mark]:
    for mark in marks:
        text = text[: mark.start] + "\0" * (mark.end - mark.start) + text[mark.end :]
    yield from (Mark(*found.span()) for found in _ASIDE.finditer(text))


def _follow(text: str, entries: list[_Entry]) -> Iterator[Mark]:
    """Yield the marks such as [3], ³ and (Smith, 2020), each with the addresses of the entries that it leads to."""
    for found in (*_MARK.finditer(text), *_RAISED.finditer(text)):
        written = found[found.lastindex or 0].translate(_DIGITS)
        labels = {written, *re.findall(r"\d+", written if found.lastindex != 1 else "")}
        for first, last in re.findall(r"(\d{1,3}) ?[–-] ?(\d{1,3})", written):
            labels |= set(map(str, range(int(first), int(last))[:_RANGE_OF_MARKS]))
        yield Mark(*found.span(), [address for each in entries if each.label in labels for address in each.addresses])
    for found in _AUTHORS.finditer(text):
        works = _AUTHOR_YEAR.findall(found[0])
        meant = (each for each in entries if any(name in each.text and year in each.text for name, year in works))
        yield Mark(*found.span(), [address for each in meant for address in each.addresses])
