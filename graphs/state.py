"""The graph's state. Checkpoints hold it as plain JSON; claims and drafts lie in the journal and are named by id."""

from functools import cached_property
from typing import Annotated, Any, Literal

from domain.actors import Actor, Decision
from domain.experiment import Result, Terms
from domain.note import Exchange, Note, Observation
from domain.page import ConflictChoice
from domain.plan import Plan, Question
from domain.problem import Problem
from domain.run import Answer, Json, Outcome, PauseKind, Request
from domain.trace import Readings, Round
from quality.gate import Grade

Update = dict[str, Any]


def _merged(old: Update, new: Update) -> Update:
    return old | new


class State(Request):
    """The request's fields are the input; the rest is filled in as the run goes, as is `proposal`."""

    # Planning
    observation: Observation = Observation()
    exchanges: list[Exchange] = []
    asking: list[str] = []  # the interview's open questions
    candidates: list[Question] = []
    modified: bool = False
    repeat: bool = False  # this very plan was carried out before, over the same sources
    answer: Answer | None = None  # to the latest pause
    decisions: list[Decision] = []  # who answered each pause, and how
    objection: str = ""  # why that answer could not be followed

    # The loop
    rounds: Annotated[dict[str, Round], _merged] = {}  # by number; parallel workers each write their own
    batch: list[str] = []  # the rounds under way
    readings: list[Readings] = []
    heeded: int = 0  # how much of the user's steering
    extra_rounds: int = 0
    reopened: dict[str, int] = {}  # sub-question → the number of rounds that it must reach
    dropped: list[str] = []  # findings that a run of the first release rolled back
    stopped: str = ""  # why the loop ended before it was done
    drift_accepted: bool = False

    # An assistant's or a model's research
    briefing: str = ""  # what an assistant is given to start from
    messages: list[Json] = []  # the model's conversation, as LangChain's messages
    branches: Annotated[dict[str, str], _merged] = {}  # what parallel researchers found, by their first question
    branch: list[str] = []  # the questions of the branch that this state was sent to
    turns_left: int = 0
    seconds: float = 0.0
    draft: str = ""  # the latest that was submitted
    problems: list[Problem] = []  # why it came back
    notes: list[str] = []  # and what the page will mark in it
    sheet_offered: bool = False  # a draft has come back for a second reader
    read_by: str = ""  # who that was
    remarks: list[str] = []  # what the reviewer asked for
    abstained: bool = False  # the model found that the sources do not answer
    toolless: bool = False  # the model turned out unable to call tools
    degraded: bool = False  # the model gave no usable draft, so search chooses the passages

    # Experiments
    terms: Terms | None = None  # of the script that waits for the user, or is about to run
    proposals: int = 0  # how many the user has answered
    result: Result | None = None  # of the latest
    rejection: str = ""  # or what the researcher is told in its place

    # Writing and publishing
    drafted: bool = False
    grade: Grade | None = None
    conflicts: dict[str, ConflictChoice | None] = {}
    outcome: Outcome | Literal["aborted"] | None = None
    page: str | None = None

    @cached_property
    def idea(self) -> Note:
        return Note.parse(self.note)

    @property
    def plan(self) -> Plan:
        assert self.proposal is not None, "only nodes after `synthesize` read the plan"
        return self.proposal

    @property
    def request(self) -> Request:
        """With the sources of the plan, which the user may have edited."""
        fields = {name: getattr(self, name) for name in Request.model_fields}
        return Request(**fields | {"sources": (self.proposal and self.proposal.sources) or self.sources})

    @property
    def current(self) -> Round:
        return self.rounds[self.batch[0]]

    def answered_by(self, pause: PauseKind) -> Actor:
        """Who gave the latest answer to a pause of this kind. Earlier releases recorded nobody but the user."""
        return next((each.by for each in reversed(self.decisions) if each.pause == pause), "user")

    def rounds_of(self, question: Question) -> list[Round]:
        """The finished rounds. A sub-question that the user has reworded starts afresh."""
        own = (past for name, past in self.rounds.items() if name not in self.batch)
        same = [past for past in own if (past.question.id, past.question.text) == (question.id, question.text)]
        return sorted(same, key=lambda past: past.number)

    def found_for(self, question: Question) -> list[str]:
        return [name for past in self.rounds_of(question) for name in past.accepted if name not in self.dropped]
