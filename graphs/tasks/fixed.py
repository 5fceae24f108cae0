"""What the analysts share whose plan follows from their task rather than from a note's wording."""

from domain.errors import InputError
from domain.note import Note, Observation
from domain.plan import Plan, Question
from domain.task import Background
from graphs.tasks.note.keywords import key_phrases
from graphs.tasks.note.task import NoteTask


class FixedPlanTask(NoteTask):
    """`expand` gives the questions as they will stand, and each has one round."""

    def observe(self, note: Note) -> Observation:
        return Observation()

    def echo(self, background: Background, candidates: list[Question]) -> list[Question]:
        return candidates

    def revise(self, plan: Plan, feedback: str) -> Plan:
        raise InputError("This kind of plan takes no changes in words. Edit it instead.")


def tags_of(text: str) -> list[str]:
    return [phrase for phrase in key_phrases(text) if len(phrase.split()) <= 3][:2]
