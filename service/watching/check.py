"""Holding every page against the local files that it cites. With nothing changed, that is one stat for each file."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from domain.claim import Claim, Evidence, Fall
from domain.errors import NotFoundError, VaultError
from domain.source import PROVIDERS
from domain.text import digest
from service.config import absolute
from service.watching.files import CitedFile, FileCheck, stamp_file
from service.watching.folders import remember_folders
from tools.reading.admission import explain_link_refusal
from vault.changes.sources import map_evidence
from vault.derived.catalogue import Catalogue
from vault.derived.checks import Checks
from vault.pages.falls import set_falls
from vault.pages.ledger import Ledger
from vault.privacy import list_sources
from vault.statuses import MARKED, Statuses

if TYPE_CHECKING:
    from service.runs.service import RunService


class PageCheck(BaseModel):
    """How a page stands with its sources."""

    outdated: int = 0  # statements that its file still shows
    reasons: list[str] = []
    unread: dict[str, str] = {}  # why, by the path of a cited file
    folders: list[str] = []  # those of its sources that may be read on this machine
    since: datetime | None = None  # when it last got worse


def check_sources(runs: "RunService") -> list[str]:
    """Bring the marks on every page up to date, and return a line for each page that changed.

    Raises `VaultError` if a page cannot take its marks, after the others have theirs.
    """
    vault = runs.vault()
    if not (vault.root / "meta/pages").is_dir():
        return []
    with vault.reading() as catalogue:
        check = _Pass(runs, catalogue)
        if not (behind := check.survey()):
            return []
        revision = vault.mark_pages(behind, check.judge)
        _Pass(runs, catalogue).survey()
        found = Checks(catalogue, PageCheck)
        counts = {page.path: (found.get(page.id) or PageCheck()).outdated for page in revision.pages}
    if revision.warnings:
        raise VaultError(revision.warnings[0])
    return [f"Outdated statements in {path}: {count}." for path, count in counts.items()]


def try_check_sources(runs: "RunService") -> list[str]:
    """Check the sources before an answer, and return a warning if the vault cannot take the marks."""
    try:
        check_sources(runs)
    except VaultError as error:
        return [f"The pages could not be checked against their sources, so some may be outdated. {error}"]
    return []


def read_checks(runs: "RunService") -> dict[str, PageCheck]:
    """Return what the last check found, by the page's id."""
    with runs.vault().reading() as catalogue:
        existing = catalogue.signatures()
        return {page: check for page, check in Checks(catalogue, PageCheck).all().items() if page in existing}


def is_local(origin: str) -> bool:
    return "://" not in origin and Path(origin).is_absolute()


class _Pass:
    def __init__(self, runs: "RunService", catalogue: Catalogue) -> None:
        self.runs, self.vault, self.catalogue = runs, runs.vault(), catalogue
        self.statuses = Statuses(self.vault.root)
        self.pages, self.known = Checks(catalogue, PageCheck), Checks(catalogue, FileCheck)
        self.stamps: dict[str, str] = {}  # of the cited files
        self.files: dict[str, CitedFile] = {}
        self.roots: dict[str, list[str]] = {}  # by the page's id

    def survey(self) -> list[str]:
        """Look at each page that changed or cites a file that did, and return those whose marks are behind."""
        known, behind, found = self.pages.stamps(), [], {}
        for page_id, stamp in self._stamp_pages().items():
            if stamp != known.get(page_id):
                with suppress(NotFoundError):
                    page = self.vault.page(page_id)
                    judged = self.judge(page)
                    is_behind, check = judged.claims() != page.claims(), self._describe(judged)
                    behind += [page_id] if is_behind else []
                    found[page_id] = ("" if is_behind or self._is_unsettled(page) else stamp, check)
        self.known.put({origin: ("", file.known) for origin, file in self.files.items()})
        self.pages.put(found)
        remember_folders(self.runs, {folder for _, check in found.values() for folder in check.folders})
        return behind

    def _stamp_pages(self) -> dict[str, str]:
        """Return a stamp for each page, which changes with the page, with a file that it cites, or with its marks."""
        self.catalogue.refresh()
        parts = defaultdict[str, list[str]](list)
        for page_id, origin, source in self.catalogue.list_citations():
            if origin not in self.stamps:
                self.stamps[origin] = stamp_file(origin, self.runs.settings) if is_local(origin) else ""
            parts[page_id] += [self.stamps[origin], self.statuses.describe(origin, source, "")]
        return {page: digest(seen, *parts[page], length=16) for page, seen in self.catalogue.signatures().items()}

    def judge(self, page: Ledger) -> Ledger:
        """Return the page with its falls as its files and the user's marks now have them."""

        def find_change(claim: Claim, evidence: Evidence) -> Fall | None:
            file, before = self._open(evidence), evidence.fall_by("changed")
            if not file or not (loss := file.find_loss(evidence, page.created)):
                return before
            if (fall := loss.fall_for(claim, evidence)) and not self._may_quote(page, file.path):
                return before or Fall(cause="changed")
            return fall

        marked = set_falls(page, ["changed"], find_change)
        marked = set_falls(marked, MARKED, self.statuses.find_fall)
        return map_evidence(marked, lambda evidence: self._follow_status(page, evidence))

    def _follow_status(self, page: Ledger, evidence: Evidence) -> Evidence:
        """Return the evidence with the status that its file declares now."""
        file = self._open(evidence)
        status = file.known.statuses.get(evidence.source) if file and not file.problem else None
        if not file or status in (None, evidence.status) or not self._may_quote(page, file.path):
            return evidence
        return evidence.model_copy(update={"status": status})

    def _open(self, evidence: Evidence) -> CitedFile | None:
        origin, settings = evidence.origin, self.runs.settings
        if evidence.kind in ("Note", "Internal measurement") or not is_local(origin):
            return None
        if origin not in self.files:
            stamp = self.stamps.get(origin) or stamp_file(origin, settings)
            self.files[origin] = CitedFile(origin, stamp, self.known.get(origin), self.vault.root, settings)
        return self.files[origin]

    def _list_roots(self, page: Ledger) -> list[str]:
        """Return the files and folders that the user of this machine has named as sources, now or for the page."""
        if page.id not in self.roots:
            named = [each for row in self.runs.store.list_by_id(page.runs) for each in row.request.get("sources", [])]
            named += self.runs.offered or self.runs.settings.sources
            self.roots[page.id] = [
                str(absolute(each).resolve()) for each in named if each not in PROVIDERS and "://" not in each
            ]
        return self.roots[page.id]

    def _may_quote(self, page: Ledger, path: Path) -> bool:
        """Return whether the file's new words may go into the vault. A shared vault can name any path as its source."""
        roots = (Path(root) for root in self._list_roots(page) if path.is_relative_to(root))
        return any(not explain_link_refusal(path, root) for root in roots)

    def _list_files(self, evidence: Iterable[Evidence]) -> list[CitedFile]:
        return [file for each in evidence if (file := self._open(each))]

    def _describe(self, page: Ledger) -> PageCheck:
        shown = self.vault.shown(page)
        outdated = [claim for claim in shown if claim.is_outdated]
        fallen = [each for claim in outdated for each in claim.evidence if each.falls]
        standing = self._list_files(each for claim in shown for each in claim.evidence if not each.falls)
        check = PageCheck(
            outdated=len(outdated),
            reasons=list(dict.fromkeys(f"{e.name or e.title}: {fall.reason}" for e in fallen for fall in e.falls)),
            unread={str(file.path): file.problem for file in standing if file.problem},
        )
        planned = [source for source in dict.fromkeys(list_sources(self.vault, page)) if is_local(source)]
        roots = self._list_roots(page) if planned else []
        check.folders = [each for each in planned if any(map(Path(each).is_relative_to, roots))]
        before = self.pages.get(page.id) or PageCheck()
        is_worse = check.outdated > before.outdated or check.unread.keys() - before.unread.keys()
        check.since = datetime.now(UTC) if is_worse else before.since
        return check

    def _is_unsettled(self, page: Ledger) -> bool:
        """Return whether to look again though nothing changes: a refusal may pass, or the folder be named later."""
        cited = [each for claim in page.claims() for each in claim.evidence]
        changed = self._list_files(each for each in cited if each.fall_by("changed"))
        is_refused = any(file.may_pass for file in self._list_files(cited))
        return is_refused or not all(self._may_quote(page, path) for path in {file.path for file in changed})
