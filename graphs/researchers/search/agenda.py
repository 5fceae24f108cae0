"""Search's state, and the pure rules that say which questions get another round."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Annotated

from domain.plan import Question
from domain.settings import Settings
from domain.source import Phase
from domain.task import Strategy
from domain.trace import Round
from graphs.state import ResearchState, merge_dicts
from quality.budget import get_rounds_per_question

# How each round of a question words its web search, and which kind of source it favours.
_TRIES: tuple[tuple[Strategy, Phase], ...] = (
    ("direct", "survey"),
    ("reword", "extract"),
    ("lateral", "verify"),
    ("community", "diversify"),
    ("negative", "verify"),
)


class SearchState(ResearchState):
    rounds: Annotated[dict[str, Round], merge_dicts] = {}  # the finished ones, by number
    batch: list[Round] = []  # those under way
    extra_rounds: int = 0  # beyond the plan's budget, for what the user asked later
    reopened: dict[str, int] = {}  # by question id, the number of rounds that it must reach
    remarks_seen: int = 0  # how many of the reviewer's remarks have been followed

    @property
    def rounds_left(self) -> int:
        return self.brief.plan.rounds + self.extra_rounds - len(self.rounds)

    def list_rounds(self, question: Question) -> list[Round]:
        """Return a question's finished rounds in order. One that the user has reworded starts with none."""
        asked = (question.id, question.text)
        same = (past for past in self.rounds.values() if (past.question.id, past.question.text) == asked)
        return sorted(same, key=lambda past: past.number)

    def list_found(self, question: Question) -> list[str]:
        """Return the ids of the claims that were found for a question."""
        return [name for past in self.list_rounds(question) for name in past.accepted]

    def is_answered(self, question: Question) -> bool:
        return bool(self.list_found(question)) and any(past.answered for past in self.list_rounds(question))


def _has_plateaued(rounds: Sequence[Round], settings: Settings) -> bool:
    """Whether too many rounds in a row found nothing new. A repeat of the last search results counts as one more."""
    stale = sum(1 for _ in takewhile(lambda past: not past.accepted, reversed(rounds)))
    latest, before = set(rounds[-1].addresses), {address for past in rounds[-2:-1] for address in past.addresses}
    is_same = bool(latest) and len(latest & before) / len(latest) >= settings.plateau_overlap
    return stale + is_same > settings.plateau_rounds


def _is_open(state: SearchState, question: Question, settings: Settings) -> bool:
    rounds = state.list_rounds(question)
    if len(rounds) < state.reopened.get(question.id, 1):
        return True
    if any(past.answered or past.step.tool == "stop" for past in rounds) or _has_plateaued(rounds, settings):
        return False
    return len(rounds) < get_rounds_per_question(state.brief.plan.depth, settings)


def list_open_questions(state: SearchState, settings: Settings) -> list[Question]:
    """Return the questions that need a round and wait for no other question, the least researched first."""
    pending = [question for question in state.brief.plan.questions if _is_open(state, question, settings)]
    waiting_for = {question.id for question in pending}
    ready = [question for question in pending if waiting_for.isdisjoint(question.depends_on)]
    return sorted(ready, key=lambda question: len(state.list_rounds(question)))


def plan_round(state: SearchState, question: Question, number: int) -> Round:
    strategy, phase = _TRIES[len(state.list_rounds(question)) % len(_TRIES)]
    return Round(number=number, question=question, strategy=strategy, phase=phase)
