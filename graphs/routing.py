"""Where the run goes next: pure functions of the state and the settings."""

from typing import Literal

from langgraph.types import Send

from domain.settings import Settings
from graphs import agenda
from graphs.state import State
from tools.model.endpoint import Endpoint

LEAST_WINDOW = 16_000  # tokens; in less, a brief, a section and a draft do not fit together


def _action(state: State) -> str:
    return state.answer.action if state.answer else ""


def _converses(state: State, settings: Settings) -> bool:
    if not settings.model or state.researcher_given(settings.model) != "model" or state.toolless or state.degraded:
        return False
    return Endpoint.of(settings.model, "SOURCEBOOK_MODEL", settings).window >= LEAST_WINDOW


def is_written(state: State, settings: Settings) -> bool:
    """Whether someone reads and writes freely, in place of the rounds of search."""
    return state.researcher == "agent" or _converses(state, settings)


def _branches(state: State, most: int) -> list[list[str]]:
    """Questions that build on each other stay together."""
    groups: list[set[str]] = []
    for question in state.plan.questions:
        linked = {question.id, *question.depends_on}
        groups = [group for group in groups if not group & linked] + [linked.union(*(g for g in groups if g & linked))]
    return [sorted(set[str]().union(*groups[start::most])) for start in range(min(most, len(groups)))]


def to_researcher(
    state: State, settings: Settings
) -> Literal["grade", "brief", "converse", "branch", "scope"] | list[Send]:
    if state.keeps:
        return "grade"
    if not _converses(state, settings):
        return "brief" if state.researcher == "agent" else "scope"
    if state.messages or len(branches := _branches(state, settings.parallel_branches)) < 2:
        return "converse"
    return [Send("branch", state.model_dump(mode="json") | {"branch": names}) for names in branches]


def _to_gate(state: State) -> Literal["grade", "report_answer", "report_nothing"]:
    return "report_nothing" if not state.drafted else "report_answer" if state.answer_only else "grade"


def after_research(state: State, settings: Settings) -> Literal["finish", "experiment", "examine"]:
    return "finish" if state.outcome else "experiment" if state.terms else "examine"


def after_experiment(state: State, settings: Settings) -> Literal["finish", "conduct"]:
    return "finish" if state.outcome else "conduct"


def after_conduct(state: State, settings: Settings) -> Literal["measure_again", "research", "think", "scope"]:
    if state.reruns:
        return "measure_again"
    return "research" if state.researcher == "agent" else "think" if _converses(state, settings) else "scope"


def after_measure_again(state: State, settings: Settings) -> Literal["finish", "experiment"]:
    return "finish" if state.outcome else "experiment"


def after_examine(state: State, settings: Settings) -> Literal["brief", "grade", "report_answer", "report_nothing"]:
    return "brief" if state.problems else _to_gate(state)


def after_think(
    state: State, settings: Settings
) -> Literal["act", "scope", "grade", "report_answer", "report_nothing"]:
    return _to_gate(state) if state.drafted else "act" if _converses(state, settings) else "scope"


def after_act(
    state: State, settings: Settings
) -> Literal["think", "experiment", "escalation", "scope", "grade", "report_answer", "report_nothing"]:
    if state.drafted or state.abstained:
        return _to_gate(state)
    if state.degraded:
        return "scope"
    if state.terms:
        return "experiment"
    return (
        "escalation"
        if state.readings and state.readings[-1].state == "escalation" and not state.drift_accepted
        else "think"
    )


def after_observe(state: State, settings: Settings) -> Literal["measure_again", "approval", "inquire", "expand"]:
    if state.reruns:
        return "measure_again"
    return "approval" if state.proposal else "inquire" if state.interview else "expand"


def after_inquire(state: State, settings: Settings) -> Literal["interview", "expand"]:
    return "interview" if state.asking else "expand"


def after_interview(state: State, settings: Settings) -> Literal["finish", "inquire", "expand"]:
    return "finish" if state.outcome else "inquire" if _action(state) == "answer" else "expand"


def after_approval(state: State, settings: Settings) -> Literal["finish", "revise", "report_unchanged", "begin"]:
    if _action(state) != "approve":
        return "finish" if state.outcome else "revise"
    return "report_unchanged" if state.repeat and not state.experiments else "begin"


def after_report_unchanged(state: State, settings: Settings) -> Literal["finish", "begin"]:
    return "finish" if state.outcome else "begin"


def after_scope(state: State, settings: Settings) -> Literal["decide", "worker", "replan"] | list[Send]:
    if len(state.batch) < 2:
        return "decide" if state.batch else "replan"
    # A worker's own round comes first in its batch; it sees the others as still under way.
    plain = state.model_dump(mode="json")
    return [Send("worker", plain | {"batch": sorted(state.batch, key=own.__ne__)}) for own in state.batch]


def after_escalation(state: State, settings: Settings) -> Literal["finish", "revise", "think", "scope"]:
    if _action(state) != "continue":
        return "finish" if state.outcome else "revise"
    return "think" if state.messages and _converses(state, settings) else "scope"


def after_replan(state: State, settings: Settings) -> Literal["scope", "write"]:
    return "scope" if not state.stopped and agenda.open_questions(state, settings) else "write"


def after_write(state: State, settings: Settings) -> Literal["grade", "report_answer", "report_nothing"]:
    return _to_gate(state)


def after_grade(state: State, settings: Settings) -> Literal["dig_deeper", "review", "reconcile"]:
    if state.grade is None:  # the user has added a topic meanwhile
        return "dig_deeper"
    return "reconcile" if state.grade.decision == "promote" and not settings.review_every_page else "review"


def after_review(state: State, settings: Settings) -> Literal["finish", "dig_deeper", "reconcile"]:
    return "finish" if state.outcome else "dig_deeper" if _action(state) == "more" else "reconcile"


def after_conflicts(state: State, settings: Settings) -> Literal["finish", "conflict", "publish"]:
    return "finish" if state.outcome else "conflict" if None in state.conflicts.values() else "publish"
