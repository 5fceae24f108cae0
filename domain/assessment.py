"""A statement to weigh evidence on, and the note that carries it through a run."""

import re
from textwrap import shorten
from typing import Literal, Self

from pydantic import BaseModel

FOR, AGAINST = "What supports", "What speaks against"  # how the two sub-questions start

Stance = Literal["for", "against", "related"]
# The sections of an assessment, whoever wrote it.
HEADINGS: dict[Stance, str] = {
    "for": "Evidence for",
    "against": "Evidence against",
    "related": "Related, for you to weigh",
}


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
