"""A skill: the user's way of planning one kind of note. It has no field that reaches verification."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from domain.note import Intent
from domain.plan import Line, Lines, Plan
from domain.source import PROVIDERS
from domain.text import words


def _validate_provider(name: str) -> str:
    if name.lower() not in PROVIDERS:
        raise ValueError(f"{name!r} is no search provider; choose among {', '.join(PROVIDERS)}")
    return name.lower()


def _wrap_in_list(value: object) -> object:
    return value if isinstance(value, list) else [value] if value else []


Sentences = Annotated[list[Line], BeforeValidator(_wrap_in_list)]  # unlike `Lines`, never split at commas


class Skill(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(pattern=r"^\w[\w -]*$")
    description: Line = ""
    when: Lines = Field(min_length=1)  # phrases, of which a note must hold one
    sources: Annotated[Lines, AfterValidator(lambda names: list(map(_validate_provider, names)))] = []
    shape: Annotated[Intent | None, BeforeValidator(lambda shape: str(shape).lower() if shape else None)] = None
    questions: Sentences = Field(default=[], max_length=10)
    dossier: bool = False  # its notes get several linked pages
    guidance: str = ""
    path: str | None = None  # in the vault; a shipped skill has none

    def fit(self, note: str) -> int:
        """Return the length in words of the skill's longest `when` phrase that the note holds, or 0."""
        said = f" {' '.join(words(note))} "
        return max((len(own) for own in map(words, self.when) if f" {' '.join(own)} " in said), default=0)

    def asked(self, plan: Plan) -> list[str]:
        return [question.replace("{subject}", plan.title) for question in self.questions if question]

    def narrowed(self, sources: Sequence[str]) -> list[str]:
        """Return the sources with only the search providers that the skill prefers, if any of those is among them."""
        if not set(self.sources) & set(sources):
            return list(sources)
        return [source for source in sources if source in self.sources or source not in PROVIDERS]

    def applied_to(self, plan: Plan) -> Plan:
        had = [question.text for question in plan.questions]
        questions = [*plan.model_dump()["questions"], *(text for text in self.asked(plan) if text not in had)]
        changes = {"skill": self.name, "intent": self.shape or plan.intent, "sources": self.narrowed(plan.sources)}
        return plan.edited(changes | {"questions": questions[:100]})

    def taken_from(self, plan: Plan) -> Plan:
        """Return the plan without the questions that this skill added, unless others now build on them."""
        needed = {name for question in plan.questions for name in question.depends_on}
        kept = [each for each in plan.questions if each.text not in self.asked(plan) or each.id in needed]
        return plan.model_copy(update={"questions": kept or plan.questions})


def fitting(skills: Iterable[Skill], note: str) -> Skill | None:
    """Return the skill that fits the note best, the user's own before a shipped one. A tie or no fit gives None."""
    ranked = [((fit, bool(skill.path)), skill) for skill in skills if (fit := skill.fit(note))]
    best = [skill for rank, skill in ranked if rank == max(rank for rank, _ in ranked)]
    return best[0] if len(best) == 1 else None
