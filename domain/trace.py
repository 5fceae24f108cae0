"""What a run remembers of its rounds: the data that the method's rules read."""

from typing import Literal

from pydantic import BaseModel

from domain.analyst import Step, Strategy
from domain.plan import Question
from domain.source import Phase

Course = Literal["exploring", "on course", "self-correcting", "escalation", "converging"]


class Round(BaseModel):
    """One pass of scope, search, extract and verify for one sub-question. Claims are named by id."""

    number: int
    question: Question
    strategy: Strategy = "direct"
    phase: Phase = "survey"
    step: Step = Step()
    addresses: list[str] = []  # the search results, in rank order
    read: list[str] = []
    proposed: list[str] = []
    accepted: list[str] = []  # new to this sub-question
    refuted: int = 0
    irrelevant: int = 0  # how many results at the end of `read` gave nothing
    answered: bool = False
    bearing: float = 0.0  # of its best finding on the sub-question, or on the answers that it builds on
    novelty: float = 0.0  # how far its newest finding lies from all earlier ones
    seconds: float = 0.0


class Readings(BaseModel):
    """Divergence and credibility need at least one finding."""

    divergence: float | None = None
    coverage: float = 0.0
    credibility: float | None = None
    state: Course = "exploring"
