"""A statement to weigh evidence on, the note that carries it through a run, and the sides of its page."""

import re
from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Literal, Self

from pydantic import BaseModel

from domain.claim import Claim
from domain.page import Draft, Section
from domain.text import words

FOR, AGAINST = "What supports", "What speaks against"  # how the two sub-questions start

Stance = Literal["for", "against", "related"]
# The sections of an assessment, whoever wrote it.
HEADINGS: dict[Stance, str] = {
    "for": "Evidence for",
    "against": "Evidence against",
    "related": "Related, for you to weigh",
}


def find_side(section: Section) -> Stance | None:
    """Return the side that a section's heading names, or that of the section which it stands in."""
    return next(
        (side for side, name in HEADINGS.items() if words(name) == words(section.parent or section.heading)), None
    )


def sort_claims(page: Draft) -> dict[Stance, list[Claim]]:
    """Return the cited claims on each side. Those under any other heading count as related."""
    sides: dict[Stance, list[Claim]] = {side: [] for side in HEADINGS}
    for section in page.sections:
        claims = (claim for block in section.blocks for claim in block.all_claims())
        sides[find_side(section) or "related"] += [claim for claim in claims if claim.evidence and not claim.is_own]
    return sides


def describe_sides(sides: Mapping[Stance, Sequence[Claim]]) -> str:
    return f"{len(sides['for'])} for, {len(sides['against'])} against, {len(sides['related'])} undecided"


def is_same_statement(a: str, b: str) -> bool:
    """Whether two statements differ only in case, spacing or the closing stop."""
    return a.casefold().rstrip(".!。 ").split() == b.casefold().rstrip(".!。 ").split()


class Thesis(BaseModel):
    statement: str
    scope: str = ""
    falsified_if: list[str] = []

    def as_note(self) -> str:
        lines = [f"Assess: {self.statement}", *([f"Scope: {self.scope}"] if self.scope else [])]
        return "\n".join(lines + [f"Falsified if: {criterion}" for criterion in self.falsified_if])

    @classmethod
    def from_note(cls, text: str) -> Self:
        """Parse a thesis from a note that `as_note` wrote. Earlier runs' notes, after a blank line, are ignored."""
        latest = text.partition("\n\n")[0]
        return cls(
            statement=latest.partition("\n")[0].removeprefix("Assess: "),
            scope=" ".join(re.findall(r"(?m)^Scope: (.*)", latest)),
            falsified_if=re.findall(r"(?m)^Falsified if: (.*)", latest),
        )

    @property
    def short(self) -> str:
        """The statement cut to 80 characters, between words where it has spaces."""
        return (shorten(self.statement, 80, placeholder="") or self.statement[:80]).rstrip(".?!")

    @property
    def direction(self) -> str:
        """The instruction for research: the statement to weigh, and what would falsify it."""
        return " Falsified if: ".join([f"Look for evidence for and against: {self.statement}", *self.falsified_if])

    def question(self, side: str) -> str:
        return f"{side} “{self.statement.rstrip('.')}”?"
