"""A run as clients read it."""

import operator
from collections.abc import Sequence
from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field, computed_field

from domain.actors import Decision
from domain.addresses import hide_credentials
from domain.claim import Claim
from domain.factcheck import Citation, Finding
from domain.obsidian import remove_comments
from domain.page import Researcher
from domain.plan import Plan
from domain.problem import Coverage, Problem, Rejection
from domain.run import Json, Outcome, Pause, RunKind, Status, Usage
from domain.trace import RoundReport
from service.store.runs import READ_KINDS, SHOWN, WARNING, Row, RunStore
from tools.source_names import list_roots


class ShownClaim(Claim):
    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        return super().text


class Run(BaseModel):
    model_config = ConfigDict(extra="allow")  # whatever else the graph shows

    id: str
    kind: RunKind = "synthesis"
    status: Status
    cancelling: bool = Field(default=False, exclude_if=operator.not_)  # it stops as soon as it can
    outcome: Outcome | None = None
    pause: Pause | None = None
    note: str
    sources: list[str]
    researcher: Researcher | None = None  # as it was asked for
    plan: Plan | None = None
    page: str | None = None  # of a dossier, its index
    pages: list[str] = []  # that page, then the dossier's others
    claims: list[ShownClaim] = []
    statements: list[Finding] | None = Field(
        default=None, exclude_if=lambda value: value is None
    )  # of a finished check
    addresses: list[Citation] = Field(default=[], exclude_if=operator.not_)  # that a checked document cites
    gaps: list[str] = []
    coverage: list[Coverage] = []
    problems: list[Problem] = []  # of the latest draft that was checked
    follow_ups: list[str] = []  # to an answer
    drawn_from: list[str] = []  # the pages that cite an answer's passages, or the nearest to them
    changes: list[str] = []  # since the experiments that this run repeated
    stopped: str = ""  # why the research ended before it was done
    warnings: list[str] = []
    error: str | None = None
    usage: Usage
    scores: Json | None = None
    reasons: list[str] = []
    rounds: list[RoundReport] = []
    rejected: list[Rejection] = []
    answered: list[str] = []
    decisions: list[Decision] = []  # who answered each pause, and how
    created: datetime
    updated: datetime

    @property
    def title(self) -> str:
        return self.plan.title if self.plan else " ".join(hide_credentials(remove_comments(self.note)).split())[:80]

    @property
    def active(self) -> bool:
        return self.status in ("queued", "running")

    @property
    def file_warnings(self) -> list[str]:
        """The warnings about what lies in its source folders, such as files that were skipped."""
        folders = list(map(str, list_roots(self.plan.sources if self.plan else self.sources)))
        return [warning for warning in self.warnings if any(folder in warning for folder in folders)]

    def without_warnings(self, told: Sequence[str]) -> "Run":
        return self.model_copy(update={"warnings": [each for each in self.warnings if each not in told]})


class RunList(BaseModel):
    runs: list[Run]
    next: str | None = None  # pass it as `after` to get the following page


class Event(BaseModel):
    id: int
    time: datetime
    kind: str
    message: str
    data: Json


def load_runs(store: RunStore, rows: list[Row]) -> list[Run]:
    """Return the runs of these rows as clients read them, with what their graphs have shown."""
    shown: dict[str, Json] = {row.id: {"warnings": []} for row in rows}
    for record in store.records(list(shown), *READ_KINDS):
        if record.kind == SHOWN:
            shown[record.run_id][record.key] = record.value
        elif record.kind == WARNING:
            shown[record.run_id]["warnings"].append(record.key)
    return [Run.model_validate(shown[row.id] | _read_row(row)) for row in rows]


def _read_row(row: Row) -> Json:
    return {name: getattr(row, name) for name in ("id", "status", "outcome", "error", "created", "updated")} | {
        "pause": row.pause if row.status == "waiting" else None,
        "cancelling": row.cancelled and row.status == "running",
        "kind": row.request.get("kind", "synthesis"),
        "note": row.request["note"],
        "sources": row.request["sources"],
        "researcher": row.request.get("researcher"),
        "usage": Usage.model_validate(row, from_attributes=True),
    }
