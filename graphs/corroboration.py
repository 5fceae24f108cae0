"""One fact is one statement, however many sources give it and whether or not the page has it already."""

from collections.abc import Sequence

from domain.claim import Claim, Evidence
from domain.page import Draft
from domain.text import sentences, squeeze
from graphs.findings import document_of, with_evidence
from graphs.workbench import Workbench
from quality.concepts import concepts
from quality.credibility import confidence
from vault.ledger import map_claims


def _quote(claim: Claim) -> str:
    return squeeze(claim.evidence[0].quote)


def _main_sentence(claim: Claim) -> str:
    """The one for which it was quoted, under its label. The others are context, which two sources rarely share."""
    asked = concepts(claim.supports)
    main = max(sentences(_quote(claim)), key=lambda sentence: len(asked & concepts(sentence)))
    return f"{claim.evidence[0].label}: {main}"


def _agreeing(bench: Workbench, claims: Sequence[Claim], others: Sequence[Claim]) -> dict[str, list[Claim]]:
    """By claim id: the other claims that hold its whole quote, or whose main sentence states the same fact."""
    found = {claim.id: [other for other in others if _quote(claim) in _quote(other)] for claim in claims}
    for index, other in bench.detector.agreeing([*map(_main_sentence, claims)], [*map(_main_sentence, others)]):
        if others[other] not in found[claims[index].id]:
            found[claims[index].id].append(others[other])
    return found


def _adds_nothing(claim: Claim, agreeing: Claim) -> bool:
    return _quote(claim) in _quote(agreeing) or len(sentences(_quote(claim))) == 1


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
        twins = [other.id for other in seconds[claim.id] if _adds_nothing(other, claim)]
        evidence = [item for other in (claim, *seconds[claim.id]) for item in other.evidence]
        if same := [other for other in known[claim.id] if _adds_nothing(claim, other)]:
            itself = next((other for other in same if other.id == claim.id), same[0])
            claim = itself.model_copy(update={"question": claim.question})
            if claim.id in said:
                return None
        said.update([claim.id, *twins])
        claim = with_evidence(claim, evidence)
        return claim if claim.confidence == "contested" else _tagged(bench, claim, claim.evidence)

    return map_claims(draft, merged)
