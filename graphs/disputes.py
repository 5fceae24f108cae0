"""The conflicts that a draft raises, sentence by sentence, and those that the user has settled before."""

from collections.abc import Iterator, Sequence

from domain.claim import Claim
from domain.page import Conflict, Draft, Side
from domain.text import digest, sentences, squeeze, stems
from graphs import known
from graphs.state import State
from graphs.workbench import Workbench
from tools.verify.conflicts import CONTRADICTION, Clash, ConflictDetector
from tools.verify.statements import Statement, stated
from vault.pages.ledger import map_claims


def _sides(claims: Sequence[Claim], page: str | None = None) -> Iterator[tuple[Statement, Side]]:
    for claim in claims:
        label = "" if claim.wording else claim.evidence[0].label
        for each in stated(claim) if claim.is_sourced_fact else []:
            text = f"{label}: {each.verbatim}" if label else each.verbatim
            yield each, Side(text=text, sentence=each.verbatim, claim=claim, page=page)


def _sources_words(side: Side) -> str:
    """The sentence of the source behind a side, which is the same however a quote is cut or a writer words it."""
    if not side.claim or not side.claim.wording:
        return squeeze(side.sentence or (side.claim.statement if side.claim else side.text))
    quoted = (each for item in side.claim.evidence for part in item.quote.split("\n\n") for each in sentences(part))
    return squeeze(max(quoted, key=lambda each: len(stems(each) & stems(side.sentence or side.text))))


def _conflict(old: Side, new: Side, reason: str) -> Conflict:
    name = "x-" + digest(*sorted(map(_sources_words, (old, new))), length=10)
    return Conflict(id=name, old=old, new=new, reason=reason)


def _is_superseded(state: State, bench: Workbench, old: Claim) -> bool:
    """Whether its source has dropped it."""
    return known.has_vanished(old, known.todays_versions(state, bench, [old]))


def _is_only_wording(detector: ConflictDetector, clash: Clash, *sides: Side) -> bool:
    """One writer's two sentences are often a contrast that leans on its headings, so their sources must clash too."""
    written = [(side, side.claim.evidence[0]) for side in sides if side.claim and side.claim.wording]
    if len(written) < 2 or detector.judge or clash.reason != CONTRADICTION:
        return False
    old, new = (Statement(_sources_words(side), item.title, item.heading, item.source) for side, item in written)
    return not detector.find([new], [old])


def find_conflicts(state: State, bench: Workbench, draft: Draft) -> Iterator[Conflict]:
    """Within the draft, between it and related pages, and between it and the note."""
    pages = known.neighbours(bench, state.plan)
    held = dict(pair for page in reversed(pages) for pair in _sides(bench.vault.vouched(page), page.id))
    drafted = dict(_sides(draft.claims()))
    sides = drafted | held
    # What the vault has comes first, so that it is the old side of any pair.
    new = sorted(drafted, key=lambda each: each not in held)
    for clash in bench.detector.find(new, [each for each in held if each not in drafted]):
        ours, rival = sides[clash.new].claim, sides[clash.old].claim
        assert ours and rival
        if clash.old not in held and _is_only_wording(bench.detector, clash, sides[clash.old], sides[clash.new]):
            continue
        if rival.evidence[0].origin != ours.evidence[0].origin and not _is_superseded(state, bench, rival):
            yield _conflict(sides[clash.old], sides[clash.new], clash.reason)
    for clash in bench.detector.against(state.plan.assertions, new):
        yield _conflict(Side(text=clash.old.verbatim), sides[clash.new], clash.reason)


def _is_part(side: Side, earlier: Side) -> bool:
    """A record that names no sentence disputed a whole quote."""
    ours, theirs = _sources_words(side), _sources_words(earlier)
    return ours == theirs or (not earlier.sentence and ours in sentences(theirs))


def answer_to(conflict: Conflict, answered: Sequence[Conflict]) -> Conflict | None:
    """The user's answer holds for the sides as they stood, whichever way round they are met this time."""
    for earlier in answered:
        orders = ((earlier.old, earlier.new), (earlier.new, earlier.old))
        if earlier.id == conflict.id or any(_is_part(conflict.old, a) and _is_part(conflict.new, b) for a, b in orders):
            return earlier
    return None


def without_loser(draft: Draft, conflict: Conflict, answer: Conflict) -> Draft:
    """The vault knows a quote that has lost, but not a writer's new words for it. The winner takes their place."""
    lost = {"keep_old": answer.new, "keep_new": answer.old}.get(answer.choice or "")
    for loser, winner in ((conflict.old, conflict.new), (conflict.new, conflict.old)):
        if lost and loser.claim and loser.claim.wording and _is_part(loser, lost):
            return _replaced(draft, loser.claim, None if winner.claim in draft.claims() else winner.claim)
    return draft


def _replaced(draft: Draft, old: Claim, new: Claim | None) -> Draft:
    return map_claims(draft, lambda claim: new if claim.id == old.id else claim)
