"""What follows for the pages when a source changes, moves, or is marked by the user."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from pathlib import Path

from domain.claim import Claim, Evidence, Fall
from domain.errors import VaultError
from domain.source import Document
from vault.changes.change import Change
from vault.changes.falls import update_falls
from vault.pages.captures import read_capture
from vault.pages.ledger import AnyDraft, Ledger, map_claims
from vault.pages.versions import Version, find_loss
from vault.statuses import MARKED, Mark, Statuses
from vault.storage.disk import signature


def map_evidence(page: AnyDraft, change: Callable[[Evidence], Evidence]) -> AnyDraft:
    return map_claims(page, lambda claim: claim.model_copy(update={"evidence": list(map(change, claim.evidence))}))


def edit_pages(change: Change, page_ids: Iterable[str], edit: Callable[[Ledger], Ledger]) -> None:
    """Save each of the pages whose claims `edit` changes."""
    for page_id in page_ids:
        with change.skipping_damage():
            page = change.load(page_id)
            if not page.missing and (edited := edit(page)).claims() != page.claims():
                change.save(edited)


def open_capture(root: Path, evidence: Evidence) -> Version | None:
    """Return the version that was cited, or None if its capture is damaged, which `check` reports."""
    try:
        return Version(read_capture(root, evidence))
    except VaultError:
        return None


def mark_changes(change: Change, documents: Iterable[Document]) -> None:
    """Set or clear the fall of each quote from these addresses, by whether today's documents have it."""
    today = {document.origin: Version(document) for document in documents}
    examples: dict[str, Evidence] = {}
    open_version = cache(lambda source: open_capture(change.root, examples[source]))

    def find(claim: Claim, evidence: Evidence) -> Fall | None:
        if evidence.origin not in today:
            return evidence.fall_by("changed")
        examples[evidence.source] = evidence
        return find_loss(evidence, open_version(evidence.source), today[evidence.origin]).fall_for(claim, evidence)

    pages = [page for page, origin, _ in change.catalogue.list_citations() if origin in today]
    update_falls(change, pages, ["changed"], find)


def has_vanished(root: Path, claim: Claim, documents: Collection[Document]) -> bool:
    """Return whether each of the claim's quotes has a document of today among these, which no longer has it."""

    def is_lost(evidence: Evidence) -> bool:
        today = [each for each in documents if each.origin == evidence.origin]
        if not today or any(each.id == evidence.source for each in today):
            return False
        return all(find_loss(evidence, open_capture(root, evidence), Version(each)).lost for each in today)

    return bool(claim.evidence) and all(map(is_lost, claim.evidence))


def set_status(change: Change, origin: str, source: str, mark: Mark | None) -> None:
    """Store a document's mark, or remove it for None, and let every quote from the document follow."""
    statuses = Statuses(change.root)
    replaced = statuses.find_all(origin, source)
    statuses.marks = [each for each in statuses.marks if each not in replaced]
    for old in replaced:
        if not mark or old.path != mark.path:
            change.transaction.remove(old.path)
    if mark:
        statuses.marks.append(mark)
        change.transaction.write(mark.path, mark.model_dump_json(indent=1) + "\n")
    names = {name for each in (*replaced, *filter(None, [mark])) for name in (each.origin, each.source)}
    pages = [page for page, *cited in change.catalogue.list_citations() if not names.isdisjoint(cited)]
    update_falls(change, pages, MARKED, statuses.find_fall)


def _relocate(evidence: Evidence, place: str | None) -> Evidence:
    if not place:
        return evidence
    name = evidence.name if Path(place).as_posix().endswith(f"/{evidence.name}") else Path(place).name
    return evidence.model_copy(update={"origin": place, "name": name})


def follow_moves(page: Ledger, documents: Iterable[Document]) -> Ledger:
    """Return the page with its evidence at the files' new places. A file has moved only if its content is the same."""
    places = {document.id: document.origin for document in documents if Path(document.origin).is_absolute()}

    def follow(evidence: Evidence) -> Evidence:
        is_gone = evidence.source in places and Path(evidence.origin).is_absolute() and not signature(evidence.origin)
        is_elsewhere = is_gone and places[evidence.source] != evidence.origin
        return _relocate(evidence, places[evidence.source]) if is_elsewhere else evidence

    return map_evidence(page, follow)


def move_sources(change: Change, places: Mapping[str, str]) -> None:
    """Point the evidence and the marks at the new paths of these files."""
    pages = dict.fromkeys(page for page, origin, _ in change.catalogue.list_citations() if origin in places)
    edit_pages(change, pages, lambda page: map_evidence(page, lambda each: _relocate(each, places.get(each.origin))))
    for mark in Statuses(change.root).marks:
        if mark.origin in places:
            moved = mark.model_copy(update={"origin": places[mark.origin]})
            change.transaction.remove(mark.path)
            change.transaction.write(moved.path, moved.model_dump_json(indent=1) + "\n")
