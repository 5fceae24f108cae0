"""Where the run goes next: pure functions of the state and the settings."""

from typing import Literal

from langgraph.types import Send

from domain.settings import Settings
from graphs import agenda
from graphs.state import State


def _action(state: State) -> str:
    return state.answer.action if state.answer else ""


def after_observe(state: State, settings: Settings) -> Literal["approval", "inquire", "expand"]:
    return "approval" if state.proposal else "inquire" if state.interview else "expand"


def after_inquire(state: State, settings: Settings) -> Literal["interview", "expand"]:
    return "interview" if state.asking else "expand"


def after_interview(state: State, settings: Settings) -> Literal["finish", "inquire", "expand"]:
    return "finish" if state.outcome else "inquire" if _action(state) == "answer" else "expand"


def after_approval(state: State, settings: Settings) -> Literal["finish", "revise", "report_unchanged", "begin"]:
    if _action(state) != "approve":
        return "finish" if state.outcome else "revise"
    return "report_unchanged" if state.repeat else "begin"


def after_report_unchanged(state: State, settings: Settings) -> Literal["finish", "begin"]:
    return "finish" if state.outcome else "begin"


def after_scope(state: State, settings: Settings) -> Literal["decide", "worker", "replan"] | list[Send]:
    if len(state.batch) < 2:
        return "decide" if state.batch else "replan"
    # A worker's own round comes first in its batch; it sees the others as still under way.
    plain = state.model_dump(mode="json")
    return [Send("worker", plain | {"batch": sorted(state.batch, key=own.__ne__)}) for own in state.batch]


def after_measure(state: State, settings: Settings) -> Literal["escalation", "scope"]:
    return "escalation" if state.readings[-1].state == "escalation" else "scope"


def after_escalation(state: State, settings: Settings) -> Literal["finish", "revise", "scope"]:
    return "finish" if state.outcome else "revise" if _action(state) == "modify" else "scope"


def after_replan(state: State, settings: Settings) -> Literal["scope", "write"]:
    return "scope" if not state.stopped and agenda.open_questions(state, settings) else "write"


def after_write(state: State, settings: Settings) -> Literal["grade", "report_nothing"]:
    return "grade" if state.drafted else "report_nothing"


def after_grade(state: State, settings: Settings) -> Literal["roll_back", "review", "reconcile"]:
    assert state.grade is not None
    if state.grade.decision == "promote":
        return "review" if settings.review_every_page else "reconcile"
    # A held draft gets one try with the remedies that its low parts call for.
    tries = settings.max_rollbacks if state.grade.decision == "rollback" else bool(state.grade.remedies)
    return "roll_back" if state.rollbacks < min(tries, settings.max_rollbacks) and not state.stopped else "review"


def after_review(state: State, settings: Settings) -> Literal["finish", "dig_deeper", "reconcile"]:
    return "finish" if state.outcome else "dig_deeper" if _action(state) == "more" else "reconcile"


def after_conflicts(state: State, settings: Settings) -> Literal["finish", "conflict", "publish"]:
    return "finish" if state.outcome else "conflict" if None in state.conflicts.values() else "publish"
