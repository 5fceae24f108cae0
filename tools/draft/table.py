"""The rules for a table across documents: a row for each, and every cell cited to its own row's document."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

from domain.claim import Claim
from domain.plan import Plan
from domain.problem import Problem
from domain.protocols import Library
from domain.table import CORNER, NOT_STATED, is_not_stated
from domain.text import digest, squeeze
from tools.draft.citing import Cited
from tools.draft.statements import Manuscript, Paragraph, Statement
from tools.draft.verdicts import Verdict

READERS_TASK = f"For each cell that says “{NOT_STATED}”, search that row's document, and report it if it does say."
_UNCITED = f"Every cell needs a [^REF] to its row's document, or says only “{NOT_STATED}”. Comment under the table."


@dataclass(frozen=True)
class RowDocument:
    label: str  # its title, or its name if another row has that title
    name: str
    origin: str
    source: str

    def is_called(self, label: str) -> bool:
        return _fold(label) in map(_fold, (self.label, self.name, PurePosixPath(self.name).stem))


def list_row_documents(library: Library, names: Sequence[str] | None = None) -> list[RowDocument]:
    """Return those of the named documents that the library has, in that order, or by default all that it has."""
    listed = {library.name_of(each.origin): each for each in library.catalog()}
    chosen = {name: listed[name] for name in (sorted(listed) if names is None else names) if name in listed}
    titles = Counter(_fold(each.title) for each in chosen.values())
    return [
        RowDocument(squeeze(each.title) if titles[_fold(each.title)] == 1 else name, name, each.origin, each.source)
        for name, each in chosen.items()
    ]


def find_table(manuscript: Manuscript) -> Paragraph | None:
    """Return the table across documents, which is the draft's first. Any other is an ordinary one."""
    return next((each for part in manuscript.parts for each in part.paragraphs if each.kind == "table"), None)


@dataclass(frozen=True)
class TableCheck:
    """Checks a draft's table against the plan. A revision may add and drop rows and columns."""

    table: Paragraph | None
    columns: list[str]
    planned: list[RowDocument]
    others: list[RowDocument]  # that a revision may add
    is_revision: bool

    @classmethod
    def open(cls, manuscript: Manuscript, plan: Plan, library: Library, is_revision: bool) -> Self:
        if not plan.columns:
            return cls(None, [], [], [], is_revision)
        planned, others = list_row_documents(library, plan.rows), list_row_documents(library) if is_revision else []
        return cls(find_table(manuscript), plan.columns, planned, others, is_revision)

    @property
    def _rows(self) -> list[tuple[str, list[list[Statement]]]]:
        return self.table.rows if self.table else []

    def list_labels(self) -> set[str]:
        """Return the headings and labels that come from the plan, and so need no source."""
        return {*self.columns, *(label for label, _ in self._rows if self._find_document(label))}

    def examine(self, cited: dict[Statement, list[Cited]], verdicts: dict[Statement, Verdict]) -> None:
        """Change the verdicts of the cells. One that breaks a rule is left empty if it is never mended."""
        for label, cells in self._rows:
            document = self._find_document(label)
            for statement in (each for cell in cells for each in cell if not verdicts[each].is_kept):
                verdict = verdicts[statement]
                if is_not_stated(statement.text) and document:
                    verdicts[statement] = Verdict(_state_silence(statement))
                elif reason := _object_to_cell(document, cited[statement], verdict):
                    verdict.overrule(reason)
                    verdict.fallback = None

    def list_problems(self) -> list[Problem]:
        return [Problem(text=text, kind="error", reason=reason) for text, reason in self._find_faults()]

    def _find_faults(self) -> Iterator[tuple[str, str]]:
        if not self.table:
            if self.columns and not self.is_revision:
                yield "The table", f"There is none. Write it with the header: {' | '.join([CORNER, *self.columns])}"
            return
        headings = self.table.header[1:]
        for label, cells in self._rows if not self.is_revision else []:
            for heading in (heading for heading, cell in zip(headings, cells, strict=True) if not cell):
                yield f"{label}, {heading}", f"The cell is empty. Fill it in, or write “{NOT_STATED}”."
        found = [self._find_document(label) for label, _ in self._rows]
        for document in (each for each, count in Counter(filter(None, found)).items() if count > 1):
            yield document.label, "This document has several rows. Join them into one."
        if not self.is_revision:
            for column in (each for each in self.columns if _fold(each) not in map(_fold, headings)):
                yield column, "The table lacks this column of the plan. Add it, under this heading."
            for document in (each for each in self.planned if each not in found):
                yield document.label, f"The table has no row for {document.name}. Add one, with this label."

    def _find_document(self, label: str) -> RowDocument | None:
        for among in (self.planned, self.others):
            if len(fitting := [each for each in among if each.is_called(label)]) == 1:
                return fitting[0]
        return None


def _object_to_cell(document: RowDocument | None, cited: Sequence[Cited], verdict: Verdict) -> str:
    if not document:
        return "Its row's label names no document of the table. Use the document's title or name, and nothing else."
    if strays := [each.mark for each in cited if each.document.origin != document.origin]:
        return f"{strays[0]} is not from this row's document, {document.name}. Cite that, or write “{NOT_STATED}”."
    return "" if verdict.error or verdict.claim.citations else _UNCITED


def _state_silence(statement: Statement) -> Claim:
    name = "c-" + digest(statement.reading, length=10)
    return Claim(id=name, kind="judgement", wording=NOT_STATED, context=statement.context, evidence=[])


def _fold(text: str) -> str:
    return squeeze(text).casefold()
