"""Between rounds: choose the next, and measure the last."""

from statistics import fmean

from domain.claim import Claim
from domain.plan import Plan
from domain.records import Table
from domain.trace import Course, Readings, Round, RoundReport
from graphs import agenda
from graphs.findings import REJECTED, findings
from graphs.grading import rate_relevance
from graphs.nodes.planning import go_online, shown
from graphs.state import State, Update
from graphs.user_steering import apply_steering
from graphs.workbench import Workbench
from quality import drift
from quality.budget import rounds_each, spent

_REPORTS = Table("report", RoundReport)


def begin(state: State, bench: Workbench) -> Update:
    return go_online(state, bench) | {"stopped": ""}


def grown(state: State, bench: Workbench, plan: Plan) -> Update:
    """The user's added sub-questions bring their own rounds."""
    added = len(plan.questions) - len(state.plan.questions)
    more = added * rounds_each(plan.depth, bench.settings) + max(0, -agenda.rounds_left(state))
    return {"proposal": shown(bench, plan), "extra_rounds": state.extra_rounds + more}


def _limit_reached(state: State, bench: Workbench) -> str:
    seconds = sum(past.seconds for past in state.rounds.values())
    if state.rounds and (limit := spent(bench.journal.usage(), seconds, bench.settings)):
        return f"the {limit} limit was reached"
    return "the round budget was spent" if agenda.rounds_left(state) <= 0 else ""


def scope(state: State, bench: Workbench) -> Update:
    """The supervisor: opens a round for the next sub-question, or for several independent ones."""
    changes, topics = apply_steering(state, bench)
    if topics:
        changes |= grown(state, bench, agenda.extended(state.plan, topics))
    state = state.model_copy(update=changes)
    questions = agenda.open_questions(state, bench.settings)
    if not questions or state.stopped:
        return changes
    if limit := _limit_reached(state, bench):
        return changes | {"stopped": limit}
    chosen = questions[: min(bench.settings.parallel_branches, agenda.rounds_left(state))]
    numbered = enumerate(chosen, len(state.rounds) + 1)
    rounds = {str(number): agenda.next_round(state, question, number) for number, question in numbered}
    for new in rounds.values():
        asked = new.question
        bench.journal.emit("round", f"Round {new.number}: {asked.text}", question=asked.id, text=asked.text)
    return changes | {"rounds": rounds, "batch": list(rounds)}


def _readings(state: State, bench: Workbench, found: list[Claim]) -> Readings:
    """These only inform the user. Search asks nothing but the plan's own questions, so it never pauses for drift."""
    plan = state.plan
    aims = [plan.direction or plan.title, state.idea.prose, *(question.text for question in plan.questions)]
    course: Course = "exploring" if agenda.open_questions(state, bench.settings) else "converging"
    return Readings(
        divergence=drift.divergence(rate_relevance(bench, found, aims)),
        coverage=round(fmean(agenda.is_answered(state, question) for question in plan.questions), 3),
        credibility=drift.credibility(found),
        state=course,
    )


def _report(bench: Workbench, past: Round, readings: Readings) -> None:
    report = RoundReport(
        number=past.number,
        question=past.question.id,
        strategy=past.strategy,
        phase=past.phase,
        queries=past.step.queries,
        new_facts=len(past.accepted),
        refuted=past.refuted,
        **dict(readings),
    )
    bench.journal.save(_REPORTS[str(past.number)], report)
    message = f"Round {past.number}: {len(past.accepted)} new, coverage {readings.coverage:.0%}"
    bench.journal.emit("report", message, **report.model_dump())


def measure(state: State, bench: Workbench) -> Update:
    finished = [state.rounds[name] for name in state.batch]
    state = state.model_copy(update={"batch": []})
    readings = _readings(state, bench, findings(state, bench))
    for past in finished:
        _report(bench, past, readings)
    bench.journal.show(
        rounds=list(bench.journal.load_all(_REPORTS).values()),
        answered=[question.id for question in state.plan.questions if state.found_for(question)],
        rejected=list(bench.journal.load_all(REJECTED).values()),
    )
    return {"batch": [], "readings": [*state.readings, readings]}


def replan(state: State, bench: Workbench) -> Update:
    """The way out of the loop, under the name that checkpoints know. Search has no other questions to propose."""
    return {}
