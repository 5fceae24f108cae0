"""What the answers to conflicts do to one page. Pure functions of data."""

from collections.abc import Iterable

from domain.actors import ACTOR_NAMES
from domain.claim import Claim
from domain.page import Conflict, Side
from domain.text import words
from vault.pages.ledger import Ledger, Settlement, map_claims
from vault.pages.sentences import disputed_claims, identities
from vault.pages.update import retire_sentences


def disputed_sentences(conflict: Conflict) -> set[str]:
    return identities(filter(None, disputed_claims(conflict)))


def is_same_dispute(one: Conflict, other: Conflict) -> bool:
    """Return whether two conflicts are about the same sentences, in either order and however their quotes were cut."""

    def sides(conflict: Conflict) -> set[str]:
        asserted = {" ".join(words(side.text)) for side in (conflict.old, conflict.new) if not side.claim}
        return asserted | disputed_sentences(conflict)

    return one.id == other.id or sides(one) == sides(other)


def _rank_sides(conflict: Conflict) -> list[tuple[Side, Claim | None]]:
    """Return the winner and the loser, each with its disputed sentence, or nothing unless one side was chosen."""
    sides = list(zip((conflict.old, conflict.new), disputed_claims(conflict), strict=True))
    return {"keep_old": sides, "keep_new": sides[::-1]}.get(conflict.choice or "", [])


def _describe_settlement(conflict: Conflict) -> Settlement:
    """Return the "Decisions" line for a settled conflict.

    It names the sources, and does not repeat the losing words.
    """
    kept, dropped = (side.claim.evidence[0].label if side.claim else "your note" for side, _ in _rank_sides(conflict))
    chooser = ACTOR_NAMES[conflict.chosen_by]
    text = f"Where sources disagreed, {chooser} chose {kept} over {dropped} (conflict {conflict.id})."
    return Settlement(id=conflict.id, text=text)


def find_losing_sentences(page: Ledger, conflicts: Iterable[Conflict]) -> set[str]:
    """Return the identities of the sentences that lost in the decisions which the page already lists."""
    noted = {decision.id for decision in page.decisions}
    outcomes = (_rank_sides(each) for each in conflicts if _rank_sides(each) and each.id in noted)
    return identities(loser for _, (_, loser) in outcomes if loser)


def apply_choices(page: Ledger, conflicts: Iterable[Conflict]) -> Ledger:
    """Return the page with each losing sentence replaced by its winner, and its decisions and disputes updated."""
    conflicts = list(conflicts)
    settled = [(conflict, outcome) for conflict in conflicts if (outcome := _rank_sides(conflict))]
    lost = identities(loser for _, (_, (_, loser)) in settled if loser)
    successors: dict[str, Claim | None] = dict.fromkeys(lost)
    for _, ((_, winner), (side, loser)) in settled:
        if loser is None:
            page = page.model_copy(update={"assertions": [each for each in page.assertions if each != side.text]})
        elif winner and lost.isdisjoint(identities([winner])):
            successors |= dict.fromkeys(identities([loser]), winner)
    page = retire_sentences(_remove_moving_winners(page, successors), successors)
    held, retired = identities(page.claims()), identities(page.superseded) & lost
    page.decisions = [_describe_settlement(each) for each, _ in settled if disputed_sentences(each) & (held | retired)]
    page.disputes = [
        conflict
        for conflict in conflicts
        if (conflict.status != "resolved" or conflict.choice == "keep_both")
        and (sides := disputed_sentences(conflict)) & held
        and sides.isdisjoint(lost)
    ]
    page.conflict_status = "detected" if any(each.status != "resolved" for each in page.disputes) else None
    return page


def _remove_moving_winners(page: Ledger, successors: dict[str, Claim | None]) -> Ledger:
    """Remove the winners that stand alone elsewhere, and put them in `successors` to replace their losers."""
    waiting: dict[frozenset[str], str] = {}
    moving = set()
    for block in sorted(page.blocks(), key=lambda block: block.kind not in ("table", "step")):
        said = identities(block.all_claims())
        stands_alone = block.kind in ("item", "paragraph") and len(block.claims) == 1
        if stands_alone and (loser := waiting.pop(frozenset(said), None)):
            successors[loser] = block.claims[0]
            moving.add(block.claims[0].id)
        waiting |= {frozenset(identities([winner])): name for name in said if (winner := successors.get(name))}
    return map_claims(page, lambda claim: None if claim.id in moving else claim)
