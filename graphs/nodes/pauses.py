"""The pauses. A paused node runs again from its top, so these only read, ask and record the answer."""

from langgraph.types import interrupt

from domain.actors import Decision
from domain.note import Exchange
from domain.run import ACTIONS, Answer, Json, Pause, PauseKind, Proposing
from graphs.findings import CONFLICTS, load_draft, required
from graphs.nodes.experiments import proposed
from graphs.second_reader import SHEET
from graphs.state import State, Update
from graphs.workbench import Workbench


def _ask(kind: PauseKind, message: str, details: Json) -> Answer:
    pause = Pause(kind=kind, message=message, details=details, actions=ACTIONS[kind]).model_dump(mode="json")
    while True:
        # The run service checks answers first. Studio does not, and there a bare word is the natural reply.
        reply = interrupt(pause)
        reply = {"action": reply} if isinstance(reply, str) else reply
        if kind == "research" and isinstance(reply, dict) and "proposal" in reply:
            return Proposing.model_validate(reply)
        if isinstance(reply, dict) and reply.get("action") in ACTIONS[kind]:
            return Answer.model_validate(reply)


def _record_decision(state: State, bench: Workbench, pause: PauseKind, answer: Answer) -> Update:
    decisions = [*state.decisions, Decision(pause=pause, action=answer.action, by=answer.by)]
    bench.journal.show(decisions=decisions)
    return {"answer": answer, "decisions": decisions}


def _recorded(state: State, bench: Workbench, pause: PauseKind, answer: Answer, **more: object) -> Update:
    ending = {"abort": "aborted", "reject": "rejected"}.get(answer.action)
    return _record_decision(state, bench, pause, answer) | {"outcome": ending, **more}


def interview(state: State, bench: Workbench) -> Update:
    answer = _ask("interview", " ".join(state.asking), {"questions": state.asking})
    said = [Exchange(questions=state.asking, answer=answer.feedback or "")] if answer.action == "answer" else []
    return _recorded(state, bench, "interview", answer, exchanges=state.exchanges + said)


def approval(state: State, bench: Workbench) -> Update:
    if state.auto_approve and not state.modified:
        return _recorded(state, bench, "plan", Answer(action="approve", by=state.approved_by))
    new = f"a dossier of an index and {len(state.plan.pages)} pages" if state.plan.pages else "a new page"
    aim = f"update {state.plan.updates}" if state.plan.updates else f"create {new}"
    aim += ", and keep it private" if state.is_private else ""
    message = f"{state.objection} Approve this plan? It will {aim}.".strip()
    return _recorded(state, bench, "plan", _ask("plan", message, {}))


def research(state: State, bench: Workbench) -> Update:
    details = {
        "brief": state.briefing,
        "problems": [problem.model_dump() for problem in state.problems],
        "notes": state.notes,
        "draft": state.draft,
        "sheet": bench.journal.load(SHEET) if state.sheet_offered and not state.read_by else None,
        "experiment": state.result,
    }
    news = "The experiment is over." if state.result else state.rejection or "The plan is approved."
    news = "The draft has come back." if state.problems else news
    answer = _ask("research", f"{news} The run waits for your assistant's draft.", details)
    if isinstance(answer, Proposing):
        return proposed(state, bench, answer.proposal)
    if answer.action == "abort":
        return _recorded(state, bench, "research", answer)
    return {"answer": answer, "outcome": None}  # a draft is the researcher's work, not a decision


def experiment(state: State, bench: Workbench) -> Update:
    """No flag or setting answers this one. A rejection ends only the experiment."""
    assert state.terms is not None
    message = (
        f"Run this script{' again' * bool(state.reruns)} in the sandbox? Only you may approve it, not your assistant."
    )
    answer = _ask("experiment", message, state.terms.model_dump())
    record = _record_decision if answer.action == "reject" else _recorded
    return record(state, bench, "experiment", answer)


def escalation(state: State, bench: Workbench) -> Update:
    readings = state.readings[-1]
    message = f"The research has drifted from the plan (divergence {readings.divergence:.2f}). Continue, or change it?"
    answer = _ask("escalation", message, {"readings": readings.model_dump()})
    return _recorded(state, bench, "escalation", answer, drift_accepted=answer.action == "continue")


def review(state: State, bench: Workbench) -> Update:
    assert state.grade is not None
    reasons = state.grade.reasons or ["Every page waits for your acceptance (review_every_page)."]
    details = {
        "draft": bench.vault.preview(load_draft(bench)),
        "scores": state.grade.show_scores(),
        "reasons": reasons,
    }
    return _recorded(state, bench, "review", _ask("review", f"The draft waits for your review. {reasons[0]}", details))


def conflict(state: State, bench: Workbench) -> Update:
    name = next(name for name, choice in state.conflicts.items() if choice is None)
    found = required(bench, CONFLICTS[name])
    whose = "your note and a source" if found.old.claim is None else "two statements"
    message = f"Possible conflict between {whose}. Which should stand?"
    answer = _ask("conflict", message, found.model_dump(mode="json", include={"id", "old", "new", "reason"}))
    bench.journal.save(CONFLICTS[name], found.model_copy(update={"chosen_by": answer.by}))
    choices = state.conflicts | ({} if answer.action == "abort" else {name: answer.action})
    return _recorded(state, bench, "conflict", answer, conflicts=choices)
