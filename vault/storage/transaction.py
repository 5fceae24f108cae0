"""Many files and one commit, all or nothing.

Everything is first written to a folder of pending work. Once its list of steps is there, the change counts as made,
and whoever holds the lock next completes it. Before that, nothing outside the folder has been touched.
"""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from domain.errors import VaultError
from vault.merging.base import Base
from vault.merging.merge import merge
from vault.pages.ledger import require_known_format
from vault.storage.disk import list_files, mark_of, read_bytes, read_record, reporting, to_bytes, to_text
from vault.storage.git import Git
from vault.storage.merge_rules import register_merge_rules
from vault.storage.names import DOSSIERS
from vault.storage.swap import replace_keeping

SCRATCH = ".sourcebook"
PENDING = f"{SCRATCH}/pending/steps.json"
LOCK_SECONDS = 300


class Steps(BaseModel):
    id: str
    subject: str = ""
    head: str = ""
    moves: list[tuple[str, str]] = []
    writes: list[str] = []  # the nth is staged as `n.new`, with the file that it was merged against as `n.old`
    removals: list[str] = []
    included: list[str] = []  # only committed, as after a rename by the user
    staged: list[str] = []  # the user has a version of these in git's index, and nowhere else


class Transaction:
    def __init__(self, root: Path, git: Git) -> None:
        self.root, self.git = root, git
        self.steps = Steps(id=uuid.uuid4().hex[:12])
        self._seen: dict[str, bytes | None] = {}
        self._new: dict[str, bytes] = {}
        self._texts: dict[str, str | None] = {}

    def read(self, path: str) -> str | None:
        """Return the file's text with this transaction's writes applied, or None if it does not exist."""
        if path not in self._seen:
            data = self._seen[path] = read_bytes(self.root / path)
            self._texts[path] = None if data is None else to_text(data)
        return self._texts[path]

    def write(self, path: str, text: str) -> None:
        if text != self.read(path):
            self._new[path], self._texts[path] = to_bytes(text, like=self._seen[path]), text

    def add(self, path: str, data: bytes) -> None:
        """Queue a binary file for writing, unless it exists already."""
        if not (self.root / path).exists():
            self._seen[path], self._new[path] = None, data

    def move(self, source: str, target: str) -> None:
        self._texts[target] = self.read(source)
        self._seen[target] = self._seen.pop(source)
        self.steps.moves.append((source, target))

    def remove(self, path: str) -> None:
        """Queue a file for deletion. A Markdown file stays if the user saves it again before the commit."""
        if self.read(path) is not None:
            self._new.pop(path, None)
            self.steps.removals.append(path)

    @property
    def is_empty(self) -> bool:
        return not (self._new or self.steps.removals or self.steps.moves)

    def commit(self, subject: str) -> None:
        self.git.prepare()
        self.steps.subject, self.steps.head = subject, self.git.head()
        self.steps.staged = self.git.find_only_staged([path for path in self._new if self._seen[path] is not None])
        register_merge_rules(self.git, self._new)
        # Captures come before the pages that cite them, and pages before their ledgers.
        self.steps.writes = sorted(self._new, key=lambda path: (not path.startswith("raw/"), path.startswith("meta/")))
        folder = (self.root / PENDING).parent
        try:
            self._stage(folder)
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        _complete(self.root, self.git, self.steps)

    def _stage(self, folder: Path) -> None:
        folder.mkdir()
        for number, path in enumerate(self.steps.writes + self.steps.removals):
            require_writable((self.root / path).parent)
            if path in self._new:
                _write_durably(folder / f"{number}.new", self._new[path])
            if (seen := self._seen[path]) is not None and path.endswith(".md"):
                _write_durably(folder / f"{number}.old", seen)
        _write_durably(self.root / PENDING, self.steps.model_dump_json().encode())


@contextmanager
def lock_vault(root: Path, git: Git) -> Iterator[Transaction]:
    """Take the vault's lock, which dies with its process, and complete any change that was interrupted."""
    with reporting(root):
        require_known_format(root)
        (root / SCRATCH).mkdir(parents=True, exist_ok=True)
        lock = FileLock(root / SCRATCH / "lock")
        try:
            lock.acquire(timeout=LOCK_SECONDS)
        except Timeout:
            raise VaultError(f"Another process has been writing to {root} for minutes. Try again later.") from None
        try:
            if read_bytes(ignore := root / SCRATCH / ".gitignore") != b"*\n":
                ignore.write_bytes(b"*\n")
            if steps := read_record(root, PENDING, Steps):
                git.prepare()
                _complete(root, git, steps)
            shutil.rmtree((root / PENDING).parent, ignore_errors=True)
            yield Transaction(root, git)
        finally:
            lock.release()


def _complete(root: Path, git: Git, steps: Steps) -> None:
    """Carry out the staged moves, writes and removals, and commit them. It is safe to repeat after a crash."""
    folder = (root / PENDING).parent
    for source, target in steps.moves:
        if (root / source).exists() and not (root / target).exists():
            (root / target).parent.mkdir(parents=True, exist_ok=True)
            (root / source).rename(root / target)
    paths = [_install(root, path, folder / str(number)) for number, path in enumerate(steps.writes)]
    for number, path in enumerate(steps.removals, len(steps.writes)):
        if not path.endswith(".md") or read_bytes(root / path) == read_bytes(folder / f"{number}.old"):
            (root / path).unlink(missing_ok=True)
    for path in (*steps.removals, *(source for source, _ in steps.moves)):
        if (left := (root / path).parent).parent == root / DOSSIERS:
            with suppress(OSError):  # it is not empty
                left.rmdir()
    paths += [*steps.removals, *steps.included, *(path for move in steps.moves for path in move)]
    git.commit(list(dict.fromkeys(filter(None, paths))), steps.subject, steps.id, steps.head, steps.staged)
    (root / PENDING).unlink()
    shutil.rmtree(folder, ignore_errors=True)


def _install(root: Path, path: str, slot: Path) -> str:
    """Put a staged file in place. Returns where it went, or nothing if the user's file is in the way."""
    new, old, held = slot.with_suffix(".new"), slot.with_suffix(".old"), slot.with_suffix(".held")
    if new.exists() and path.endswith(".md"):
        path = _find_destination(root, path, slot)
    elif (diverted := read_bytes(slot.with_suffix(".path"))) is not None:
        path = diverted.decode()
    if not path:
        return ""
    target = (root / path).resolve()
    if new.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        if old.exists():
            _catch_up(target, new, old)
            replace_keeping(new, target, held)
        else:
            new.replace(target)
    # An editor may have saved between our last look and the swap.
    if (late := read_bytes(held)) is not None and late != old.read_bytes():
        _write_durably(target, _merge_bytes(old.read_bytes(), target.read_bytes(), late), slot.with_suffix(".tmp"))
    held.unlink(missing_ok=True)
    return path


def _find_destination(root: Path, path: str, slot: Path) -> str:
    """Return where a staged file should go, or "" for nowhere. The user may have moved its target or taken its name."""
    mark = mark_of(slot.with_suffix(".new"))
    is_tracked, exists, found = mark[1:2] == "-", (root / path).exists(), path
    if slot.with_suffix(".old").exists():
        # A file has another mark before than after when a page and its signpost change places.
        if is_tracked and mark_of(root / path) not in (mark, mark_of(slot.with_suffix(".old")) or mark):
            found = next((other for other in list_files(root) if mark_of(root / other) == mark), "")
        elif not exists:
            slot.with_suffix(".old").unlink()
    elif exists:
        found = f"{path.removesuffix('.md')} {mark}.md" if is_tracked else ""
    if found != path:
        _write_durably(slot.with_suffix(".path"), found.encode())
    return found


def _catch_up(target: Path, new: Path, old: Path) -> None:
    """Merge the user's latest saves of `target` into the staged file `new`, until the target stops changing."""
    while True:
        with suppress(OSError):  # some file systems have no modes
            shutil.copymode(target, new)
        seen = old.read_bytes()
        if (current := target.read_bytes()) == seen:
            return
        _write_durably(new, _merge_bytes(seen, new.read_bytes(), current))
        _write_durably(old, current)


def _merge_bytes(seen: bytes, ours: bytes, theirs: bytes) -> bytes:
    return to_bytes(merge(Base.of(to_text(seen)), to_text(ours), to_text(theirs)), like=theirs)


def require_writable(folder: Path) -> None:
    existing = next(each for each in (folder, *folder.parents) if each.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        try:
            # Only a real write tells a read-only disk from a lack of rights.
            tempfile.TemporaryFile(dir=existing).close()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(existing)) from None


def _write_durably(path: Path, data: bytes, temporary: Path | None = None) -> None:
    temporary = temporary or path.with_suffix(".tmp")
    with temporary.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    temporary.replace(path)
