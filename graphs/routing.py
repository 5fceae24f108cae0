"""Where the parent graph goes after each node: pure functions of the state and the settings."""

from typing import Literal

from domain.page import Researcher
from domain.settings import Settings
from graphs.builder import END, End
from graphs.state import State

Subgraph = Literal["assistant", "model", "search"]
_SUBGRAPHS: dict[Researcher, Subgraph] = {"agent": "assistant", "model": "model", "encoders": "search"}


def _is_answer(state: State, action: str) -> bool:
    return state.answer is not None and state.answer.action == action


def route_observe(state: State, settings: Settings) -> Literal["interview", "expand", "synthesize"]:
    if state.proposal:
        return "synthesize"
    return "interview" if state.asking else "expand"


def route_interview(state: State, settings: Settings) -> Literal["observe", "expand"] | End:
    if state.outcome:
        return END
    return "observe" if _is_answer(state, "answer") else "expand"


def route_synthesize(state: State, settings: Settings) -> Literal["approval", "rerun"]:
    return "rerun" if state.reruns else "approval"  # a rerun asks about each script instead


def route_approval(state: State, settings: Settings) -> Literal["research", "synthesize"] | End:
    if state.outcome:
        return END
    return "research" if _is_answer(state, "approve") else "synthesize"


def choose_researcher(state: State, settings: Settings) -> Subgraph | Literal["grade"] | End:
    """Return the subgraph that researches. A run that keeps an earlier answer has its draft already, and needs none."""
    if state.outcome:
        return END
    if state.kind == "factcheck" and state.stopped:
        return "search"
    return "grade" if state.keeps else _SUBGRAPHS[state.researcher_given(settings.model)]


def route_assistant(state: State, settings: Settings) -> Literal["check"] | End:
    return END if state.outcome else "check"


def route_model(state: State, settings: Settings) -> Literal["check", "synthesize"] | End:
    if state.outcome:
        return END
    return "synthesize" if _is_answer(state, "modify") else "check"  # the user may change the plan after drift


def route_check(state: State, settings: Settings) -> Literal["research", "grade", "publish"] | End:
    if state.outcome:
        return END
    if state.returned or state.kind == "factcheck":  # whose next part is due
        return "research"
    return "grade" if state.has_claims and not state.answer_only else "publish"


def route_grade(state: State, settings: Settings) -> Literal["research", "review", "reconcile"]:
    if state.has_new_topic:
        return "research"
    assert state.grade is not None
    waits = state.grade.decision == "hold" or state.grade.drops_facts or settings.review_every_page
    return "review" if waits else "reconcile"


def route_review(state: State, settings: Settings) -> Literal["research", "reconcile"] | End:
    if state.outcome:
        return END
    return "research" if _is_answer(state, "more") else "reconcile"


def route_reconcile(state: State, settings: Settings) -> Literal["conflict", "publish"]:
    return "conflict" if None in state.conflicts.values() else "publish"


def route_conflict(state: State, settings: Settings) -> Literal["conflict", "publish"] | End:
    return END if state.outcome else route_reconcile(state, settings)
