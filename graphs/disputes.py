"""The conflicts that a draft raises: those that its writer declares, and those that the encoders find."""

from collections.abc import Iterable, Iterator

from domain.claim import Claim
from domain.page import Conflict, Draft, Side
from graphs import known
from graphs.context import RunContext
from graphs.state import Brief
from tools.verify.analysis import Sentence, stated
from tools.verify.conflicts import CONTRADICTION, ConflictDetector
from tools.wiki import WikiSearch
from tools.wiki.related import find_related_pages
from vault.pages.disputes import find_disputed_quotes, identify_dispute, is_same_dispute, make_conflict
from vault.pages.settling import identify_losers


def _list_sides(claims: Iterable[Claim], page: str | None = None) -> Iterator[tuple[Sentence, Side]]:
    """Yield each sentence of the cited claims, as a statement to compare and as the side of a conflict."""
    for claim in claims:
        label = "" if claim.wording else claim.evidence[0].label
        for each in stated(claim) if claim.is_sourced_fact else []:
            text = f"{label}: {each.verbatim}" if label else each.verbatim
            yield each, Side(text=text, sentence=each.verbatim, claim=claim, page=page)


def _is_only_wording(detector: ConflictDetector, conflict: Conflict) -> bool:
    """Whether two written sentences seem to clash though their sources do not, as in a contrast between two things."""
    is_written = all(side.claim and side.claim.wording for side in (conflict.old, conflict.new))
    if not is_written or detector.judge or conflict.reason != CONTRADICTION:
        return False
    old, new = (stated(quote) for quote in find_disputed_quotes(conflict) if quote)
    return not detector.find(new, old)


def find_conflicts(brief: Brief, run: RunContext, draft: Draft) -> Iterator[Conflict]:
    """Yield the conflicts within the draft, between it and the nearest pages, and between it and the user's note."""
    drafted = dict(_list_sides(draft.claims()))
    texts = [f"{draft.title}: {side.text}" for side in drafted.values()]
    nearest = find_related_pages(WikiSearch(run.vault, run.encoders, run.settings), texts)
    pages = [*known.open_with_parts(run, brief.plan.updates), *nearest]
    held = dict(pair for page in reversed(pages) for pair in _list_sides(run.vault.vouched(page), page.id))
    sides = drafted | held
    # What the vault has comes first, so that it is the old side of any pair.
    new = sorted(drafted, key=lambda each: each not in held)
    for clash in run.detector.find(new, [each for each in held if each not in drafted]):
        ours, rival = sides[clash.new].claim, sides[clash.old].claim
        assert ours and rival
        conflict = make_conflict(sides[clash.old], sides[clash.new], clash.reason)
        if clash.old not in held and _is_only_wording(run.detector, conflict):
            continue
        if rival.evidence[0].origin != ours.evidence[0].origin and not known.has_vanished(brief, run, rival):
            yield conflict
    for clash in run.detector.against(brief.plan.assertions, new):
        yield make_conflict(Side(text=clash.old.verbatim), sides[clash.new], clash.reason)


def select_unanswered(found: Iterable[Conflict], stored: Iterable[Conflict]) -> list[Conflict]:
    """Return the conflicts to ask about, each once: not those with an answer, nor those over a quote that has lost."""
    answered = [conflict for conflict in stored if conflict.choice]
    lost, fresh = identify_losers(answered), list[Conflict]()
    for conflict in found:
        is_known = any(is_same_dispute(conflict, other) for other in (*answered, *fresh))
        if not is_known and lost.isdisjoint(identify_dispute(conflict)):
            fresh.append(conflict)
    return fresh
