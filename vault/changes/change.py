"""The one write path: load ledgers, save new ones, and have them rendered, merged with the disk and committed."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from difflib import unified_diff
from functools import cached_property
from textwrap import shorten

from domain.errors import VaultError
from domain.text import digest
from vault.changes.revisions import ConflictChange, FileChange, Move, PageChange, PageVersion, Renaming
from vault.changes.stale import catch_up
from vault.derived.catalogue import Catalogue
from vault.merging.carrying import put_user_text, tick
from vault.merging.merge import merge, require_mergeable
from vault.merging.shown import find_rewordings, find_shown_claims, find_shown_twice, update_struck, wording_shown
from vault.merging.splice import Revised
from vault.obsidian import frontmatter
from vault.pages.falls import mark_dependents
from vault.pages.ledger import Entry, Ledger, Tracked, read_ledger
from vault.pages.patches import apply_patch, make_patch
from vault.pages.render import render_page
from vault.pages.sentences import identities, remove_sentences
from vault.pages.update import prepare_for_rendering
from vault.storage.disk import list_files, read_record
from vault.storage.names import INDEX, LOG, free_path, ledger_path, name_key, name_keys, record_path
from vault.storage.transaction import Transaction


def file_id(key: str) -> str:
    return "f-" + digest(key, length=10)


def format_diff(path: str, old: str, new: str) -> str:
    names = f"a/{path}" if old else "/dev/null", f"b/{path}" if new else "/dev/null"
    lines = list(unified_diff(old.splitlines(), new.splitlines(), *names, lineterm=""))
    return "\n".join([f"diff --git a/{path} b/{path}", *lines, ""]) if lines else ""


class Change:
    """The pending edits to the vault. Pages are saved here one by one, and `commit` writes them as one commit."""

    def __init__(self, transaction: Transaction, catalogue: Catalogue) -> None:
        self.transaction, self.catalogue, self.root = transaction, catalogue, transaction.root
        self.now = datetime.now(UTC)
        self.warnings: list[str] = []
        self.saved: dict[str, Ledger] = {}
        self.stored: dict[str, Ledger] = {}  # as they were before this change
        self.listed: dict[str, Entry | None] = {}  # their entries in the index before this change
        self.forced: dict[str, Collection[str]] = {}
        self.changes: dict[str, PageChange] = {}
        self.said: dict[str, set[str]] = {}  # by page, the identities of the sentences in a run's draft
        self.conflicts: dict[str, ConflictChange] = {}
        self.file: FileChange | None = None
        self.moves: list[Move] = []
        self.renaming: Renaming | None = None
        self.proposal: str | None = None
        self.diff = ""
        self.kept: list[str] = []  # the warnings that the revision remembers
        self.files = list_files(self.root)
        catalogue.refresh_places(self.files)

    @contextmanager
    def skipping_damage(self) -> Iterator[None]:
        """Turn a `VaultError` in the block into a warning, so that one damaged file does not stop the change."""
        try:
            yield
        except VaultError as error:
            if str(error) not in self.warnings:
                self.warnings.append(str(error))

    @cached_property
    def _taken(self) -> set[str]:
        return name_keys([INDEX, LOG, *self.files])

    def claim_path(self, folder: str, title: str) -> str:
        path = free_path(folder, title, self._taken)
        self._taken.add(name_key(path))
        return path

    def load(self, page_id: str) -> Ledger:
        """Return a copy of a page's ledger to change and save. Raises `VaultError` if it or its page is damaged."""
        if page_id in self.saved:
            return self.saved[page_id].model_copy(deep=True)
        if not (stored := self.stored.get(page_id) or read_ledger(self.root, page_id)):
            raise VaultError(f"{ledger_path(page_id)} is missing. Restore it, for example with `git restore`.")
        self.stored[page_id] = stored
        path = self.catalogue.path(page_id)
        if path and not stored.owns(self.transaction.read(path)):
            self.catalogue.reread([page_id])
            path = self.catalogue.path(page_id)
        page = stored.model_copy(update={"path": path or stored.path, "missing": not path}, deep=True)
        if path:
            require_mergeable(path, text := self.text(page), stored.base)
            if stored.is_stale(text):
                self.transaction.write(path, text := catch_up(self.transaction.git, page, text, self.path_of))
                self.kept.append(f"An older version of {path} was saved over the current one. The two were merged.")
            page.base.struck = update_struck(stored.base.struck, stored.claims(), text)
            reworded = (c for c in stored.claims() if identities([c]) <= {*page.base.struck} - {*stored.base.struck})
            page.base.forget_reworded(text, [wording_shown(claim) for claim in reworded if claim.wording])
            if stored.merged:  # a deleted sentence that the git merge brought back still counts as deleted
                page.base.struck = sorted({*page.base.struck, *stored.base.struck})
        return page

    def remove_page(self, page: Ledger) -> None:
        self.diff += format_diff(page.path, self.text(page), "")
        self.transaction.remove(page.path)
        page.missing = True

    def save(self, ledger: Ledger, forced: Collection[str] = ()) -> None:
        """Queue the ledger for the commit. `forced` names the properties that override those the user set."""
        self.saved[ledger.id] = ledger
        self.forced[ledger.id] = {*forced, *self.forced.get(ledger.id, ())}

    def text(self, ledger: Tracked) -> str:
        return "" if ledger.missing else self.transaction.read(ledger.path) or ""

    def path_of(self, page_id: str) -> str:
        if ledger := self.saved.get(page_id):
            return "" if ledger.missing else ledger.path
        return self.catalogue.path(page_id)

    def write_page(self, ledger: Ledger) -> PageVersion | None:
        """Write a page and its ledger. Return the new version, or None if only its links or path changed."""
        ledger, stored = mark_dependents(ledger), self.stored.get(ledger.id)
        before = stored.content() if stored else {}
        if patch := make_patch(before, ledger.content()):
            self.changes[ledger.id] = PageChange(before=before, patch=patch, said=sorted(self.said.get(ledger.id, ())))
        ledger = Ledger.model_validate(ledger.bookkeeping() | apply_patch(before, patch) | {"merged": False})
        self.saved[ledger.id] = ledger
        if stored and (patch or stored.merged):  # what git has joined is a version that neither clone had
            ledger.version, ledger.updated = stored.version + 1, self.now
        if stored and stored.path != ledger.path:
            self.transaction.steps.included.append(ledger.path)
            if not (self.root / stored.path).exists():
                self.transaction.steps.included.append(stored.path)
        self._remember_index_entry(ledger, stored)
        ledger.related = [other for other in ledger.related if self.path_of(other) and not self._has_moved(other)]
        if not ledger.missing:
            theirs = self.text(ledger)
            self._write_rendered(ledger)
            self.diff += format_diff(ledger.path, theirs, self.text(ledger)) if patch else ""
            self._warn_of_kept_claims(ledger, stored)
        elif not (self.root / ledger.path).exists():
            self.transaction.steps.included.append(ledger.path)
        self._write_record(ledger_path(ledger.id), ledger)
        self.catalogue.put(ledger, self.path_of(ledger.id), self.text(ledger))
        if not patch:
            return None
        outcome = "removed" if ledger.missing else "updated" if stored else "created"
        return PageVersion.model_validate({**dict(ledger), "outcome": outcome})

    def _has_moved(self, page_id: str) -> bool:
        page = self.saved.get(page_id) or self.catalogue.entry(page_id)
        return bool(page and page.moved_to)

    def _write_rendered(self, ledger: Ledger) -> None:
        forced, stored = self.forced[ledger.id], self.stored.get(ledger.id, ledger)
        revised = Revised([block.id for block in ledger.blocks()], find_rewordings(stored.claims(), ledger.claims()))
        rendering = render_page(prepare_for_rendering(ledger), self.path_of)
        merged = self._merge_with_disk(ledger, rendering, forced, revised)
        # A sentence that stays for the user's sake must not come again inside one of our quotes.
        if twice := find_shown_twice(ledger.claims(), merged):
            rendering = render_page(prepare_for_rendering(ledger, apart=twice), self.path_of)
            merged = self._merge_with_disk(ledger, rendering, forced, revised)
        for move in (each for each in self.moves if each.target == ledger.id):
            merged = put_user_text(tick(merged, move.ticks.values()), move.texts)
        self._write(ledger, rendering, merged)

    def _warn_of_kept_claims(self, ledger: Ledger, stored: Ledger | None) -> None:
        current = identities(ledger.claims())
        retired = [rest for claim in (stored.claims() if stored else []) for rest in remove_sentences(claim, current)]
        for claim in find_shown_claims(retired, self.text(ledger)):
            self.kept.append(
                f"“{shorten(claim.statement, 80, placeholder='…')}” no longer stands, but it stays in {ledger.path} "
                "because you wrote in or beside it. Delete it there if you wish."
            )

    def _remember_index_entry(self, ledger: Ledger, stored: Ledger | None) -> None:
        was_listed = stored and not stored.missing
        self.listed[ledger.id] = stored.as_entry() if stored and was_listed else None

    def _merge_with_disk(
        self, record: Tracked, rendering: str, forced: Collection[str] = (), revised: Revised | None = None
    ) -> str:
        theirs = self.transaction.read(record.path)
        is_new = theirs is None or not (theirs or record.base.written or record.base.units)
        return rendering if is_new else merge(record.base, rendering, theirs or "", forced, revised)

    def _write(self, record: Tracked, rendering: str, merged: str) -> None:
        record.base = record.base.succeeded_by(rendering, self.transaction.read(record.path) or merged, merged)
        self.transaction.write(record.path, merged)

    def _write_record(self, path: str, record: Tracked) -> None:
        self.transaction.write(path, record.model_dump_json(indent=1, exclude_defaults=True) + "\n")

    def find_file(self, key: str) -> Tracked | None:
        """Return the record of the non-page file written under `key`, with its current path, or None."""
        if not (record := read_record(self.root, record_path(file_id(key)), Tracked)):
            return None
        if not record.owns(self.transaction.read(record.path)):
            self.catalogue.refresh_notes()
            moved = self.catalogue.find_marked(record.id, record.path)
            return record.model_copy(update={"path": moved or record.path, "missing": not moved})
        return record.model_copy(update={"missing": False})

    def write_file(self, key: str, folder: str, title: str, markdown: str, revive: bool = False) -> str | None:
        """Create or merge the file known by `key`. One that the user deleted stays deleted unless `revive` is set."""
        record = self.find_file(key)
        if record and record.missing and not revive:
            return None
        if not record or record.missing:
            record = Tracked(id=file_id(key), path=self.claim_path(folder, title))
        require_mergeable(record.path, self.text(record), record.base)
        yaml, body = frontmatter.split(markdown)
        others = "".join(entry for name, entry in frontmatter.entries(yaml).items() if name != "sourcebook")
        rendering = frontmatter.join(f"sourcebook: {record.id}\n{others}", body)
        self._write(record, rendering, self._merge_with_disk(record, rendering))
        self._write_record(record_path(record.id), record)
        return record.path

    def replace_file(self, file: FileChange) -> None:
        """Write or remove a file that is not a page, and record the change so that it can be undone."""
        if file.after is None:
            self.transaction.remove(file.path)
        else:
            self.transaction.write(file.path, file.after)
        self.file = file
        self.kept += file.notices
        self.diff += "\n".join(
            [*file.notices, format_diff(file.path, file.before or file.copy_of, file.after or file.copy_of)]
        )

    def remove_file(self, record: Tracked) -> None:
        self.transaction.remove(record.path)
        self.transaction.remove(record_path(record.id))
