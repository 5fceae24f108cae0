"""Cutting a quote that makes sense alone out of a document."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from domain.claim import Evidence
from domain.source import Document
from domain.text import sentence_spans, sentences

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
_REACH = 3  # sentences by which a quote may grow backwards


class Place(NamedTuple):
    """Where a sentence stands in its document."""

    passage: int
    sentence: int


def leans_back(sentence: str) -> bool:
    """Whether the sentence needs the one before it, as when it opens with "However" or "This"."""
    bare = _PREAMBLE.sub("", sentence).removeprefix("Note that ")
    if bare.startswith("(") and bare.endswith(")"):
        return True
    return bool(_LEANS_BACK.match(bare[:1].upper() + bare[1:])) and not _NAMED_BY_LABEL.match(bare)


def points_away(sentence: str) -> bool:
    """Whether the sentence only sends the reader somewhere else, as "See section 3" does."""
    return bool(_POINTS_AWAY.search(sentence))


@dataclass(frozen=True)
class Quote:
    """One or more consecutive sentences of a passage."""

    document: Document = field(compare=False)
    first: Place
    last: Place

    @classmethod
    def around(cls, document: Document, place: Place) -> "Quote":
        """Return the sentence at this place, with the earlier sentences that it refers back to."""
        said, start = sentences(document.passage(place.passage).text), place.sentence
        while start and place.sentence - start < _REACH and leans_back(said[start]):
            start -= 1
        return cls(document, Place(place.passage, start), place)

    @cached_property
    def text(self) -> str:
        whole = self.document.passage(self.first.passage).text
        spans = sentence_spans(whole)
        return _CROSS_REFERENCE.sub(
            "", _PREAMBLE.sub("", whole[spans[self.first.sentence][0] : spans[self.last.sentence][1]])
        )

    def evidence(self) -> Evidence:
        return Evidence.of(self.document, self.first.passage, self.text)

    def overlaps(self, other: "Quote") -> bool:
        return self.first <= other.last and other.first <= self.last
