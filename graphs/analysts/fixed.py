"""What the analysts share whose plan follows from their task rather than from a note's wording."""

from domain.analyst import Brief
from domain.claim import Claim
from domain.errors import InputError
from domain.note import Note, Observation
from domain.plan import Plan, Question
from graphs.analysts.encoder import EncoderAnalyst
from graphs.analysts.encoder.phrases import key_phrases


class FixedPlanAnalyst(EncoderAnalyst):
    """`expand` gives the questions as they will stand, and each has one round."""

    def observe(self, note: Note) -> Observation:
        return Observation()

    def echo(self, brief: Brief, candidates: list[Question]) -> list[Question]:
        return candidates

    def revise(self, plan: Plan, feedback: str) -> Plan:
        raise InputError("This kind of plan takes no changes in words. Edit it instead.")

    def replan(self, note: Note, plan: Plan, findings: list[Claim], gaps: list[str]) -> list[Question]:
        return []


def tags_of(text: str) -> list[str]:
    return [phrase for phrase in key_phrases(text) if len(phrase.split()) <= 3][:2]


def numbered(texts: list[str]) -> list[Question]:
    return [Question(id=f"q{number}", text=text[:2000]) for number, text in enumerate(texts, 1)]
