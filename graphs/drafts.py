"""From any researcher's draft to the one that the gate sees: anchored, corroborated, and honest about its gaps."""

from domain.actors import ACTOR_NAMES
from domain.claim import Claim
from domain.page import Draft, Researcher
from domain.problem import Coverage
from domain.text import squeeze
from graphs import known
from graphs.agenda import is_answered
from graphs.corroboration import corroborate
from graphs.findings import VETTING, reject, save_draft, with_verified_quotes
from graphs.grading import Vetting
from graphs.state import State, Update
from graphs.workbench import Workbench
from tools.draft import Checked
from vault.pages.ledger import map_claims


def still_on_page(state: State, bench: Workbench) -> list[Claim]:
    """What the page to be updated says, as far as its sources still say it."""
    claims = [claim for page in known.with_parts(bench, state.plan.updates) for claim in bench.vault.vouched(page)]
    today = known.todays_versions(state, bench, claims)
    return [claim for claim in claims if not known.has_vanished(claim, today)]


def accept(state: State, bench: Workbench, checked: Checked, researcher: Researcher) -> Update:
    """A written draft, with the fallbacks for whatever still fails."""
    errors = [problem for problem in checked.feedback.problems if problem.kind == "error"]
    for problem in errors:
        reject(bench, problem.text, problem.reason)
    if errors:
        bench.journal.warn(
            f"Failed their checks, and were replaced by quotes or dropped: {len(errors)} of the draft's statements."
        )
    draft, coverage = checked.draft, checked.feedback.coverage
    draft.researcher = researcher
    if state.modified or state.idea.title or state.kind != "synthesis" or draft.pages:
        draft.title = state.plan.title  # it is the user's, or the task's, or part of each page's name
    vetting = Vetting(failed=checked.replaced, objections=checked.objections)
    bench.journal.show(problems=[])
    return _finish(state, bench, draft, [], coverage, vetting) | {"problems": []}


def reading_list(state: State, bench: Workbench, draft: Draft, findings: list[Claim]) -> Update:
    """The passages that search chose, as a draft."""
    draft.title = state.plan.title
    draft.researcher = "encoders" if state.kind == "synthesis" else draft.researcher
    draft.gaps = [gap for gap in draft.gaps if gap.endswith("?") or not any(said in gap for said in state.remarks)]
    listed = {claim.question for claim in draft.claims()}
    coverage = [
        Coverage(
            question=q.id, status="open" if q.id not in listed else "answered" if is_answered(state, q) else "partial"
        )
        for q in state.plan.questions
    ]
    return _finish(state, bench, draft, findings, coverage, Vetting())


def nothing(state: State, bench: Workbench, looked_for: str) -> Update:
    """The researcher found that the sources do not answer the note."""
    gaps = [squeeze(looked_for)] if looked_for.strip() else [question.text for question in state.plan.questions]
    coverage = [Coverage(question=question.id, status="open") for question in state.plan.questions]
    return _finish(state, bench, Draft(title=state.plan.title, gaps=gaps), [], coverage, Vetting()) | {"problems": []}


def warn_of_fallback(bench: Workbench, reason: str) -> None:
    bench.journal.warn(f"The language model gave no usable draft: {reason}. Search chose this page's passages instead.")


def _finish(
    state: State, bench: Workbench, draft: Draft, findings: list[Claim], coverage: list[Coverage], vetting: Vetting
) -> Update:
    draft = map_claims(draft, lambda claim: with_verified_quotes(bench, claim))
    draft = corroborate(bench, draft, findings, still_on_page(state, bench))
    draft.tags = state.plan.tags
    if state.stopped:
        draft.notices.append(f"This page is partial: the research stopped because {state.stopped}.")
    if state.drift_accepted:
        chooser = ACTOR_NAMES[state.answered_by("escalation")]
        draft.notices.append(f"The research drifted from the plan, and {chooser} chose to continue.")
    bench.journal.save(VETTING, vetting)
    bench.journal.show(coverage=coverage, stopped=state.stopped)
    save_draft(bench, draft)
    return {"drafted": bool(draft.claims())}
