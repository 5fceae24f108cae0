"""Look for conflicts, publish, and end the run."""

from collections.abc import Iterator
from datetime import date, timedelta

from domain.claim import Claim
from domain.page import Conflict, Draft, Scores, Side
from domain.publication import Publication, Published
from domain.text import digest, squeeze
from graphs import known, repeats
from graphs.findings import document_of, load_draft
from graphs.state import State, Update
from graphs.workbench import Workbench
from quality.bearing import about_different_things
from quality.decay import review_days


def _conflict(old: Side, new: Side, reason: str) -> Conflict:
    # By the quotes, not the wordings: a model words the same quote differently each time.
    said = sorted(squeeze(side.claim.evidence[0].quote if side.claim else side.text) for side in (old, new))
    return Conflict(id="x-" + digest(*said, length=10), old=old, new=new, reason=reason)


def _side(claim: Claim, page: str | None = None) -> Side:
    return Side(text=claim.text, claim=claim, page=page)


def _conflicts(state: State, bench: Workbench, claims: list[Claim]) -> Iterator[Conflict]:
    ours = {claim.id for claim in claims}
    held = [
        _side(claim, page.id) for page in known.neighbours(bench, state.plan) for claim in bench.vault.vouched(page)
    ]
    others = [side for side in held if side.claim and side.claim.id not in ours]
    # Those that the vault has come first, so that they are the old side of any pair.
    claims = sorted(claims, key=lambda claim: all(side.claim and side.claim.id != claim.id for side in held))
    sides = others + [_side(claim) for claim in claims]
    texts = [claim.text for claim in claims]
    for new, old, reason in bench.detector.find(texts, [side.text for side in sides]):
        rival = sides[old].claim
        assert rival is not None
        if old - len(others) >= new or rival.evidence[0].source == claims[new].evidence[0].source:
            continue  # each pair once; and within one document, what looks like a conflict is nearly always a contrast
        if about_different_things(rival, claims[new]):
            continue
        # A claim that its source has dropped is superseded, not contested.
        if not known.has_vanished(rival, known.todays_versions(state, bench, [rival])):
            yield _conflict(sides[old], _side(claims[new]), reason)
    assertions = state.plan.assertions
    for asserted, new, reason in bench.detector.against(assertions, texts) if assertions else []:
        yield _conflict(Side(text=assertions[asserted]), _side(claims[new]), reason)


def reconcile(state: State, bench: Workbench) -> Update:
    """A conflict that the user has answered before is not asked again, nor is one assertion asked about twice."""
    if state.kind != "synthesis":
        return {"conflicts": {}}  # notes report one document, and an assessment shows both sides by design
    # An answer holds for the sides as they stood, whichever way round they are met this time.
    answered = {conflict.id: conflict for conflict in bench.vault.conflicts() if conflict.choice}
    found = (answered.get(each.id, each) for each in _conflicts(state, bench, load_draft(bench).claims()))
    distinct = {
        conflict.id if conflict.old.claim else conflict.old.text: conflict for conflict in reversed(list(found))
    }
    for conflict in distinct.values():
        bench.journal.save("conflict", conflict.id, conflict.model_dump(mode="json"))
    return {"conflicts": {conflict.id: conflict.choice for conflict in reversed(distinct.values())}}


def _answered_conflicts(state: State, bench: Workbench) -> list[Conflict]:
    return [
        Conflict.model_validate(bench.journal.load("conflict", name)).model_copy(
            update={"choice": choice, "status": "flagged" if choice == "later" else "resolved"}
        )
        for name, choice in state.conflicts.items()
    ]


def _to_vault(state: State, bench: Workbench, draft: Draft) -> Published:
    page = known.open_page(bench, state.plan.updates)
    cited = {item.source: item for claim in draft.claims() for item in claim.evidence}
    uncaptured = [document_of(bench, item) for item in cited.values() if not (bench.vault.root / item.capture).exists()]
    today = known.todays_versions(state, bench, draft.claims() + (page.claims() if page else []))
    scores = bench.journal.load("draft", "page scores")
    classic = bool(page and page.properties.get("classic_theory"))
    publication = Publication(
        run_id=bench.journal.run_id,
        note=state.idea.text,
        type=state.kind,
        plan=state.plan,
        draft=draft,
        documents=list({(doc.id, doc.origin): doc for doc in (*uncaptured, *today.values())}.values()),
        scores=Scores.model_validate(scores) if scores else page.scores if page else Scores(),
        conflicts=_answered_conflicts(state, bench),
        next_review=date.today() + timedelta(days=review_days(state.plan.intent, bench.settings, classic)),
    )
    published = bench.vault.publish(publication)
    for warning in published.warnings:
        bench.journal.warn(warning)
    return published


def _ended(bench: Workbench, published: Published) -> Update:
    bench.journal.show(claims=[claim.model_dump(mode="json") for claim in published.claims], page=published.page)
    bench.journal.emit("published", f"{published.outcome.capitalize()}: {published.page}", page=published.page)
    return {"outcome": published.outcome, "page": published.page}


def publish(state: State, bench: Workbench) -> Update:
    assert state.grade is not None
    draft = load_draft(bench)
    if state.grade.decision != "promote":
        draft.notices.append(f"You approved this page although the gate held it. {state.grade.reasons[0]}")
    published = _to_vault(state, bench, draft)
    if page := known.open_page(bench, published.page):
        repeats.remember(state, bench, page, published.claims, draft.gaps)
    return _ended(bench, published)


def report_unchanged(state: State, bench: Workbench) -> Update:
    """The sources may have changed while the plan waited; then the research is done after all."""
    if not (found := repeats.still_current(state, bench)):
        return {"repeat": False}
    earlier, page = found
    bench.journal.show(gaps=earlier.gaps)
    claims = [claim for claim in bench.vault.vouched(page) if claim.id in earlier.claims]
    return _ended(bench, Published(outcome="unchanged", page=page.path, claims=claims))


def report_nothing(state: State, bench: Workbench) -> Update:
    """No evidence means no page. But what a page's sources no longer say must still come off it."""
    page = known.open_page(bench, state.plan.updates)
    claims = page.claims() if page else []
    today = known.todays_versions(state, bench, claims)
    if any(known.has_vanished(claim, today) for claim in claims):
        return _ended(bench, _to_vault(state, bench, load_draft(bench)))
    return {"outcome": "no_evidence"}


def finish(state: State, bench: Workbench) -> Update:
    bench.journal.show(outcome=state.outcome)
    return {}
