"""The pauses. A paused node runs again from its top, so these only read, ask and record the answer."""

from langgraph.types import interrupt

from domain.note import Exchange
from domain.run import ACTIONS, Answer, Json, Pause, PauseKind, Proposing
from graphs.findings import CONFLICTS, load_draft, required
from graphs.nodes.experiments import proposed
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


def _recorded(answer: Answer, **more: object) -> Update:
    ending = {"abort": "aborted", "reject": "rejected"}.get(answer.action)
    return {"answer": answer, "outcome": ending, **more}


def interview(state: State, bench: Workbench) -> Update:
    answer = _ask("interview", " ".join(state.asking), {"questions": state.asking})
    said = [Exchange(questions=state.asking, answer=answer.feedback or "")] if answer.action == "answer" else []
    return _recorded(answer, exchanges=state.exchanges + said)


def approval(state: State, bench: Workbench) -> Update:
    if state.auto_approve and not state.modified:
        return _recorded(Answer(action="approve"))
    new = f"a dossier of an index and {len(state.plan.pages)} pages" if state.plan.pages else "a new page"
    aim = f"update {state.plan.updates}" if state.plan.updates else f"create {new}"
    message = f"{state.objection} Approve this plan? It will {aim}.".strip()
    return _recorded(_ask("plan", message, {}))


def research(state: State, bench: Workbench) -> Update:
    details = {
        "brief": state.briefing,
        "problems": [problem.model_dump() for problem in state.problems],
        "draft": state.draft,
        "experiment": state.result,
    }
    news = "The experiment is over." if state.result else state.rejection or "The plan is approved."
    news = "The draft came back with errors or doubts." if state.problems else news
    answer = _ask("research", f"{news} The run waits for your assistant's draft.", details)
    return proposed(state, bench, answer.proposal) if isinstance(answer, Proposing) else _recorded(answer)


def experiment(state: State, bench: Workbench) -> Update:
    """No flag or setting answers this one. A rejection ends only the experiment."""
    assert state.terms is not None
    message = (
        f"Run this script{' again' * bool(state.reruns)} in the sandbox? Only you may approve it, not your assistant."
    )
    answer = _ask("experiment", message, state.terms.model_dump())
    return {"answer": answer} if answer.action == "reject" else _recorded(answer)


def escalation(state: State, bench: Workbench) -> Update:
    readings = state.readings[-1]
    message = f"The research has drifted from the plan (divergence {readings.divergence:.2f}). Continue, or change it?"
    answer = _ask("escalation", message, {"readings": readings.model_dump()})
    return _recorded(answer, drift_accepted=answer.action == "continue")


def review(state: State, bench: Workbench) -> Update:
    assert state.grade is not None
    reasons = state.grade.reasons or ["Every page waits for your acceptance (review_every_page)."]
    details = {
        "draft": bench.vault.preview(load_draft(bench)),
        "scores": state.grade.show_scores(),
        "reasons": reasons,
    }
    return _recorded(_ask("review", f"The draft waits for your review. {reasons[0]}", details))


def conflict(state: State, bench: Workbench) -> Update:
    name = next(name for name, choice in state.conflicts.items() if choice is None)
    found = required(bench, CONFLICTS[name])
    whose = "your note and a source" if found.old.claim is None else "two statements"
    message = f"Possible conflict between {whose}. Which should stand?"
    answer = _ask("conflict", message, found.model_dump(mode="json", include={"id", "old", "new", "reason"}))
    return _recorded(answer, conflicts=state.conflicts | ({} if answer.action == "abort" else {name: answer.action}))
