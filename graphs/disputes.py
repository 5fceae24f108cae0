"""The conflicts that a draft raises, sentence by sentence, and those that the user has settled before."""

from collections.abc import Iterator, Sequence

from domain.claim import Claim
from domain.page import Conflict, Draft, Side
from domain.text import digest, sentences, squeeze, stems
from graphs import known
from graphs.context import RunContext
from graphs.state import Brief
from tools.verify.conflicts import CONTRADICTION, Clash, ConflictDetector
from tools.verify.statements import Statement, stated
from vault.pages.ledger import map_claims


def _list_sides(claims: Sequence[Claim], page: str | None = None) -> Iterator[tuple[Statement, Side]]:
    """Yield each sentence of the cited claims, as a statement to compare and as the side of a conflict."""
    for claim in claims:
        label = "" if claim.wording else claim.evidence[0].label
        for each in stated(claim) if claim.is_sourced_fact else []:
            text = f"{label}: {each.verbatim}" if label else each.verbatim
            yield each, Side(text=text, sentence=each.verbatim, claim=claim, page=page)


def _find_source_sentence(side: Side) -> str:
    """Return the source's sentence behind a side, which stays the same however it is quoted or reworded."""
    if not side.claim or not side.claim.wording:
        return squeeze(side.sentence or (side.claim.statement if side.claim else side.text))
    quoted = (each for item in side.claim.evidence for part in item.quote.split("\n\n") for each in sentences(part))
    return squeeze(max(quoted, key=lambda each: len(stems(each) & stems(side.sentence or side.text))))


def _make_conflict(old: Side, new: Side, reason: str) -> Conflict:
    name = "x-" + digest(*sorted(map(_find_source_sentence, (old, new))), length=10)
    return Conflict(id=name, old=old, new=new, reason=reason)


def _is_superseded(brief: Brief, run: RunContext, old: Claim) -> bool:
    """Whether the claim's source no longer has its quote."""
    return known.has_vanished(old, known.read_current_sources(brief, run, [old]))


def _is_only_wording(detector: ConflictDetector, clash: Clash, *sides: Side) -> bool:
    """Whether two written sentences seem to clash though their sources do not, as in a contrast between two things."""
    written = [(side, side.claim.evidence[0]) for side in sides if side.claim and side.claim.wording]
    if len(written) < 2 or detector.judge or clash.reason != CONTRADICTION:
        return False
    old, new = (Statement(_find_source_sentence(side), item.title, item.heading, item.source) for side, item in written)
    return not detector.find([new], [old])


def find_conflicts(brief: Brief, run: RunContext, draft: Draft) -> Iterator[Conflict]:
    """Yield the conflicts within the draft, between it and related pages, and between it and the user's note."""
    pages = known.list_related_pages(run, brief.plan)
    held = dict(pair for page in reversed(pages) for pair in _list_sides(run.vault.vouched(page), page.id))
    drafted = dict(_list_sides(draft.claims()))
    sides = drafted | held
    # What the vault has comes first, so that it is the old side of any pair.
    new = sorted(drafted, key=lambda each: each not in held)
    for clash in run.detector.find(new, [each for each in held if each not in drafted]):
        ours, rival = sides[clash.new].claim, sides[clash.old].claim
        assert ours and rival
        if clash.old not in held and _is_only_wording(run.detector, clash, sides[clash.old], sides[clash.new]):
            continue
        if rival.evidence[0].origin != ours.evidence[0].origin and not _is_superseded(brief, run, rival):
            yield _make_conflict(sides[clash.old], sides[clash.new], clash.reason)
    for clash in run.detector.against(brief.plan.assertions, new):
        yield _make_conflict(Side(text=clash.old.verbatim), sides[clash.new], clash.reason)


def _is_same_side(side: Side, earlier: Side) -> bool:
    """Whether a side rests on the same sentence as one of a stored conflict, which may have named a whole quote."""
    ours, theirs = _find_source_sentence(side), _find_source_sentence(earlier)
    return ours == theirs or (not earlier.sentence and ours in sentences(theirs))


def find_answer(conflict: Conflict, answered: Sequence[Conflict]) -> Conflict | None:
    """Return the settled conflict between the same two sides, in either order, if there is one."""
    for earlier in answered:
        orders = ((earlier.old, earlier.new), (earlier.new, earlier.old))
        if earlier.id == conflict.id or any(
            _is_same_side(conflict.old, a) and _is_same_side(conflict.new, b) for a, b in orders
        ):
            return earlier
    return None


def remove_loser(draft: Draft, conflict: Conflict, answer: Conflict) -> Draft:
    """Return the draft with the winner in place of a writer's sentence that restates the side which lost."""
    lost = {"keep_old": answer.new, "keep_new": answer.old}.get(answer.choice or "")
    for loser, winner in ((conflict.old, conflict.new), (conflict.new, conflict.old)):
        if lost and loser.claim and loser.claim.wording and _is_same_side(loser, lost):
            return _replace_claim(draft, loser.claim, None if winner.claim in draft.claims() else winner.claim)
    return draft


def _replace_claim(draft: Draft, old: Claim, new: Claim | None) -> Draft:
    return map_claims(draft, lambda claim: new if claim.id == old.id else claim)
