"""What nodes ask of a planner and of a searcher, and the data that they exchange."""

from typing import Literal, Protocol

from pydantic import BaseModel

from domain.claim import Claim
from domain.note import Exchange, Note, Observation
from domain.page import Draft
from domain.plan import Estimate, Plan, Question

# How to ask next: `direct` at first; the others are further tries on the web.
Strategy = Literal["direct", "reword", "lateral", "negative", "community"]


class Background(BaseModel):
    """All that is known before there is a plan."""

    note: Note
    observation: Observation = Observation()
    interview: list[Exchange] = []
    known_tags: list[str] = []  # the vault's own, most used first


class Focus(BaseModel):
    """One round's view of the run."""

    note: Note
    plan: Plan
    question: Question
    findings: list[Claim] = []  # all that the run has accepted; `Claim.question` says for what
    tried: list[str] = []  # earlier queries for this sub-question
    round: int = 1  # of this sub-question
    strategy: Strategy = "direct"


class Step(BaseModel):
    """The next action: `search` the sources, or `stop` when nothing is left to try."""

    tool: Literal["search", "stop"] = "search"
    queries: list[str] = []  # short; never the note itself
    ahead: list[str] = []  # queries that later sub-questions will open with, sent now so that the waits overlap


class Extraction(BaseModel):
    claims: list[Claim] = []
    answered: bool = False  # with these claims, the sub-question needs no further round


class Planner(Protocol):
    """Makes one run's plan. It keeps nothing in memory that a restart would need."""

    def observe(self, note: Note) -> Observation:
        """Return the note's subjects and kind, and what its writer takes for granted."""

    def interview(self, background: Background) -> list[str]:
        """Return at most two questions for the user, or none once enough is known."""

    def survey(self, background: Background) -> list[str]:
        """Return short queries for a first broad web search."""

    def expand(self, background: Background) -> list[Question]:
        """Return the questions that the plan might ask."""

    def echo(self, background: Background, candidates: list[Question]) -> list[Question]:
        """Return the questions to keep, after trying the candidates against the note and the sources. Never empty."""

    def synthesize(self, background: Background, questions: list[Question]) -> Plan:
        """Return a plan with these questions. The graph adds its sources, depth, rounds and page to update."""

    def estimate(self, plan: Plan) -> Estimate:
        """Return roughly how many searches, model calls and tokens the plan will take."""

    def revise(self, plan: Plan, feedback: str) -> Plan:
        """Return the plan changed as the feedback asks. Raises `InputError` if it cannot follow words."""


class Searcher(Protocol):
    """Chooses passages with no language model. It keeps nothing in memory that a restart would need."""

    def choose_step(self, focus: Focus) -> Step:
        """Return the queries for this round, or a step that says to stop."""

    def extract(self, focus: Focus, step: Step) -> Extraction:
        """Return the quotes in the run's sources that bear on the round's question."""

    def write(self, note: Note, plan: Plan, findings: list[Claim]) -> Draft:
        """Return the findings arranged as a page. A draft with no claim means that there is no evidence."""
