"""What nodes keep in a run's journal, and how a quote is checked against its source."""

from collections.abc import Iterable

from pydantic import BaseModel

from domain.claim import Claim, Evidence
from domain.page import Conflict, Draft, Scores
from domain.problem import Coverage, Rejection
from domain.records import DRAFT, Record, T, Table
from domain.source import Document
from domain.text import digest
from graphs.context import RunContext
from graphs.grading import Vetting
from quality.credibility import rate_source
from vault.pages.falls import set_claim_falls
from vault.statuses import MARKED, Statuses
from vault.storage.names import capture_path


class ReadingList(BaseModel):
    """What search submits."""

    draft: Draft
    findings: list[Claim]  # also those that the draft leaves out, which may corroborate it
    coverage: list[Coverage]


READING_LIST = Table("draft", ReadingList)["reading list"]
REJECTED = Table("rejected", Rejection)
CONFLICTS = Table("conflict", Conflict)
DECLARED = Table("draft", list[Conflict])["declared conflicts"]
VETTING = Table("draft", Vetting)["vetting"]
PAGE_SCORES = Table("draft", Scores)["page scores"]  # of all that the page will hold


def load_required(run: RunContext, record: Record[T]) -> T:
    """Return a record that an earlier node must have stored."""
    value = run.journal.load(record)
    assert value is not None, f"an earlier node stores {record.table.name} {record.key}"
    return value


def load_document(run: RunContext, evidence: Evidence) -> Document:
    """Return the document that the evidence quotes: the vault's capture if there is one, or else the run's copy."""
    if evidence.capture and (run.vault.root / evidence.capture).is_file():
        if evidence.capture not in run.captures:
            run.captures[evidence.capture] = run.vault.capture(evidence)
        return run.captures[evidence.capture]
    return run.library.document(evidence.source)


def rate_evidence(run: RunContext, evidence: Evidence) -> Evidence:
    """Return the evidence with its source's kind, credibility and name, and the path of its capture."""
    kind, credibility = rate_source(evidence.origin, run.ratings)
    capture = evidence.capture or capture_path(evidence.title, evidence.source)
    if evidence.kind == "Note":
        return evidence.model_copy(update={"capture": capture})
    name = evidence.name or run.library.name_of(evidence.origin) if kind == "Local" else ""
    return evidence.model_copy(update={"kind": kind, "credibility": credibility, "capture": capture, "name": name})


def rate_sides(run: RunContext, conflict: Conflict) -> Conflict:
    """Return the conflict with the sources of both sides rated."""
    conflict = conflict.model_copy(deep=True)
    for claim in filter(None, (conflict.old.claim, conflict.new.claim)):
        claim.evidence = [item if item.capture else rate_evidence(run, item) for item in claim.evidence]
    return conflict


def add_evidence(claim: Claim, more: Iterable[Evidence]) -> Claim:
    """Return the claim with those pieces of evidence added whose sources it does not cite yet."""
    evidence = list(claim.evidence)
    for item in more:
        if all(item.source != known.source and item.origin != known.origin for known in evidence):
            evidence.append(item)
    return claim.model_copy(update={"evidence": evidence})


def record_rejection(run: RunContext, text: str, reason: str) -> None:
    """Note a statement that was kept off the page, and why, for the user to see."""
    run.journal.save(REJECTED[digest(text, length=12)], Rejection(text=text, reason=reason))
    run.journal.emit("rejected", f"Rejected: {reason}", text=text, reason=reason)


def save_draft(run: RunContext, draft: Draft) -> None:
    run.journal.save(DRAFT, draft)
    run.journal.show(
        claims=[claim for claim in draft.claims() if claim.evidence],
        gaps=draft.all_gaps(),
        rejected=list(run.journal.load_all(REJECTED).values()),
    )


def load_draft(run: RunContext) -> Draft:
    return load_required(run, DRAFT)


def verify_quotes(run: RunContext, claim: Claim) -> Claim | None:
    """Return the claim with its sources rated, or reject it and return None if a quote is not in its source."""
    if (claim.evidence or claim.wording) and all(
        load_document(run, item).holds(item.quote, item.passage) for item in claim.evidence
    ):
        rated = claim.model_copy(update={"evidence": [rate_evidence(run, item) for item in claim.evidence]})
        return set_claim_falls(rated, MARKED, Statuses(run.vault.root).find_fall)
    record_rejection(run, claim.statement if claim.evidence else "", "the quote is not in its source")
    return None
