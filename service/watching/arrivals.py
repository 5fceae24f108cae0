"""Which pages a new document in a source folder bears on, and whether it is only a cited file that has moved."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from domain.errors import NotFoundError, UnreadableError, tolerate_missing_encoder
from domain.similarity import jaccard
from domain.source import Document
from domain.text import sentences, stems
from service.services import Services
from service.watching.check import PageCheck, check_sources, read_checks
from service.watching.files import MISSING, stamp_file
from service.watching.folders import Arrival, Folders
from tools.reading import read_file
from tools.reading.files import hash_file
from vault.changes.sources import open_capture
from vault.pages.ledger import Entry

_SECONDS = 10  # of reading in one pass; the next pass goes on
_CANDIDATES, _PAIRS = 12, 8  # pages for each document, and sentences for each page, that are compared by meaning
_SAME_MATTER = 0.7  # the cosine between one of the document's sentences and one of the page's
_SAME_WORDS = 0.5  # or, with no encoder, their overlap in words
_WATCHED = 86_400  # seconds for which a file that bears on nothing is read again if it changes


def read_arrivals(services: Services) -> None:
    """Read the files that are new in the pages' source folders, and remember which pages each bears on."""
    checks, folders, deadline = read_checks(services.runs), Folders(services.runs), time.monotonic() + _SECONDS
    for root in sorted({root for check in checks.values() for root in check.folders}):
        folder = folders.update(root)
        before = folder.model_copy(deep=True)
        for path, arrival in before.arrivals.items():
            stamp = stamp_file(path, services.settings)
            if stamp and stamp != arrival.stamp and time.monotonic() < deadline:
                pages = _place_file(services, Path(path), root, checks)
                name = Path(path).relative_to(root).as_posix()
                folder.arrivals[path] = Arrival(time=arrival.time, stamp=stamp, origin=path, name=name, pages=pages)
            elif stamp == arrival.stamp and not arrival.pages and time.time() > arrival.time + _WATCHED:
                del folder.arrivals[path]
        if folder != before:
            folders.save(root, folder)


def list_arrivals(services: Services, checks: Mapping[str, PageCheck]) -> dict[str, list[Arrival]]:
    """Return the new documents by the id of the page that they bear on, until research has been done on that page."""
    folders, found = Folders(services.runs), dict[str, list[Arrival]]()
    for root in {root for check in checks.values() for root in check.folders}:
        for path, arrival in folder.arrivals.items() if (folder := folders.load(root)) else ():
            for page_id in arrival.pages if stamp_file(path, services.settings) else ():
                found.setdefault(page_id, []).append(arrival)
    if not found:
        return {}
    earliest = min(arrival.time for each in found.values() for arrival in each)
    for row in services.store.list_ended(("updated", "unchanged", "no_evidence"), earliest):
        with suppress(NotFoundError):
            if (ref := services.runs.get(row.id).page or row.request.get("updates")) and not row.request.get("reruns"):
                for page in services.vault.dossier(services.vault.page(ref)):
                    found[page.id] = [each for each in found.get(page.id, []) if each.time > row.created]
    return {page_id: arrivals for page_id, arrivals in found.items() if arrivals}


def dismiss_arrivals(services: Services, page_ids: list[str]) -> None:
    """Forget that new documents bear on these pages."""
    folders, checks = Folders(services.runs), read_checks(services.runs)
    for root in {root for page_id in page_ids if page_id in checks for root in checks[page_id].folders}:
        if folder := folders.load(root):
            for arrival in folder.arrivals.values():
                arrival.pages = [each for each in arrival.pages if each not in page_ids]
            folders.save(root, folder)


def _place_file(services: Services, path: Path, root: str, checks: Mapping[str, PageCheck]) -> list[str]:
    """Return the ids of the pages that the file bears on. If it is a missing file's content, they follow it instead."""
    try:
        checksum, document = hash_file(path, services.settings), read_file(path, services.settings)
    except UnreadableError:
        return []
    if moved := dict.fromkeys(_find_old_places(services, document.id, checksum, checks), str(path)):
        services.vault.move_sources(moved)
        check_sources(services.runs)
        return []
    with services.vault.reading() as catalogue:
        citing = {
            page for page, origin, source in catalogue.list_citations() if str(path) == origin or source == document.id
        }
    said = stems(" ".join([document.title, *(passage.text for passage in document.passages)]))
    entries = [
        entry
        for entry in services.vault.catalogue()
        if entry.id in checks and root in checks[entry.id].folders and entry.id not in citing
        if entry.type not in ("reading", "concept") and not entry.is_retired
    ]
    entries.sort(key=lambda entry: -_share_subject(entry, said))
    pieces = [(text, stems(text)) for passage in document.passages for text in sentences(passage.text)]
    return [entry.id for entry in entries[:_CANDIDATES] if _bears_on(services, document, pieces, entry)]


def _find_old_places(services: Services, source: str, checksum: str, checks: Mapping[str, PageCheck]) -> Iterator[str]:
    for page_id, check in checks.items():
        if missing := {origin for origin, problem in check.unread.items() if problem == MISSING}:
            with suppress(NotFoundError):
                cited = (each for claim in services.vault.page(page_id).claims() for each in claim.evidence)
                for each in {each.source: each for each in cited if each.origin in missing}.values():
                    old = None if each.source == source else open_capture(services.vault.root, each)
                    if each.source == source or (old and old.document.checksum == checksum):
                        yield each.origin


def _share_subject(entry: Entry, said: frozenset[str]) -> float:
    subject = stems(" ".join([entry.title, *entry.subjects, *entry.tags]).replace("-", " "))
    return len(subject & said) / max(1, len(subject))


def _bears_on(services: Services, document: Document, pieces: list[tuple[str, frozenset[str]]], entry: Entry) -> bool:
    """Return whether the titles, or a sentence and a statement or open question of the page, are on one matter."""
    from tools.lookup import open_encoders

    page = services.vault.page(entry.id)
    statements = [*(claim.statement for claim in page.claims() if claim.evidence), *page.gaps]
    pairs = [
        (jaccard(own, said), text, statement)
        for statement, said in zip(statements, map(stems, statements), strict=True)
        for text, own in pieces
        if len(own & said) > 1
    ]
    best = sorted(pairs, reverse=True)[:_PAIRS]
    if shared := jaccard(stems(document.title), stems(page.title)):
        best.append((shared, document.title, page.title))
    if not best:
        return False
    with tolerate_missing_encoder():
        vectors = open_encoders(services.settings).embed([text for _, *texts in best for text in texts])
        return bool((vectors[::2] * vectors[1::2]).sum(axis=1).max() >= _SAME_MATTER)
    return max(best)[0] >= _SAME_WORDS
