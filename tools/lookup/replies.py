"""What the tools answer: JSON for programs, and compact text for a model."""

import datetime
import json
from collections.abc import Callable, Iterator
from textwrap import shorten
from typing import Literal

from pydantic import BaseModel

from domain.source import PassageKind, row_text
from tools.lookup.sections import SEPARATOR
from vault.obsidian.markup import fenced

_REMINDER = 60  # characters that stand for a passage which was sent before


class Call(BaseModel):
    """A further use of a tool that a reply suggests. Each way in spells it so that it works there as printed."""

    tool: Literal["documents", "search", "outline", "read"]
    arguments: dict[str, str | bool | int | list[str]]

    def as_function(self, name: str = "", **more: str | None) -> str:
        given = {key: value for key, value in (self.arguments | more).items() if value}
        listed = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in given.items())
        return f"{name or self.tool}({listed})"


Spell = Callable[[Call], str]


def _make_read_call(source: str) -> Call:
    return Call(tool="read", arguments={"source": source})


def _describe(date: datetime.date | None, status: str) -> list[str]:
    return list(filter(None, [f"dated {date}" if date else "", f"STATUS: {status}" if status else ""]))


class DocumentEntry(BaseModel):
    source: str
    title: str
    words: int
    date: datetime.date | None = None
    status: str = ""


class Catalog(BaseModel):
    documents: list[DocumentEntry]
    total: int  # that fit the filter
    offset: int = 0
    more: Call | None = None
    warnings: list[str] = []

    def as_text(self, spell: Spell = Call.as_function) -> str:
        last = self.offset + len(self.documents)
        lines = [f"# Documents {self.offset + 1} to {last} of {self.total}"]
        if not self.documents:
            lines = [f"There are only {self.total} documents." if self.total else "No document found."]
        for each in self.documents:
            lines.append(
                " | ".join([each.source, each.title, f"{each.words} words", *_describe(each.date, each.status)])
            )
        if self.more:
            lines.append(f"More: {spell(self.more)}")
        return "\n".join([*lines, *self.warnings])


class Excerpt(BaseModel):
    ref: str
    source: str
    title: str
    section: str
    text: str
    kind: PassageKind = "text"
    place: str = ""
    date: datetime.date | None = None  # the document's, as is its status
    status: str = ""
    columns: list[str] = []
    links: list[str] = []
    query: str = ""  # that found it
    cut: bool = False  # some of the passage is left out; reading its ref gives all of it
    repeated: bool = False  # it is cut because the reader has it already

    @property
    def number(self) -> int:
        return int(self.ref.rpartition("-")[2])

    def reminder(self) -> "Excerpt":
        if len(self.text) <= 2 * _REMINDER:
            return self
        start = shorten(self.text, _REMINDER, placeholder="") or self.text[:_REMINDER]
        return self.model_copy(update={"text": f"{start} […shown above]", "cut": True, "repeated": True, "links": []})


def _format_passages(passages: list[Excerpt], spell: Spell) -> Iterator[str]:
    for previous, passage in zip([None, *passages], passages, strict=False):
        if not previous or previous.source != passage.source:
            names = dict.fromkeys([passage.source, passage.title, passage.section])
            yield "## " + " | ".join([*names, *_describe(passage.date, passage.status)])
            previous = None
        elif previous.section != passage.section:
            yield f"## {passage.section}"
        if passage.columns and not (previous and previous.columns == passage.columns):
            yield f"Columns: {row_text(passage.columns)}"
        elif passage.kind == "row" and not passage.columns and previous and previous.columns:
            yield "Columns: not named"  # or the row would stand under the header of the table before it
        place = f" ({passage.place})" if passage.place and not (previous and previous.place == passage.place) else ""
        body = {"code": f"\n{fenced(passage.text)}", "item": f" - {passage.text}"}.get(passage.kind, f" {passage.text}")
        yield f"[^{passage.ref}]{place}{body}" + (f" → {', '.join(passage.links)}" if passage.links else "")
        if passage.cut and not passage.repeated:
            yield f"(That is only part of the passage. All of it: {spell(_make_read_call(passage.ref))})"
        elif passage.query and passage.text.endswith(":"):
            yield f"(All that it introduces: {spell(_make_read_call(passage.ref))})"


def _sort_by_document(passages: list[Excerpt]) -> list[Excerpt]:
    """Group the passages by document, the best document first, and each one's passages in reading order."""
    sources = [passage.source for passage in passages]
    return sorted(passages, key=lambda passage: (sources.index(passage.source), passage.number))


class Search(BaseModel):
    """How one query went."""

    query: str
    summary: str = ""  # how many passages match, where that is more than are shown
    more: Call | None = None


class Results(BaseModel):
    passages: list[Excerpt]
    queries: list[str]
    searches: list[Search] = []
    absent: list[str] = []  # words of the queries that no source has
    warnings: list[str] = []

    def as_text(self, spell: Spell = Call.as_function) -> str:
        parts = []
        for search in self.searches:
            found = _sort_by_document([passage for passage in self.passages if passage.query == search.query])
            lines = [f"# Search: {search.query}", *_format_passages(found, spell), search.summary]
            if not found and not search.summary:
                lines.append("Nothing found.")
            if search.more:
                lines.append(f"More: {spell(search.more)}")
            parts.append("\n".join(filter(None, lines)))
        if self.absent:
            parts.append(f"No source has these words: {', '.join(self.absent)}.")
        return "\n\n".join([*parts, *self.warnings])


class Reading(BaseModel):
    source: str
    passages: list[Excerpt]
    total: int  # passages in the document
    next: str | None = None  # the range of what was asked for and did not fit; read it to go on
    warnings: list[str] = []

    def as_text(self, spell: Spell = Call.as_function) -> str:
        first, last = self.passages[0].number, self.passages[-1].number
        lines = [
            f"# Read: {self.source}, passages {first} to {last} of {self.total}",
            *_format_passages(self.passages, spell),
        ]
        if self.next:
            lines.append(f"More: {spell(_make_read_call(self.next))}")
        return "\n".join([*lines, *self.warnings])


class Entry(BaseModel):
    number: int
    section: str
    heading: str
    words: int
    range: str  # of its passages, to read or to cite


class Outline(BaseModel):
    source: str
    title: str
    sections: list[Entry]
    date: datetime.date | None = None
    status: str = ""
    omitted: int = 0  # deeper or later sections; the outline of one section lists its own

    def as_text(self, spell: Spell = Call.as_function) -> str:
        lines = [" | ".join([f"# Outline: {self.source}", self.title, *_describe(self.date, self.status)])]
        for each in self.sections:
            lines.append(f"{'  ' * each.section.count(SEPARATOR)}{each.heading} ({each.words} words) {each.range}")
        if self.sections:
            lines.append(f"To read one: {spell(_make_read_call(self.sections[0].range))}")
        if self.omitted:
            largest = max(self.sections, key=lambda each: each.words)
            call = Call(tool="outline", arguments={"source": self.source, "section": largest.section})
            lines.append(f"{self.omitted} more are not listed. To open a section: {spell(call)}")
        return "\n".join(lines)


class Known(BaseModel):
    """A statement of the vault. It has no refs if it is the user's own, or its source is not one of this run's."""

    text: str
    page: str
    refs: list[str] = []
    users_own: bool = False

    def as_text(self) -> str:
        whose = " (the user's own words)" if self.users_own else " (its source is outside this run: do not cite it)"
        return f"- {self.text}" + ("".join(f"[^{ref}]" for ref in self.refs) or whose)


class Recollection(BaseModel):
    statements: list[Known]
    pages: list[str]  # the nearest, whether or not they answer
    outdated: list[str] = []  # the pages on which a statement would answer, were it not outdated
    warnings: list[str] = []

    def as_text(self) -> str:
        lines = [f"{statement.as_text()} In {statement.page}" for statement in self.statements]
        stale = [f"{page} has an outdated statement on this. Look in the sources." for page in self.outdated]
        nearest = [f"Nearest pages: {', '.join(self.pages)}"] if self.pages else []
        return "\n".join([*(lines or ["The vault does not answer that."]), *stale, *nearest, *self.warnings])
