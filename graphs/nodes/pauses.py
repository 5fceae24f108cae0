"""The parent graph's pauses. A paused node runs again from its top, so these only read, ask and record the answer."""

from langgraph.types import interrupt

from domain.actors import Decision
from domain.note import Exchange
from domain.run import ACTIONS, Answer, Json, Pause, PauseKind, Proposing
from graphs import handouts
from graphs.context import RunContext
from graphs.findings import CONFLICTS, VETTING, load_draft, load_required
from graphs.searches import describe_searches
from graphs.state import Brief, ResearchState, State, Update


def ask_user(kind: PauseKind, message: str, details: Json) -> Answer:
    """Pause the run, and return the first answer whose action this kind of pause offers."""
    pause = Pause(kind=kind, message=message, details=details, actions=ACTIONS[kind]).model_dump(mode="json")
    while True:
        # The run service checks answers first. Studio does not, and there a bare word is the natural reply.
        reply = interrupt(pause)
        reply = {"action": reply} if isinstance(reply, str) else reply
        if kind == "research" and isinstance(reply, dict) and "proposal" in reply:
            return Proposing.model_validate(reply)
        if isinstance(reply, dict) and reply.get("action") in ACTIONS[kind]:
            return Answer.model_validate(reply)


def record_answer(state: State, run: RunContext, pause: PauseKind, answer: Answer) -> Update:
    """Return the parent's update that stores an answer and who gave it, and that ends the run if it was `abort`."""
    return _store_answer(answer) | {"decisions": _add_decision(state, run, pause, answer)}


def record_subgraph_answer(state: ResearchState, run: RunContext, pause: PauseKind, answer: Answer) -> Update:
    """Return the same update for a subgraph, which keeps the decisions in its brief."""
    decisions = _add_decision(state.brief, run, pause, answer)
    return _store_answer(answer) | {"brief": state.brief.model_copy(update={"decisions": decisions})}


def _store_answer(answer: Answer) -> Update:
    return {"answer": answer, "outcome": "aborted" if answer.action == "abort" else None}


def _add_decision(brief: Brief, run: RunContext, pause: PauseKind, answer: Answer) -> list[Decision]:
    """Return the run's decisions with this answer's, and show them to the user."""
    decisions = [*brief.decisions, Decision(pause=pause, action=answer.action, by=answer.by)]
    run.journal.show(decisions=decisions)
    return decisions


def ask_interview(state: State, run: RunContext) -> Update:
    answer = ask_user("interview", " ".join(state.asking), {"questions": state.asking})
    said = [Exchange(questions=state.asking, answer=answer.feedback or "")] if answer.action == "answer" else []
    return record_answer(state, run, "interview", answer) | {"exchanges": state.exchanges + said}


def ask_approval(state: State, run: RunContext) -> Update:
    if state.auto_approve and not state.modified:
        return record_answer(state, run, "plan", Answer(action="approve", by=state.approved_by))
    new = f"a dossier of an index and {len(state.plan.pages)} pages" if state.plan.pages else "a new page"
    aim = f"update {state.plan.updates}" if state.plan.updates else f"create {new}"
    aim += ", and keep it private" if state.is_private else ""
    message = f"{state.objection} Approve this plan? It will {aim}.".strip()
    details: Json = {"searches": searches} if (searches := describe_searches(state, run)) else {}
    if state.kind == "factcheck":
        details["addresses"] = addresses = state.plan.questions[0].documents
        message = f"Approve this check? {'It fetches the listed addresses, and' if addresses else 'It'} writes no page."
    return record_answer(state, run, "plan", ask_user("plan", message, details))


def ask_review(state: State, run: RunContext) -> Update:
    assert state.grade is not None
    draft, dropped = load_draft(run), load_required(run, VETTING).dropped
    loss = f"It drops {len(dropped)} of the page's statements that are your own words, or facts that are not outdated."
    reasons = [loss] if dropped else []
    reasons = reasons + state.grade.reasons or ["Every page waits for your acceptance (review_every_page)."]
    details: Json = {"draft": run.vault.preview(draft), "scores": state.grade.show_scores(), "reasons": reasons}
    if (given := handouts.join_given(handouts.load_handout(run, state.plan), state.plan)).claims():
        details |= {"diff": handouts.compare_drafts(given, draft), "dropped": dropped}
    answer = ask_user("review", f"The draft waits for your review. {reasons[0]}", details)
    changes = record_answer(state, run, "review", answer)
    if answer.action == "more":
        return changes | {"remarks": [*state.remarks, answer.feedback or ""], "stopped": "", "keeps": None}
    return changes | {"outcome": "rejected"} if answer.action == "reject" else changes


def ask_conflict(state: State, run: RunContext) -> Update:
    name = next(name for name, choice in state.conflicts.items() if choice is None)
    found = load_required(run, CONFLICTS[name])
    whose = "your note and a source" if found.old.claim is None else "two statements"
    message = f"Possible conflict between {whose}. Which should stand?"
    answer = ask_user("conflict", message, found.model_dump(mode="json", include={"id", "old", "new", "reason"}))
    run.journal.save(CONFLICTS[name], found.model_copy(update={"chosen_by": answer.by}))
    choices = state.conflicts | ({} if answer.action == "abort" else {name: answer.action})
    return record_answer(state, run, "conflict", answer) | {"conflicts": choices}
