"""Noticing the files that arrive in a source folder. While none does, that is one stat for each directory."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from domain.errors import InputError
from service.store.memos import Memos
from tools.index.listing import list_files
from tools.reading.admission import is_hidden
from vault.storage.disk import signature

if TYPE_CHECKING:
    from service.runs.service import RunService


class Arrival(BaseModel):
    """A file that came into a folder after its first research."""

    time: float
    stamp: str = ""  # with which it was last read
    origin: str = ""
    name: str = ""  # in its folder
    pages: list[str] = []  # the ids of those that it bears on, until the user has seen to them


class Folder(BaseModel):
    directories: dict[str, str] = {}  # their signatures
    arrivals: dict[str, Arrival] = {}  # by path


class Folders:
    """What one vault remembers of its source folders. The long lists of files are kept apart, and seldom loaded."""

    def __init__(self, runs: "RunService") -> None:
        self.runs, self.vault = runs, runs.vault()
        self._folders = Memos(runs.store.database, "folder")
        self._files = Memos(runs.store.database, "folder.files")

    def _key(self, root: str) -> str:
        return f"{self.vault.root}\n{root}"

    def load(self, root: str) -> Folder | None:
        stored = self._folders.get(self._key(root))
        return None if stored is None else Folder.model_validate(stored)

    def save(self, root: str, folder: Folder) -> None:
        self._folders.put(self._key(root), folder.model_dump(exclude_defaults=True))

    def update(self, root: str) -> Folder:
        """Return the folder with the files that have come since the last look. At the first, none counts as new."""
        folder = self.load(root) or Folder()
        if folder.directories and all(signature(path) == seen for path, seen in folder.directories.items()):
            return folder
        with suppress(InputError):  # the drive is unplugged, which the cited files signal
            directories = _sign_directories(root)  # first, so that a file which comes meanwhile is not missed
            files = set(list_files(Path(root), self.runs.settings, self.vault.is_ours).stamps)
            known = set((self._files.get(self._key(root)) or {"paths": files})["paths"])
            folder.directories = directories
            folder.arrivals |= {path: Arrival(time=time.time()) for path in sorted(files - known)}
            self.save(root, folder)
            self._files.put(self._key(root), {"paths": sorted(files | known)})  # one that comes back is not new
        return folder


def _sign_directories(root: str) -> dict[str, str]:
    found = {root: signature(root)}
    for directory, subfolders, _ in os.walk(root):
        subfolders[:] = [name for name in subfolders if not is_hidden(name) and name.isprintable()]
        found[directory] = signature(directory)
    return found


def remember_folders(runs: "RunService", roots: Iterable[str]) -> None:
    """Take a first look at each folder that has had none, so that later files count as new."""
    folders = Folders(runs)
    for root in roots:
        if folders.load(root) is None:
            folders.update(root)
