"""What a run hands to the vault, and what it gets back."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel

from domain.actors import Decision
from domain.claim import Claim
from domain.page import Conflict, Draft, Scores
from domain.plan import Plan
from domain.source import Document


class Publication(BaseModel):
    run_id: str  # publishing the same run twice changes nothing more
    note: str
    note_file: str = ""
    plan: Plan  # `plan.updates` names the page to patch
    draft: Draft
    documents: list[Document]  # all that are cited and not yet captured, and today's version of any cited before
    given: dict[str, Draft] = {}  # by id, the written pages as their reviser got them; the draft takes their place
    drawn_from: dict[str, str] = {}  # of a topic page, as in its ledger
    scores: Scores = Scores()
    conflicts: list[Conflict] = []  # each with the user's choice
    next_review: date | None = None
    type: str = "synthesis"
    title: str = ""  # the user's own, which a page that is updated takes too
    joins_since: datetime | None = None  # a page that the same note has made since then is patched, not made again
    private: bool = False  # every page that it writes becomes private
    private_conflicts: list[str] = []  # ids of the vault's undecided conflicts that have a side on a private page
    decisions: list[Decision] = []


class Published(BaseModel):
    outcome: Literal["created", "updated", "unchanged"]
    page: str  # relative to the vault
    pages: list[str] = []  # that page, then those of the dossier whose index it is
    claims: list[Claim]  # the draft's claims as the page now shows them, in its order
    warnings: list[str] = []
