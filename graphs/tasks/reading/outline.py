"""A document as the sections that a reader would take notes on, each with the sentences that are fit to quote."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import fmean

from domain.source import BIBLIOGRAPHY, SECTION_NUMBER, Document, Passage, is_bibliography
from domain.text import sentences, squeeze
from graphs.tasks.reading.quotes import Place, Quote, leans_back, points_away
from tools.lookup.sections import get_page_number
from tools.retrieval.excerpts import length

MAX_SECTIONS = 60
_PART_WORDS = 1500  # of a document without headings
_MUCH_TEXT = 150  # words
_APPARATUS = re.compile(
    rf"(?i){SECTION_NUMBER}(?:{BIBLIOGRAPHY}|(?:table of )?contents|index|list of \w+|acknowledge?ments?|\w+verzeichnis"
    r"|exercises|solutions to .*|(?:übungs)?aufgaben|lösungen .*|danksagung\w*|bildquellen|remerciements)"
)
# Captions, footnotes and worked examples.
_ASIDE = re.compile(
    r"(?:Fig(?:ure|\.)?|Table|Abbildung|Tabelle|Listing|Algorithm|Example) [\dA-Z.]+[:.] |[\d¹²³⁴⁵⁶⁷⁸⁹]+[A-Z][a-z]"
)
_PROOF = re.compile(r"(?:Proof|Beweis)\b[^.:]{0,30}[.:]")
_STATEMENT = re.compile(r"(?:Definition|Theorem|Lemma|Proposition|Corollary|Remark|Satz|Korollar|Bemerkung) \d")
# Sentences that set up or carry on an argument, or that describe the document rather than its subject.
_SCAFFOLD = re.compile(
    r"(?:\w\) )?(?:Let|Suppose|Assume|Consider|We (?:begin|next|now|acknowledge)|The (?:rest|remainder|Appendix)"
    r"|(?:Es s|S)ei(?:en)?|Dann|Also|Da|Damit|Daher|Somit|Dies\w*"
    r"|Dabei|Das ist|Außerdem|Analog|Denn|Allerdings|Jedoch|Man)\b"
    r"|.*\b(?:Figures?|Tables?|Equation|Eq\.|Abbildung|Abb\.|Tabelle|Beispiel) \(?\d"
)
_DEBRIS = re.compile(r"=6|6=|\w=\w|[|{}⇒∑∏∫\ufffd]|==|\w- [a-z]|://|@\w+[.-]|\. \. \.")
_WORD = re.compile(r"""\W*(?:[^\W\d_]{2,}[\w'’@/-]*|[aAI]|\d[\d.,]*[a-z]?|\w-\w+)\W*""")
_WHOLE = re.compile(r"(?:\w\) )?[^\Wa-zß-ÿ].*(?<!\b[a-z])(?<!gl)(?<!bzw)[.!。！।][\"'”’“)]*")  # not cut at "vgl."
_PROSE = 0.8


@dataclass
class Part:
    heading: str
    is_appendix: bool = False
    quotes: list[Quote] = field(default_factory=list)


def outline_document(document: Document) -> list[Part]:
    """Return the document's sections in order, at the finest level of headings that gives at most `MAX_SECTIONS`."""
    quotes = [quote for passage in _list_body_passages(document) for quote in _list_quotable(document, passage)]
    references = [each.number for each in document.passages if each.headings and is_bibliography(each.headings[0])]
    end = references[-1] if references else len(document.passages)
    for depth in (3, 2, 1):
        runs = _group_by_heading(quotes, depth)
        if 1 < len(runs) <= MAX_SECTIONS:
            paths = [path for path, _ in runs]
            return _merge_namesakes(
                [Part(_name_section(path, paths), own[0].first.passage > end, own) for path, own in runs]
            )
    return _merge_namesakes(list(_split_evenly(quotes)))


def list_paragraphs(document: Document) -> list[Quote]:
    """Return each paragraph of running prose as one quote."""
    prose = (each for each in _list_body_passages(document) if length(each.text) >= 6)
    return [
        Quote(document, Place(each.number, 0), Place(each.number, len(sentences(each.text)) - 1))
        for each in prose
        if measure_prose_share(each.text) >= _PROSE
    ]


def list_unquotable_sections(document: Document, parts: Sequence[Part]) -> list[str]:
    """Return the headings of sections with much text but no sentence to quote, such as those that are all formulas."""
    quoted = {_get_first_passage(quote).headings for part in parts for quote in part.quotes}
    sizes = Counter(each.headings for each in _list_body_passages(document) for _ in each.text.split())
    return [path[-1] for path, words in sizes.items() if path and words >= _MUCH_TEXT and path not in quoted]


def measure_prose_share(text: str) -> float:
    """Return the share of the text's tokens that are words or figures. A lone variable or operator counts half."""
    tokens = text.split()
    return fmean(1 if _WORD.fullmatch(token) or length(token) > 3 else (len(token) <= 3) / 2 for token in tokens)


def _group_by_heading(quotes: Sequence[Quote], depth: int) -> list[tuple[tuple[str, ...], list[Quote]]]:
    return [
        (path, list(own)) for path, own in groupby(quotes, lambda quote: _get_first_passage(quote).headings[:depth])
    ]


def _get_first_passage(quote: Quote) -> Passage:
    return quote.document.passage(quote.first.passage)


def _list_body_passages(document: Document) -> Iterator[Passage]:
    """Yield the passages of running text, without captions, proofs, contents or references."""
    for headings, passages in groupby(document.passages, lambda passage: passage.headings):
        in_proof = False
        for passage in () if any(map(_APPARATUS.fullmatch, headings)) else passages:
            in_proof = bool(_PROOF.match(passage.text)) or (in_proof and not _STATEMENT.match(passage.text))
            if passage.kind in ("text", "item") and not in_proof and not _ASIDE.match(passage.text):
                yield passage


def _list_quotable(document: Document, passage: Passage) -> Iterator[Quote]:
    for index, sentence in enumerate(sentences(passage.text)):
        if length(sentence) >= 6 and not points_away(sentence):
            quote = Quote.around(document, Place(passage.number, index))
            if _is_prose(quote.text) and (not leans_back(quote.text) or quote.text.startswith("In this ")):
                yield quote


def _is_prose(text: str) -> bool:
    is_whole = _WHOLE.fullmatch(text) and text[2:].count("(") == text[2:].count(")") and length(text) <= 90
    return (
        bool(is_whole)
        and not _DEBRIS.search(text)
        and not _SCAFFOLD.match(text)
        and measure_prose_share(text) >= _PROSE
    )


def _name_section(path: tuple[str, ...], paths: Sequence[tuple[str, ...]]) -> str:
    is_shared = sum(other[-1:] == path[-1:] for other in paths) > 1
    return squeeze(" › ".join(path[-1 - is_shared :]))[:200] or "Opening"


def _split_evenly(quotes: Sequence[Quote]) -> Iterator[Part]:
    """Yield parts of equal size, named by their pages, for a document whose headings do not divide it."""
    words = sum(length(quote.text) for quote in quotes)
    size = -(-len(quotes) // min(MAX_SECTIONS, 1 + words // _PART_WORDS)) or 1
    for number, start in enumerate(range(0, len(quotes), size), 1):
        own = list(quotes[start : start + size])
        first, last = (get_page_number(_get_first_passage(quote)) for quote in (own[0], own[-1]))
        pages = f"Page {first}" if first == last else f"Pages {first}–{last}"
        yield Part(pages if first else f"Part {number}", quotes=own)


def _merge_namesakes(parts: list[Part]) -> list[Part]:
    """Return the parts with those joined that share a heading, since a plan names a section by its heading."""
    merged: dict[str, Part] = {}
    for part in parts:
        merged.setdefault(part.heading, Part(part.heading, part.is_appendix)).quotes += part.quotes
    return list(merged.values())
