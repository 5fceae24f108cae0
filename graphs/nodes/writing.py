"""Write the draft, grade it, and investigate again when it falls short."""

from domain.claim import Claim
from domain.page import Draft
from domain.plan import Question
from graphs import agenda, grading, known
from graphs.corroboration import corroborate
from graphs.findings import findings, load_draft, save_draft
from graphs.nodes.steering import grown
from graphs.state import State, Update
from graphs.vetting import Vetting, vet_labels, vet_statements
from graphs.workbench import Workbench
from quality.anomalies import Anomaly, anomalies
from quality.gate import judge


def _aims(state: State) -> list[str]:
    return [state.idea.prose, state.plan.direction or state.plan.title]


def _users_words(state: State, bench: Workbench) -> str:
    """What the user wrote or saw and approved. A plan approved unseen is only the analyst's word."""
    said = [state.idea.text, *(turn.answer for turn in state.exchanges), *bench.vault.tags()]
    said += [question.text for question in state.plan.questions if agenda.is_added(question, "t")]
    if state.modified or not state.auto_approve:
        said += [
            state.plan.title,
            *state.plan.tags,
            *(q.text for q in state.plan.questions if not agenda.is_added(q, "r")),
        ]
    return "\n".join(said)


def _unanswered(state: State) -> list[Question]:
    """A re-planned sub-question is only a second try at another, and no gap of its own."""
    return [q for q in state.plan.questions if not state.found_for(q) and not agenda.is_added(q, "r")]


def _notices(state: State) -> list[str]:
    notices = [f"This page is partial: the research stopped because {state.stopped}."] if state.stopped else []
    return notices + ["The findings drifted from the plan, and you chose to continue."] * state.drift_accepted


def still_on_page(state: State, bench: Workbench) -> list[Claim]:
    """What the page to be updated says, as far as its sources still say it."""
    page = known.open_page(bench, state.plan.updates)
    claims = bench.vault.vouched(page) if page else []
    today = known.todays_versions(state, bench, claims)
    return [claim for claim in claims if not known.has_vanished(claim, today)]


def write(state: State, bench: Workbench) -> Update:
    found, plan = findings(state, bench), state.plan
    draft = bench.analyst.write(state.idea, plan, found) if found else Draft(title=plan.title)
    draft, vetting = vet_statements(bench, draft, found)
    draft = corroborate(bench, draft, found, still_on_page(state, bench))
    unanswered = _unanswered(state) if draft.claims() else plan.questions
    draft.title, draft.tags, draft.notices = plan.title, plan.tags, draft.notices + _notices(state)
    draft.gaps = list(dict.fromkeys([*(question.text for question in unanswered), *draft.gaps]))
    if draft.claims():
        draft = vet_labels(bench, draft, _users_words(state, bench))
    bench.journal.save("draft", "vetting", vetting.model_dump())
    save_draft(bench, draft)
    return {"drafted": bool(draft.claims())}


def _anomalies_in(state: State, bench: Workbench, claims: list[Claim]) -> list[Anomaly]:
    printed = {(claim.supports, claim.id) for claim in claims}
    found = (found for q in state.plan.questions for found in anomalies(state.rounds_of(q), bench.settings))
    return [anomaly for anomaly in found if any((anomaly.question, name) in printed for name in anomaly.claims)]


def _vanished(state: State, bench: Workbench, claims: list[Claim]) -> list[Claim]:
    today = known.todays_versions(state, bench, claims)
    return [claim for claim in claims if known.has_vanished(claim, today)]


def grade(state: State, bench: Workbench) -> Update:
    """The gate judges what this run adds; the page's own score covers all that it will hold."""
    claims, plan = load_draft(bench).claims(), state.plan
    vetting = Vetting.model_validate(bench.journal.load("draft", "vetting"))
    unchanged = 1 - len(_vanished(state, bench, claims)) / len(claims)
    coverage = 1 - len(_unanswered(state)) / len(plan.questions)
    scores, lead = grading.measure_draft(bench, plan, claims, _aims(state), vetting, unchanged, coverage)
    whole, drop = scores, 0.0
    if page := known.open_page(bench, plan.updates):
        merged = list({claim.id: claim for claim in (*still_on_page(state, bench), *claims)}.values())
        whole, _ = grading.measure_draft(bench, plan, merged, _aims(state), vetting, unchanged, coverage)
        drop = (page.scores.coherence or 0.0) - (1.0 if whole.coherence is None else whole.coherence)
    result = judge(scores, lead, _anomalies_in(state, bench, claims), drop, bench.settings)
    bench.journal.save("draft", "page scores", whole.model_dump())
    bench.journal.show(scores={"overall": scores.overall, **scores.model_dump()}, reasons=result.reasons)
    bench.journal.emit("grade", f"Quality {scores.overall:.2f}: {result.decision}", decision=result.decision)
    return {"grade": result}


def _reopened(state: State, questions: list[Question]) -> Update:
    """One more round for each, by another strategy, on top of the budget."""
    owed = {question.id: len(state.rounds_of(question)) + 1 for question in questions}
    return {"reopened": owed, "extra_rounds": state.extra_rounds + len(owed) + max(0, -agenda.rounds_left(state))}


def roll_back(state: State, bench: Workbench) -> Update:
    """Drops the findings at fault and looks again for their sub-questions. The published page is not touched."""
    assert state.grade is not None
    claims = load_draft(bench).claims()
    faulty = {name for anomaly in _anomalies_in(state, bench, claims) for name in anomaly.claims}
    faulty |= {claim.id for claim in (*grading.padding(bench, claims), *_vanished(state, bench, claims))}
    if "consensus check" in state.grade.remedies:
        faulty |= {claim.id for claim in grading.outvoted(bench, claims, _aims(state))}
    affected = [question for question in state.plan.questions if faulty & set(state.found_for(question))]
    remedies = ", ".join(state.grade.remedies) or "other queries"
    bench.journal.emit("rollback", f"Investigating again ({remedies}): {state.grade.reasons[0]}")
    again = _reopened(state, affected or state.plan.questions)
    return again | {"dropped": sorted({*state.dropped, *faulty}), "rollbacks": state.rollbacks + 1}


def dig_deeper(state: State, bench: Workbench) -> Update:
    """The reviewer asked for more: on what they name, or else on everything."""
    assert state.answer is not None
    plan = agenda.extended(state.plan, [state.answer.feedback or ""], "t")
    return {"stopped": ""} | (_reopened(state, plan.questions) if plan == state.plan else grown(state, bench, plan))
