"""What a run stores beside its checkpoints, typed: texts too large for the graph's state, and what users read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, TypedDict, TypeVar

from pydantic import TypeAdapter

from domain.actors import Decision
from domain.claim import Claim
from domain.factcheck import Citation, Finding, UserDocument
from domain.page import Draft
from domain.plan import Plan
from domain.problem import Coverage, Problem, Rejection
from domain.run import Json
from domain.trace import RoundReport

T = TypeVar("T")

LASTING = "run.lasting"  # the table whose records are kept as long as their run, though no list of runs loads them

EventKind = Literal[
    "accepted", "check", "experiment", "grade", "index", "plan", "provider_error", "published", "read", "recall",
    "rejected", "report", "round", "search", "source", "steering", "step", "turn", "wait", "warning",
]  # fmt: skip


@dataclass(frozen=True)
class Table(Generic[T]):
    """Records of one type. Stored runs hold the name, so it never changes. Declare a table beside its only user."""

    name: str
    of: type[T]
    sparse: bool = False  # leave defaults out, which halves a document

    def __getitem__(self, key: str) -> "Record[T]":
        return Record(self, key)

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.of)

    def dump(self, value: T) -> Any:
        return self._adapter.dump_python(value, mode="json", exclude_defaults=self.sparse)

    def parse(self, stored: Any) -> T:
        return self._adapter.validate_python(stored)


@dataclass(frozen=True)
class Record(Generic[T]):
    table: Table[T]
    key: str


class Shown(TypedDict, total=False):
    """The fields of a run that its graph fills in for users."""

    plan: Plan
    claims: list[Claim]
    gaps: list[str]
    coverage: list[Coverage]
    problems: list[Problem]
    follow_ups: list[str]
    drawn_from: list[str]
    changes: list[str]
    stopped: str
    scores: Json | None
    reasons: list[str]
    rounds: list[RoundReport]
    rejected: list[Rejection]
    answered: list[str]
    decisions: list[Decision]
    page: str
    pages: list[str]
    statements: list[Finding]
    addresses: list[Citation]


DRAFT = Table("draft", Draft)["latest"]
DOCUMENT = Table(LASTING, UserDocument, sparse=True)["document"]
FINDINGS = Table("factcheck.finding", list[Finding])  # by the statement's number: its finding, or none for an opinion
