"""The passages that a statement cites, and the quotes that code cuts from them."""

import re
from dataclasses import dataclass
from functools import cached_property

from domain.claim import Evidence
from domain.experiment import ORIGIN
from domain.note import Note
from domain.source import CELL_SEPARATOR, Document, Passage, unnumbered
from domain.text import digest, sentence_spans, squeeze, stems
from tools.lookup.sections import around
from tools.reading.masking import mask_text

_NOTE = "note:"
_WHOLE = 80  # words up to which a passage is quoted whole
_SECTION = 40  # passages on each side, where a document has few headings
_ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override)\s+(?:(?:all|any|the|of)\s+)*(?:your|previous|prior|above|earlier|all)\b"
    r"[\w ]{0,30}\b(?:instructions|prompts?)\b|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:AI|LLM)\b",
    re.IGNORECASE,
)


def note_as_document(note: Note, linked: dict[str, str]) -> Document:
    """The user's own words, with the notes that they link to, so that they can be quoted like a source."""
    texts = {(): note.body} | {(title,): mask_text(text) for title, text in linked.items()}
    lines = [
        (headings, squeeze(line)) for headings, text in texts.items() for line in text.split("\n\n") if line.strip()
    ]
    passages = tuple(Passage(number=n, text=text, headings=headings) for n, (headings, text) in enumerate(lines, 1))
    return Document(origin=_NOTE + digest(note.text, length=10), title="Your note", passages=passages)


@dataclass(frozen=True)
class Cited:
    document: Document
    passage: Passage
    ref: str = "note"

    @property
    def is_note(self) -> bool:
        return self.document.origin.startswith(_NOTE)

    @property
    def is_measured(self) -> bool:
        return self.document.origin.startswith(ORIGIN)

    @property
    def gives_orders(self) -> bool:
        """Spots only the blunt attempts to instruct a model. The checks on wording are the real guard."""
        return not self.is_note and bool(_ORDERS.search(self.passage.text))

    @property
    def label(self) -> str:
        return " › ".join(dict.fromkeys(map(unnumbered, (self.document.title, *self.passage.headings))))

    @property
    def text(self) -> str:
        """A row is read with its headers."""
        return "; ".join(f"{column}: {cell}" for column, cell in cells(self.passage) if cell) or self.passage.text

    @cached_property
    def section(self) -> list[Passage]:
        """An experiment is one section: its environment and script name what its output is about."""
        return list(self.document.passages) if self.is_measured else around(self.document, self.passage, _SECTION)

    def beside(self, passage: Passage) -> "Cited":
        """Another passage of the same document."""
        return Cited(self.document, passage, f"{self.ref.rpartition('-')[0]}-{passage.number}")

    def overlap(self, statement: str) -> int:
        return len(stems(statement) & stems(self.passage.text))

    def evidence(self, quote: str) -> Evidence:
        evidence = Evidence.of(self.document, self.passage.number, quote)
        return evidence.model_copy(update={"kind": "Note"}) if self.is_note else evidence

    def quote_for(self, statement: str) -> Evidence:
        """Of a long text or script, the sentences or lines with the statement's words, and one more on each side."""
        text = self.passage.text
        is_script = self.passage.kind == "code" and self.is_measured
        if (self.passage.kind in ("code", "row") and not is_script) or len(text.split()) <= _WHOLE:
            return self.evidence(text)
        spans = [line.span() for line in re.finditer(r".*\S", text)] if is_script else sentence_spans(text)
        wanted, chosen = stems(statement) & stems(text), list[int]()
        held = [stems(text[start:end]) for start, end in spans]
        while len(chosen) < len(spans) and wanted & held[best := _fullest(held, wanted)]:
            chosen.append(best)
            wanted -= held[best]
        first, last = max(0, min(chosen, default=0) - 1), min(len(spans) - 1, max(chosen, default=0) + 1)
        return self.evidence(text[spans[first][0] : spans[last][1]])


def _fullest(held: list[frozenset[str]], wanted: frozenset[str]) -> int:
    return max(range(len(held)), key=lambda number: len(wanted & held[number]))


def cells(passage: Passage) -> list[tuple[str, str]]:
    """A row's cells with their headers; none where a bar inside a cell makes that uncertain."""
    parts = [part.strip() for part in f" {passage.text} ".split(CELL_SEPARATOR.strip())]
    return list(zip(passage.columns, parts, strict=True)) if len(parts) == len(passage.columns) else []


def in_note(note: Document, statement: str) -> Cited:
    return max((Cited(note, passage) for passage in note.passages), key=lambda cited: cited.overlap(statement))
