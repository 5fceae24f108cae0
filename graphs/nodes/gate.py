"""Grade a draft: publish it, or hold it for review."""

from functools import partial

from domain.page import Draft, Scores
from graphs import drafts, grading, known
from graphs.findings import PAGE_SCORES, VETTING, load_draft, required
from graphs.state import State, Update
from graphs.workbench import Workbench
from quality.gate import Grade, decide


def grade(state: State, bench: Workbench) -> Update:
    """What search alone chose is a set of leads. It has no score, and so none holds it."""
    draft = load_draft(bench)
    if draft.researcher in ("agent", "model"):
        result, of_page = _grade_written(state, bench, draft)
    else:
        result, of_page = Grade(scores=Scores(), decision="promote"), Scores()
    bench.journal.save(PAGE_SCORES, of_page)
    bench.journal.show(scores=result.show_scores() or None, reasons=result.reasons)
    message = "Ready to publish" if result.decision == "promote" else "Held for your review"
    if result.scores.overall is not None:
        message += f", with quality {result.scores.overall:.2f}"
    bench.journal.emit("grade", message, decision=result.decision)
    late = any(wish.topic for wish in bench.journal.steering()[state.heeded :])
    return {"grade": None if late else result}


def _grade_written(state: State, bench: Workbench, draft: Draft) -> tuple[Grade, Scores]:
    """Return the grade of what this run adds, and the scores of all that the page will hold."""
    plan, claims, vetting = state.plan, draft.claims(), required(bench, VETTING)
    cited = [claim for claim in claims if claim.citations]
    today = known.todays_versions(state, bench, cited)
    measure = partial(
        grading.measure_scores,
        bench,
        plan,
        failed=vetting.failed,
        unchanged=1 - sum(known.has_vanished(claim, today) for claim in cited) / max(len(cited), 1),
        # In an assessment, a side with no evidence is a finding.
        coverage=None if state.kind == "assessment" else grading.measure_coverage(bench, plan, draft),
    )
    aims = [state.idea.prose, plan.direction or plan.title, *(question.text for question in plan.questions)]
    scores = of_page = measure(claims, aims)
    page = known.open_page(bench, plan.updates)
    if page and page.researcher != "encoders":  # a written draft replaces a reading list
        merged = list({claim.id: claim for claim in (*drafts.still_on_page(state, bench), *claims)}.values())
        of_page = measure(merged, [*aims, page.title, *(section.heading for section in page.sections)])
    opening = grading.rate_opening(bench, draft, aims)
    return decide(scores, opening, claims, vetting.objections, bench.settings), of_page
