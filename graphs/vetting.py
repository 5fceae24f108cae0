"""No text reaches a page unchecked: statements, and the titles, headings and labels around them."""

from collections.abc import Sequence
from statistics import fmean

from pydantic import BaseModel

from domain.claim import Claim
from domain.page import Draft
from graphs.findings import document_of, rated, reject
from graphs.workbench import Workbench
from tools.verify import invented
from vault.ledger import map_claims


class Vetting(BaseModel):
    failed: int = 0  # wordings that gave way to their quotes
    agreement: float | None = None  # of the judges, where there are several


def anchored(bench: Workbench, claim: Claim) -> Claim | None:
    """The claim with its sources rated, if each of its quotes is really there."""
    if claim.evidence and all(document_of(bench, item).holds(item.quote, item.passage) for item in claim.evidence):
        return claim.model_copy(update={"evidence": [rated(bench, item) for item in claim.evidence]})
    reject(bench, claim.statement if claim.evidence else claim.wording or "", "the quote is not in its source")
    return None


def failures(bench: Workbench, claims: Sequence[Claim], agreements: list[float]) -> list[tuple[Claim, str]]:
    """The claims whose wording does not pass, each with the reason. The judges' agreements are appended."""
    failed = []
    for claim, judgement in zip(claims, bench.verifier.check(claims) if claims else [], strict=True):
        bench.journal.emit("verdict", f"Wording {judgement.verdict}", verdict=judgement.verdict)
        if judgement.agreement is not None:
            agreements.append(judgement.agreement)
        if judgement.verdict != "supported":
            reject(bench, claim.statement, judgement.reason or judgement.verdict)
            failed.append((claim, judgement.reason))
    return failed


def _said(claim: Claim) -> tuple[str | None, ...]:
    return (claim.wording, *(item.quote for item in claim.evidence))


def vet_statements(bench: Workbench, draft: Draft, findings: Sequence[Claim]) -> tuple[Draft, Vetting]:
    """A wording that fails is reworded once, then falls back to its quote. A failed inference has none, and goes."""
    draft = map_claims(draft, lambda claim: anchored(bench, claim))
    checked = {_said(claim) for claim in findings}
    agreements: list[float] = []
    failed = failures(bench, [c for c in draft.claims() if c.wording and _said(c) not in checked], agreements)
    if failed:
        for (claim, _), wording in zip(failed, bench.analyst.reword(failed), strict=True):
            claim.wording = wording if wording != claim.wording else None
        for claim, _ in failures(bench, [claim for claim, _ in failed if claim.wording], agreements):
            claim.wording = None
    # A quote is not printed twice, nor beside a paraphrase of itself.
    paraphrased = {claim.evidence[0].quote for claim in draft.claims() if claim.wording and not claim.premises}
    printed: set[str] = set()

    def once(claim: Claim) -> Claim | None:
        if claim.statement in printed or (not claim.wording and (claim.premises or claim.statement in paraphrased)):
            return None
        printed.add(claim.statement)
        return claim

    lost = sum(not claim.wording for claim, _ in failed)
    return map_claims(draft, once), Vetting(failed=lost, agreement=fmean(agreements) if agreements else None)


def vet_labels(bench: Workbench, draft: Draft, users_words: str) -> Draft:
    """A title, heading or label with a number, name or address that nobody supplied gives way to a source's own."""
    claims = draft.claims()
    allowed = "\n".join([users_words, *(f"{item.label}\n{item.quote}" for claim in claims for item in claim.evidence)])

    def vouched(text: str, otherwise: str) -> str:
        if unknown := [word for word in invented(text, allowed) if "/" in word or not bench.library.mentions(word)]:
            reject(bench, text, f"neither the note nor a source has {', '.join(unknown)}")
            return otherwise
        return text

    draft.title = vouched(draft.title, claims[0].evidence[0].title if claims else "")
    draft.tags = [tag for tag in draft.tags if vouched(tag.replace("-", " "), "")]
    draft.gaps = [gap for gap in draft.gaps if vouched(gap, "")]
    draft.assertions = [text for text in draft.assertions if vouched(text, "")]
    for section in draft.sections:
        section.heading = vouched(section.heading, section.blocks[0].all_claims()[0].evidence[0].label)
    for block in draft.blocks():
        block.columns = [vouched(column, "–") for column in block.columns]
        for row in block.rows:
            row.label = vouched(row.label, "–")
    supports = {text: vouched(text, draft.title) for text in {claim.supports for claim in claims}}
    for claim in claims:
        claim.supports = supports[claim.supports]
    return draft
