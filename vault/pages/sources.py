"""What becomes of a page's claims when their sources change or move."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from domain.claim import Claim, Evidence
from domain.source import Document
from vault.pages.ledger import Ledger, map_claims
from vault.pages.sentences import identities, narrow_claim, sentences_in
from vault.pages.update import retire, retire_sentences

Versions = Mapping[str, Sequence[Document]]  # today's documents, by origin


def follow_moves(page: Ledger, documents: Iterable[Document]) -> Ledger:
    """Return the page with its evidence at the files' new places. A file has moved only if its content is the same."""
    places = {document.id: document.origin for document in documents if Path(document.origin).is_absolute()}

    def follow(evidence: Evidence) -> Evidence:
        old = Path(evidence.origin)
        has_moved = evidence.source in places and old.is_absolute() and not old.exists()
        return evidence.model_copy(update={"origin": places[evidence.source]}) if has_moved else evidence

    return map_claims(page, lambda claim: claim.model_copy(update={"evidence": list(map(follow, claim.evidence))}))


def has_vanished(evidence: Evidence, versions: Versions) -> bool:
    """Return whether today's version of the source, if we have one, no longer holds the quote."""
    current = versions.get(evidence.origin, ())
    return bool(current) and not any(each.id == evidence.source or each.locate(evidence.quote) for each in current)


def supersede(page: Ledger, versions: Versions, retold: Collection[str] = ()) -> Ledger:
    """Drop the evidence that changed sources no longer hold, and retire the claims that are left with none.

    The other sentences of such a quote stay, unless they are all `retold` and so come back in today's quote.
    """
    unsupported: set[str] = set()
    corrected: set[str] = set()

    def drop_vanished_evidence(claim: Claim) -> Claim:
        kept = [evidence for evidence in claim.evidence if not has_vanished(evidence, versions)]
        if kept == claim.evidence:
            return claim
        if any(each in claim.citations for each in kept) and not claim.calculations:
            # The wording and the grade were checked against all of the quotes.
            quoted = {"evidence": kept, "wording": None, "spans": [], "confidence": _regrade_claim(claim, kept)}
            return claim.model_copy(update=quoted)
        singly = [narrow_claim(claim, sentence, sentence) for sentence in sentences_in(claim)]
        dropped = identities(each for each in singly if has_vanished(each.evidence[0], versions))
        if claim.wording or not dropped or identities(singly) <= dropped.union(retold):
            unsupported.add(claim.id)
        else:
            corrected.update(dropped)
        return claim

    page = retire(map_claims(page, drop_vanished_evidence), unsupported)
    if not corrected:
        return page
    page = retire_sentences(page, dict.fromkeys(corrected))
    return map_claims(page, lambda claim: _drop_vanished_support(claim, versions))


def _drop_vanished_support(claim: Claim, versions: Versions) -> Claim:
    others = [evidence for evidence in claim.evidence[1:] if not has_vanished(evidence, versions)]
    kept = [*claim.evidence[:1], *others]
    return claim if kept == claim.evidence else claim.model_copy(update={"evidence": kept, "confidence": "plausible"})


def _regrade_claim(claim: Claim, kept: list[Evidence]) -> str:
    best = max(evidence.credibility for evidence in claim.evidence)
    if claim.confidence == "verified" and any(evidence.credibility == best for evidence in kept):
        return "verified"
    several = len({evidence.source for evidence in kept}) > 1
    return "corroborated" if claim.confidence == "corroborated" and several else "plausible"
