"""Markdown into a manuscript: a title, a summary, sections of prose, lists, tables and code, and open questions."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import reduce
from operator import or_

from markdown_it.tree import SyntaxTreeNode as Node

from domain.decoding import clean
from domain.errors import InputError
from domain.note import split_frontmatter
from domain.text import words
from tools.draft.edits import read_edits
from tools.draft.inline import MARKDOWN, Line, read_line, split_statements
from tools.draft.statements import Gap, Kind, Manuscript, Marks, Paragraph, Part, Statement

MAX_CHARACTERS, MAX_STATEMENTS = 60_000, 500
_MAX_DEPTH = 3
_DEFINITION = re.compile(r"(?m)^\[\^[^\]\s]+\]:.*$")  # of a footnote; code writes those
_CALLOUT = re.compile(r"^\[![\w-]+\][+-]?[ \t]*(.*?)[.:]?(?:\n|$)")  # its title becomes a bold lead-in
_TASK = re.compile(r"^\[[ xX]\]\s+")
_WRAPPED = re.compile(r"(`{3,})(?:markdown|md)\n(.*)\n\1", re.DOTALL)
_LISTS: dict[str, Kind] = {"ordered_list": "step", "bullet_list": "item"}
_EMPTY_CELLS = ("", "-", "–", "—")


def require_readable(markdown: str) -> None:
    """Raise `InputError` for a draft that cannot be checked at all."""
    if not read_edits(markdown):
        parse(markdown, ())


def parse(markdown: str, questions: Collection[str], pages: Collection[str] = ()) -> Manuscript:
    """Return the draft's sections and statements. Raise `InputError` if it is empty, too long or has open code.

    `questions` are the plan's ids, which a writer may use as marks. A `#` heading opens each of a dossier's `pages`.
    """
    if len(markdown) > MAX_CHARACTERS:
        raise InputError(f"The draft is over {MAX_CHARACTERS:,} characters. Shorten it, or split the note in two.")
    text = split_frontmatter(clean(markdown).strip())[1]
    text = wrapped[2] if (wrapped := _WRAPPED.fullmatch(text)) else text
    reader = _Reader(questions, pages)
    for node in Node(MARKDOWN.parse(text + "\n")).children:
        reader.block(node)
    manuscript = reader.finished()
    if not (count := len(manuscript.statements())):
        raise InputError("The draft has no statement. Write the answer in Markdown, with a [^REF] after each fact.")
    if count > MAX_STATEMENTS:
        raise InputError(f"The draft has over {MAX_STATEMENTS} statements. Shorten it, or split the note in two.")
    return manuscript


class _Reader:
    def __init__(self, questions: Collection[str], pages: Collection[str]) -> None:
        self._questions, self._pages, self._manuscript = questions, pages, Manuscript()
        self._outer = Part()  # the latest `##` section
        self._lists_gaps = False

    @property
    def _part(self) -> Part:
        return self._manuscript.parts[-1]

    def block(self, node: Node, depth: int = 0, kind: Kind = "paragraph") -> None:
        if node.type == "heading":
            self._heading(self._line(node), int(node.tag[1]))
        elif node.type == "paragraph":
            self._paragraph(node, min(depth, _MAX_DEPTH), kind)
        elif node.type in ("fence", "code_block"):
            self._code(node, depth)
        elif node.type == "table":
            self._table(
                [[self._line(cell) for cell in row.children] for group in node.children for row in group.children]
            )
        elif node.type == "list_item":
            for number, child in enumerate(node.children):
                self.block(child, depth + 1) if number else self.block(child, depth, kind)
        else:
            for child in node.children:
                self.block(child, depth, _LISTS.get(node.type, kind))

    def _line(self, node: Node) -> Line:
        markdown = _TASK.sub("", _CALLOUT.sub(_as_lead_in, _DEFINITION.sub("", _source(node))))
        line = read_line(markdown.strip(), self._questions)
        self._manuscript.declarations += line.declarations
        return line

    def _heading(self, line: Line, level: int) -> None:
        manuscript = self._manuscript
        if level == 1 and (named := [page for page in self._pages if words(page) == words(line.plain)]):
            self._outer, self._lists_gaps = Part(page=line.plain if line.plain in named else named[0]), False
            manuscript.parts.append(self._outer)
            return
        if level == 1 and not manuscript.title and len(manuscript.parts) == 1:
            manuscript.title = line.plain
            return
        if level == 1 and self._pages:
            manuscript.strays.append(line.plain)
        self._lists_gaps = line.plain.casefold().rstrip(":") == "open questions" or (self._lists_gaps and level > 2)
        if self._lists_gaps or (line.plain.casefold() == "summary" and not manuscript.statements()):
            return
        part = Part(line.plain or "Findings", questions=line.questions, page=self._part.page)
        if level > 2 and self._outer.heading:
            part.parent = self._outer.heading
            part.questions += self._outer.questions
        else:
            self._outer = part
        manuscript.parts.append(part)

    def _paragraph(self, node: Node, depth: int, kind: Kind) -> None:
        line, paragraphs = self._line(node), self._part.paragraphs
        if self._lists_gaps:
            if line.plain:
                self._manuscript.gaps.append(Gap(line.plain, line.questions, self._part.page))
            return
        self._part.questions += line.questions
        if statements := split_statements(line):
            is_task = kind != "paragraph" and bool(_TASK.match(_source(node)))
            paragraphs.append(Paragraph(kind, depth, statements, is_task, _is_quoted(node), _first_number(node)))
        elif paragraphs:  # marks on a line of their own cite the code or table above them
            above = paragraphs[-1].all_statements()
            for statement in above[-1:] if above and above[-1].is_code else [s for s in above if not s.marks]:
                statement.marks, statement.is_run_on = line.all_marks, not statement.is_code

    def _code(self, node: Node, depth: int) -> None:
        """Add a code sample, with the marks on its fence or else those of the sentence that introduces it."""
        first, end = node.map or (0, 0)
        if node.type == "fence" and end - first < node.content.count("\n") + 2:
            raise InputError(f"The code that opens on line {first + 1} is never closed. End it with {node.markup}.")
        if not node.content.strip() or self._lists_gaps:
            return
        paragraphs = self._part.paragraphs
        # Code after a table, or after a list and not inside it, stands alone.
        if not paragraphs or (paragraphs[-1].kind != "paragraph" and depth <= paragraphs[-1].depth):
            paragraphs.append(Paragraph("paragraph", min(depth, _MAX_DEPTH)))
        before = paragraphs[-1].statements[-1].marks if paragraphs[-1].statements else Marks()
        marks = read_line(node.info).all_marks or Marks(before.refs, before.note, before.judgement)
        language = re.split(r"[^\w+]", node.info.strip().lower())[0]
        paragraphs[-1].statements.append(Statement(node.content.strip("\n"), marks, is_code=True, language=language))

    def _table(self, lines: list[list[Line]]) -> None:
        """Add a table. A citation on a row's label or a column's heading serves the cells that have none."""
        if self._lists_gaps:
            self._manuscript.gaps += [Gap(": ".join(c.plain for c in row), page=self._part.page) for row in lines[1:]]
            return
        header, *rows = lines
        kept = [n for n in range(1, len(header)) if any(row[n].plain not in _EMPTY_CELLS for row in rows)]
        table = Paragraph("table", header=[header[n].plain for n in [0, *kept]] if kept else ["", header[0].plain])
        for row in rows:
            label = row[0].plain if kept else ""
            shared = reduce(or_, (row[n].all_marks for n in range(len(row)) if n not in kept), Marks())
            cells = [split_statements(row[n]) if row[n].plain not in _EMPTY_CELLS else [] for n in kept or [0]]
            for number, cell in zip(kept or [0], cells, strict=True):
                for statement in cell:
                    statement.row, statement.column = label, header[number].plain
                    common = replace(shared | header[number].all_marks, sums=[])
                    if not statement.marks:
                        statement.marks, statement.is_run_on = common, True
                    elif not statement.marks.refs:  # the row's passages are the premises of a sum or of advice
                        statement.marks |= Marks(common.refs, judgement=not statement.marks.note)
            for first in [statement for cell in cells for statement in cell][:1] if kept else []:
                first.marks |= Marks(sums=shared.sums)  # a row's label has no footnotes of its own
            table.rows.append((label, cells))
            self._part.questions += [name for cell in row for name in cell.questions]
        self._part.paragraphs.append(table)

    def finished(self) -> Manuscript:
        for part in self._manuscript.parts:
            for statement in part.statements():
                statement.heading = part.path or part.page
        return self._manuscript


def _source(node: Node) -> str:
    return node.children[0].content if node.children else ""


def _as_lead_in(callout: re.Match[str]) -> str:
    title = callout[1].strip("* ")
    return f"**{title}{'' if title[-1] in '?!' else '.'}** " if title else ""


def _first_number(paragraph: Node) -> int:
    item = paragraph.parent
    if not (item and item.parent) or item.previous_sibling or paragraph.previous_sibling:
        return 0
    return int(item.parent.attrs.get("start", 0))


def _is_quoted(node: Node) -> bool:
    return node.parent is not None and (node.parent.type == "blockquote" or _is_quoted(node.parent))
