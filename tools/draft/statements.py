"""A draft as its writer meant it, before anything is checked."""

from dataclasses import dataclass, field
from typing import Literal

from domain.claim import Span

Kind = Literal["item", "step", "paragraph", "table"]


@dataclass
class Marks:
    """What the `[^…]` after some words say."""

    refs: list[str] = field(default_factory=list)  # single references and ranges, as they were written
    note: bool = False
    judgement: bool = False
    sums: list[str] = field(default_factory=list)  # the expressions

    def __bool__(self) -> bool:
        return bool(self.refs or self.note or self.judgement or self.sums)

    def __or__(self, other: "Marks") -> "Marks":
        refs, sums = (list(dict.fromkeys(both)) for both in (self.refs + other.refs, self.sums + other.sums))
        return Marks(refs, self.note or other.note, self.judgement or other.judgement, sums)

    @property
    def attributes(self) -> bool:
        """Whether they say that a source or the note has the words."""
        return bool(self.refs or self.note) and not self.judgement


@dataclass(eq=False)
class Declaration:
    """An `[^against TARGET: reason]`, by which the writer declares that its sentence is in a conflict."""

    target: str  # a reference, or the label of another page's statement
    reason: str


@dataclass(eq=False)
class Statement:
    """One sentence, table cell or code sample, as plain text."""

    text: str
    marks: Marks
    literals: list[tuple[int, int]] = field(default_factory=list)  # the spans of inline code
    spans: list[Span] = field(default_factory=list)  # emphasis and links
    places: dict[str, int] = field(default_factory=dict)  # where a reference, or "=" for sums, stands in mid-sentence
    own: list[tuple[int, int]] = field(default_factory=list)  # in a cited sentence, the clauses that no citation covers
    declarations: list[Declaration] = field(default_factory=list)
    is_run_on: bool = False  # its marks are those of a later sentence
    is_code: bool = False
    language: str = ""
    row: str = ""
    column: str = ""
    heading: str = ""

    @property
    def is_cell(self) -> bool:
        return bool(self.row or self.column)

    @property
    def context(self) -> str:
        return ", ".join(filter(None, [self.row, self.column]))

    @property
    def reading(self) -> str:
        """Its text, after its row and column if it is a table cell."""
        return f"{self.context}: {self.text}" if self.is_cell else self.text

    @property
    def attributed(self) -> str:
        """The text that its citations answer for, with blanks in place of the rest."""
        return blank_out(self.text, self.own) if self.marks.attributes else " " * len(self.text)

    @property
    def unattributed(self) -> str:
        """The writer's own words, with blanks in place of the rest."""
        return "".join(char if cited == " " else " " for char, cited in zip(self.text, self.attributed, strict=True))

    def prose(self, text: str) -> str:
        """Return `attributed` or `unattributed` without inline code and the names of linked pages."""
        return blank_out(text, [*self.literals, *((s.start, s.end) for s in self.spans if s.kind == "page")], ";")

    def targets(self, kind: str) -> list[str]:
        return [span.target for span in self.spans if span.kind == kind]


def blank_out(text: str, stretches: list[tuple[int, int]], sign: str = " ") -> str:
    for start, end in stretches:
        text = text[:start] + sign.ljust(end - start)[: end - start] + text[end:]
    return text


@dataclass
class Paragraph:
    """A paragraph, list item or table. A table's statements are in its rows: a label, and a list for each column."""

    kind: Kind
    depth: int = 0
    statements: list[Statement] = field(default_factory=list)
    is_task: bool = False
    is_quoted: bool = False
    number: int = 0  # of the first step of a list that does not start at 1
    header: list[str] = field(default_factory=list)
    rows: list[tuple[str, list[list[Statement]]]] = field(default_factory=list)

    def all_statements(self) -> list[Statement]:
        return self.statements + [statement for _, cells in self.rows for cell in cells for statement in cell]


@dataclass
class Part:
    """A section; the summary is the one with no heading."""

    heading: str = ""
    parent: str = ""  # the `##` heading over a `###` one
    paragraphs: list[Paragraph] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)  # the ids of those that its writer says it answers
    page: str = ""  # in a dossier; none for its index

    @property
    def path(self) -> str:
        return ": ".join(filter(None, [self.parent, self.heading]))

    def statements(self) -> list[Statement]:
        return [statement for paragraph in self.paragraphs for statement in paragraph.all_statements()]


@dataclass
class Gap:
    text: str
    questions: list[str] = field(default_factory=list)
    page: str = ""


@dataclass
class Manuscript:
    title: str = ""
    parts: list[Part] = field(default_factory=lambda: [Part()])
    gaps: list[Gap] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)  # `#` headings that name no page of the dossier
    declarations: list[Declaration] = field(default_factory=list)  # also those that stand on no sentence

    def statements(self) -> list[Statement]:
        return [statement for part in self.parts for statement in part.statements()]
