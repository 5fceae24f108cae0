"""The vault as the rest of Sourcebook sees it: all that `VaultReader` reads, and the writes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import get_args

from domain.errors import InputError, NotFoundError
from domain.page import ConflictChoice
from domain.publication import Publication, Published
from domain.source import Document
from vault.changes import proposals, sources, undo
from vault.changes.amend import amend
from vault.changes.change import Change
from vault.changes.commit import commit, rebuild_derived
from vault.changes.conflicts import Answered, answer_conflict, spread_answers
from vault.changes.deletions import remember_deletions
from vault.changes.publish import publish, read_receipt, report_publication
from vault.changes.renaming import rename_page
from vault.changes.reshaping import name_offshoot
from vault.changes.revisions import FileChange, Revision, RevisionKind
from vault.derived.catalogue import open_catalogue
from vault.derived.lookup import find_page
from vault.pages.ledger import Entry, Ledger, require_known_format
from vault.reader import VaultReader
from vault.statuses import Mark
from vault.storage.disk import reporting
from vault.storage.names import is_inside, stem
from vault.storage.transaction import lock_vault, require_writable

__all__ = ["Entry", "Ledger", "Vault"]


class Vault(VaultReader):
    """Reads and writes the vault. Every write is one commit, made under the vault's lock."""

    @contextmanager
    def _changing(self) -> Iterator[Change]:
        with lock_vault(self.root, self._git()) as transaction, open_catalogue(self.root, self._cache) as catalogue:
            yield Change(transaction, catalogue)

    def require_writable(self) -> None:
        """Raise `VaultError` if the vault could not take a commit, so that a run fails early. Nothing is changed."""
        with reporting(self.root):
            require_known_format(self.root)
            require_writable(self.root)
            if self.root.is_dir():
                self._git().require_usable()

    def publish(self, publication: Publication) -> Published:
        with self._changing() as change:
            receipt = read_receipt(change, publication.run_id)
            receipt = receipt or publish(change, publication, self._find_target(change, publication.plan.updates))
            pages = []
            with suppress(NotFoundError):
                pages = self.dossier(self.page(receipt.page), with_retired=True) if receipt.page else []
            if change.catalogue.path(offshoot := name_offshoot(publication.run_id)):
                pages.append(self.page(offshoot))
            copies = (each for each in change.catalogue.copies().items() if each[1] in (p.path for p in pages))
            warnings = [*change.warnings, *change.kept, *change.catalogue.problems().values()]
            warnings += [f"{copy} is a copy of {path} with the same id. It was left as it is." for copy, path in copies]
            shown = [claim for page in pages for claim in self.shown(page)]
            return report_publication(receipt, publication.draft, pages, shown, warnings)

    def _find_target(self, change: Change, ref: str | None) -> str | None:
        if ref is None:
            return None
        with suppress(NotFoundError):
            if not ((page := change.load(find_page(change.catalogue, ref))).missing or page.moved_to):
                return page.id
        change.warnings.append(f"The page {ref} is no longer in the vault, so the findings are on a new one.")
        return None

    def resolve(self, conflict_id: str, choice: ConflictChoice) -> Answered:
        if choice not in get_args(ConflictChoice):
            raise InputError(f"{choice} is not a choice. Use one of {', '.join(get_args(ConflictChoice))}.")
        with self._changing() as change:
            conflict = answer_conflict(change, conflict_id, choice)
            if change.conflicts:
                commit(change, f"Answer conflict {conflict_id}: {choice}", kind="answer", subject=conflict_id)
            return Answered(**dict(conflict), warnings=change.kept)

    def amend(
        self,
        ref: str,
        summary: str,
        edit: Callable[[Ledger], object],
        folder: str | None = None,
        also: Iterable[str] = (),
    ) -> Ledger:
        """Commit what `edit` does to the ledger in place, such as setting `next_review` or further `properties`.

        A property that it changes is set even if the user had set it. With `folder`, the page moves there.
        The same is done to the pages whose ids are in `also`.
        """
        with self._changing() as change:
            for each in (page_id := find_page(change.catalogue, ref), *also):
                amend(change, each, edit, folder)
            commit(change, summary)
            return self.page(page_id)

    def rename(self, page: Ledger, title: str) -> Revision:
        """Give the page this title and file name. A signpost stays under the old name, for the user's links."""
        with self._changing() as change:
            rename_page(change, page.id, title)
            return commit(change, f"Rename {page.title} to {title}")

    def mark_pages(self, page_ids: Iterable[str], mark: Callable[[Ledger], Ledger]) -> Revision:
        """Commit what `mark` makes of the evidence on these pages. The warnings name any that cannot be written."""
        return self._follow_sources("Check the sources", lambda change: sources.edit_pages(change, page_ids, mark))

    def mark_changes(self, documents: Iterable[Document]) -> Revision:
        """Hold every quote from these documents' addresses against them, and set or clear its mark."""
        return self._follow_sources("Check the sources", lambda change: sources.mark_changes(change, documents))

    def set_status(self, origin: str, source: str, mark: Mark | None) -> Revision:
        summary = f"Mark a source as {mark.status if mark else 'current'}"
        return self._follow_sources(summary, lambda change: sources.set_status(change, origin, source, mark))

    def move_sources(self, places: Mapping[str, str]) -> Revision:
        return self._follow_sources("Follow moved sources", lambda change: sources.move_sources(change, places))

    def _follow_sources(self, summary: str, follow: Callable[[Change], None]) -> Revision:
        with self._changing() as change:
            follow(change)
            return commit(change, summary, kind="marks").model_copy(update={"warnings": change.warnings})

    def write_file(self, key: str, path: str, markdown: str, summary: str) -> str:
        """Create or update another Markdown file of ours, known by `key`, merging with the user's edits.

        Returns where it is: `path` is only the wish for a new file. End a line with a block id if it may be reworded.
        """
        if not is_inside(path):
            raise InputError(f"{path} is not a path inside the vault.")
        with self._changing() as change:
            written = change.write_file(key, path.rpartition("/")[0], stem(path), markdown, revive=True)
            if not change.transaction.is_empty:
                commit(change, summary)
            return written or path

    def rewrite(
        self,
        path: str,
        edit: Callable[[str], str],
        summary: str,
        kind: RevisionKind = "other",
        subject: str | None = None,
    ) -> None:
        """Commit an edit that the user asked for to a file that is kept by hand, such as a table of settings.

        `edit` gets the file's text, which is empty when there is no file yet.
        """
        if not is_inside(path):
            raise InputError(f"{path} is not a path inside the vault.")
        with self._changing() as change:
            old = change.transaction.read(path) or ""
            if (new := edit(old)) != old:
                change.transaction.write(path, new)
                commit(change, summary, kind=kind, subject=subject)

    def accept(self, proposal: str, file: FileChange, summary: str) -> Revision:
        """Write a proposal's file, unless it is no longer as `before` says. `undo` takes the proposal's id."""
        with self._changing() as change:
            proposals.accept(change, proposal, file)
            return commit(change, summary)

    def undo(self, ref: str) -> Revision:
        """Take back a run, or a page's latest revision, in a new commit. Later research and the user's edits stay."""
        return self._take_back(ref, redo=False)

    def redo(self, ref: str) -> Revision:
        """Take back the latest undo of a run, a revision or a page."""
        return self._take_back(ref, redo=True)

    def _take_back(self, ref: str, redo: bool) -> Revision:
        with self._changing() as change:
            candidates = [each for each in self.history(ref) if each.kind != "marks"]  # they go with their cause
            revision = undo.take_back(change, candidates, ref, redo)
        (self.root / undo.UNREPORTED).unlink(missing_ok=True)
        return revision

    def tidy(self) -> Revision | None:
        """Render the pages that git has merged, mend the links to moved ones, and rebuild what follows from tags."""
        with self._changing() as change:
            remember_deletions(change)
            spread_answers(change)
            rebuild_derived(change)
            revision = commit(change, "Tidy up")
            return None if change.transaction.is_empty else revision
