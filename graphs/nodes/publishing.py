"""Look for conflicts, publish, and end the run."""

from datetime import date, timedelta

from domain.actors import ACTOR_NAMES
from domain.addresses import hide_credentials, strip_credentials
from domain.claim import Claim
from domain.page import Conflict, Draft, Scores
from domain.publication import Publication, Published
from graphs import disputes, known, repeats
from graphs.findings import CONFLICTS, PAGE_SCORES, document_of, load_draft, required, save_draft
from graphs.state import State, Update
from graphs.workbench import Workbench
from quality.decay import review_days


def reconcile(state: State, bench: Workbench) -> Update:
    """A conflict that the user has answered before is not asked again."""
    if state.kind != "synthesis":
        return {"conflicts": {}}  # notes report one document, and an assessment shows both sides by design
    answered = [conflict for conflict in bench.vault.conflicts() if conflict.choice]
    draft = settled = load_draft(bench)
    found: dict[str, Conflict] = {}
    for conflict in disputes.find_conflicts(state, bench, draft):
        if answer := disputes.answer_to(conflict, answered):
            settled = disputes.without_loser(settled, conflict, answer)
        found.setdefault((answer or conflict).id, answer or conflict)
    for conflict in found.values():
        bench.journal.save(CONFLICTS[conflict.id], conflict)
    if settled != draft:
        bench.journal.warn("A sentence of the draft was left out, since you settled a conflict against it.")
        save_draft(bench, settled)
    return {"conflicts": {conflict.id: conflict.choice for conflict in found.values()}}


def _answered_conflicts(state: State, bench: Workbench) -> list[Conflict]:
    return [
        required(bench, CONFLICTS[name]).model_copy(
            update={"choice": choice, "status": "flagged" if choice == "later" else "resolved"}
        )
        for name, choice in state.conflicts.items()
    ]


def _on_pages(state: State, bench: Workbench) -> list[Claim]:
    return [claim for page in known.with_parts(bench, state.plan.updates) for claim in page.claims()]


def _to_vault(state: State, bench: Workbench, draft: Draft) -> Published:
    page = known.open_page(bench, state.plan.updates)
    cited = {item.source: item for claim in draft.claims() for item in claim.evidence}
    uncaptured = [document_of(bench, item) for item in cited.values() if not (bench.vault.root / item.capture).exists()]
    today = known.todays_versions(state, bench, draft.claims() + _on_pages(state, bench))
    classic = bool(page and page.properties.get("classic_theory"))
    publication = Publication(
        run_id=bench.journal.run_id,
        note=hide_credentials(state.idea.written),
        type="dossier" if draft.pages else state.kind,
        plan=state.plan.model_copy(update={"sources": list(map(strip_credentials, state.plan.sources))}),
        draft=draft,
        documents=list({(doc.id, doc.origin): doc for doc in (*uncaptured, *today.values())}.values()),
        scores=bench.journal.load(PAGE_SCORES) or (page.scores if page else Scores()),
        may_join=not state.new_page,
        private=state.is_private,
        decisions=state.decisions,
        conflicts=_answered_conflicts(state, bench),
        next_review=date.today() + timedelta(days=review_days(state.plan.intent, bench.settings, classic)),
    )
    published = bench.vault.publish(publication)
    for warning in published.warnings:
        bench.journal.warn(warning)
    return published


def _ended(bench: Workbench, published: Published) -> Update:
    bench.journal.show(claims=published.claims, page=published.page, pages=published.pages)
    bench.journal.emit("published", f"{published.outcome.capitalize()}: {published.page}", page=published.page)
    return {"outcome": published.outcome, "page": published.page}


def publish(state: State, bench: Workbench) -> Update:
    assert state.grade is not None
    draft = load_draft(bench)
    reviewer = state.answered_by("review")
    approved = f"{ACTOR_NAMES[reviewer][0].upper()}{ACTOR_NAMES[reviewer][1:]} approved this page"
    if state.grade.decision != "promote":
        draft.notices.append(f"{approved} although the gate held it. {state.grade.reasons[0]}")
    elif reviewer == "assistant":
        draft.notices.append(f"{approved} in your place.")
    published = _to_vault(state, bench, draft)
    # A dossier's note stands for the whole, also after one of its pages was updated alone.
    if (page := known.open_page(bench, published.page)) and not page.dossier:
        repeats.remember(state, bench, page, published.claims, draft.all_gaps())
    return _ended(bench, published)


def report_unchanged(state: State, bench: Workbench) -> Update:
    """The sources may have changed while the plan waited; then the research is done after all."""
    if not (found := repeats.still_current(state, bench)):
        return {"repeat": False}
    earlier, page = found
    bench.journal.show(gaps=earlier.gaps)
    pages = known.with_parts(bench, page.id)
    claims = [claim for each in pages for claim in bench.vault.vouched(each) if claim.id in earlier.claims]
    paths = [each.path for each in pages]
    return _ended(bench, Published(outcome="unchanged", page=page.path, pages=paths, claims=claims))


def report_nothing(state: State, bench: Workbench) -> Update:
    """No evidence means no page. But what a page's sources no longer say must still come off it."""
    claims = _on_pages(state, bench)
    today = known.todays_versions(state, bench, claims)
    if any(known.has_vanished(claim, today) for claim in claims):
        return _ended(bench, _to_vault(state, bench, load_draft(bench)))
    return {"outcome": "no_evidence"}


def finish(state: State, bench: Workbench) -> Update:
    bench.journal.show(outcome=state.outcome)
    return {}
