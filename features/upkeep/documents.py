"""The user's word on a document: that it is superseded, retracted or current again, or that it has moved."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from domain.addresses import strip_credentials
from domain.errors import InputError, NotFoundError
from service.config import absolute
from service.services import Services
from service.watching.check import check_sources, is_local, read_checks
from vault.changes.revisions import Revision
from vault.statuses import Mark, Status, Statuses


class Marked(BaseModel):
    """What a word on a document has done."""

    document: str
    message: str
    outdated: dict[str, int]  # by the path of each page that changed, how many of its statements now are


class _Named(NamedTuple):
    origin: str
    source: str
    name: str


def mark_document(
    services: Services, name: str, status: Status, by: str | None = None, sources: Sequence[str] = ()
) -> Marked:
    """Record a document's status in the vault, and mark or unmark every statement that stands on it."""
    if by and status != "superseded":
        raise InputError(f"A {status} document has no successor. Leave out `by`, or mark it as superseded.")
    document = _find_document(services, name, sources)
    successor = _find_document(services, by, sources) if by else None
    if successor and (successor.origin == document.origin or successor.source == document.source):
        raise InputError("A document cannot supersede itself. Name the one that takes its place.")
    mark = None
    if status != "current":
        mark = Mark(
            origin=document.origin, source=document.source, status=status, by=successor.name if successor else ""
        )
    revision = services.vault.set_status(document.origin, document.source, mark)
    return _report(services, revision, document.name, f"is marked as {mark.fall.status if mark else status}")


def move_documents(services: Services, old: str, new: str) -> Marked:
    """Point the pages at a cited file's or folder's new place, and hold their quotes against what is there."""
    target, cited = absolute(new).resolve(), {origin for origin, _ in _list_known(services) if is_local(origin)}
    start = absolute(old).resolve()
    if not any(Path(origin).is_relative_to(start) for origin in cited):
        start = Path(_find_cited(services, old).origin)
    inside = (Path(origin) for origin in cited if Path(origin).is_relative_to(start))
    places = {str(path): target / path.relative_to(start) for path in inside}
    if not (found := {origin: str(place) for origin, place in places.items() if place.is_file()}):
        raise InputError(f"{target} is not the new place of any file that is cited from {start}. Check the path.")
    left = len(places) - len(found)
    outcome = f"is now {target}" + (f", but {left} of its cited files are not there" if left else "")
    return _report(services, services.vault.move_sources(found), str(start), outcome)


def move_to_source(services: Services, old: str, name: str) -> Marked:
    """Point the pages from a cited file to the document of this name, which must be among the default sources."""
    origin = _find_cited(services, old).origin
    if "://" in name:
        raise InputError("A file's new place is another file. Name one among the sources.")
    return move_documents(services, origin, services.lookups.reader(None, wait=True).find(name)[0].origin)


def list_documents(services: Services) -> dict[str, str]:
    """Return the user's mark in words, or "", by the origin of each document that is cited or marked."""
    statuses = Statuses(services.vault.root)
    return {origin: statuses.describe(origin, source, "") for origin, source in sorted(_list_known(services))}


def _report(services: Services, revision: Revision, name: str, outcome: str) -> Marked:
    check_sources(services.runs)
    checks = read_checks(services.runs)
    counts = {page.path: checks[page.id].outdated for page in revision.pages if page.id in checks}
    return Marked(document=name, message=f"{name} {outcome}.", outdated=counts)


def _list_known(services: Services) -> list[tuple[str, str]]:
    """Return the origin and id of each document that a page cites or the user has marked."""
    with services.vault.reading() as catalogue:
        catalogue.refresh_places()
        cited = [(origin, source) for _, origin, source in catalogue.list_citations()]
    return [*((mark.origin, mark.source) for mark in Statuses(services.vault.root).marks), *cited]


def _find_document(services: Services, name: str, sources: Sequence[str]) -> _Named:
    """Return a document of the sources, or else one that the vault knows, which may be gone or on the web."""
    if "://" in name:
        with suppress(NotFoundError):
            return _find_cited(services, name)
        return _Named(address := strip_credentials(name), address, address)
    reader = services.lookups.reader(None, sources, wait=True)
    try:
        document, shown = reader.find(name)
    except NotFoundError:
        with suppress(NotFoundError):
            return _find_cited(services, name, sources)
        raise
    return _Named(document.origin, document.id, shown)


def _find_cited(services: Services, name: str, sources: Sequence[str] = ()) -> _Named:
    wanted, roots = strip_credentials(name), services.runs.intake.choose_sources(sources) if sources else []
    fitting = {
        origin: source
        for origin, source in _list_known(services)
        if origin == wanted or (is_local(origin) and Path(origin).as_posix().endswith(f"/{wanted}"))
        if not roots or any(map(Path(origin).is_relative_to, roots))
    }
    if not fitting:
        raise NotFoundError(f"No page cites {name}. Name it as a footnote does, or by its whole path.")
    if len(fitting) > 1:
        raise InputError(f"{len(fitting)} cited files are called {name}. Name its folder too.")
    [(origin, source)] = fitting.items()
    return _Named(origin, source, Path(origin).name if is_local(origin) else origin)
