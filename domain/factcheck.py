"""A fact check: the user's own document cut into sentences, and what the sources say to each."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, Field

from domain.claim import Calculation, Evidence
from domain.page import Researcher
from domain.source import Document, PassageKind
from domain.text import digest, words

Verdict = Literal["supported", "partial", "contradicted", "not_found", "uncertain"]
# What came of an address: its page was read, is gone, could not be read, or was left out of the approved plan.
Access = Literal["read", "dead", "unreadable", "skipped"]

VERDICT_NAMES: dict[Verdict, str] = {
    "supported": "supported",
    "partial": "partly supported",
    "contradicted": "contradicted",
    "not_found": "not found",
    "uncertain": "uncertain",
}
_ABOUT_PAGE: dict[Verdict | Access, str] = {
    "supported": "says this",
    "partial": "says part of this",
    "contradicted": "says otherwise",
    "not_found": "does not say this",
    "uncertain": "was read, but may not say this",
    "read": "was read",
    "dead": "is a dead link",
    "unreadable": "could not be read",
    "skipped": "was not fetched",
}
_PROSE_WORDS = 8


class Sentence(BaseModel):
    text: str  # as the user wrote it
    number: int = 0  # among the statements to check, from 1; 0 for what states nothing, such as a question
    claim: str = ""  # what it states, without its citation marks
    addresses: list[str] = []  # that it cites


class Paragraph(BaseModel):
    """A paragraph, list item, code sample or table row."""

    kind: PassageKind = "text"
    headings: list[str] = []
    columns: list[str] = []  # of a row
    cells: list[str] = []
    label: str = ""  # of a numbered item, such as "2"
    sentences: list[Sentence]


class UserDocument(BaseModel):
    title: str
    fingerprint: str  # by which a copy among the sources is known
    paragraphs: list[Paragraph]
    addresses: list[str] = []  # all that it cites, also those that stand only in its list of references
    omissions: list[str] = []  # parts that could not be read

    def statements(self) -> list[Sentence]:
        return [each for paragraph in self.paragraphs for each in paragraph.sentences if each.number]


class Citation(BaseModel):
    """An address that the document cites. Beside a statement, a page that was read has a verdict of its own."""

    address: str
    status: Verdict | Access
    reason: str = ""
    source: str = ""  # the id of the page, if it was read

    @property
    def is_faulty(self) -> bool:
        return self.status not in ("supported", "read")

    @property
    def in_words(self) -> str:
        return _ABOUT_PAGE[self.status] + (f": {self.reason}" if self.reason else "")


class Finding(BaseModel):
    """The verdict on one statement. Without support or contradiction, its evidence is the nearest passage, if any."""

    number: int
    text: str
    verdict: Verdict
    reason: str = ""
    evidence: list[Evidence] = []
    calculations: list[Calculation] = []
    citations: list[Citation] = []
    by: Researcher
    outdated: bool = Field(default=False, exclude=True)  # its quote has fallen since the check

    @property
    def is_sound(self) -> bool:
        """Whether it is supported, and so is each of its citations."""
        return self.verdict == "supported" and not any(each.is_faulty for each in self.citations)


def describe_tally(findings: Iterable[Finding]) -> str:
    """Return how many statements have each verdict, as in "3 supported, 1 not found"."""
    counts = Counter(finding.verdict for finding in findings)
    return (
        ", ".join(f"{counts[each]} {name}" for each, name in VERDICT_NAMES.items() if counts[each]) or "only opinions"
    )


def describe_rulings(evidence: Iterable[Evidence]) -> list[str]:
    """Return a sentence for a researcher on each quote that the user has ruled out."""
    return [f"The user has ruled out “{each.quote}”: {fall.reason}." for each in evidence for fall in each.falls]


def take_fingerprint(document: Document) -> str:
    """Return a digest of the words of a document's prose, which is the same under another name or format."""
    passages = [words(passage.text) for passage in document.passages]
    prose = [each for each in passages if len(each) >= _PROSE_WORDS] or passages
    return digest(*(word for each in prose for word in each))
