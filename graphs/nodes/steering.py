"""Between rounds: choose the next, measure the last, and re-plan."""

from domain.claim import Claim
from domain.plan import Plan
from domain.trace import Readings, Round
from graphs import agenda
from graphs.findings import findings
from graphs.meaning import bearing, similarity
from graphs.nodes.planning import shown
from graphs.state import State, Update
from graphs.workbench import Workbench
from quality import drift
from quality.budget import rounds_each, spent


def begin(state: State, bench: Workbench) -> Update:
    """With approval, the note's own addresses may be read, if they have not been."""
    bench.library.read(state.idea.urls)
    return {"stopped": ""}


def grown(state: State, bench: Workbench, plan: Plan) -> Update:
    """The user's added sub-questions bring their own rounds."""
    added = len(plan.questions) - len(state.plan.questions)
    more = added * rounds_each(plan.depth, bench.settings) + max(0, -agenda.rounds_left(state))
    return {"proposal": shown(bench, plan), "extra_rounds": state.extra_rounds + more}


def _heed_the_user(state: State, bench: Workbench) -> Update:
    said = bench.journal.steering()
    fresh = said[state.heeded :]
    changes: Update = {"heeded": len(said)}
    if topics := [wish.topic for wish in fresh if wish.topic]:
        changes |= grown(state, bench, agenda.extended(state.plan, topics, "t"))
    return changes | ({"stopped": "you said that it was enough"} if any(wish.enough for wish in fresh) else {})


def _attend_to_subjects(state: State, bench: Workbench) -> Update:
    """A neglected subject gets a round at half time, or as soon as nothing else is open."""
    if 2 * len(state.rounds) < state.plan.rounds and agenda.open_questions(state, bench.settings):
        return {}
    neglected = agenda.neglected_subjects(state, (claim.text for claim in findings(state, bench)))
    findable = [subject for subject in neglected if bench.library.online or bench.library.mentions(subject)]
    plan = agenda.extended(state.plan, (f"{state.plan.title}: {subject}" for subject in findable), "s")
    if plan == state.plan:
        return {}
    exploring = bool(state.readings) and state.readings[-1].state == "exploring"
    return {"proposal": shown(bench, plan), "extra_rounds": state.extra_rounds + len(findable) * exploring}


def _limit_reached(state: State, bench: Workbench) -> str:
    seconds = sum(past.seconds for past in state.rounds.values())
    if state.rounds and (limit := spent(bench.journal.usage(), seconds, bench.settings)):
        return f"the {limit} limit was reached"
    return "the round budget was spent" if agenda.rounds_left(state) <= 0 else ""


def scope(state: State, bench: Workbench) -> Update:
    """The supervisor: opens a round for the next sub-question, or for several independent ones."""
    changes = _heed_the_user(state, bench)
    changes |= _attend_to_subjects(state.model_copy(update=changes), bench)
    state = state.model_copy(update=changes)
    questions = agenda.open_questions(state, bench.settings)
    if not questions or state.stopped:
        return changes
    if limit := _limit_reached(state, bench):
        return changes | {"stopped": limit}
    chosen = questions[: min(bench.settings.parallel_branches, agenda.rounds_left(state))]
    numbered = enumerate(chosen, len(state.rounds) + 1)
    rounds = {str(number): agenda.next_round(state, question, number, bench.settings) for number, question in numbered}
    for new in rounds.values():
        asked = new.question
        bench.journal.emit("round", f"Round {new.number}: {asked.text}", question=asked.id, text=asked.text)
    return changes | {"rounds": rounds, "batch": list(rounds)}


def _readings(state: State, bench: Workbench, found: list[Claim]) -> Readings:
    plan = state.plan
    # Against the plan as a whole: a sub-question that has strayed must not vouch for its own findings.
    aimless = [claim.model_copy(update={"supports": ""}) for claim in found]
    approved = [question.text for question in plan.questions if not agenda.is_added(question, "r")]
    bearings = bearing(bench, aimless, [plan.direction or plan.title, state.idea.prose, *approved])
    now = Readings(
        divergence=drift.divergence(bearings),
        coverage=round(drift.coverage(plan.subjects, [agenda.is_answered(state, q) for q in plan.questions], found), 3),
        credibility=drift.credibility(found),
    )
    now.state = drift.course(now, state.readings, bench.settings)
    if now.state == "escalation" and state.drift_accepted:
        now.state = "self-correcting"
    return now


def _report(bench: Workbench, past: Round, readings: Readings) -> None:
    report = past.model_dump(include={"number", "strategy", "phase", "refuted"}) | readings.model_dump()
    report |= {"question": past.question.id, "queries": past.step.queries, "new_facts": len(past.accepted)}
    bench.journal.save("report", str(past.number), report)
    message = f"Round {past.number}: {len(past.accepted)} new, coverage {readings.coverage:.0%}, {readings.state}"
    bench.journal.emit("report", message, **report)


def measure(state: State, bench: Workbench) -> Update:
    finished = [state.rounds[name] for name in state.batch]
    state = state.model_copy(update={"batch": []})
    readings = _readings(state, bench, findings(state, bench))
    for past in finished:
        _report(bench, past, readings)
    bench.journal.show(
        rounds=list(bench.journal.load_all("report").values()),
        answered=[question.id for question in state.plan.questions if state.found_for(question)],
        rejected=list(bench.journal.load_all("rejected").values()),
    )
    return {"batch": [], "readings": [*state.readings, readings]}


def _unmet_criteria(state: State, bench: Workbench, found: list[Claim]) -> list[str]:
    criteria = state.plan.criteria
    best = similarity(bench, criteria, [claim.text for claim in found]).max(axis=1, initial=0).tolist()
    unmet = [text for text, cosine in zip(criteria, best, strict=True) if drift.closeness(cosine, bench.settings) < 0.5]
    return unmet if len(unmet) > bench.settings.unmet_share * len(criteria) else []


def _shortfalls(state: State, bench: Workbench, found: list[Claim]) -> dict[str, list[str]]:
    """The reasons to re-plan, each with what it leaves wanting."""
    rounds = state.rounds.values()
    mostly_refuted = sum(r.refuted for r in rounds) > bench.settings.refuted_share * sum(
        len(r.proposed) for r in rounds
    )
    unanswered = [question.text for question in state.plan.questions if not state.found_for(question)]
    return {
        "most claims failed verification": [past.question.text for past in rounds if past.refuted and mostly_refuted],
        "gaps remain": unanswered + _unmet_criteria(state, bench, found),
    }


def replan(state: State, bench: Workbench) -> Update:
    """Each reason gets one more loop. After that, the page admits the gaps."""
    if state.stopped or _limit_reached(state, bench):
        return {}
    found = findings(state, bench)
    due = {why: gaps for why, gaps in _shortfalls(state, bench, found).items() if gaps and why not in state.replans}
    if not due:
        return {}
    gaps = list(dict.fromkeys(gap for wanting in due.values() for gap in wanting))
    proposed = bench.analyst.replan(state.idea, state.plan, found, gaps)
    plan = agenda.extended(state.plan, (question.text for question in proposed), "r")
    if plan != state.plan:
        bench.journal.emit("replan", f"Re-planning: {' and '.join(due)}", gaps=gaps)
    return {"proposal": shown(bench, plan), "replans": [*state.replans, *due]}
