"""A page as data: sections hold blocks, blocks hold claims, claims hold evidence."""

import operator
from collections.abc import Iterator
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field

from domain.actors import Actor
from domain.claim import Claim

ConflictChoice = Literal["keep_old", "keep_new", "keep_both", "dismiss", "later"]
Researcher = Literal["agent", "model", "encoders"]

# Values of a page's `conclusion` property after which it is kept only as a record.
RETIRED = ("refuted", "superseded", "outdated")


class Row(BaseModel):
    label: str
    cells: list[list[Claim]]  # one list for each column; an empty one has no evidence


class Block(BaseModel):
    """The unit of merging: an `item` is a bullet, a `step` a numbered one, a `paragraph` running prose."""

    id: str = ""  # `b-…`, given on publication and never changed
    kind: Literal["item", "step", "paragraph", "table"] = "item"
    depth: int = 0  # how many list items it stands under
    number: int = 0  # of a step that goes on with an earlier list, as after a heading
    is_task: bool = False  # an item or step with a box to tick
    is_quoted: bool = False  # it stands in a block quote, such as the draft of a mail
    claims: list[Claim] = []  # code follows the sentences that introduce it
    label: str = ""  # printed in place of the source's title and heading, such as `p. 12` in reading notes
    corner: str = ""  # of a table: the heading over its row labels
    columns: list[str] = []  # the other headings
    rows: list[Row] = []

    def all_claims(self) -> list[Claim]:
        return self.claims + [claim for row in self.rows for cell in row.cells for claim in cell]


class Section(BaseModel):
    heading: str
    parent: str = ""  # of a `###` section: the heading of the `##` section that it stands in
    blocks: list[Block] = []


class Draft(BaseModel):
    """What one run has to say. All text is plain; the vault escapes it and writes the citations."""

    title: str
    tags: list[str] = []
    summary: list[Block] = []  # the answer first; its claims are not repeated below
    sections: list[Section] = []
    gaps: list[str] = []  # what was looked for and not found
    assertions: list[str] = []  # the user's own statements that no source settled
    notices: list[str] = []  # such as a spent budget, or a score that the user overruled
    researcher: Researcher | None = None  # with `encoders`, it is a reading list
    checked_by: list[str] = []  # what examined a writer's sentences
    read_by: str = ""  # the second reader, in words: "a subagent of your assistant"
    further_reading: list[str] = []  # the sections that a reading list points to
    pages: list["Draft"] = []  # of the dossier whose index this is, each with its name in the plan as its title

    @property
    def is_written(self) -> bool:
        """Whether it is a writer's prose, which only a writer may change. Format 1 did not record the researcher."""
        if self.researcher:
            return self.researcher != "encoders"
        return any(claim.wording for claim in self.claims())

    def blocks(self) -> Iterator[Block]:
        yield from self.summary
        for section in self.sections:
            yield from section.blocks
        for page in self.pages:
            yield from page.blocks()

    def all_gaps(self) -> list[str]:
        return list(dict.fromkeys(gap for page in (self, *self.pages) for gap in page.gaps))

    def alone(self) -> "Draft":
        """Return a copy of the draft without its dossier's pages."""
        return self.model_copy(update={"pages": []})

    def claims(self) -> list[Claim]:
        """Return all the draft's claims, in reading order."""
        return [claim for block in self.blocks() for claim in block.all_claims()]


class Scores(BaseModel):
    """The parts of the quality score, each from 0 to 1; `None` where a part cannot be measured."""

    coherence: float | None = None
    density: float | None = None
    faithfulness: float | None = None
    citation_quality: float | None = None
    freshness: float | None = None
    coverage: float | None = None

    def measured(self) -> dict[str, float]:
        return {name: value for name, value in self if value is not None}

    @property
    def soundness(self) -> float | None:
        """The mean of the measured scores other than coverage, or None if there are none."""
        parts = [value for name, value in self.measured().items() if name != "coverage"]
        return sum(parts) / len(parts) if parts else None

    @property
    def overall(self) -> float | None:
        """The quality score: soundness times coverage. A sound page that answers half of the plan scores half."""
        coverage = 1.0 if self.coverage is None else self.coverage
        return None if self.soundness is None else round(self.soundness * coverage, 3)


class Page(Draft):
    """The ledger of a published page."""

    id: str
    path: str  # relative to the vault
    type: str = "synthesis"
    created: datetime
    updated: datetime
    version: int = 1
    subjects: list[str] = []
    related: list[str] = []  # ids of other pages
    contents: dict[str, str] = {}  # of a dossier's index: its pages' ids by name, with none for a part that is open
    dossier: str = ""  # of a page in a dossier: the id of the index
    part: str = ""  # and its name there
    scores: Scores = Scores()
    conflict_status: Literal["detected"] | None = None
    next_review: date | None = None
    superseded: list[Claim] = []  # no longer supported by their source, or lost in a conflict


class Side(BaseModel):
    """One side of a conflict: a claim, or the note's own assertion, which has none."""

    text: str
    claim: Claim | None = None
    page: str | None = None  # id of the page that holds the claim
    sentence: str = ""  # the disputed part of the claim's statement; empty for all of it


class Conflict(BaseModel):
    id: str  # follows the two texts, in either order, so that an answer is remembered
    old: Side
    new: Side
    reason: str = ""
    status: Literal["open", "resolved", "flagged"] = "open"
    choice: ConflictChoice | None = None
    chosen_by: Actor = "user"
    private: bool = Field(default=False, exclude_if=operator.not_)  # a side's page is, so it does not spread to others
