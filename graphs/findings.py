"""A run's findings and its draft, kept in the journal."""

from collections.abc import Iterable

from domain.claim import Claim, Evidence
from domain.page import Conflict, Draft, Scores
from domain.problem import Rejection
from domain.records import DRAFT, Record, T, Table
from domain.source import Document
from domain.text import digest
from graphs.grading import Vetting
from graphs.state import State
from graphs.workbench import Workbench
from quality.credibility import rate
from vault.storage.names import capture_path

_FINDINGS = Table("finding", Claim)
REJECTED = Table("rejected", Rejection)
CONFLICTS = Table("conflict", Conflict)
VETTING = Table("draft", Vetting)["vetting"]
PAGE_SCORES = Table("draft", Scores)["page scores"]  # of all that the page will hold


def required(bench: Workbench, record: Record[T]) -> T:
    value = bench.journal.load(record)
    assert value is not None, f"an earlier node stores {record.table.name} {record.key}"
    return value


def keep(bench: Workbench, question: str, claim: Claim) -> None:
    bench.journal.save(_FINDINGS[f"{question}/{claim.id}"], claim)


def findings(state: State, bench: Workbench) -> list[Claim]:
    """Only what the state names counts: a round that a crash cut short may have stored more."""
    saved = bench.journal.load_all(_FINDINGS)
    keys = (f"{question.id}/{name}" for question in state.plan.questions for name in state.found_for(question))
    return [saved[key] for key in keys]


def document_of(bench: Workbench, evidence: Evidence) -> Document:
    """A claim that the vault knew keeps its own capture; any other was read by this run."""
    if evidence.capture and (bench.vault.root / evidence.capture).is_file():
        if evidence.capture not in bench.captures:
            bench.captures[evidence.capture] = bench.vault.capture(evidence)
        return bench.captures[evidence.capture]
    return bench.library.document(evidence.source)


def rated(bench: Workbench, evidence: Evidence) -> Evidence:
    kind, credibility = rate(evidence.origin, bench.ratings)
    capture = evidence.capture or capture_path(evidence.title, evidence.source)
    if evidence.kind == "Note":
        return evidence.model_copy(update={"capture": capture})
    name = evidence.name or bench.library.name_of(evidence.origin) if kind == "Local" else ""
    return evidence.model_copy(update={"kind": kind, "credibility": credibility, "capture": capture, "name": name})


def with_evidence(claim: Claim, more: Iterable[Evidence]) -> Claim:
    """The claim with the evidence of sources that it does not cite yet."""
    evidence = list(claim.evidence)
    for item in more:
        if all(item.source != known.source and item.origin != known.origin for known in evidence):
            evidence.append(item)
    return claim.model_copy(update={"evidence": evidence})


def reject(bench: Workbench, text: str, reason: str) -> None:
    bench.journal.save(REJECTED[digest(text, length=12)], Rejection(text=text, reason=reason))
    bench.journal.emit("rejected", f"Rejected: {reason}", text=text, reason=reason)


def save_draft(bench: Workbench, draft: Draft) -> None:
    bench.journal.save(DRAFT, draft)
    bench.journal.show(
        claims=[claim for claim in draft.claims() if claim.evidence],
        gaps=draft.all_gaps(),
        rejected=list(bench.journal.load_all(REJECTED).values()),
    )


def load_draft(bench: Workbench) -> Draft:
    return required(bench, DRAFT)


def with_verified_quotes(bench: Workbench, claim: Claim) -> Claim | None:
    """The claim with its sources rated, if each of its quotes is really there."""
    if (claim.evidence or claim.wording) and all(
        document_of(bench, item).holds(item.quote, item.passage) for item in claim.evidence
    ):
        return claim.model_copy(update={"evidence": [rated(bench, item) for item in claim.evidence]})
    reject(bench, claim.statement if claim.evidence else "", "the quote is not in its source")
    return None
