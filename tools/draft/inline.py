"""A line of Markdown as plain sentences, each with its marks and with its markup kept apart as spans."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from operator import or_

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from domain.claim import Span
from domain.text import sentence_spans
from tools.draft.statements import Declaration, Marks, Statement

_BRACKETED = re.compile(r"\[\^(?P<mark>[^\[\]]+)\]|\[\[(?P<page>[^\[\]\n]+)\]\]")
_WEB_ADDRESS = re.compile(r"\bhttps?://[^\s<>\"]*[^\s<>\".,;:!?)\]'”]")
_AGAINST = re.compile(r"against\b[\s:^]*(?P<target>[^\s:,;]*)[\s:,;]*(?P<reason>.*)", re.IGNORECASE | re.DOTALL)
_REMARK = re.compile(r"(?<=[.!?\"'”’)]\s)\([a-z][^().]*\)(?=\s|$)")
_LINKED = ("http://", "https://", "mailto:")
_LEAD_IN_WORDS = 8
_SHORT_LINE = 30  # characters


def _read_bracketed(state: StateInline, silent: bool) -> bool:
    """Read a `[^mark]` or `[[link]]` as one token, so that the stars of `[^=5*28]` are not taken for emphasis."""
    if not (found := _BRACKETED.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        kind = "mark" if found["mark"] else "page"
        state.push(kind, "", 0).content = found[kind]
    state.pos = found.end()
    return True


MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")
MARKDOWN.inline.ruler.before("link", "bracketed", _read_bracketed)


@dataclass
class Line:
    text: str = ""
    literals: list[tuple[int, int]] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    marks: dict[int, Marks] = field(default_factory=dict)  # by where they stand, in order
    questions: list[str] = field(default_factory=list)
    declarations: dict[Declaration, int] = field(default_factory=dict)  # where each stands

    @property
    def plain(self) -> str:
        return " ".join(self.text.split())

    @property
    def all_marks(self) -> Marks:
        return reduce(or_, self.marks.values(), Marks())

    def add(self, text: str) -> None:
        text = re.sub(r"\s+", " ", text)
        self.text += text.lstrip() if self.text[-1:] in ("", " ", "\n") else text


def read_line(markdown: str, questions: Collection[str] = ()) -> Line:
    line, opened = Line(), list[tuple[int, str]]()
    for token in MARKDOWN.parseInline(markdown)[0].children or []:
        start = len(line.text)
        if token.type == "code_inline":
            line.literals.append((start, start + len(token.content)))
            line.text += token.content
        elif token.type == "mark":
            _add_mark(line, token.content.strip(), questions)
        elif token.type == "page":
            target, _, alias = token.content.partition("|")
            line.add(alias or target)
            line.spans.append(Span(start=start, end=len(line.text), kind="page", target=target.strip()))
        elif token.nesting == 1:
            opened.append((start, str(token.attrs.get("href", ""))))
        elif token.nesting == -1:
            _close_span(line, token.tag, *opened.pop())
        elif token.type == "hardbreak" or (token.type == "softbreak" and _is_short_line(line.text)):
            line.text += "\n"
        else:
            line.add(" " if token.type == "softbreak" else token.content)
    _link_addresses(line)
    return line


def _is_short_line(text: str) -> bool:
    """Whether the text ends in a short line with a comma, such as a mail's greeting, whose line break was meant."""
    return len(text.rpartition("\n")[2]) < _SHORT_LINE and text.endswith(",")


def _close_span(line: Line, tag: str, start: int, address: str) -> None:
    """Record the emphasis or link that ends here. A link to a file or a script stays plain words."""
    if tag != "a":
        line.spans.append(Span(start=start, end=len(line.text), kind="strong" if tag == "strong" else "emphasis"))
    elif address.lower().startswith(_LINKED):
        line.spans.append(Span(start=start, end=len(line.text), kind="link", target=address))


def _link_addresses(line: Line) -> None:
    taken = [*line.literals, *((span.start, span.end) for span in line.spans if span.target)]
    for found in _WEB_ADDRESS.finditer(line.text):
        if not any(start < found.end() and found.start() < end for start, end in taken):
            line.spans.append(Span(start=found.start(), end=found.end(), kind="link", target=found[0]))


def _add_mark(line: Line, content: str, questions: Collection[str]) -> None:
    if not line.literals or line.literals[-1][1] < len(line.text):
        line.text = line.text.rstrip(" ")
    if against := _AGAINST.fullmatch(content):
        line.declarations[Declaration(against["target"], " ".join(against["reason"].split()))] = len(line.text)
        return
    if content.startswith("="):
        marks = Marks(sums=[content[1:].strip()])
    else:
        labels = list(filter(None, re.split(r"[\s,;^]+", content)))
        line.questions += [label for label in labels if label in questions]
        kinds = {label.casefold() for label in labels} & {"note", "judgement", "judgment"}
        refs = [label for label in labels if label not in questions and label.casefold() not in kinds]
        marks = Marks(refs, note="note" in kinds, judgement=bool(kinds - {"note"}))
    if marks:
        line.marks[len(line.text)] = line.marks.get(len(line.text), Marks()) | marks


def split_statements(line: Line) -> list[Statement]:
    """Return the line's sentences as statements. One with no marks takes those of the next that has some."""
    starts = _sentence_starts(line)
    found = [_statement(line, start, end, start == starts[0]) for start, end in pairwise([*starts, len(line.text)])]
    for later, earlier in pairwise(reversed(found)):
        if not earlier.marks and later.marks:
            earlier.marks, earlier.is_run_on = later.marks, True
    return found


def _statement(line: Line, start: int, end: int, is_first: bool) -> Statement:
    text = line.text[start:end].rstrip()
    groups = {max(at - start, 0): marks for at, marks in line.marks.items() if (is_first or start < at) and at <= end}
    statement = Statement(text, reduce(or_, groups.values(), Marks()))
    statement.declarations = [each for each, at in line.declarations.items() if (is_first or start < at) and at <= end]
    statement.literals = [(a - start, b - start) for a, b in line.literals if start <= a < end]
    for span in line.spans:
        first, last = max(span.start - start, 0), min(span.end - start, len(text))
        if first < last:
            statement.spans.append(span.model_copy(update={"start": first, "end": last}))
    _place_marks(statement, groups)
    return statement


def _place_marks(statement: Statement, groups: dict[int, Marks]) -> None:
    """Record where a sentence's marks stand, and which of its clauses no citation covers."""
    text = statement.text
    groups = {at if _has_words(text[at:]) and _has_words(text[:at]) else len(text): m for at, m in groups.items()}
    if citing := [marks for marks in groups.values() if marks.attributes]:
        statement.marks = reduce(or_, citing) | Marks(sums=statement.marks.sums)
        if len(groups) == 1 and len(text) in groups:
            return
        clauses = pairwise(dict.fromkeys([0, *sorted(groups), len(text)]))
        statement.own = [(start, end) for start, end in clauses if not groups.get(end, Marks()).attributes]
    for at, marks in groups.items():
        statement.places |= dict.fromkeys(marks.refs if marks.attributes else [], at)
        if marks.sums:
            statement.places["="] = at


def _has_words(text: str) -> bool:
    return any(char.isalnum() for char in text)


def _sentence_starts(line: Line) -> Sequence[int]:
    """Return where each sentence starts. A dot in inline code ends none, and a mark after a full stop ends one."""
    masked = line.text.replace("\n", " ")
    for first, last in [*line.literals, *((span.start, span.end) for span in line.spans if span.target)]:
        masked = masked[:first] + "X".ljust(last - first, "x")[: last - first] + masked[last:]
    starts = {first for first, _ in sentence_spans(masked)} - _lead_in_ends(line)
    starts |= {at + 1 for at in line.marks if at and re.match(r"[.!?] \S", masked[at - 1 :])}
    for first, last in _find_closing_remarks(line):
        starts = {start for start in starts if not first <= start <= last} | {last + 1}
    pieces = list(pairwise([*sorted(starts), len(masked)]))
    after_numbers = {end for first, end in pieces if re.fullmatch(r"\d+[.)] ", masked[first:end])}  # as in "1. Stop."
    return [first for first, end in pieces if masked[first:end].strip(" .,;") and first not in after_numbers]


def _find_closing_remarks(line: Line) -> list[tuple[int, int]]:
    """Return the emphasised remarks, such as *(not found)*, that belong to the sentence before them."""
    stressed = [(span.start, span.end) for span in line.spans if span.kind == "emphasis"]
    return [
        (start, end) for start, end in stressed if (found := _REMARK.match(line.text, start)) and found.end() == end
    ]


def _lead_in_ends(line: Line) -> set[int]:
    """Return where the text resumes after a short bold label that opens the line. No sentence starts there."""
    labels = (span for span in line.spans if span.kind == "strong" and not span.start)
    return {span.end + 1 for span in labels if len(line.text[: span.end].split()) <= _LEAD_IN_WORDS}
