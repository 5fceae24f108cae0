"""The graph's state, and what passes between it and a researcher. Large values lie in the run's journal instead."""

from datetime import datetime
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BaseModel

from domain.actors import Decision
from domain.note import Exchange, Note, Observation
from domain.page import ConflictChoice, Researcher
from domain.plan import Plan, Question
from domain.problem import Feedback, Problem
from domain.run import Answer, Json, Outcome, PauseKind, Request
from quality.gate import Grade

Update = dict[str, Any]


def merge_dicts(old: Update, new: Update) -> Update:
    return old | new


class Submission(BaseModel):
    """What a researcher gives back. A reading list itself is too large for the state, and lies in the journal."""

    kind: Literal["markdown", "reading_list", "no_evidence"]
    author: Researcher
    text: str = ""  # the Markdown, or what was looked for in vain
    final: bool = False  # the writer will mend nothing more
    trusted: bool = False  # the writer's word may stand for what no check confirms
    read_by: str = ""  # the second reader, if the writer found one
    doubts: list[Problem] = []  # reasons to send it back that no check would find
    is_fallback: bool = False  # a reading list that stands in for a draft which a model failed to write


class Returned(BaseModel):
    """A draft that goes back to its writer."""

    submission: Submission
    feedback: Feedback
    sheet_offered: bool = False  # it, or an earlier version, went back with the second reader's sheet


class Brief(Request):
    """All that a researcher is told: the request, the approved plan in `proposal`, and what the user has said since."""

    exchanges: list[Exchange] = []  # the interview
    decisions: list[Decision] = []  # who answered each pause, and how
    remarks: list[str] = []  # the feedback, or "", from each time that a reviewer asked for more
    steering_seen: int = 0  # how many of the user's steering messages have been followed
    stopped: str = ""  # why the research ends before it is done
    returned: Returned | None = None

    @cached_property
    def parsed_note(self) -> Note:
        return Note.parse(self.note)

    @property
    def plan(self) -> Plan:
        assert self.proposal is not None, "only nodes after `synthesize` read the plan"
        return self.proposal

    @property
    def request(self) -> Request:
        """The request, with the plan's sources in place of its own, since the user may have edited them."""
        fields = {name: getattr(self, name) for name in Request.model_fields}
        return Request(**fields | {"sources": (self.proposal and self.proposal.sources) or self.sources})

    def find_decision(self, pause: PauseKind) -> Decision | None:
        """Return the latest answer to a pause of this kind."""
        return next((each for each in reversed(self.decisions) if each.pause == pause), None)

    @property
    def drift_accepted(self) -> bool:
        """Whether the user chose to continue after the research drifted from the plan."""
        return any((each.pause, each.action) == ("escalation", "continue") for each in self.decisions)


class Results(BaseModel):
    """The fields that a subgraph may set for its parent."""

    submission: Submission | None = None
    answer: Answer | None = None  # to the latest pause
    outcome: Outcome | Literal["aborted"] | None = None  # once it is set, the run ends
    page: str | None = None


class ResearchState(Results):
    """The base of each subgraph's own state."""

    brief: Brief

    @property
    def request(self) -> Request:
        return self.brief.request


class State(Results, Brief):
    """The parent graph's state. The request's fields are its input."""

    observation: Observation = Observation()
    asking: list[str] = []  # the interview's open questions
    candidates: list[Question] = []  # from `expand` and `echo`
    placeholder: Plan | None = None  # the plan for a web page that may be read only after approval
    planned: datetime | None = None  # when the plan chose its page
    modified: bool = False  # the user has changed the plan
    retitled: bool = False  # and its title
    reused: bool = False  # it is the plan that the user shaped when this note was last researched
    objection: str = ""  # why the latest change could not be made
    repeat: bool = False  # this very plan was carried out before, over the same sources
    online: bool = False  # the fetches that had to wait for approval are done
    # Each subgraph's own state, by its name. The parent never reads it, and hands it back with the next brief.
    memory: Annotated[dict[str, Json], merge_dicts] = {}
    has_claims: bool = False  # the checked draft says something
    grade: Grade | None = None
    has_new_topic: bool = False  # the user added one before the latest draft was graded, so research goes on
    conflicts: dict[str, ConflictChoice | None] = {}  # the user's choice for each, by id
