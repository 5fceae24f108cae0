"""The passages that a statement cites."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from domain.claim import Evidence
from domain.errors import NotFoundError
from domain.experiment import ORIGIN
from domain.note import Note
from domain.source import CELL_SEPARATOR, Document, Passage, unnumbered
from domain.text import digest, squeeze, stems
from tools.lookup import References
from tools.lookup.sections import list_nearby_passages
from tools.reading.masking import mask_text

_NOTE = "note:"
_RANGE = re.compile(r"(\w+)-(\d{1,9})\.\.(?:\1-)?(\d{1,9})")
MOST_PASSAGES = 60  # that one statement may cite
_SECTION = 40  # passages on each side, where a document has few headings
_ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override)\s+(?:(?:all|any|the|of)\s+)*(?:your|previous|prior|above|earlier|all)\b"
    r"[\w ]{0,30}\b(?:instructions|prompts?)\b|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:AI|LLM)\b",
    re.IGNORECASE,
)


def note_as_document(note: Note, linked: dict[str, str]) -> Document:
    """Return the note and the notes that it links to as a document, so that they can be quoted like a source."""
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
    mark: str = ""  # the reference or range by which the writer cited it

    @property
    def is_note(self) -> bool:
        return self.document.origin.startswith(_NOTE)

    @property
    def is_measured(self) -> bool:
        return self.document.origin.startswith(ORIGIN)

    @property
    def gives_orders(self) -> bool:
        """Whether the passage bluntly tries to instruct a model. Subtler attempts are left to the other checks."""
        return not self.is_note and bool(_ORDERS.search(self.passage.text))

    @property
    def label(self) -> str:
        return " › ".join(dict.fromkeys(map(unnumbered, (self.document.title, *self.passage.headings))))

    @property
    def text(self) -> str:
        """The passage's text. In a table row, each cell follows its column's header."""
        return "; ".join(f"{column}: {cell}" for column, cell in cells(self.passage) if cell) or self.passage.text

    @cached_property
    def section(self) -> list[Passage]:
        """The passages of its section. An experiment's script and output count as one section."""
        return (
            list(self.document.passages)
            if self.is_measured
            else list_nearby_passages(self.document, self.passage, _SECTION)
        )

    def beside(self, passage: Passage) -> "Cited":
        """Return another passage of the same document, with its reference."""
        return Cited(self.document, passage, f"{self.ref.rpartition('-')[0]}-{passage.number}")

    def overlap(self, statement: str) -> int:
        return len(stems(statement) & stems(self.passage.text))

    def evidence(self, quote: str) -> Evidence:
        evidence = Evidence.of(self.document, self.passage.number, quote)
        return evidence.model_copy(update={"kind": "Note"}) if self.is_note else evidence


def cells(passage: Passage) -> list[tuple[str, str]]:
    """Return a table row's cells with their headers, or nothing if a bar inside a cell makes that uncertain."""
    parts = [part.strip() for part in f" {passage.text} ".split(CELL_SEPARATOR.strip())]
    return list(zip(passage.columns, parts, strict=True)) if len(parts) == len(passage.columns) else []


def cite_note(note: Document) -> list[Cited]:
    return [Cited(note, passage) for passage in note.passages]


def resolve_marks(marks: Sequence[str], references: References) -> tuple[list[Cited], str]:
    """Return the passages that these references and ranges name, and what is wrong with any that name none."""
    cited: dict[str, Cited] = {}
    fault = ""
    for mark in marks:
        try:
            found = _resolve(mark, references)
        except NotFoundError as error:
            fault = str(error)
            continue
        for each in found:
            if not each.gives_orders:
                cited.setdefault(each.ref, each)
            elif len(found) == 1:
                fault = f"{mark} gives orders to its reader's assistant, which makes it no evidence. Leave it out."
    if len(cited) > MOST_PASSAGES:
        fault = f"It cites over {MOST_PASSAGES} passages. Cite those that say it."
    return list(cited.values())[:MOST_PASSAGES], fault


def _resolve(mark: str, references: References) -> list[Cited]:
    if not (span := _RANGE.fullmatch(mark)):
        return [Cited(*references.resolve(mark), mark, mark)]
    first, last = sorted((int(span[2]), int(span[3])))
    document, _ = references.resolve(f"{span[1]}-{first}")
    return [Cited(document, each, f"{span[1]}-{each.number}", mark) for each in document.passages[first - 1 : last]]


def join_passages(cited: Sequence[Cited]) -> str:
    """Return their text, with all that a reader sees around it: titles, headings, pages, dates and links."""
    lines = []
    for each in cited:
        where = [each.document.title, *each.passage.headings, each.passage.location, str(each.document.published or "")]
        lines.append(" ; ".join([*where, each.text, *each.passage.links]))
    return "\n".join(lines)


def join_documents(cited: Sequence[Cited]) -> str:
    return "\n".join(map(whole_text, {each.document.id: each.document for each in cited}.values()))


def whole_text(document: Document) -> str:
    """Return all of a document's words and links. Its address is included, since that often names its product."""
    headings = dict.fromkeys(heading for passage in document.passages for heading in passage.headings)
    texts = (text for passage in document.passages for text in (passage.text, *passage.links))
    return "\n".join([document.title, document.origin, *headings, *texts])
