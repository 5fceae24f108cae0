"""Turns the submitted form of a pause into an answer for the run."""

from itertools import zip_longest

from pydantic import BaseModel

from domain.errors import InputError
from domain.run import Answer, Json
from service.runs.view import Run

_GOING_ON = ("approve", "continue", "modify")


class PauseForm(BaseModel):
    pause_id: str
    action: str
    feedback: str = ""
    draft: str = ""
    final: bool = False
    from_inbox: bool = False
    # The plan editor's fields. A question's lists are parallel, but for its ticked documents.
    editing: bool = False
    title: str = ""
    direction: str = ""
    question_id: list[str] = []
    question_text: list[str] = []
    question_after: list[str] = []
    question_page: list[str] = []
    question_added: list[str] = []
    question_document: list[str] = []  # each is the question's id, a space and the document
    struck: list[str] = []
    tags: str = ""
    sources: list[str] = []
    depth: str = ""
    rounds: str = ""
    criteria: str = ""
    assumptions: str = ""
    updates: str = ""
    skill: str = ""
    columns: str = ""
    rows: str = ""

    def plan(self) -> Json:
        """Return the plan's fields as they were typed, valid or not; empty when the form had no editor."""
        if not self.editing:
            return {}
        return self.model_dump(include={"title", "direction", "struck", "sources", "depth", "rounds"}) | {
            "questions": self._read_questions(),
            "tags": _drop_blanks(self.tags.split(",")),
            "criteria": _drop_blanks(self.criteria.splitlines()),
            "assumptions": _drop_blanks(self.assumptions.splitlines()),
            "columns": self._read_columns(),
            "rows": _drop_blanks(self.rows.splitlines()),
            "updates": self.updates or None,
            "skill": self.skill.strip() or None,
        }

    def _read_columns(self) -> list[str]:
        lines = _drop_blanks(self.columns.splitlines())
        return _drop_blanks(lines[0].split(",")) if len(lines) == 1 else lines

    def _read_questions(self) -> list[Json]:
        """Return the form's questions, without those whose text was emptied and without dependencies on those."""
        columns = (self.question_id, self.question_text, self.question_after, self.question_page, self.question_added)
        rows = list(zip_longest(*columns, fillvalue=""))
        removed = {name for name, text, *_ in rows if not text.strip()}
        return [
            {
                "id": name,
                "text": text,
                "depends_on": [each for each in after.replace(",", " ").split() if each not in removed],
                "documents": list(dict.fromkeys(_drop_blanks([*self._list_ticked(name), added]))),
                "page": page,
            }
            for name, text, after, page, added in rows
            if text.strip()
        ]

    def _list_ticked(self, question: str) -> list[str]:
        return [each.partition(" ")[2] for each in self.question_document if each.startswith(f"{question} ")]

    def answer(self, run: Run, skills: list[str]) -> Answer:
        """Return the answer that the form stands for. An edited plan becomes `modify`, so it is shown again."""
        if self.editing and self.action in _GOING_ON and run.plan:
            # The run itself would notice a wrong skill only after the form, and all else in it, had gone.
            if self.skill.strip().lower() not in ("", run.plan.skill, *skills):
                raise InputError(f"There is no skill called {self.skill}. Choose another, or none.")
            is_changed = run.plan.edited(self.plan()) != run.plan
            if is_changed or self.feedback.strip() or self.action == "modify":
                return Answer(action="modify", plan=self.plan(), feedback=self.feedback)
        if self.action == "submit":
            return Answer(action=self.action, draft=self.draft, final=self.final)
        return Answer(action=self.action, feedback=self.feedback)


def _drop_blanks(parts: list[str]) -> list[str]:
    return [part.strip() for part in parts if part.strip()]
