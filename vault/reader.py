"""The half of the vault that only reads. It takes no lock."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from domain.claim import Claim, Evidence
from domain.errors import NotFoundError, VaultError
from domain.page import Conflict, Draft, Page
from domain.settings import Settings
from domain.source import Document
from domain.text import digest
from vault.changes.change import file_id
from vault.changes.conflicts import read_conflicts
from vault.changes.publish import Receipt
from vault.changes.records import read_diff
from vault.changes.revisions import Revision, read_revisions
from vault.derived import tag_graph
from vault.derived.catalogue import EDITION, Catalogue, open_catalogue
from vault.derived.lookup import find_page
from vault.obsidian.markup import escape_heading
from vault.pages.captures import read_capture
from vault.pages.ledger import FORMAT, Entry, Ledger, Tracked, gather_dossier, read_ledger, require_known_format
from vault.pages.render import render_body
from vault.pages.update import with_block_ids
from vault.storage.disk import mark_of, read_record, read_text, reporting
from vault.storage.git import Git
from vault.storage.names import RESEARCHER, plan_path, record_path
from vault.storage.transaction import SCRATCH

_OUR_RECORDS = re.compile(
    r"meta/(?:(?:pages|plans|files|history|conflicts|sources)/.*|format|conflicts|tag-graph|version-history)\.json"
)
_GUIDANCE = re.compile(rf"(?i){RESEARCHER}/(?:(?:identity|method|memory)\.md|skills/.*)")


class VaultReader:
    """Reads the vault's pages, conflicts and history. A `ref` is a page's id, path, file name or title."""

    def __init__(self, settings: Settings) -> None:
        self.root = settings.vault.expanduser().resolve()
        self._git_dir = settings.git_dir.expanduser().resolve() if settings.git_dir else None
        self._shares_repository = settings.share_repository
        name = f"catalogue-{FORMAT}.{EDITION}-{digest(str(self.root), length=8)}.sqlite"
        self._cache = settings.state / name if settings.state else None

    def _git(self) -> Git:
        return Git(self.root, self._git_dir, self.root / SCRATCH, self._shares_repository)

    @contextmanager
    def reading(self) -> Iterator[Catalogue]:
        """Open the catalogue without refreshing it. The caller refreshes what it needs."""
        with reporting(self.root):
            require_known_format(self.root)
            with open_catalogue(self.root, self._cache) as catalogue:
                yield catalogue

    def is_ours(self, path: Path) -> bool:
        """Return whether we wrote the file, wherever it is now, or it is guidance. Such a file is never a source."""
        if path.suffix == ".md" and mark_of(path):
            return True
        real = os.path.realpath(path)  # as text: this is asked of every file in a source folder
        if not real.startswith(f"{self.root}{os.sep}"):
            return False
        inside = Path(real).relative_to(self.root).as_posix()
        if inside.startswith("wiki/") and path.suffix == ".md":  # perhaps a page without its frontmatter
            with self.reading() as catalogue:
                catalogue.refresh_places()
                return bool(catalogue.column("SELECT id FROM pages WHERE path = ?", inside))
        return inside.startswith(f"{SCRATCH}/") or bool(_OUR_RECORDS.fullmatch(inside) or _GUIDANCE.fullmatch(inside))

    def catalogue(self) -> list[Entry]:
        """Return an entry for every readable page, the most recently updated first, with the user's properties."""
        with self.reading() as catalogue:
            catalogue.refresh()
            return catalogue.entries()

    def tags(self) -> list[str]:
        """Return the tags of our pages and of the user's own notes, most used first."""
        with self.reading() as catalogue:
            catalogue.refresh()
            catalogue.refresh_notes()
            return tag_graph.list_tags(catalogue)

    def tagged(self, tag: str) -> list[str]:
        """Return the ids of the pages with this tag or one under it, in properties or text, the latest first."""
        with self.reading() as catalogue:
            catalogue.refresh_places()
            return tag_graph.list_tagged_pages(catalogue, tag, "under")

    def count_due(self) -> int:
        """Return how many pages are due for review. It opens no page, so a hand edit counts once the page is read."""
        with self.reading() as catalogue:
            catalogue.refresh_places()
            return catalogue.count_due(date.today())

    def notes(self) -> list[str]:
        """Return the paths of the user's own Markdown notes."""
        with self.reading() as catalogue:
            catalogue.refresh()
            catalogue.refresh_notes()
            return catalogue.column("SELECT path FROM notes WHERE mark = '' ORDER BY path")

    def page(self, ref: str) -> Ledger:
        """Return a page's ledger, with its current path and the properties that the user set."""
        with self.reading() as catalogue:
            page_id = find_page(catalogue, ref)
            ledger, path = read_ledger(self.root, page_id), catalogue.path(page_id)
            if not ledger or not path or (text := read_text(self.root / path)) is None:
                raise NotFoundError(f"The page {ref} was deleted. Restore its file, or research the subject again.")
        return ledger.as_edited(text).contested().model_copy(update={"path": path, "missing": False})

    def dossier(
        self, page: Ledger, *, with_retired: bool = False, warn: Callable[[str], None] | None = None
    ) -> list[Ledger]:
        """Return the page and, if it is a dossier's index, the pages that it lists, except for deleted ones.

        A damaged page raises `VaultError`. If `warn` is given, the page is reported to it and left out instead.
        """

        def load(page_id: str) -> Ledger | None:
            try:
                return self.page(page_id)
            except NotFoundError:
                return None
            except VaultError as error:
                if warn is None:
                    raise
                warn(str(error))
                return None

        return gather_dossier(page, load, with_retired)

    def vouched(self, page: Page) -> list[Claim]:
        """Return the page's claims that its file still shows and that rest on evidence, so not the writer's own."""
        page, text = self._load_with_text(page)
        return page.vouched(text)

    def shown(self, page: Page) -> list[Claim]:
        """Return the page's claims that the user has not reworded or deleted, in reading order."""
        page, text = self._load_with_text(page)
        return page.shown(text)

    def _load_with_text(self, page: Page) -> tuple[Ledger, str]:
        with reporting(self.root):
            text = read_text(self.root / page.path)
            if not (isinstance(page, Ledger) and page.owns(text)):
                page = self.page(page.id)
                text = read_text(self.root / page.path)
        return page, text or ""

    def capture(self, evidence: Evidence) -> Document:
        with reporting(self.root):
            return read_capture(self.root, evidence)

    def receipt(self, run_id: str) -> Receipt | None:
        """Return the approved plan of a run that wrote to the vault, and what came of it."""
        with reporting(self.root):
            return read_record(self.root, plan_path(run_id), Receipt)

    def preview(self, draft: Draft) -> str:
        parts = (f"\n# {escape_heading(page.title)}\n\n{self.preview(page)}" for page in draft.pages)
        return render_body(with_block_ids(draft.alone())) + "".join(parts)

    def conflicts(self) -> list[Conflict]:
        """Return every conflict that was ever recorded, with its status and choice."""
        with reporting(self.root):
            require_known_format(self.root)
            return list(read_conflicts(self.root).values())

    def find_file(self, key: str) -> str | None:
        """Return the current path of the file that was written under this key, or None."""
        with self.reading() as catalogue:
            record = read_record(self.root, record_path(file_id(key)), Tracked)
            if record is None or record.owns(read_text(self.root / record.path)):
                return record.path if record else None
            catalogue.refresh_notes()
            return catalogue.find_marked(record.id, record.path) or None

    def history(self, ref: str | None = None) -> list[Revision]:
        """Return the revisions of a page, of a run or of the whole vault, newest first.

        A revision's id is a `ref` too.
        """
        with self.reading() as catalogue:
            revisions = read_revisions(catalogue)
            if ref is None:
                return revisions
            named = {ref}
            for each in reversed(revisions):  # with its undos, and theirs
                named |= {each.id} if ref in (each.run, each.proposal) or each.undoes in named else set()
            if found := [each for each in revisions if each.id in named]:
                return found
            page_id = find_page(catalogue, ref)
        return [each for each in revisions if any(page.id == page_id for page in each.pages)]

    def diff(self, ref: str) -> str:
        """Return what a run, a revision or a page's latest revision did to the pages, as a unified diff."""
        revisions = self.history(ref)
        named = [each for each in revisions if each.id == ref or (each.run == ref and not each.undoes)]
        revision = next(iter(named or revisions), None)
        if not revision or not (revision.pages or revision.proposal):
            return ""
        with reporting(self.root):
            return read_diff(self._git(), revision)
