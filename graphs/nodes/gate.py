"""The node `grade`, which decides whether a draft is published or held for review."""

from functools import partial

from domain.page import Draft, Scores
from graphs import grading, known
from graphs.context import RunContext
from graphs.findings import PAGE_SCORES, VETTING, load_draft, load_required
from graphs.state import State, Update
from quality.gate import Grade, grade_draft


def grade(state: State, run: RunContext) -> Update:
    """Score a written draft, and decide on it. Passages that search chose have no score, and are never held."""
    draft = load_draft(run)
    if draft.researcher in ("agent", "model"):
        result, of_page = _grade_written(state, run, draft)
    else:
        result, of_page = Grade(scores=Scores(), decision="promote"), Scores()
    run.journal.save(PAGE_SCORES, of_page)
    run.journal.show(scores=result.show_scores() or None, reasons=result.reasons)
    message = "Ready to publish" if result.decision == "promote" else "Held for your review"
    if result.scores.overall is not None:
        message += f", with quality {result.scores.overall:.2f}"
    run.journal.emit("grade", message, decision=result.decision)
    if any(wish.topic for wish in run.journal.steering()[state.steering_seen :]):  # so research goes on
        return {"grade": None, "stopped": "", "keeps": None}
    return {"grade": result}


def _grade_written(state: State, run: RunContext, draft: Draft) -> tuple[Grade, Scores]:
    """Return the grade of what this run adds, and the scores of all that the page will hold."""
    plan, claims, vetting = state.plan, draft.claims(), load_required(run, VETTING)
    cited = [claim for claim in claims if claim.citations]
    today = known.read_current_sources(state, run, cited)
    measure = partial(
        grading.measure_scores,
        run,
        plan,
        failed=vetting.failed,
        unchanged=1 - sum(known.has_vanished(claim, today) for claim in cited) / max(len(cited), 1),
        # In an assessment, a side with no evidence is a finding.
        coverage=None if state.kind == "assessment" else grading.measure_coverage(run, plan, draft),
    )
    aims = [state.parsed_note.prose, plan.direction or plan.title, *(question.text for question in plan.questions)]
    scores = of_page = measure(claims, aims)
    page = known.open_page(run, plan.updates)
    if page and page.researcher != "encoders":  # a written draft replaces a reading list
        merged = list({claim.id: claim for claim in (*known.list_standing_claims(state, run), *claims)}.values())
        of_page = measure(merged, [*aims, page.title, *(section.heading for section in page.sections)])
    opening = grading.rate_opening(run, draft, aims)
    return grade_draft(scores, opening, claims, vetting.objections, run.settings), of_page
