"""The base of the tasks whose plan follows from what they are for, and not from a note's wording."""

from domain.errors import InputError
from domain.note import Note, Observation
from domain.plan import Plan, Question
from domain.task import Background
from graphs.tasks.note.keywords import list_key_phrases
from graphs.tasks.note.task import NoteTask


class FixedPlanTask(NoteTask):
    """A task whose `expand` gives the final questions, so that there is nothing to observe or to drop."""

    def observe(self, note: Note) -> Observation:
        return Observation()

    def echo(self, background: Background, candidates: list[Question]) -> list[Question]:
        return candidates

    def revise(self, plan: Plan, feedback: str) -> Plan:
        raise InputError("This kind of plan takes no changes in words. Edit it instead.")


def suggest_tags(text: str) -> list[str]:
    return [phrase for phrase in list_key_phrases(text) if len(phrase.split()) <= 3][:2]
