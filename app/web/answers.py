"""The form of a pause, as the answer that it stands for."""

from itertools import zip_longest

from pydantic import BaseModel

from app.runs.view import Run
from domain.run import Answer, Json

_GOING_ON = ("approve", "continue", "modify")


class PauseForm(BaseModel):
    pause_id: str
    action: str
    feedback: str = ""
    from_inbox: bool = False
    # The plan editor's fields. The three lists of a question are parallel.
    editing: bool = False
    title: str = ""
    direction: str = ""
    question_id: list[str] = []
    question_text: list[str] = []
    question_after: list[str] = []
    tags: str = ""
    sources: list[str] = []
    depth: str = ""
    rounds: str = ""
    criteria: str = ""
    assumptions: str = ""
    updates: str = ""
    skill: str = ""

    def plan(self) -> Json:
        """The fields as they were typed, valid or not; empty when the form had no editor."""
        if not self.editing:
            return {}
        return self.model_dump(include={"title", "direction", "sources", "depth", "rounds"}) | {
            "questions": self._questions(),
            "tags": _filled(self.tags.split(",")),
            "criteria": _filled(self.criteria.splitlines()),
            "assumptions": _filled(self.assumptions.splitlines()),
            "updates": self.updates or None,
            "skill": self.skill.strip() or None,
        }

    def _questions(self) -> list[Json]:
        """An emptied question is removed, and nothing waits for it any more."""
        rows = list(zip_longest(self.question_id, self.question_text, self.question_after, fillvalue=""))
        removed = {name for name, text, _ in rows if not text.strip()}
        return [
            {
                "id": name,
                "text": text,
                "depends_on": [each for each in after.replace(",", " ").split() if each not in removed],
            }
            for name, text, after in rows
            if text.strip()
        ]

    def answer(self, run: Run) -> Answer:
        """Whichever button sent an edited plan, it is a change to look at again: never lost, and never approved."""
        if self.editing and self.action in _GOING_ON and run.plan:
            is_changed = run.plan.edited(self.plan()) != run.plan
            if is_changed or self.feedback.strip() or self.action == "modify":
                return Answer(action="modify", plan=self.plan(), feedback=self.feedback)
        return Answer(action=self.action, feedback=self.feedback)


def _filled(parts: list[str]) -> list[str]:
    return [part.strip() for part in parts if part.strip()]
