"""What a proposal holds. It waits in the run store, where no search or prompt can reach it, and not in the vault."""

from datetime import UTC, datetime
from difflib import SequenceMatcher
from itertools import accumulate, chain, pairwise
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter, computed_field

from domain.claim import Evidence
from domain.proposals import Theory
from service.services import Services
from service.store.memos import Memos
from vault.changes.revisions import FileChange

CONJECTURE = "This is conjecture. The laws' evidence bears on each law alone, and does not test the theory."
OPENING, CLOSING = "⟦", "⟧"


class _Proposal(BaseModel):
    id: str
    researcher: Literal["agent", "model"]
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    status: Literal["pending", "accepted", "undone", "rejected"] = "pending"
    revision: str | None = None  # the one that accepted it, or undid that
    obstacle: str = ""  # why it can no longer be accepted


class Copied(BaseModel):
    """Words of a patch that one of its run's sources has too."""

    text: str
    source: str  # its address, or its name in the run's folders
    start: int  # in the patched file


class DiffLine(BaseModel):
    sign: Literal["+", "-", " "]
    text: str
    marks: list[tuple[int, int]] = []  # the spans that come from a source

    def parts(self) -> list[tuple[str, bool]]:
        """Split the line's text into stretches, each paired with whether it comes from a source."""
        cuts = pairwise([0, *chain(*self.marks), len(self.text)])
        return [(self.text[start:end], number % 2 == 1) for number, (start, end) in enumerate(cuts)]

    def __str__(self) -> str:
        return f"{self.sign} " + "".join(OPENING + text + CLOSING if marked else text for text, marked in self.parts())


class SkillPatch(_Proposal):
    kind: Literal["skill_patch"] = "skill_patch"
    skill: str
    reason: str
    run: str
    run_title: str
    file: FileChange
    copied: list[Copied]

    @property
    def title(self) -> str:
        return f"Patch to the skill {self.skill}"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def diff(self) -> list[DiffLine]:
        old, new = ((text or self.file.copy_of).split("\n") for text in (self.file.before, self.file.after))
        starts, lines = [0, *accumulate(len(line) + 1 for line in new)], []
        for hunk in SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(2):
            for tag, start, end, first, last in hunk:
                lines += [DiffLine(sign=" " if tag == "equal" else "-", text=text) for text in old[start:end] if text]
                lines += [self._build_added_line(new[n], starts[n]) for n in range(first, last) if tag != "equal"]
        return lines

    def _build_added_line(self, line: str, offset: int) -> DiffLine:
        spans = ((each.start - offset, each.start - offset + len(each.text)) for each in self.copied)
        marks = [(max(start, 0), min(end, len(line))) for start, end in spans if max(start, 0) < min(end, len(line))]
        return DiffLine(sign="+", text=line, marks=marks)

    def lines(self) -> list[str]:
        evidence = f"Evidence: run {self.run[:8]}, {self.run_title}"
        return [f"Why: {self.reason}", evidence, *map(str, self.diff), *self.file.notices]


class Law(BaseModel):
    id: str
    path: str
    statement: str
    scope: str
    falsified_if: list[str]
    standing: str  # what its evidence amounts to, in a sentence
    page: str | None = None  # its assessment
    quotes: dict[str, Evidence] = {}  # the first on each side, by that side's heading


class TheorySketch(_Proposal):
    kind: Literal["theory_sketch"] = "theory_sketch"
    inquiry: str
    theory: Theory
    laws: list[Law]
    notice: str = CONJECTURE

    @property
    def title(self) -> str:
        return f"Theory sketch for {self.inquiry}"

    def lines(self) -> list[str]:
        theory = self.theory
        criteria = (f"Falsified if: {criterion}" for criterion in theory.falsified_if)
        laws = (f"Unifies {law.id}: {law.statement} {law.standing} {law.page or ''}".rstrip() for law in self.laws)
        return [theory.statement, self.notice, theory.explanation, f"Scope: {theory.scope}", *criteria, *laws]


Proposal = Annotated[SkillPatch | TheorySketch, Field(discriminator="kind")]
_STORED: TypeAdapter[Proposal] = TypeAdapter(Proposal)


def load_proposals(services: Services) -> list[Proposal]:
    """Return all stored proposals, oldest first."""
    found = map(_STORED.validate_python, Memos(services.database, "proposal").all().values())
    return sorted(found, key=lambda proposal: proposal.created)


def save_proposal(services: Services, proposal: Proposal) -> None:
    """Save the proposal in the run store. Whether it is accepted is read from the vault's history instead."""
    fields = proposal.model_dump(mode="json", exclude={"diff", "revision", "obstacle"})
    Memos(services.database, "proposal").put(proposal.id, fields)
