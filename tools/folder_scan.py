"""Keeps the shared index up to date with one run's folders, and hides the files that this run must not see."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from domain.protocols import Journal
from domain.records import Table
from domain.settings import Settings
from tools.index import PassageIndex
from tools.index.background import BackgroundUpdate
from tools.own_note import OWN_NOTE, OwnNote
from tools.source_names import list_places

if TYPE_CHECKING:
    from tools.index.listing import Listing

_SCANNED = Table("library.scanned", dict[str, bool])  # by folder; only its keys count
_LIKE_THE_NOTE = 20  # best matches, among which a file with the run's note is sought


class FolderScan:
    """With `patience`, it waits only that many seconds for the folders, and reads the rest in the background."""

    def __init__(
        self,
        roots: Sequence[Path],
        index: PassageIndex,
        settings: Settings,
        journal: Journal,
        is_ours: Callable[[Path], bool],
        patience: float | None,
        struck: Sequence[str],
    ) -> None:
        self._roots, self._index, self._settings, self._journal = roots, index, settings, journal
        self._is_ours, self._patience = is_ours, patience
        self._lock = threading.RLock()
        self._stamps: dict[str, str] | None = None
        self._update: BackgroundUpdate | None = None
        self.struck = {place for name in struck for place in list_places(roots, name)}  # origins
        self.listings: dict[Path, Listing] = {}
        self.unread = 0  # files that are still to be read

    @cached_property
    def note(self) -> OwnNote:
        return self._journal.load(OWN_NOTE) or OwnNote()

    def list_stamps(self, afresh: bool = False) -> dict[str, str]:
        """Return each file's stamp by its path. The first call scans the folders and updates the index."""
        from tools.index.folders import list_files

        with self._lock:
            if self._stamps is None or afresh:
                self._stamps = None
                self.listings = {root: list_files(root, self._settings, self._is_ours) for root in self._roots}
                if self._patience is None:
                    self._update_index(lambda has_begun: None)
                    self._hide_documents()
                else:
                    self._update = BackgroundUpdate(self._update_index)
                    self._update.wait(self._patience)
                self._stamps = {path: stamp for each in self.listings.values() for path, stamp in each.stamps.items()}
            return self._stamps

    def has_scanned(self, root: Path) -> bool:
        """Return whether this run has read the whole folder, in this process or an earlier one."""
        return self._journal.load(_SCANNED[str(root)]) is not None

    def follow_update(self) -> bool:
        """While the folders are being read, count the files that are left, and hide what the index has of them.

        Returns whether the index may have changed since the last call.
        """
        with self._lock:
            if self._update is None:
                return False
            if has_ended := self._update.has_ended():
                self._update = None
            unread, outdated = 0, list[str]()
            for root, listing in () if has_ended else self.listings.items():
                known = self._index.stamps(str(root))
                unread += sum(known.get(path) != stamp for path, stamp in listing.stamps.items())
                outdated += (path for path, stamp in known.items() if listing.stamps.get(path) != stamp)
            self.unread = unread
            self._hide_documents(outdated)
            return True

    def _update_index(self, on_progress: Callable[[bool], None]) -> None:
        from tools.index.folders import synchronize

        for root, listing in self.listings.items():
            synchronize(self._index, root, listing, self._settings, self._journal, on_progress)
            self._journal.save(_SCANNED[str(root)], {})

    def _hide_documents(self, others: Sequence[str] = ()) -> None:
        """Hide every copy of the run's note and of what was struck. They stay in the index, which other runs share."""
        folders = list(map(str, self._roots))
        if self.struck:
            self.struck = self.struck | self._index.find_copies(folders, self.struck)
        self._index.hidden = [self.note.file, *self.struck, *others]
        while self._roots:
            hits = self._index.search(folders, self.note.body, _LIKE_THE_NOTE)
            if not (copies := [each for each in {hit.origin for hit in hits} if self.note.is_in(Path(each))]):
                break
            self._index.hidden += copies
