"""What goes back to a draft's writer, and how far the draft answers the plan."""

from typing import Literal

from pydantic import BaseModel

WHOLE_PAGE = "The page as a whole"  # the text of a problem that lies in no one statement


class Problem(BaseModel):
    """A fault in a draft. An error must be mended; a second reader's doubt is shown once, and the writer decides."""

    text: str
    kind: Literal["error", "doubt"]
    reason: str
    passage: str = ""  # the one that shows what a doubt is about
    seen: bool = False

    def as_text(self) -> str:
        passage = f"\n  Passage: {self.passage}" if self.passage else ""
        return f"- {self.kind}: “{self.text}”\n  {self.reason}{passage}"


class Coverage(BaseModel):
    question: str  # its id
    status: Literal["answered", "partial", "open"]


class Feedback(BaseModel):
    problems: list[Problem]
    notes: list[str] = []  # how the page will differ from the draft, where nothing needs mending
    coverage: list[Coverage] = []
    words: int = 0

    @property
    def is_clear(self) -> bool:
        return all(problem.seen for problem in self.problems)

    def as_text(self) -> str:
        lines = [problem.as_text() for problem in self.problems if not problem.seen] or ["No errors."]
        if seen := sum(problem.seen for problem in self.problems):
            lines.append(f"Doubts that you have seen before and stand by: {seen}.")
        return "\n".join([*lines, *self.notes, *([f"Words: {self.words}."] if self.words else [])])


class SheetPart(BaseModel):
    """One part of the second reader's sheet, which is often longer than a client shows at once."""

    text: str
    next: int | None = None  # the number of the part that follows


class Rejection(BaseModel):
    """A statement that was kept off the page."""

    text: str
    reason: str
