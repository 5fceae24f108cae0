"""The nodes `reconcile` and `publish`: look for conflicts with the wiki, and write the page."""

from contextlib import suppress
from datetime import date, timedelta

from domain.actors import ACTOR_NAMES
from domain.addresses import hide_credentials, strip_credentials
from domain.claim import Claim
from domain.errors import VaultError
from domain.page import Conflict, Draft, Scores
from domain.publication import Publication, Published
from domain.text import sentences
from graphs import asking, disputes, handouts, known, repeats
from graphs.context import RunContext
from graphs.findings import CONFLICTS, DECLARED, PAGE_SCORES, load_document, load_draft, load_required, rate_sides
from graphs.state import State, Update
from quality.decay import count_review_days
from tools.factcheck.page import transcribe_page
from vault import privacy
from vault.changes.conflicts import claims_of

_FOLLOW_UPS = 3


def reconcile(state: State, run: RunContext) -> Update:
    """Find the draft's conflicts. One that the user has answered before is not asked again: the vault applies that."""
    if state.kind != "synthesis":
        return {"conflicts": {}}  # notes report one document, and an assessment shows both sides by design
    declared = [rate_sides(run, conflict) for conflict in run.journal.load(DECLARED) or []]
    found = [*declared, *disputes.find_conflicts(state, run, load_draft(run))]
    fresh = disputes.select_unanswered(found, run.vault.conflicts())
    for conflict in fresh:
        run.journal.save(CONFLICTS[conflict.id], conflict)
    return {"conflicts": {conflict.id: None for conflict in fresh}}


def _load_answered_conflicts(state: State, run: RunContext) -> list[Conflict]:
    return [
        load_required(run, CONFLICTS[name]).model_copy(
            update={"choice": choice, "status": "flagged" if choice == "later" else "resolved"}
        )
        for name, choice in state.conflicts.items()
    ]


def _list_page_claims(state: State, run: RunContext) -> list[Claim]:
    return [claim for page in known.open_with_parts(run, state.plan.updates) for claim in page.claims()]


def _choose_page_type(state: State, draft: Draft) -> str:
    if state.plan.reshape:
        return "topic" if state.plan.reshape.kind == "topic" else state.kind
    return "dossier" if draft.pages else state.kind


def _write_to_vault(state: State, run: RunContext, draft: Draft) -> Published:
    page = known.open_page(run, state.plan.updates)
    conflicts = _load_answered_conflicts(state, run)
    disputed = [claim for conflict in conflicts for claim in claims_of(conflict)]
    cited = {item.source: item for claim in (*disputed, *draft.claims()) for item in claim.evidence}
    uncaptured = [load_document(run, item) for item in cited.values() if not (run.vault.root / item.capture).exists()]
    today = known.read_for_capture(state, run, [*disputed, *draft.claims(), *_list_page_claims(state, run)])
    classic = bool(page and page.properties.get("classic_theory"))
    publication = Publication(
        run_id=run.journal.run_id,
        note=hide_credentials(transcribe_page(draft) if state.checks else state.parsed_note.written),
        note_file=state.note_file,
        type=_choose_page_type(state, draft),
        plan=state.plan.model_copy(update={"sources": list(map(strip_credentials, state.plan.sources))}),
        draft=draft,
        given=handouts.load_given_pages(run, state.plan),
        drawn_from=handouts.load_drawn_pages(run, state.plan),
        documents=list({(doc.id, doc.origin): doc for doc in (*uncaptured, *today)}.values()),
        scores=run.journal.load(PAGE_SCORES) or (page.scores if page else Scores()),
        joins_since=None if state.new_page or state.modified else state.planned,
        title=state.plan.title if state.retitled else "",
        private=state.is_private,
        private_conflicts=_list_private_conflicts(run),
        decisions=state.decisions,
        conflicts=conflicts,
        next_review=date.today() + timedelta(days=count_review_days(state.plan.intent, run.settings, classic)),
    )
    rivals = [side.page for each in conflicts for side in (each.old, each.new) if side.page]
    shared = [ref for ref in rivals if not privacy.is_private(run.vault, ref)]
    is_meant = state.is_private or (page and privacy.is_private(run.vault, page.id))
    published = run.vault.publish(publication)
    for warning in published.warnings:
        run.journal.warn(warning)
    _warn_of_inherited_privacy(run, shared if is_meant else [*shared, *published.pages])
    return published


def _list_private_conflicts(run: RunContext) -> list[str]:
    try:
        shown = [each for each in run.vault.conflicts() if each.status != "resolved" or each.choice == "keep_both"]
    except VaultError:  # publishing reports the damage
        return []
    return [each.id for each in shown if not each.private and privacy.is_private_conflict(run.vault, each)]


def _warn_of_inherited_privacy(run: RunContext, refs: list[str]) -> None:
    for page in filter(None, (known.open_page(run, ref) for ref in dict.fromkeys(refs))):
        with suppress(VaultError):  # a page that it rests on is damaged, which `check` reports
            if reason := privacy.why_private(run.vault, page):
                run.journal.warn(f"{page.path} is now private, as {reason}.")


def report_page(run: RunContext, published: Published) -> Update:
    """Show the user the run's page and claims, and return the update that ends the run."""
    run.journal.show(claims=published.claims, page=published.page, pages=published.pages)
    run.journal.emit("published", f"{published.outcome.capitalize()}: {published.page}", page=published.page)
    return {"outcome": published.outcome, "page": published.page}


def publish(state: State, run: RunContext) -> Update:
    """End the run with its page, with a short answer, or with the finding that there is no evidence."""
    draft = load_draft(run)
    if not draft.claims():
        return _report_no_evidence(state, run, draft)
    if state.answer_only:
        onward = [f"What does “{section}” say?" for section in draft.further_reading]
        gaps = [gap for gap in draft.gaps if gap != state.parsed_note.body]
        run.journal.show(follow_ups=[*gaps, *onward][:_FOLLOW_UPS])
        run.journal.show(claims=draft.claims(), drawn_from=asking.list_pages_behind(run, draft.claims()))
        return {"outcome": "answered"}
    assert state.grade is not None
    reviewer = review.by if (review := state.find_decision("review")) else "user"
    approved = f"{ACTOR_NAMES[reviewer][0].upper()}{ACTOR_NAMES[reviewer][1:]} approved this page"
    if state.grade.decision != "promote":
        finding = sentences(state.grade.reasons[0])[0]  # the rest tells the reviewer what to do
        draft.notices.append(f"{approved} despite a warning. {finding}")
    elif reviewer == "assistant":
        draft.notices.append(f"{approved} in your place.")
    published = _write_to_vault(state, run, draft)
    # A dossier's note stands for the whole, also after one of its pages was updated alone.
    if (page := known.open_page(run, published.page)) and not (page.dossier or state.plan.reshape):
        is_complete = not (state.stopped or (state.submission and state.submission.is_fallback))
        repeats.remember_run(state, run, page, published.claims, draft.all_gaps(), is_complete)
    return report_page(run, published)


def _report_no_evidence(state: State, run: RunContext, draft: Draft) -> Update:
    """End with no new page. A reading list that was to be updated still loses its outdated quotes."""
    lists = (page for page in known.open_with_parts(run, state.plan.updates) if not page.is_written)
    if any(claim.is_outdated for page in lists for claim in page.claims()):
        return report_page(run, _write_to_vault(state, run, draft))
    return {"outcome": "no_evidence"}
