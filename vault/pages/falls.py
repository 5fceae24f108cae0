"""Marking the evidence on one page as fallen or standing. Pure functions of data, which never change a word."""

from collections.abc import Callable, Collection

from domain.claim import Claim, Evidence, Fall, FallCause
from domain.page import Page
from domain.text import figures
from vault.pages.ledger import AnyDraft, map_claims

FindFall = Callable[[Claim, Evidence], Fall | None]


def set_falls(page: AnyDraft, causes: Collection[FallCause], find: FindFall) -> AnyDraft:
    """Return the page with each quote's fall of these causes set to what `find` gives, or cleared for None.

    Falls of other causes stay. The user's note is no source, and never falls.
    """
    return mark_dependents(map_claims(page, lambda claim: set_claim_falls(claim, causes, find)))


def set_claim_falls(claim: Claim, causes: Collection[FallCause], find: FindFall) -> Claim:
    def judge(evidence: Evidence) -> Evidence:
        found = None if evidence.kind == "Note" else find(claim, evidence)
        falls = [fall for fall in evidence.falls if fall.cause not in causes] + ([found] if found else [])
        return evidence.model_copy(update={"falls": sorted(falls, key=lambda fall: fall.cause)})

    return claim.model_copy(update={"evidence": list(map(judge, claim.evidence))})


def mark_dependents(page: AnyDraft) -> AnyDraft:
    """Return the page with `fallen_premises` set on each sum or inference that builds on an outdated statement."""
    claims = [claim.model_copy(update={"fallen_premises": []}) for claim in page.claims()]
    # A revision may have replaced an outdated figure, and left the sum as it was.
    named = {name for claim in page.claims() for name in claim.fallen_premises}
    gone = [claim for claim in page.superseded if claim.id in named] if isinstance(page, Page) else []
    found: dict[str, list[str]] = {}
    while newly := {
        c.id: ids for c in claims if not c.fallen_premises and (ids := _find_fallen_premises(c, claims + gone))
    }:
        found |= newly
        for claim in claims:
            claim.fallen_premises = found.get(claim.id, [])
    if all(claim.fallen_premises == found.get(claim.id, []) for claim in page.claims()):
        return page
    return map_claims(page, lambda claim: claim.model_copy(update={"fallen_premises": found.get(claim.id, [])}))


def _find_fallen_premises(claim: Claim, claims: list[Claim]) -> list[str]:
    """Return the ids of the outdated statements that the claim follows from, or that alone give it an operand."""
    if not (claim.premises or claim.calculations):
        return []
    operands = figures(" ; ".join(each.expression for each in claim.calculations))
    operands -= figures(" ; ".join(each.quote for each in claim.evidence if not each.falls))
    for other in claims:
        if other.is_sourced_fact and not other.is_outdated:
            operands -= figures(other.statement)
    fallen = (other for other in claims if other.is_outdated and other.id != claim.id)
    return list(dict.fromkeys(c.id for c in fallen if c.id in claim.premises or operands & figures(c.statement)))
