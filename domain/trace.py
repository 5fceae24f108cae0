"""What a run remembers and reports of its rounds of search."""

from pydantic import BaseModel, ConfigDict

from domain.plan import Question
from domain.source import Phase
from domain.task import Step, Strategy


class Round(BaseModel):
    """One search for one of the plan's questions, and what came of it. Claims are named by id."""

    number: int
    question: Question
    strategy: Strategy = "direct"
    phase: Phase = "survey"
    step: Step = Step()
    addresses: list[str] = []  # the search results, in rank order
    accepted: list[str] = []  # new to this sub-question
    refuted: int = 0  # claims whose quotes were not in their sources
    answered: bool = False  # it needs no further round
    seconds: float = 0.0


class Readings(BaseModel):
    """How well the research keeps to its plan. Divergence and credibility are None until something is found."""

    divergence: float | None = None
    coverage: float = 0.0
    credibility: float | None = None
    state: str = "exploring"  # or `converging` or `escalation`. It is only shown, and stored reports hold others


class RoundReport(Readings):
    """A finished round, as users read it."""

    model_config = ConfigDict(extra="allow")  # the first release reported more

    number: int
    question: str  # its id
    strategy: Strategy
    phase: Phase
    queries: list[str]
    new_facts: int
    refuted: int
