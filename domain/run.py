"""A run as its user sees it: the request, its pauses and their answers."""

from typing import Any, Literal

from pydantic import BaseModel
from pydantic.json_schema import SkipJsonSchema

from domain.actors import Actor
from domain.asking import Turn
from domain.claim import Evidence
from domain.experiment import Proposal
from domain.page import Researcher
from domain.plan import Depth, Plan
from domain.privacy import is_marked_private

Json = dict[str, Any]
Status = Literal["queued", "running", "waiting", "done", "aborted", "failed"]
Outcome = Literal["created", "updated", "unchanged", "no_evidence", "rejected", "answered", "checked"]
PageKind = Literal["synthesis", "reading", "assessment"]
RunKind = PageKind | Literal["factcheck"]  # the type of the page that it makes, or the check of a user's document
SecondReader = Literal["subagent", "self"]
PauseKind = Literal["interview", "plan", "research", "experiment", "escalation", "review", "conflict"]

ACTIONS: dict[PauseKind, list[str]] = {
    "interview": ["answer", "skip", "abort"],
    "plan": ["approve", "modify", "abort"],
    "research": ["submit", "no_evidence", "abort"],
    "experiment": ["approve", "reject", "abort"],
    "escalation": ["continue", "modify", "abort"],
    "review": ["approve", "more", "reject", "abort"],
    "conflict": ["keep_old", "keep_new", "keep_both", "dismiss", "later", "abort"],
}


class Request(BaseModel):
    note: str
    note_file: str = ""  # the absolute path that it was read from, so that a later mark there counts
    kind: RunKind = "synthesis"
    sources: list[str] = ["web"]  # provider names, URLs and absolute paths
    depth: Depth = "standard"
    auto_approve: bool = False
    interview: bool = False
    refresh: bool = False  # fetch again, and research even if nothing seems to have changed
    updates: str | None = None  # the page to patch, when the user chose it
    new_page: bool = False  # never patch an existing page
    dossier: bool = False  # split the plan into several linked pages
    proposal: Plan | None = None  # a plan to put forward in place of making one, as when a page is updated
    researcher: Researcher | None = None  # by default the model, if one is named
    answer_only: bool = False  # end with a short answer, and write no page
    wiki_only: bool = False  # read no source, and stand on what the wiki's pages cite
    earlier: list[Turn] = []  # the conversation that a short answer follows up
    columns: list[str] = []  # make a table across the documents, with these headings
    keeps: str | None = None  # the run whose answer this one publishes
    checks: str = ""  # the key, in the cache, of the user's document that it checks or makes a page of
    experiments: bool = False  # the model may propose scripts; an assistant always may
    reruns: list[Evidence] = []  # in place of research, run the scripts behind these again
    started_by: Actor = "user"
    approved_by: Actor = "flag"  # whose decision `auto_approve` is
    private: bool = False  # it stems from something private, though its note bears no mark

    @property
    def is_private(self) -> bool:
        return self.private or is_marked_private(self.note)

    @property
    def unread(self) -> list[str]:
        """The documents that the user struck from its plan."""
        return self.proposal.unread if self.proposal else []

    def researcher_given(self, model: str | None) -> Researcher:
        return self.researcher or ("model" if model else "encoders")


class Pause(BaseModel):
    id: str = ""  # the graph's interrupt id, filled in by the run service
    kind: PauseKind
    message: str
    details: Json = {}
    actions: list[str]


class Answer(BaseModel):
    action: str
    plan: Json | None = None
    feedback: str | None = None
    draft: str | None = None
    final: bool = False  # what still fails in the draft gives way to its quote, or is dropped
    reader: SecondReader | None = None  # who has gone through the draft's sheet
    by: SkipJsonSchema[Actor] = "user"  # the run service sets it, whatever a client sent


class Proposing(Answer):
    """How an assistant's script leaves the research pause. It has a route of its own, so no pause lists it."""

    action: str = "experiment"
    proposal: Proposal


class Steering(BaseModel):
    """What the user says to a run while it works."""

    topic: str | None = None
    enough: bool = False


class Usage(BaseModel):
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    searches: int = 0
    fetches: int = 0
    cost: float = 0.0  # US dollars
