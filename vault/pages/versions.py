"""Whether a later version of a document still has a quote. Formatting may differ; words, figures and signs may not."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from pydantic import BaseModel

from domain.claim import Claim, Evidence, Fall
from domain.similarity import jaccard
from domain.source import Document, Passage, unnumbered
from domain.text import figures, is_english, sentences, stems, words
from vault.merging.parts import SELF_CONTAINED
from vault.pages.footnotes import working_of

# Tags, footnote marks, and the number of a clause.
_MARKUP = re.compile(
    r"\{%.*?%\}|</?[a-zA-Z][^<>]*>|\[\^?\d{1,3}(?:[,–-] ?\d{1,3})*\]"
    r"|^\(?\d{1,2}(?:(?:\.\d{1,2})+\.?|[.)]) (?=[A-Z][a-z]* [a-z])"
)
_THOUSANDS = re.compile(r"(?<=\d)[, '](?=\d{3}(?!\d))")
_TOKEN = re.compile(r"(?P<number>(?:(?<![\w)])[-−])?\d+(?:[.,]\d+)*)|[^\W\d_]+|[<>≤≥=≠%+±$€£¥]")
_CLAUSE_END = re.compile(r"(?<=[.!?:;|])[\"'”’)\]*_]*\s|[。！？：；]")
# Figures, and the words that set a condition, deny, date or only report what the rest of a sentence says.
_LIMIT = re.compile(
    r"\d|\b(?:if|unless|except|only|until|when|where|while|provided|but|for|during|before|after|without|no|not|never"
    r"|nor|t|that|whether|former(?:ly)?|previously|once)\b"
)
_TWIN = 0.6  # the overlap in words from which a sentence is another with one thing changed
_SAME_SUBJECT = 0.3  # the overlap in words from which a new sentence stands in for a lost one
_SAME_LETTERS = 0.85  # the share of a misread sentence that must still be on its page
_LONG_PASSAGE = 700  # characters


class Loss(BaseModel):
    """What a document has lost of a quote."""

    lost: list[str] = []  # sentences, rows or code
    now: str = ""  # the passage that is most like them, if any is

    def fall_for(self, claim: Claim, evidence: Evidence) -> Fall | None:
        """Return the fall, or None if nothing is lost that the statement needs. Advice needs all of its premise."""
        if self.lost and claim.wording and claim.kind == "fact":
            kept = stems(" ".join(each for each in sentences(evidence.quote) if each not in self.lost))
            said = stems(f"{claim.context} {claim.wording} {working_of(claim)}")
            if said & kept and not (said - kept) & stems(" ".join(self.lost)):
                return None
        return Fall(cause="changed", now=self.now) if self.lost else None


class _Match(NamedTuple):
    passage: Passage
    opens: bool  # a sentence, clause, cell or line starts here
    closes: bool


class _Text:
    """A document as one folded string, with the places where its clauses and passages end."""

    def __init__(self, document: Document, split: Callable[[str], list[str]]) -> None:
        self.passages, self.split = document.passages, split
        pieces = [split(passage.text) for passage in self.passages]
        self.folded = "".join(piece for each in pieces for piece in each)
        self.breaks = {0, *accumulate(len(piece) for each in pieces for piece in each)}
        self.ends = list(accumulate(sum(map(len, each)) for each in pieces))

    def find(self, text: str) -> Iterator[_Match]:
        wanted, start = "".join(self.split(text)), -1
        while wanted and (start := self.folded.find(wanted, start + 1)) >= 0:
            passage = self.passages[bisect_right(self.ends, start)]
            yield _Match(passage, start in self.breaks, start + len(wanted) in self.breaks)


def _fold(text: str) -> str:
    """Return the text's letters, figures and signs. Each figure stands in brackets, so that 5 is not found in 50."""
    found = _TOKEN.finditer(_THOUSANDS.sub("", unicodedata.normalize("NFKC", text).casefold()))
    return "".join(f"({each[0].replace('−', '-')})" if each["number"] else each[0] for each in found)


def _split_prose(text: str) -> list[str]:
    return list(map(_fold, _CLAUSE_END.split(_MARKUP.sub("", text))))


def _split_code(text: str) -> list[str]:
    return ["".join(line.split()) for line in text.splitlines()]


class Version:
    """One version of a document, prepared for looking up many quotes."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @cached_property
    def _prose(self) -> _Text:
        return _Text(self.document, _split_prose)

    @cached_property
    def _code(self) -> _Text:
        return _Text(self.document, _split_code)

    @cached_property
    def sections(self) -> dict[str, list[Passage]]:
        """The passages by their folded heading."""
        found: dict[str, list[Passage]] = {}
        for passage in self.document.passages:
            found.setdefault(_fold_heading(passage), []).append(passage)
        return found

    def find(self, text: str, is_code: bool) -> list[_Match]:
        return list((self._code if is_code or not _fold(text) else self._prose).find(text))


def _fold_heading(passage: Passage) -> str:
    return _fold(unnumbered(passage.headings[-1])) if passage.headings else ""


def find_loss(evidence: Evidence, old: Version | None, new: Version) -> Loss:
    """Return what the new version lacks of the quote. `old` is the captured one, if it can be read."""
    checksum = old.document.checksum if old else None
    if new.document.id == evidence.source or (checksum and checksum == new.document.checksum):
        return Loss()
    lost = [text for text, is_code in _split_quote(evidence) if not _is_kept(text, is_code, evidence, old, new)]
    if evidence.page and (old is None or old.document.checksum is None):
        lost = [text for text in lost if not _is_only_misread(text, evidence.page, new.document)]
    return Loss(lost=lost, now=_find_successor(lost[0], evidence, new.document) if lost else "")


def _split_quote(evidence: Evidence) -> list[tuple[str, bool]]:
    """Return the quote's sentences, rows and pieces of code, each with whether it is code."""
    parts = [part for part in evidence.quote.split("\n\n") if part.strip()]
    shapes = evidence.shapes if len(parts) == len(evidence.shapes) else ["code"] * len(parts)  # code has blank lines
    return [
        (text, shape == "code")
        for part, shape in zip(parts, shapes, strict=True)
        for text in ([part] if shape in ("code", "row") else sentences(part))
    ]


def _is_kept(text: str, is_code: bool, evidence: Evidence, old: Version | None, new: Version) -> bool:
    """Return whether the new version has the sentence, with no new condition on it.

    "Default: 30." may also be said of something else. So one that is short, or that has a changed twin in its own
    section, must be under its own heading while that exists.
    """
    before, found = old.find(text, is_code) if old else [], new.find(text, is_code)
    if not (was := next((each for each in before if each.passage.number >= evidence.passage), None)):
        return bool(found)
    found = [
        each
        for each in found
        if (each.opens >= was.opens and each.closes >= was.closes) or _is_only_longer(text, was.passage, each.passage)
        if _has_same_columns(was.passage, each.passage)
    ]
    section = new.sections.get(_fold_heading(was.passage), [])
    if not section or any(each.passage in section for each in found):
        return bool(found)
    return bool(found) and len(words(text)) >= SELF_CONTAINED and not (len(before) > 1 and _has_twin(text, section))


def _is_only_longer(text: str, old: Passage, new: Passage) -> bool:
    """Return whether the sentence has become part of a longer one that neither limits nor denies it.

    Words that stood beside it before do neither: two sentences were joined.
    """
    wanted = "".join(_split_prose(text))
    for longer in sentences(new.text) if old.kind not in ("code", "row") else ():
        if wanted in "".join(_split_prose(longer)):
            added = " ".join(Counter(words(longer)) - Counter(words(text)))
            is_joined = 2 * len(stems(added) & stems(old.text)) > len(stems(added))
            return is_joined or (is_english(longer) and not _LIMIT.search(added))
    return False


def _has_twin(text: str, section: list[Passage]) -> bool:
    own = frozenset(words(text))
    return any(jaccard(own, frozenset(words(other))) >= _TWIN for each in section for other in _list_pieces(each))


def _has_same_columns(old: Passage, new: Passage) -> bool:
    """Return whether a row's cells still stand under the same headers. Columns may have been added after them."""
    return all(_fold(one) == _fold(other) for one, other in zip(old.columns, new.columns, strict=False))


def _is_only_misread(text: str, page: int, document: Document) -> bool:
    """Return whether the sentence is on its page but for the slips that earlier releases made in reading PDFs."""
    near = " ".join(each.text for each in document.passages if abs((each.page or 0) - page) <= 1)
    letters, present = _fold(text), _fold(near)
    runs = [letters[start : start + 4] in present for start in range(len(letters) - 3)]
    return figures(text) <= figures(near) and sum(runs) > _SAME_LETTERS * len(runs)


def _find_successor(lost: str, evidence: Evidence, document: Document) -> str:
    """Return the passage with the sentence most like the lost one, or "" if none is on its subject."""
    wanted = stems(lost)

    def measure(text: str, passage: Passage) -> float:
        shared = jaccard(wanted, stems(text))
        return shared * (2 if evidence.heading and evidence.heading in passage.headings[-1:] else 1)

    near = (each for each in document.passages if not wanted.isdisjoint(stems(each.text)))
    scored = ((measure(text, each), text, each.text) for each in near for text in _list_pieces(each))
    score, sentence, whole = max(scored, default=(0, "", ""))
    if score < _SAME_SUBJECT:
        return ""
    return whole if len(whole) <= _LONG_PASSAGE else sentence


def _list_pieces(passage: Passage) -> list[str]:
    return passage.text.splitlines() if passage.kind == "code" else sentences(passage.text)
