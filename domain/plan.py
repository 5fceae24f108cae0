"""The research plan that the user approves."""

import operator
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from domain.decoding import clean
from domain.errors import InputError
from domain.note import Intent
from domain.table import MAX_COLUMNS
from domain.text import squeeze

Depth = Literal["quick", "standard", "exhaustive"]
MAX_PAGES = 12


def _to_one_line(value: object) -> object:
    """Return a text or number as one clean line. YAML reads `title: 1984` as a number."""
    return squeeze(clean(str(value))) if isinstance(value, str | int | float) else value


def _to_list(value: object) -> object:
    if isinstance(value, str):
        return [part for part in value.split(",") if part.strip()]
    return [] if value is None else value


Line = Annotated[str, BeforeValidator(_to_one_line)]
Lines = Annotated[list[Line], BeforeValidator(_to_list)]


class PrimerPart(BaseModel):
    """One of the five standard parts of a primer, such as Principles, on its subject."""

    subject: str
    name: str


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: Line = Field(pattern=r"^[\w-]{1,40}$")
    text: Line = Field(min_length=1, max_length=2000)
    depends_on: Lines = []
    documents: Lines = []  # those that it would read: URLs, or files relative to their source folder
    added: bool = Field(default=False, exclude_if=operator.not_)  # by the user, after the plan was approved
    # In a dossier, the name of the page that answers it. With none, the index does.
    page: Annotated[Line, BeforeValidator(lambda name: name or "")] = Field(default="", max_length=80)
    primer: PrimerPart | None = Field(default=None, exclude_if=operator.not_)  # set until the user rewords the question


class Estimate(BaseModel):
    searches: int = 0
    model_calls: int = 0
    tokens: int = 0
    cost: float | None = None  # US dollars, when the model's price is known


class Reshape(BaseModel):
    """What a run makes of pages that exist."""

    kind: Literal["topic", "merge", "split"]
    subject: str  # the tag; the id of the page that is merged away; the title of the page that is split off


class Plan(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: Line = Field(min_length=1, max_length=300)
    direction: Line = ""
    intent: Intent = "exploratory"
    subjects: Lines = []
    tags: Lines = []
    questions: list[Question] = Field(min_length=1, max_length=100)  # most important first
    # Documents that the user took out. Each is read only for a question that still lists it.
    struck: Lines = Field(default=[], exclude_if=operator.not_)
    # With columns, the page is a table across documents. Its rows name them; by default they are all the sources'.
    columns: Lines = Field(default=[], exclude_if=operator.not_)
    rows: Lines = Field(default=[], exclude_if=operator.not_)
    criteria: Lines = []
    assertions: Lines = []
    assumptions: Lines = []
    ambiguities: Lines = []
    sources: Lines = []
    depth: Depth = "standard"
    rounds: int = Field(default=30, ge=1, le=1000)
    estimate: Estimate = Estimate()
    updates: str | None = None  # the page that the run will patch; none makes a new one
    skill: str | None = None
    reshape: Reshape | None = Field(default=None, exclude_if=operator.not_)  # no client or edit can set it

    @model_validator(mode="after")
    def _questions_are_acyclic(self) -> Self:
        needs = {question.id: question.depends_on for question in self.questions}
        for names in needs.values():  # people write 1 for q1
            names[:] = [f"q{name}" if name not in needs and f"q{name}" in needs else name for name in names]
        if len(needs) < len(self.questions):
            raise ValueError("two questions have the same id; give each its own")
        if unknown := sorted({name for names in needs.values() for name in names} - needs.keys()):
            raise ValueError(f"a question comes after “{unknown[0]}”, which is not a question. Use {', '.join(needs)}")
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as cycle:
            raise ValueError(f"the questions form a cycle ({' → '.join(cycle.args[1])}); remove one link") from None
        return self

    @model_validator(mode="after")
    def _pages_are_distinct(self) -> Self:
        spellings: dict[str, str] = {}
        for question in (each for each in self.questions if each.page):
            question.page = spellings.setdefault(question.page.casefold(), question.page)
        if len(self.pages) > MAX_PAGES:
            raise ValueError(f"it has over {MAX_PAGES} pages. Give several questions the same page")
        return self

    @model_validator(mode="after")
    def _table_is_sound(self) -> Self:
        self.columns = list({column.casefold(): column for column in self.columns if column}.values())
        self.rows = self.rows if self.columns else []
        if len(self.columns) > MAX_COLUMNS:
            raise ValueError(f"its table has over {MAX_COLUMNS} columns. Remove some")
        if self.columns and self.pages:
            raise ValueError("it is both a table and a dossier. Remove the columns, or the questions' pages")
        return self

    @property
    def pages(self) -> list[str]:
        """The names of a dossier's pages, besides its index. A plan for one page has none."""
        return list(dict.fromkeys(question.page for question in self.questions if question.page))

    @property
    def merged_page(self) -> str:
        """The id of the page that the run merges away, or ""."""
        return self.reshape.subject if self.reshape and self.reshape.kind == "merge" else ""

    @property
    def offshoot(self) -> str:
        """The title of the page that the run splits off, if it does."""
        return self.reshape.subject if self.reshape and self.reshape.kind == "split" else ""

    @property
    def further_pages(self) -> list[str]:
        """The names of the pages that follow the first in a draft."""
        return [self.offshoot] if self.offshoot else self.pages

    @property
    def documents(self) -> list[str]:
        return list(dict.fromkeys(name for question in self.questions for name in question.documents))

    @property
    def unread(self) -> list[str]:
        """The struck documents that no question lists, which no researcher reads."""
        return [name for name in self.struck if name not in self.documents]

    def without(self, documents: Sequence[str]) -> "Plan":
        """Return this plan with the documents struck from all of its questions."""
        questions = [
            question.model_copy(update={"documents": [name for name in question.documents if name not in documents]})
            for question in self.questions
        ]
        struck = list(dict.fromkeys([*self.struck, *documents]))
        return self.model_copy(update={"questions": questions, "struck": struck})

    def asked_on(self, page: str) -> list[Question]:
        return [question for question in self.questions if question.page == page]

    def for_page(self, page: str) -> "Plan":
        """Return a plan with only the questions of one dossier page. A plan that is no dossier is returned whole."""
        own = {question.id for question in self.asked_on(page)}
        questions = [
            question.model_copy(update={"page": "", "depends_on": [q for q in question.depends_on if q in own]})
            for question in self.asked_on(page)
        ]
        return self.model_copy(update={"questions": questions}) if self.pages else self

    def question(self, name: str) -> Question:
        return next(question for question in self.questions if question.id == name)

    def edited(self, changes: object) -> "Plan":
        """Return this plan with these fields in place of its own.

        A question keeps the documents and page it had.
        """
        plan = _build_plan(self.model_dump(), changes)
        before = {question.text: question for question in self.questions}
        for question in plan.questions:
            if question.text not in before and question.primer in (each.primer for each in self.questions):
                question.primer = None
            if same := before.get(question.text):
                for name in {"documents", "page", "primer"} - question.model_fields_set:
                    setattr(question, name, getattr(same, name))
        return plan

    def amended(self, changes: object) -> "Plan":
        """Return the plan as a user edited it. What they took off a question's list is struck, even if reworded."""
        plan = self.edited(changes)
        by_id, by_text = ({getattr(q, key): q.documents for q in self.questions} for key in ("id", "text"))
        removed, added = list[str](), list[str]()
        for question in (each for each in plan.questions if "documents" in each.model_fields_set):
            before = by_text.get(question.text, by_id.get(question.id, []))
            removed += [name for name in before if name not in question.documents]
            added += [name for name in question.documents if name not in before]
        plan = plan.without([name for name in plan.struck if name not in self.struck])
        plan.struck = list(dict.fromkeys([*(name for name in plan.struck if name not in added), *removed]))
        return plan

    def as_changes(self) -> dict[str, Any]:
        """Return the fields that make any plan into this one. A question's documents stay unsaid if they were."""
        return {"struck": [], "columns": [], "rows": []} | self.model_dump(mode="json", exclude_unset=True)

    @classmethod
    def proposed(cls, fields: object) -> "Plan":
        """Build a plan from the fields that a client wrote. Without a title, it is named after its first question."""
        plan = _build_plan({"title": "?", "questions": []}, fields)
        return plan.model_copy(update={"title": plan.questions[0].text[:300]}) if plan.title == "?" else plan


def _build_plan(base: dict[str, object], changes: object) -> Plan:
    """Return the plan made of `base` and `changes`, or raise `InputError`.

    A question may be bare text, or lack an id.
    """
    if not isinstance(changes, dict):
        raise InputError("The plan must be a mapping with fields such as title, tags and questions.")
    fields = base | changes | {"reshape": base.get("reshape")}
    if isinstance(fields["questions"], str):
        fields["questions"] = [fields["questions"]]
    if isinstance(fields["questions"], list):
        fields["questions"] = _add_ids(fields["questions"])
    try:
        return Plan.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"The plan is not valid: {_describe_problem(error.errors()[0])}.") from None


def _describe_problem(problem: ErrorDetails) -> str:
    place = " ".join(str(part + 1) if isinstance(part, int) else part for part in problem["loc"])
    place, limits = place.replace("questions ", "question "), problem.get("ctx", {})
    return {
        "too_short": "it has no question. Keep or add at least one",
        "too_long": f"it has over {limits.get('max_length')} questions. Remove some",
        "string_too_short": f"{place} is empty. Fill it in",
        "missing": f"{place} is missing. Add it",
        "string_too_long": f"{place} is over {limits.get('max_length')} characters. Shorten it",
        "string_pattern_mismatch": f"{place} may hold only letters, digits and dashes, like q1",
        "extra_forbidden": f"{place} is no part of a plan. Remove it, or correct its spelling",
        "literal_error": f"{place} must be {limits.get('expected')}",
        "value_error": problem["msg"].removeprefix("Value error, "),
    }.get(problem["type"], f"{place} {problem['msg'].removeprefix('Input ')}")


def _add_ids(questions: list[object]) -> list[object]:
    entries = [{"text": entry} if isinstance(entry, str) else entry for entry in questions]
    taken = {str(entry.get("id")) for entry in entries if isinstance(entry, dict)}
    free = (name for number in range(1, 2 * len(entries) + 1) if (name := f"q{number}") not in taken)
    return [
        entry | {"id": next(free)} if isinstance(entry, dict) and not entry.get("id") else entry for entry in entries
    ]
