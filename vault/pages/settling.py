"""What the answers to conflicts do to one page. Pure functions of data."""

from collections.abc import Iterable, Sequence
from itertools import filterfalse

from domain.actors import ACTOR_NAMES
from domain.claim import Claim, Evidence, Fall
from domain.page import Block, Conflict, Draft, Side
from vault.pages.disputes import find_disputed_quotes, identify_dispute, identify_quotes
from vault.pages.falls import FindFall, set_falls
from vault.pages.ledger import Ledger, Settlement, map_claims
from vault.pages.sentences import identities
from vault.pages.update import retire_sentences


def _rank_sides(conflict: Conflict) -> list[tuple[Side, Claim | None]]:
    """Return the winner and the loser, each with its disputed quote, or nothing unless one side was chosen."""
    if conflict.choice not in ("keep_old", "keep_new"):
        return []
    sides = list(zip((conflict.old, conflict.new), find_disputed_quotes(conflict), strict=True))
    return sides if conflict.choice == "keep_old" else sides[::-1]


def _describe_settlement(conflict: Conflict) -> Settlement:
    """Return the "Decisions" line for a settled conflict.

    It names the sources, and does not repeat the losing words.
    """
    kept, dropped = (side.claim.evidence[0].label if side.claim else "your note" for side, _ in _rank_sides(conflict))
    chooser = ACTOR_NAMES[conflict.chosen_by]
    text = f"Where sources disagreed, {chooser} chose {kept} over {dropped} (conflict {conflict.id})."
    return Settlement(id=conflict.id, text=text)


def identify_losers(conflicts: Iterable[Conflict]) -> set[str]:
    """Return the identities of the quotes that the user has decided against."""
    return identities(loser for _, (_, loser) in filter(None, map(_rank_sides, conflicts)) if loser)


def find_losing_sentences(page: Ledger, draft: Draft, conflicts: Iterable[Conflict]) -> set[str]:
    """Return the identities of the quotes that have lost on this page, which a reading list may not add again."""
    noted = {decision.id for decision in page.decisions}
    is_list = not any(map(_is_prose, draft.blocks()))
    return identify_losers(each for each in conflicts if is_list and each.id in noted)


def make_fall_finder(conflicts: Iterable[Conflict]) -> FindFall:
    """Return a function that says which conflict a claim's quote has lost, if any.

    A sentence that cites both sides reports the disagreement, and so it stands.
    """
    outcomes = [(each.id, sides[0][1], sides[1][1]) for each in conflicts if (sides := _rank_sides(each))]
    losses = [(name, winner, identities([loser])) for name, winner, loser in outcomes if loser]

    def find_fall(claim: Claim, evidence: Evidence) -> Fall | None:
        quoted = identities([Claim.quoting(evidence)]) if losses else set()
        for name, winner, lost in losses:
            if quoted & lost and not (winner and identities([winner]) & identify_quotes([claim])):
                return Fall(cause="conflict", now=winner.statement if winner else "", by=name)
        return None

    return find_fall


def apply_choices(page: Ledger, conflicts: Iterable[Conflict]) -> Ledger:
    """Return the page as the user's answers leave it, with its decisions and disputes updated.

    A losing quote that is listed on its own gives way to the winner. Whatever else rests on it becomes outdated.
    """
    conflicts = list(conflicts)
    settled = [conflict for conflict in conflicts if _rank_sides(conflict)]
    lost = identify_losers(settled)
    page = set_falls(_replace_losers(page, settled), ["conflict"], make_fall_finder(settled))
    refuted = {side.text for _, (side, _) in map(_rank_sides, settled) if not side.claim}
    page.assertions = [each for each in page.assertions if each not in refuted]
    touched = identify_quotes(page.claims()) | (identify_quotes(page.superseded) & lost)
    page.decisions = [_describe_settlement(each) for each in settled if identify_dispute(each) & touched]
    cited = identify_quotes(claim for claim in page.claims() if claim.citations)
    page.disputes = [
        conflict
        for conflict in conflicts
        if (conflict.status != "resolved" or conflict.choice == "keep_both")
        and (sides := identify_dispute(conflict)) & cited
        and sides.isdisjoint(lost)
        and (not conflict.private or _is_party(page, conflict, sides & cited))
    ]
    page.conflict_status = "detected" if any(each.status != "resolved" for each in page.disputes) else None
    return page


def _is_party(page: Ledger, conflict: Conflict, cited_sides: set[str]) -> bool:
    """Whether a private conflict may stand on the page: it arose there, or the page is private or cites both sides."""
    return (
        page.id in (conflict.old.page, conflict.new.page)
        or bool(page.properties.get("private"))
        or len(cited_sides) > 1
    )


def _is_prose(block: Block) -> bool:
    """Whether a writer made the block, so that only a writer may change it."""
    return any(claim.wording or claim.kind == "code" for claim in block.all_claims())


def _replace_losers(page: Ledger, settled: Sequence[Conflict]) -> Ledger:
    """Return the page with each losing quote outside its prose replaced by its winner, unless that has lost too."""
    lost = identify_losers(settled)
    successors: dict[str, Claim | None] = dict.fromkeys(lost)
    for (_, winner), (_, loser) in map(_rank_sides, settled):
        if winner and loser and lost.isdisjoint(identities([winner])):
            successors |= dict.fromkeys(identities([loser]), winner)
    prose = {claim.id for block in filter(_is_prose, page.blocks()) for claim in block.all_claims()}
    return retire_sentences(_remove_moving_winners(page, successors), successors, spared=prose)


def _remove_moving_winners(page: Ledger, successors: dict[str, Claim | None]) -> Ledger:
    """Remove the winners that stand alone elsewhere, and put them in `successors` to replace their losers."""
    waiting: dict[frozenset[str], str] = {}
    moving = set()
    for block in sorted(filterfalse(_is_prose, page.blocks()), key=lambda block: block.kind not in ("table", "step")):
        said = identities(block.all_claims())
        stands_alone = block.kind in ("item", "paragraph") and len(block.claims) == 1
        if stands_alone and (loser := waiting.pop(frozenset(said), None)):
            successors[loser] = block.claims[0]
            moving.add(block.claims[0].id)
        waiting |= {frozenset(identities([winner])): name for name in said if (winner := successors.get(name))}
    return map_claims(page, lambda claim: None if claim.id in moving else claim)
