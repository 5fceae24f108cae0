"""One fact is one statement, however many sources give it and whether or not the page has it already."""

from collections.abc import Sequence

from domain.claim import Claim, Evidence
from domain.page import Draft
from domain.text import squeeze
from graphs.findings import document_of, with_evidence
from graphs.workbench import Workbench
from quality.credibility import confidence
from vault.ledger import map_claims


def _as_quote(claim: Claim) -> Claim:
    return claim.model_copy(update={"wording": None})


def _agreeing(bench: Workbench, claims: Sequence[Claim], others: Sequence[Claim]) -> dict[str, list[Claim]]:
    """By claim id: the other claims whose first quote states the same fact."""
    found = {claim.id: [other for other in others if _contains(other, claim)] for claim in claims}
    texts = [[_as_quote(claim).text for claim in group] for group in (claims, others)]
    for index, other in bench.detector.agreeing(*texts) if claims and others else []:
        if others[other] not in found[claims[index].id]:
            found[claims[index].id].append(others[other])
    return found


def _contains(whole: Claim, part: Claim) -> bool:
    return whole.id == part.id or squeeze(part.evidence[0].quote) in squeeze(whole.evidence[0].quote)


def _tagged(bench: Workbench, claim: Claim, agreeing: Sequence[Evidence]) -> Claim:
    documents = {item.source: document_of(bench, item) for item in agreeing} if len(agreeing) > 1 else {}
    return claim.model_copy(update={"confidence": confidence(claim, agreeing, documents)})


def corroborate(bench: Workbench, draft: Draft, findings: Sequence[Claim], on_page: Sequence[Claim]) -> Draft:
    """Adds second sources and confidence tags. A statement that the page has takes its place and id."""
    single = [c for c in draft.claims() if not c.premises and (not c.wording or len(c.evidence) == 1)]
    seconds = _agreeing(bench, single, list({claim.id: claim for claim in findings}.values()))
    known = _agreeing(bench, single, [claim for claim in on_page if not claim.premises])
    said: set[str] = set()

    def merged(claim: Claim) -> Claim | None:
        if claim not in single:
            # A sentence drawn from several quotes is as strong as the weakest of them.
            return _tagged(bench, claim, [min(claim.evidence, key=lambda item: item.credibility)])
        if claim.id in said and not claim.wording:
            return None
        # A later statement that says this and no more is now only a second source.
        twins = [other.id for other in seconds[claim.id] if claim.id in {c.id for c in seconds.get(other.id, [])}]
        evidence = [item for other in (claim, *seconds[claim.id]) for item in other.evidence]
        if same := known[claim.id]:
            claim = same[0].model_copy(update={"question": claim.question})
            if claim.id in said:
                return None
        said.update([claim.id, *twins])
        claim = with_evidence(claim, evidence)
        return claim if claim.confidence == "contested" else _tagged(bench, claim, claim.evidence)

    return map_claims(draft, merged)
