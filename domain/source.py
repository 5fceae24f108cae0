"""A source as Sourcebook reads it: numbered passages of plain text."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from domain.addresses import Origin
from domain.paper import Paper
from domain.text import digest, squeeze

PROVIDERS = ("web", "tavily", "duckduckgo", "searxng", "wikipedia", "arxiv", "openalex")

SourceKind = Literal[
    "Official", "Official docs", "Paper", "News", "Blog", "Community", "Local", "Note", "Internal measurement"
]
PassageKind = Literal["text", "item", "code", "row"]
# Which kind of source a search favours: institutions, papers, communities, primary sources.
Phase = Literal["survey", "extract", "diversify", "verify"]
UNREADABLE = "\ufffd"  # stands for a character that could not be read
CELL_SEPARATOR = " | "
SECTION_NUMBER = r"(?:[\dA-Z]{1,2}(?:\.\d+)*\.? )?"
BIBLIOGRAPHY = "references|bibliograph(?:y|ie)|works cited|literatur(?:verzeichnis)?|références|referencias|参考文献"


def is_bibliography(heading: str) -> bool:
    return bool(re.fullmatch(rf"(?i){SECTION_NUMBER}(?:{BIBLIOGRAPHY})", heading))


def unnumbered(heading: str) -> str:
    """Return the heading without a leading number such as `2.1.` or `Chapter 7.`."""
    return re.sub(
        r"^(?:(?:Chapter|Appendix|Table) \w{1,3}\.|\d{1,3}\.|[A-Z]\.(?=\d))(?:\d{1,3}\.)*\s+(?=\S)", "", heading
    )


def row_text(cells: Iterable[str]) -> str:
    """Join a table row's cells with bars. Empty cells keep theirs, so that no value shifts to another column."""
    return squeeze(CELL_SEPARATOR.join(cells))


def location(place: str, page: int | None, ocr: bool, from_image: bool = False) -> str:
    """Return where in its source some text stands, as a person would cite it."""
    how = "read from an image" if from_image else "OCR" if ocr else ""
    return ", ".join(filter(None, [place or (f"p. {page}" if page else ""), how]))


class Passage(BaseModel):
    """A paragraph, list item, code sample or table row. Only code holds line breaks."""

    model_config = ConfigDict(frozen=True)

    number: int  # from 1, without holes; `^p12` in the capture
    text: str
    kind: PassageKind = "text"
    headings: tuple[str, ...] = ()  # outermost first, without the title; a definition's term comes last
    page: int | None = None  # its position in the file
    place: str = ""  # where that does not serve: "p. iv", "slide 3", "Sheet1, row 4", "00:01:02", "lines 10-24"
    ocr: bool = False  # recognised in a scan, so it may hold errors
    from_image: bool = False  # a researcher's words for what it saw on the page, which nothing has checked
    links: tuple[str, ...] = ()  # the targets of its links: URLs, or paths relative to its file
    columns: tuple[str, ...] = ()  # of a row: its table's header, which the text leaves out so that it stays a quote
    plot: str = ""  # the image that it stands for, by its path in the vault

    @property
    def location(self) -> str:
        return location(self.place, self.page, self.ocr, self.from_image)

    @property
    def is_header(self) -> bool:
        """Whether the passage is the header row of a table."""
        return bool(self.columns) and self.text == row_text(self.columns)


class Document(BaseModel):
    model_config = ConfigDict(frozen=True)

    origin: Origin  # the URL or absolute file path
    title: str
    passages: tuple[Passage, ...]
    published: date | None = None
    status: str = ""  # as it declares itself, such as "superseded by 3333"; empty when it is current
    checksum: str | None = ""  # of a captured file's bytes, if they are known; None in captures of earlier releases
    paper: Paper | None = None
    omissions: tuple[str, ...] = Field(default=(), exclude=True)  # parts that could not be read, to tell the user
    plots: dict[str, str] = {}  # those of an experiment until it is captured, in base64 by their paths in the vault

    @cached_property
    def hash(self) -> str:
        """A digest of the title and text alone, so that one article at several addresses is one source."""
        return digest(self.title, *(passage.text for passage in self.passages))

    @property
    def id(self) -> str:
        return self.hash[:10]

    def passage(self, number: int) -> Passage:
        return self.passages[number - 1]

    def holds(self, quote: str, number: int) -> bool:
        """Return whether the quote starts in that passage and runs on unbroken. Only spacing may differ."""
        wanted = squeeze(quote)
        if not wanted or not 1 <= number <= len(self.passages):
            return False
        stretch = first = squeeze(self.passage(number).text)
        for passage in self.passages[number:]:
            if len(stretch) >= len(first) + len(wanted):
                break
            stretch += " " + squeeze(passage.text)
        return 0 <= stretch.find(wanted) < len(first)

    def locate(self, quote: str) -> Passage | None:
        """Return the first passage in which the quote starts."""
        wanted = squeeze(quote)
        texts = [squeeze(passage.text) for passage in self.passages]
        offset = " ".join(texts).find(wanted) if wanted else -1
        for passage, text in zip(self.passages, texts, strict=True):
            if 0 <= offset < len(text):
                return passage
            offset -= len(text) + 1
        return None


class Hit(BaseModel):
    """A passage that a search found."""

    model_config = ConfigDict(frozen=True)

    source: str  # the document's id
    origin: str
    title: str
    passage: Passage
    score: float = 0.0


class Listed(BaseModel):
    """What is known of a document without loading its passages."""

    source: str  # the document's id
    origin: str
    title: str
    words: int
    published: date | None = None
    status: str = ""


class Gathered(BaseModel):
    """What one search of the outside sources brought in."""

    addresses: list[str] = []  # every result, in rank order
    read: list[str] = []  # those that were read and can now be searched
