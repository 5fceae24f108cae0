"""Conflicts and the user's choices: remembered in conflicts.json, and applied to every page that holds a side."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import BaseModel

from domain.claim import Claim
from domain.page import Conflict, ConflictChoice
from vault.change import Change
from vault.disk import read_record
from vault.ledger import Ledger
from vault.update import retire

CONFLICTS = "meta/conflicts.json"


class Conflicts(BaseModel):
    conflicts: list[Conflict]


def read_conflicts(root: Path) -> dict[str, Conflict]:
    stored = read_record(root, CONFLICTS, Conflicts)
    return {conflict.id: conflict for conflict in stored.conflicts} if stored else {}


def write_conflicts(change: Change, conflicts: Mapping[str, Conflict]) -> None:
    change.transaction.write(CONFLICTS, Conflicts(conflicts=list(conflicts.values())).model_dump_json(indent=1) + "\n")


def decided(conflict: Conflict, choice: ConflictChoice | None) -> Conflict:
    status = "open" if choice is None else "flagged" if choice == "later" else "resolved"
    return conflict.model_copy(update={"choice": choice, "status": status})


def claims_of(conflict: Conflict) -> list[Claim]:
    return [side.claim for side in (conflict.old, conflict.new) if side.claim]


def apply_choices(page: Ledger, conflicts: Iterable[Conflict]) -> Ledger:
    """A losing claim gives its place to the winner. What is undecided, or kept on both sides, is shown as disputed."""
    conflicts = list(conflicts)
    winners: dict[str, Claim | None] = {}
    for conflict in conflicts:
        if conflict.choice in ("keep_old", "keep_new"):
            sides = (conflict.old, conflict.new)
            winner, loser = sides if conflict.choice == "keep_old" else sides[::-1]
            if loser.claim:
                winners[loser.claim.id] = winner.claim
            else:
                page = page.model_copy(update={"assertions": [each for each in page.assertions if each != loser.text]})
    page = retire(page, {name: None if claim and claim.id in winners else claim for name, claim in winners.items()})
    held = {claim.id for claim in page.claims()}
    page.disputes = [
        conflict
        for conflict in conflicts
        if (conflict.status != "resolved" or conflict.choice == "keep_both")
        and (sides_held := {claim.id for claim in claims_of(conflict)}) & held
        and sides_held.isdisjoint(winners)
    ]
    page.conflict_status = "detected" if any(each.status != "resolved" for each in page.disputes) else None
    return page


def pages_concerned(change: Change, conflicts: Iterable[Conflict]) -> list[str]:
    claims = (claim for conflict in conflicts for claim in claims_of(conflict))
    return list(dict.fromkeys(page for claim in claims for page in change.catalogue.owners("claim", claim.id)))


def apply_everywhere(change: Change, changed: Iterable[Conflict], conflicts: Mapping[str, Conflict]) -> None:
    """Raises `VaultError` if a page concerned is damaged, since the choice would otherwise never reach it."""
    for page_id in pages_concerned(change, changed):
        page = change.load(page_id)
        if (revised := apply_choices(page, conflicts.values())) != page:
            change.save(revised)
    write_conflicts(change, conflicts)
