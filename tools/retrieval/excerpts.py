"""What is quoted for a passage: all of it, with the list, table or code that belongs to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from domain.claim import Evidence
from domain.source import Document, Hit, Passage, is_bibliography, row_text, unnumbered
from domain.text import sentences, stems, words

_LONGEST = 220  # words; of a longer list or table, only the entries that were found are quoted
_PREVIEW = 700  # characters that the encoders read of a passage
_ENDS = re.compile(r"[.!?。！？।؟…][\"'”’)\]）」]*$")
_EXCEPTION = re.compile(r"(?:However|But|Otherwise|Instead)\b")
_SIGNPOST = re.compile(
    r"(?i)\(?(?:see |refer to |for (?:more|further) (?:information|details)|(?:figure|table|example) [a-z]?[\d.]+[.:]? "
    r"|(?:prev(?:ious)?|next)\W+(?:up|home|next|prev(?:ious)?)\b)"
)


def length(text: str) -> int:
    """Return the text's length in words. For scripts without spaces it is an estimate."""
    return max(len(text.split()), len(words(text)) // 2)


def place(hit: Hit) -> tuple[str, int]:
    return hit.source, hit.passage.number


def label(hit: Hit) -> str:
    return ". ".join(dict.fromkeys(unnumbered(part)[:80] for part in (hit.title, *hit.passage.headings[-1:])))


def preview(hit: Hit, query: str = "") -> str:
    """Return what the encoders read of a passage. Of a long one, that is the part with the query's words."""
    header = f"{row_text(hit.passage.columns)}: " if hit.passage.columns else ""
    text = hit.passage.text
    if query and len(text) > _PREVIEW:
        text = _shorten_around(text, query)
    return f"{label(hit)}. {header}{text[:_PREVIEW]}"


def _shorten_around(text: str, query: str) -> str:
    """Keep the sentences that bring in the query's words, and fill the remaining room from the start of the text."""
    left = dict(enumerate(sentences(text)))
    kept: dict[int, str] = {}
    wanted, room = stems(query), _PREVIEW
    while left and room > 0:
        at = max(left, key=lambda at: len(wanted & stems(left[at])))
        sentence = left.pop(at)
        kept[at] = sentence[:room]
        wanted -= stems(sentence)
        room -= len(sentence) + 1
    return " ".join(kept[at] for at in sorted(kept))


def is_navigation(passage: Passage) -> bool:
    """Return whether a passage is only a menu, caption, table header, cross-reference or bibliography entry."""
    text = passage.text
    if passage.kind in ("code", "row"):
        return passage.is_header
    if any(map(is_bibliography, passage.headings[-1:])):  # a manual may also explain references under that name
        return passage.kind == "item" or bool(re.search(r"\b(?:1[89]|20)\d\d\b", text))
    if signpost := _SIGNPOST.match(text):
        return len(sentences(text[signpost.end() :])) <= 1 and not text.endswith(":")
    return not _ENDS.search(text) and not text.endswith(":") and length(text) <= (12 if passage.links else 2)


@dataclass(frozen=True)
class Excerpt:
    """A run of a document's passages, numbered `first` to `last`."""

    document: Document = field(compare=False, repr=False)
    first: int
    last: int

    @classmethod
    def around(cls, document: Document, number: int) -> "Excerpt":
        first = last = number
        while first > 1 and _continues(*document.passages[first - 2 : first]) and number - first < _LONGEST:
            first -= 1
        while last < len(document.passages) and _continues(*document.passages[last - 1 : last + 1]):
            last += 1
            if last - number > _LONGEST:
                break
        spans = [(first, last), (first, number), (number, last), (number, number), (number, min(last, number + 1))]
        fitting = (
            cls(document, *span) for span in spans if _count_words(document.passages[span[0] - 1 : span[1]]) <= _LONGEST
        )
        return next((each for each in fitting if not each.text.endswith(":")), cls(document, number, number))

    @property
    def text(self) -> str:
        return "\n\n".join(passage.text for passage in self.document.passages[self.first - 1 : self.last])

    def overlaps(self, other: "Excerpt") -> bool:
        return self.document.id == other.document.id and self.first <= other.last and other.first <= self.last

    def evidence(self) -> Evidence:
        return Evidence.of(self.document, self.first, self.text, self.last)


def _count_words(passages: Sequence[Passage]) -> int:
    return sum(length(passage.text) for passage in passages)


def _continues(before: Passage, after: Passage) -> bool:
    """Return whether the second passage continues the first, as a list, code or an exception does."""
    if before.headings != after.headings:
        return False
    if after.kind == "text":
        return bool(_EXCEPTION.match(after.text)) or (before.kind == "code" and after.text[0].islower())
    return after.kind == "code" or before.kind != "text" or not _ENDS.search(before.text)
