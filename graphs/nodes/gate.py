"""The node `grade`, which decides whether a draft is published or held for review."""

from domain.page import Draft, Scores
from domain.table import is_not_stated
from graphs import grading, handouts
from graphs.context import RunContext
from graphs.findings import PAGE_SCORES, VETTING, load_draft, load_required
from graphs.state import State, Update
from quality.gate import Grade, grade_draft


def grade(state: State, run: RunContext) -> Update:
    """Score a written draft, and decide on it. Passages that search chose have no score, and are never held."""
    draft = load_draft(run)
    is_scored = draft.is_written and not state.checks  # the user's own document is theirs to judge
    result = _grade_written(state, run, draft) if is_scored else Grade(scores=Scores(), decision="promote")
    run.journal.save(PAGE_SCORES, result.scores)
    run.journal.show(scores=result.show_scores() or None, reasons=result.reasons)
    message = "Ready to publish" if result.decision == "promote" and not result.drops_facts else "Held for your review"
    if result.scores.overall is not None:
        message += f", with quality {result.scores.overall:.2f}"
    run.journal.emit("grade", message, decision=result.decision)
    if any(wish.topic for wish in run.journal.steering()[state.steering_seen :]):
        return {"has_new_topic": True, "grade": None, "stopped": "", "keeps": None}
    return {"has_new_topic": False, "grade": result}


def _grade_written(state: State, run: RunContext, draft: Draft) -> Grade:
    """Return the draft's grade."""
    plan, claims, vetting = state.plan, draft.claims(), load_required(run, VETTING)
    claims = [claim for claim in claims if not is_not_stated(claim.statement)]  # admitting a gap costs nothing
    cited = [claim for claim in claims if claim.citations]
    aims = [state.parsed_note.prose, plan.direction or plan.title, *(question.text for question in plan.questions)]
    aims += [claim.context for claim in claims if plan.columns and claim.context]  # what each cell was asked for
    # A revision's note may say no more than "make it shorter". What the page has said so far is its subject.
    revised = handouts.list_written_pages(run, plan)
    aims += [claim.text for page in (*revised, *handouts.load_handout(run, plan).others) for claim in page.claims()]
    # In an assessment, a side with no evidence is a finding.
    is_open_ended = revised or plan.reshape or plan.columns or state.kind == "assessment"
    coverage = None if is_open_ended else grading.measure_coverage(run, plan, draft)
    unchanged = 1 - sum(claim.is_outdated for claim in cited) / max(len(cited), 1)
    scores = grading.measure_scores(
        run, plan, claims, aims, failed=vetting.failed, unchanged=unchanged, coverage=coverage
    )
    result = grade_draft(scores, claims, vetting.objections, run.settings)
    result.drops_facts = bool(vetting.dropped)
    if (handout := handouts.load_handout(run, plan)).text:
        run.journal.show(changes=handouts.list_changes(handouts.join_given(handout, plan), draft))
    if revised:  # which were measured against the page's own plan
        scores = scores.model_copy(update=revised[0].scores.model_dump(include={"coherence", "coverage"}))
    return result.model_copy(update={"scores": scores})
