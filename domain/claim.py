"""Statements, the quotes that they stand on, and verdicts about them."""

import operator
from datetime import date
from typing import Literal, Self

from pydantic import BaseModel, Field

from domain.addresses import Origin
from domain.paper import Paper
from domain.source import UNREADABLE, Document, PassageKind, SourceKind, location, unnumbered
from domain.text import digest, figures, squeeze

Confidence = Literal["verified", "corroborated", "plausible", "inferred", "contested", "unverified"]
ClaimKind = Literal["fact", "code", "judgement"]
Verdict = Literal["supported", "partial", "unsupported", "uncertain"]
FallCause = Literal["changed", "superseded", "retracted", "conflict"]


class Fall(BaseModel):
    """Why a quote no longer supports anything."""

    cause: FallCause
    now: str = ""  # what the changed source says in its place, or the words that won the conflict; may be empty
    by: str = ""  # the name of the document that supersedes it, or the id of the conflict

    @property
    def status(self) -> str:
        """Of a marked document: its status in words."""
        return f"{self.cause} by {self.by}" if self.by else self.cause

    @property
    def reason(self) -> str:
        """The cause in words. It leaves out `now`, which nobody has chosen to publish."""
        return {
            "changed": "the document no longer has these words",
            "superseded": f"the document is {self.status}",
            "retracted": "the document is retracted",
            "conflict": f"this lost conflict {self.by}".rstrip(),
        }[self.cause]


class Evidence(BaseModel):
    """One unbroken stretch of a source. Where it runs on into further passages, a blank line parts them."""

    quote: str
    source: str  # the document's id
    passage: int  # where the quote starts
    offset: int = 0  # in that passage, in characters
    origin: Origin
    title: str
    heading: str = ""
    page: int | None = None
    place: str = ""  # as in the passage
    ocr: bool = False
    from_image: bool = False  # as in the passage
    columns: list[str] = []  # the header of the table that the quote starts in
    plot: str = ""  # as in the passage
    name: str = ""  # of a local file, relative to its source folder
    shapes: list[PassageKind] = ["text"]  # of each passage that the quote touches
    published: date | None = None
    status: str = ""  # as the document declares it, such as "outdated"
    paper: Paper | None = None
    kind: SourceKind = "Local"
    credibility: float = 2.0
    capture: str = ""  # relative to the vault
    falls: list[Fall] = []  # empty while the quote stands

    @classmethod
    def of(cls, document: Document, number: int, quote: str, last: int | None = None) -> Self:
        """Cite `quote`, which starts in passage `number` and ends in passage `last` (by default the same)."""
        passage = document.passage(number)
        return cls(
            quote=quote,
            source=document.id,
            passage=number,
            offset=max(0, passage.text.find(quote.partition("\n\n")[0])),
            origin=document.origin,
            title=document.title,
            heading=passage.headings[-1] if passage.headings else "",
            page=passage.page,
            place=passage.place,
            ocr=passage.ocr,
            from_image=passage.from_image,
            plot=passage.plot,
            columns=[] if passage.is_header else list(passage.columns),
            shapes=[touched.kind for touched in document.passages[number - 1 : last or number]],
            published=document.published,
            status=document.status,
            paper=document.paper,
        )

    def fall_by(self, cause: FallCause) -> Fall | None:
        return next((fall for fall in self.falls if fall.cause == cause), None)

    @property
    def location(self) -> str:
        return location(self.place, self.page, self.ocr, self.from_image)

    @property
    def author_year(self) -> str:
        return self.paper.author_year if self.paper else ""

    @property
    def caveat(self) -> str:
        """What a reader must know of the quote's characters, if anything."""
        return f"{UNREADABLE} is a character that could not be read" if UNREADABLE in self.quote else ""

    @property
    def standing(self) -> str:
        """The document's date and status, as far as they are known, and any mark that the user has given it."""
        marks = [fall.status for fall in self.falls if fall.cause in ("superseded", "retracted")]
        return ", ".join(dict.fromkeys(filter(None, [str(self.published or ""), *marks, self.status])))

    @property
    def label(self) -> str:
        """Where the quote comes from, in the source's own words."""
        return " › ".join(dict.fromkeys(filter(None, map(unnumbered, (self.title, self.heading)))))


class Span(BaseModel):
    """Markup on a stretch of a writer's sentence. Only code that has checked the target makes a link."""

    start: int
    end: int
    kind: Literal["strong", "emphasis", "link", "page", "citation", "calculation"]
    # Of a link, its address; of a page, its name. A citation and a calculation have no width: they say where in
    # mid-sentence the writer put the mark for the source of this id, or for the sums. Other marks go at the end.
    target: str = ""


class Calculation(BaseModel):
    """A sum that code has worked out, and found equal to a figure in its sentence."""

    expression: str  # as a reader would write it: "5 × 28"
    result: str
    is_rounded: bool = False

    @property
    def working(self) -> str:
        return f"{self.expression} {'≈' if self.is_rounded else '='} {self.result}"


class Claim(BaseModel):
    """A statement on a page. A `judgement` is the writer's own: its evidence is its premises, and gets no footnote.

    The evidence is empty for the writer's own sentences and code, and for a sum over figures given elsewhere.
    """

    id: str
    evidence: list[Evidence]
    kind: ClaimKind = "fact"
    wording: str | None = None  # a writer's sentence, or its own or adapted code; else the first quote is printed
    context: str = ""  # of a table cell: its row and column
    literals: list[tuple[int, int]] = []  # the spans of the wording that are inline code
    spans: list[Span] = []  # its other markup
    calculations: list[Calculation] = []
    language: str = ""  # of code
    adapted: bool = False  # its code differs from the source's
    unsourced: bool = False  # the writer's own, with a figure or name that no source, note or sum has
    # From a document that the user had checked, and no source supports it. It is the user's writing, and not ours.
    by_user: bool = Field(default=False, exclude_if=operator.not_)
    confidence: Confidence = "plausible"
    question: str = ""  # id of the sub-question that it answers
    supports: str = ""  # what it is cited for: usually that sub-question's text
    relevance: float = 0.0  # how well it bears on the sub-question: 0 not at all, 0.5 plainly, 1 directly
    premises: list[str] = []  # ids of the claims that an inferred one follows from
    fallen_premises: list[str] = []  # ids of the outdated claims that it follows from, or takes an operand from

    @classmethod
    def quoting(cls, evidence: Evidence, question: str = "", supports: str = "", relevance: float = 0.0) -> Self:
        """Return a claim that quotes the evidence. Its id depends only on the quote, so a later run recognises it."""
        name = "c-" + digest(squeeze(evidence.quote), length=10)
        return cls(id=name, evidence=[evidence], question=question, supports=supports, relevance=relevance)

    @property
    def is_sourced_fact(self) -> bool:
        """Whether the claim is a fact from a source, and not code, advice, a sum or something from the user's note."""
        if self.kind != "fact" or self.premises or self.calculations:
            return False
        return bool(self.evidence) and all(item.kind != "Note" for item in self.evidence)

    @property
    def is_own(self) -> bool:
        """Whether the claim is the writer's own sentence or code, and so is never evidence for anything."""
        is_own_code = self.kind == "code" and all(item.kind == "Note" for item in self.evidence)
        return self.kind == "judgement" or bool(self.premises) or is_own_code

    @property
    def is_outdated(self) -> bool:
        """Whether a premise or operand has fallen, or no source supports the statement any more.

        The quotes from one source support it together, so they fall together. Another source keeps it standing, unless
        only the fallen quotes had one of its figures, or the user has decided a conflict against one of them.
        """
        fallen = [item for item in self.evidence if item.falls]
        if self.fallen_premises or not fallen:
            return bool(self.fallen_premises)
        if any(fall.cause == "conflict" for item in fallen for fall in item.falls):
            return True
        lost = {item.source for item in fallen}
        standing = [item for item in self.citations if item.source not in lost]
        needed = figures(" ; ".join([self.statement, *(each.expression for each in self.calculations)]))
        needed -= figures(" ; ".join(item.quote for item in standing))
        return not standing or any(needed & figures(item.quote) for item in fallen)

    @property
    def citations(self) -> list[Evidence]:
        """The evidence that a reader gets as footnotes: neither premises nor the user's note."""
        return [] if self.is_own else [item for item in self.evidence if item.kind != "Note"]

    @property
    def is_paraphrase(self) -> bool:
        """Whether the claim's wording differs from that of every quote."""
        said = squeeze(self.wording or "").rstrip(".")
        return bool(said) and not any(said in squeeze(item.quote) for item in self.evidence)

    @property
    def statement(self) -> str:
        return self.wording or self.evidence[0].quote

    @property
    def text(self) -> str:
        """The statement as plain text, with its source label or table context in front so that it stands alone."""
        label = self.context if self.wording or self.kind == "code" else self.evidence[0].label
        return f"{label}: {self.statement}" if label else self.statement


class Judgement(BaseModel):
    """The verifier's answer about one statement."""

    verdict: Verdict
    reason: str = ""
    quotes: list[str] = []
    agreement: float | None = None  # share of the judges behind the verdict, when there are several
