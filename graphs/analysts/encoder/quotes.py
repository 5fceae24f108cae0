"""Cutting a quote that makes sense alone out of a document."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from domain.claim import Evidence
from domain.source import Document, Hit, Passage, unnumbered
from domain.text import sentence_spans, words

_CONNECTIVE = (
    r"However|Therefore|Thus|Hence|Also|But|And|Or|So(?! long| that)|Otherwise|Instead(?! of)|Then|Similarly|Likewise"
    r"|Conversely|Alternatively|Furthermore|Moreover|Nonetheless|Nevertheless|Consequently|In addition(?! to)|Worse"
    r"|(?:In|By) contrast|In particular|In other words|As a result(?! of)|On the other hand|For example|For instance"
    r"|Another|The (?:other|former|latter|same|reason)|Secondly"
    r"|Here|Doing so|To do (?:that|so)|What's more|If so|If not|In (?:either|both) cases?|Again"
)
_DUMMY_IT = r"(?! (?:is|was|can|may|might|would|will) (?:\w+ ){1,4}(?:to|that)\b)"  # as in "it is wise to"
_PRONOUN = rf"It\b{_DUMMY_IT}|(?:Its|They|Their|He|His|She|Her|This|These|Those|That|Such|Both (?:of|are|were|have))\b"
_DEMONSTRATIVE = (
    r"this|these|such(?! as| that)|those(?! who| that)|that (?:case|day|date|time|year|point|way)|the latter"
)
_LEANS_BACK = re.compile(
    rf"\(?(?:(?:{_CONNECTIVE})(?!\w)|{_PRONOUN}"
    r"|(?:If|When|Because|Since|Although) they\b|Notice that"
    rf"|(?:[\w'’-]+ ){{1,8}}(?:{_DEMONSTRATIVE})\b"
    rf"|(?:[\w'’]+ ){{0,4}}[\w'’]+, (?:it{_DUMMY_IT}|they|he|she|his|her|this|these|however)\b)"
)
_POINTS_AWAY = re.compile(
    r"(?i)^\(?(?:(?:also )?see |refer to|for (?:more|further|additional) (?:\w+ ){0,2}(?:informa|detail|discuss)"
    r"|for details|read more|click here|subscribe|sign up|(?:table|figure|section|chapter|example) [a-z]?[\d.]+ "
    r"|(?:in )?(?:this|the next|the following) (?:section|chapter|page|article|appendix|post|guide)s?\b)"
    r"|\bmore (?:\w+ )?(?:discussion|information|details?) (?:of|on|about)\b"
    r"|\b(?:described|discussed|explained|shown|listed|found|given|appears?|covered|documented) (?:\w+ ){0,4}"
    r"(?:in (?:section|chapter|table|figure|appendix|example) [\w.]+|below|above)\W*$"
)
# Words that can be left off either end of a quote without changing what it says.
_PREAMBLE = re.compile(r"^(?:(?:Note|Tip): |\[\d+\] |(?:However|Also|In addition|Furthermore|Moreover), (?=\w))+")
_CROSS_REFERENCE = re.compile(r"(?:\s*\([Ss]ee (?:Section|Chapter|Table) [^()]*\)\.?|; see (?:Section|Chapter) [^;]*)$")
_NAMED_BY_LABEL = re.compile(r"This (?:parameter|setting|option|form|function|command|module|view|method|clause)\b")
_GENERIC_HEADING = re.compile(r"(?i)description|notes?|overview|introduction|synopsis|parameters|summary|details")
_ENDS = re.compile(r"[.!?。！？।؟…][\"'”’)\]）」]*$")
_REACH = 3  # sentences by which a quote may grow backwards
_SEQUEL_WORDS = 90  # of a list or code sample that is kept with its introduction
_PREVIEW = 700  # characters that the encoders read of a passage


class Place(NamedTuple):
    """Of a sentence in its document."""

    passage: int
    sentence: int


@lru_cache(maxsize=4096)
def _sentence_spans(text: str) -> list[tuple[int, int]]:
    """An aside in brackets counts as one sentence, so that no quote ends inside it."""
    found: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        before = text[found[-1][0] : start] if found else ""
        if before.count("(") > before.count(")") and ")" in text[start : start + 400]:
            start = found.pop()[0]
        found.append((start, end))
    return found


def spans(passage: Passage) -> list[tuple[int, int]]:
    return _sentence_spans(passage.text) if passage.kind in ("text", "item") else [(0, len(passage.text))]


def sentences_of(passage: Passage) -> list[str]:
    return [passage.text[start:end] for start, end in spans(passage)]


def heading_of(passage: Passage) -> str:
    """The innermost heading that tells a reader something at a glance."""
    telling = (
        h for h in reversed(passage.headings) if length(h) <= 12 and not _GENERIC_HEADING.fullmatch(unnumbered(h))
    )
    return next(telling, "")


def label(hit: Hit) -> str:
    return ". ".join(dict.fromkeys(unnumbered(part)[:80] for part in (hit.title, *hit.passage.headings[-1:])))


def preview(hit: Hit) -> str:
    """What the encoders read of a passage."""
    return f"{label(hit)}. {hit.passage.text[:_PREVIEW]}"


def length(text: str) -> int:
    """In words; for scripts without spaces, about as many as it takes to read."""
    return max(len(text.split()), len(words(text)) // 2)


def leans_back(sentence: str) -> bool:
    bare = _PREAMBLE.sub("", sentence).removeprefix("Note that ")
    if bare.startswith("(") and bare.endswith(")"):
        return True
    return bool(_LEANS_BACK.match(bare[:1].upper() + bare[1:])) and not _NAMED_BY_LABEL.match(bare)


def points_away(sentence: str) -> bool:
    """Whether it only sends the reader somewhere else."""
    return bool(_POINTS_AWAY.search(sentence))


@dataclass(frozen=True)
class Quote:
    document: Document = field(compare=False)
    source: str
    first: Place
    last: Place

    @classmethod
    def around(cls, document: Document, first: Place, last: Place | None = None) -> "Quote":
        """Those sentences, with what they refer back to and what they introduce."""
        return cls(document, document.id, _start(document, first), _end(document, last or first))

    @cached_property
    def text(self) -> str:
        pieces = []
        for passage in self.document.passages[self.first.passage - 1 : self.last.passage]:
            start = spans(passage)[self.first.sentence][0] if passage.number == self.first.passage else 0
            end = spans(passage)[self.last.sentence][1] if passage.number == self.last.passage else None
            pieces.append(passage.text[start:end])
        return _CROSS_REFERENCE.sub("", _PREAMBLE.sub("", "\n\n".join(pieces)))

    @cached_property
    def cost(self) -> int:
        """The words that a reader meets, with the label."""
        return length(self.text) + length(self.evidence().label)

    @cached_property
    def stands_alone(self) -> bool:
        """False when what it refers to, or what it announces, is too far off or too long to quote."""
        opens_section = not self.first.sentence and not _neighbours(self.document, self.first.passage, -1)
        has_antecedent = opens_section or not leans_back(self.text)  # at the top, "it" is what the label names
        opening = sentences_of(self.document.passage(self.first.passage))[self.first.sentence]
        opens_well = has_antecedent and not _is_fragment(opening) and not points_away(opening)
        return opens_well and not self.text.endswith((":", "：", ","))

    def evidence(self) -> Evidence:
        evidence = Evidence.of(self.document, self.first.passage, self.text, self.last.passage)
        return evidence.model_copy(update={"heading": heading_of(self.document.passage(self.first.passage))})

    def covers(self, other: "Quote") -> bool:
        return self.source == other.source and self.first <= other.first and other.last <= self.last

    def overlaps(self, other: "Quote") -> bool:
        return self.source == other.source and self.first <= other.last and other.first <= self.last

    def touches(self, other: "Quote") -> bool:
        """Whether the two overlap, or follow each other in one passage."""
        if self.source != other.source:
            return False
        early, late = (self, other) if self.first <= other.first else (other, self)
        return late.first <= Place(early.last.passage, early.last.sentence + 1)

    def joined(self, other: "Quote") -> "Quote":
        return Quote(self.document, self.source, min(self.first, other.first), max(self.last, other.last))


@dataclass(frozen=True)
class Pick:
    quote: Quote
    relevance: float
    meets: str = ""  # the concern that it plainly meets; without one, it bears on the note as a whole
    nearest: tuple[str, ...] = ()  # the concerns that it may bear on, closest first


def _is_fragment(sentence: str) -> bool:
    """Whether it finishes a sentence that a code sample or a page break cut in two."""
    return bool(re.match(r"(?:and|or|but|which|that|where|because|then|will|would|is|are|in|to|with|as|so) ", sentence))


def _neighbours(document: Document, number: int, step: int) -> list[Passage]:
    """Nearest first. Text runs on unbroken only under the same headings and on the same page."""
    own = document.passage(number)
    beside = (
        document.passages[number : number + 30]
        if step > 0
        else document.passages[max(0, number - 31) : number - 1][::-1]
    )
    return list(takewhile(lambda other: (other.headings, other.page) == (own.headings, own.page), beside))


def _start(document: Document, place: Place) -> Place:
    place = _introduction(document, place)
    for _ in range(_REACH):
        sentence = sentences_of(document.passage(place.passage))[place.sentence]
        if not leans_back(sentence):
            break
        if place.sentence:
            place = Place(place.passage, place.sentence - 1)
        elif (before := _neighbours(document, place.passage, -1)) and before[0].kind == "text":
            place = Place(before[0].number, len(spans(before[0])) - 1)
        else:
            break
    return place


def _introduction(document: Document, place: Place) -> Place:
    """The sentence that leads up to a list item, a code sample or the rest of a sentence that a sample cut in two."""
    own = document.passage(place.passage)
    if place.sentence or (own.kind == "text" and not own.text[0].islower()) or own.kind == "row":
        return place
    skipped = 0
    for passage in _neighbours(document, place.passage, -1):
        if passage.kind == "text":
            is_open = not _ENDS.search(passage.text) and (length(passage.text) > 2 or passage.text.endswith(":"))
            leads_in = is_open and (skipped > 0 or own.kind != "text")
            return Place(passage.number, len(spans(passage)) - 1) if leads_in else place
        if (skipped := skipped + length(passage.text)) > _SEQUEL_WORDS // 2:
            break
    return place


def _end(document: Document, place: Place) -> Place:
    own = document.passage(place.passage)
    if own.kind in ("code", "row") or place.sentence < len(spans(own)) - 1 or _ENDS.search(own.text):
        return place
    after = _neighbours(document, place.passage, 1)
    if not after or after[0].kind == "text" or (own.kind == "item" and after[0].kind != "code"):
        return place
    sequel = after[:1] if after[0].kind == "code" else list(takewhile(lambda p: p.kind == after[0].kind, after))
    if sum(length(passage.text) for passage in sequel) > _SEQUEL_WORDS:
        return place
    rest = after[len(sequel) : len(sequel) + 1]
    if rest and not own.text.endswith(":") and rest[0].kind == "text" and rest[0].text[0].islower():
        return Place(rest[0].number, 0)
    return Place(sequel[-1].number, len(spans(sequel[-1])) - 1)
