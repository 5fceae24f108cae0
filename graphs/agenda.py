"""What the loop does next: pure functions of the state."""

from collections.abc import Iterable
from typing import Literal

from domain.plan import Plan, Question
from domain.settings import Settings
from domain.source import Phase
from domain.trace import Round
from graphs.state import State
from quality import plateau
from quality.budget import allot, rounds_each
from quality.concepts import discussed

# The ids of sub-questions added during a run tell why: a re-plan, a neglected subject, or the user's topic.
Addition = Literal["r", "s", "t"]


def rounds_left(state: State) -> int:
    return state.plan.rounds + state.extra_rounds - len(state.rounds)


def is_answered(state: State, question: Question) -> bool:
    return bool(state.found_for(question)) and any(past.answered for past in state.rounds_of(question))


def _phases(state: State, question: Question, settings: Settings) -> list[Phase]:
    plan = state.plan
    allotted = allot(len(plan.questions), rounds_each(plan.depth, settings), plan.rounds + state.extra_rounds)
    return allotted[plan.questions.index(question)]


def _is_owed_a_round(state: State, question: Question) -> bool:
    return len(state.rounds_of(question)) < state.reopened.get(question.id, 1)


def _is_open(state: State, question: Question, settings: Settings) -> bool:
    if _is_owed_a_round(state, question):
        return True
    rounds = state.rounds_of(question)
    if is_answered(state, question) or rounds[-1].step.tool == "stop" or plateau.exhausted(rounds, settings):
        return False
    # A converging run no longer waits for a perfect answer, but it does not leave a sub-question without any.
    if state.readings and state.readings[-1].state == "converging" and state.found_for(question):
        return False
    return len(rounds) < len(_phases(state, question, settings))


def open_questions(state: State, settings: Settings) -> list[Question]:
    """Those whose prerequisites are closed; the least researched first, then by priority."""
    pending = [question for question in state.plan.questions if _is_open(state, question, settings)]
    waiting_for = {question.id for question in pending}
    ready = [question for question in pending if waiting_for.isdisjoint(question.depends_on)]
    return sorted(ready, key=lambda question: len(state.rounds_of(question)))


def next_round(state: State, question: Question, number: int, settings: Settings) -> Round:
    rounds = state.rounds_of(question)
    drifting = bool(state.readings) and state.readings[-1].state == "self-correcting"
    must_switch = rounds and (drifting or _is_owed_a_round(state, question))
    return Round(
        number=number,
        question=question,
        strategy=plateau.escape(rounds) if must_switch else plateau.next_strategy(rounds, settings),
        phase=plateau.next_phase(rounds, _phases(state, question, settings)),
    )


def neglected_subjects(state: State, found: Iterable[str]) -> list[str]:
    """Subjects that no sub-question, query or finding has touched."""
    texts = [question.text for question in state.plan.questions]
    texts += [*found, *(query for past in state.rounds.values() for query in past.step.queries)]
    return [subject for subject in state.plan.subjects if not discussed(subject, texts)]


def is_added(question: Question, prefix: Addition) -> bool:
    return question.id.startswith(prefix) and question.id[1:].isdigit()


def extended(plan: Plan, texts: Iterable[str], prefix: Addition) -> Plan:
    questions = list(plan.questions)
    for text in texts:
        taken = {question.id for question in questions}
        name = next(name for number in range(1, len(taken) + 2) if (name := f"{prefix}{number}") not in taken)
        if text.strip() and len(questions) < 100 and all(text != question.text for question in questions):
            questions.append(Question(id=name, text=text[:2000]))
    return plan.model_copy(update={"questions": questions})
