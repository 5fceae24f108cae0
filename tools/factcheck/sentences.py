"""Reads the user's document, and cuts it into the statements to check."""

import re
from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import PurePath

from domain.addresses import hide_credentials, strip_credentials
from domain.errors import InputError, UnreadableError
from domain.factcheck import Paragraph, Sentence, UserDocument, take_fingerprint
from domain.settings import Settings
from domain.source import CELL_SEPARATOR, Passage
from domain.text import sentence_spans, squeeze, words
from tools.factcheck.citations import Mark, find_marks
from tools.reading import read_bytes
from tools.reading.content import Raw
from tools.reading.hyperlinks import list_hyperlinks
from tools.reading.isolation import Limits, run_isolated

MAX_WORDS, MAX_ADDRESSES = 30_000, 300
_LEAST_WORDS = 3  # fewer make a label or a greeting
_LINE_WORDS = 8  # a paragraph so short, with no full stop or figure, is a heading that is not marked as one


def read_user_document(data: bytes, name: str, settings: Settings) -> UserDocument:
    """Return the file cut into sentences. Raises `InputError` if it is unreadable, too long or states nothing."""
    try:
        document = read_bytes(data, name := PurePath(name).name, None, settings)
        if (size := sum(len(passage.text.split()) for passage in document.passages)) > MAX_WORDS:
            raise UnreadableError(
                f"it has {size:,} words, and the limit is {MAX_WORDS:,}; check it a chapter at a time"
            )
        raw = Raw(data, name, None, len(data), settings.too_large)
        links = run_isolated(Limits(60, 2000), list_hyperlinks, raw)
    except UnreadableError as error:
        raise InputError(f"{name} cannot be checked: {str(error).rstrip('.')}.") from None
    marks, references = find_marks(document.passages, links)
    numbers = count(1)
    checked = UserDocument(
        title=document.title,
        fingerprint=take_fingerprint(document),
        paragraphs=[_cut(each, marks[each.number], each.number in references, numbers) for each in document.passages],
        addresses=_list_addresses([mark for own in marks.values() for mark in own]),
        omissions=list(document.omissions),
    )
    if not checked.statements():
        raise InputError(f"{name} has no statement to check. Headings, questions, code and references are none.")
    if len(checked.addresses) > MAX_ADDRESSES:
        raise InputError(f"{name} cites over {MAX_ADDRESSES} addresses. Check it a chapter at a time.")
    return checked


def _list_addresses(marks: list[Mark]) -> list[str]:
    """Return the pages that the marks cite, each once. An anchor is only a place in a page, unless it is a route."""
    addresses = (re.sub(r"#(?![/!]).*", "", each) for mark in marks for each in mark.addresses)
    return list(dict.fromkeys(map(strip_credentials, addresses)))


def _cut(passage: Passage, marks: list[Mark], is_reference: bool, numbers: Iterator[int]) -> Paragraph:
    text = bare = passage.text
    for mark in (mark for mark in marks if not mark.is_wording):
        bare = bare[: mark.start] + " " * (mark.end - mark.start) + bare[mark.end :]
    is_prose = passage.kind in ("text", "item") and not is_reference
    later = [start for start, end in sentence_spans(bare) if words(bare[start:end])][1:] if is_prose else []
    paragraph = Paragraph(kind=passage.kind, headings=list(passage.headings), sentences=[])
    paragraph.label = passage.place.removeprefix("item ") if passage.place.startswith("item ") else ""
    if passage.kind == "row":
        paragraph.columns, paragraph.cells = list(passage.columns), _split_cells(hide_credentials(text))
    for start, end in pairwise([0, *later, len(text)]):
        sentence = Sentence(
            text=hide_credentials(text[start:end] if passage.kind == "code" else text[start:end].strip())
        )
        claim = re.sub(r"[ ,]+(?=[.,;:!?](?: |$))", "", squeeze(bare[start:end]))
        if passage.kind == "row" and len(cells := _split_cells(claim)) == len(passage.columns):
            claim = "; ".join(
                f"{column}: {cell}".strip(": ") for column, cell in zip(passage.columns, cells, strict=True) if cell
            )
        if not is_reference and _states_something(claim, passage):
            sentence.number, sentence.claim = next(numbers), claim
            sentence.addresses = _list_addresses([mark for mark in marks if start <= mark.start < end])
        paragraph.sentences.append(sentence)
    return paragraph


def _split_cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.split(CELL_SEPARATOR.strip())]


def _states_something(claim: str, passage: Passage) -> bool:
    if passage.kind == "code" or passage.is_header or claim.endswith(("?", "？")):
        return False
    size, has_figure = len(words(claim)), any(map(str.isdigit, claim))
    if (
        size <= _LINE_WORDS
        and not has_figure
        and (claim.endswith(":") or (passage.kind == "text" and claim[-1:].isalpha() and claim == passage.text))
    ):
        return False
    return size >= _LEAST_WORDS or (size > 1 and has_figure)
