"""What a page's sources mean for it, in words: outdated statements, files that cannot be read, and new documents."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from domain.errors import InputError
from service.services import Services
from service.watching.arrivals import list_arrivals
from service.watching.check import PageCheck, read_checks, try_check_sources
from service.watching.files import MISSING
from service.watching.folders import Arrival
from vault.pages.ledger import Ledger

_NAMED = 3  # causes or files in one message
CURES = (
    "If a drive is unplugged, plug it in. If a file has moved: sourcebook sources move OLD NEW. "
    "If it is gone for good: sourcebook sources mark FILE retracted. In the browser, both are under Upkeep › Documents."
)


class Concern(NamedTuple):
    kind: Literal["outdated", "missing", "new_document"]
    message: str
    since: datetime


def list_concerns(services: Services) -> dict[str, list[Concern]]:
    """Return what the last check of the sources found, by the page's id. It reads no document."""
    checks = read_checks(services.runs)
    arrivals = list_arrivals(services, checks)
    return {page: list(_describe(check, arrivals.get(page, []))) for page, check in checks.items()}


def list_page_concerns(services: Services, page: Ledger) -> list[str]:
    """Check the sources, and return what there is to say about this page's."""
    warnings = try_check_sources(services.runs)
    return warnings + [concern.message for concern in list_concerns(services).get(page.id, [])]


def require_something_to_read(services: Services, page: Ledger) -> list[str]:
    """Raise `InputError`, with what would help, if an update has nothing to read. Else warn of each missing file."""
    cited = [each for claim in page.claims() for each in claim.evidence if each.kind != "Note"]
    others = f"To research it in other sources: sourcebook review {page.id} update --source SOURCE."
    if cited and all(each.kind == "Internal measurement" for each in cited):
        raise InputError(
            f"{page.title} cites only experiments, and an update repeats none. Choose rerun to measure again, or "
            f"still_valid to keep it as it is. {others}"
        )
    try_check_sources(services.runs)
    concerns = {concern.kind: concern.message for concern in list_concerns(services).get(page.id, [])}
    unread = read_checks(services.runs).get(page.id, PageCheck()).unread
    if cited and all(each.origin in unread for each in cited) and list(concerns) == ["missing"]:
        raise InputError(f"{concerns['missing']} {others}")
    return [concerns["missing"]] if "missing" in concerns else []


def _describe(check: PageCheck, arrivals: list[Arrival]) -> Iterator[Concern]:
    since = check.since or datetime.now(UTC)
    if check.outdated:
        count = "1 statement is" if check.outdated == 1 else f"{check.outdated} statements are"
        yield Concern("outdated", f"{count} outdated. {_join(check.reasons)}.", since)
    if check.unread:
        files = (
            f"{path} is missing" if why == MISSING else f"{path} cannot be read: {why}"
            for path, why in check.unread.items()
        )
        cures = f" {CURES}" if MISSING in check.unread.values() else ""
        yield Concern("missing", f"{_join(files)}. The page is left as it is.{cures}", since)
    if arrivals:
        count = "A new document bears" if len(arrivals) == 1 else f"{len(arrivals)} new documents bear"
        latest = datetime.fromtimestamp(max(each.time for each in arrivals), UTC)
        yield Concern("new_document", f"{count} on it: {_join(each.name for each in arrivals)}.", latest)


def _join(parts: Iterable[str]) -> str:
    parts = list(parts)
    return "; ".join(parts[:_NAMED]) + (f"; and {len(parts) - _NAMED} more" if len(parts) > _NAMED else "")
