"""Merges claims that state the same fact, within a draft and with the reading list that it adds to."""

from collections.abc import Sequence

from domain.claim import Claim, Evidence
from domain.page import Draft
from graphs.context import RunContext
from graphs.findings import add_evidence, load_document
from quality.credibility import rate_confidence
from tools.verify.analysis import Sentence, quoted, stated
from vault.pages.ledger import map_claims


class _Corroboration:
    def __init__(self, run: RunContext, findings: Sequence[Claim], on_page: Sequence[Claim]) -> None:
        self._run = run
        found = {claim.id: claim for claim in findings if claim.is_sourced_fact}
        self._quotes = [item for claim in found.values() for item in claim.evidence]
        self._known = [claim for claim in on_page if claim.is_sourced_fact]
        self._said: list[Claim] = []
        self._verdicts: dict[tuple[Sentence, Sentence], bool] = {}

    def merge_claim(self, claim: Claim) -> Claim | None:
        """Return the claim with its second sources, or the page's claim that says the same, or None for a repeat."""
        # A writer may say a thing twice, as in the summary and again in the body.
        if not claim.wording and any(self._repeats(claim, earlier) for earlier in self._said):
            return None
        known = sorted(self._known, key=lambda other: other.id != claim.id)
        offered = [*claim.evidence, *self._quotes]
        if same := next((other for other in known if self._repeats(claim, other)), None):
            if any(earlier.id == same.id for earlier in self._said):
                return None
            claim = same.model_copy(update={"question": claim.question})
        cited = {item.source for item in claim.evidence}
        seconds = [item for item in offered if item.source not in cited and self._backs(item, claim)]
        self._said.append(claim)
        return self.grade_claim(add_evidence(claim, seconds))

    def grade_claim(self, claim: Claim) -> Claim:
        """Return the claim with its confidence set by how many independent sources state it."""
        if claim.confidence == "contested":
            return claim
        several = claim.is_sourced_fact and len({item.source for item in claim.evidence}) > 1
        agreeing = [item for item in claim.evidence if several and self._backs(item, claim)]
        documents = {item.source: load_document(self._run, item) for item in agreeing} if len(agreeing) > 1 else {}
        return claim.model_copy(update={"confidence": rate_confidence(claim, agreeing, documents)})

    def _backs(self, quote: Evidence, claim: Claim) -> bool:
        """Whether this quote alone says every sentence of the claim."""
        return self._covers(quoted(quote), stated(claim))

    def _repeats(self, claim: Claim, other: Claim) -> bool:
        """Whether the claim is an excerpt of the other, or each says all that the other does."""
        if claim.id == other.id:
            return True
        if claim.wording and not other.wording:
            return False  # a writer's sentence never gives way to a quote
        ours, theirs = stated(claim), stated(other)
        is_excerpt = {each.text for each in ours} <= {each.text for each in theirs}
        return self._covers(theirs, ours) and (is_excerpt or self._covers(ours, theirs))

    def _covers(self, sources: Sequence[Sentence], said: Sequence[Sentence]) -> bool:
        return bool(said) and all(any(self._states(source, each) for source in sources) for each in said)

    def _states(self, source: Sentence, said: Sentence) -> bool:
        if (source, said) not in self._verdicts:
            self._verdicts[source, said] = self._run.detector.states(source, said)
        return self._verdicts[source, said]


def corroborate(run: RunContext, draft: Draft, findings: Sequence[Claim], on_page: Sequence[Claim]) -> Draft:
    """Return the draft with second sources and confidence tags, and with the page's own claims for what it repeats."""
    corroboration = _Corroboration(run, findings, on_page)
    # A procedure with a step or a command's introduction taken out would mislead.
    fixed = {
        claim.id
        for block in draft.blocks()
        if block.kind == "step" or any(each.kind == "code" for each in block.claims)
        for claim in block.claims
        if claim.wording
    }
    return map_claims(
        draft,
        lambda c: (
            corroboration.merge_claim(c) if c.is_sourced_fact and c.id not in fixed else corroboration.grade_claim(c)
        ),
    )
