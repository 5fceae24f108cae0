"""What a draft is checked against besides its sources."""

from collections.abc import Callable
from dataclasses import dataclass, field

from domain.claim import Evidence
from domain.plan import Plan
from domain.source import Document
from tools.draft.handout import Handout


@dataclass(frozen=True)
class Context:
    note: Document
    plan: Plan
    trusted: bool  # whether the writer's word may stand for what no check confirms: true of an assistant
    handout: Handout = field(default_factory=Handout)  # the written page that the draft revises
    is_current: Callable[[Evidence], bool] | None = None  # for a short answer, which may rest on nothing outdated
    has_sides: bool = False  # it is an assessment, whose evidence is counted by its headings

    @property
    def said(self) -> str:
        return "\n".join(passage.text for passage in self.note.passages)
