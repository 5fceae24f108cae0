"""Keeping a folder's collection in step with the files on disk."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from domain.errors import InputError, UnreadableError
from domain.protocols import Journal
from domain.settings import Settings
from tools.index.passages import Entry, PassageIndex
from tools.index.renderings import is_rendered, rendering_of
from tools.reading import READABLE_SUFFIXES, READER_VERSION, read_file

_NEVER_SOURCES = {"node_modules", "__pycache__", "__MACOSX", "$RECYCLE.BIN"}
# Files that a user would expect to be read, unlike images or programs: passing over them needs a word.
_OTHER_DOCUMENTS = {".doc", ".rtf", ".odt", ".pages", ".epub", ".mobi", ".djvu", ".ppt", ".pptx", ".xls", ".xlsx"}
_COMMIT_SECONDS = 2.0
_MAX_REASONS, _NAMED_FILES = 20, 8  # above these, warnings are summed up


@dataclass
class Listing:
    stamps: dict[str, str] = field(default_factory=dict)  # by path
    problems: dict[str, str] = field(default_factory=dict)
    renderings: dict[str, str] = field(default_factory=dict)  # the page that a text file may be the source of


def list_files(root: Path, settings: Settings, is_ours: Callable[[Path], bool]) -> Listing:
    """The documents under `root`, or `root` itself if it is a file, each stamped with what decides how it reads."""
    if not os.access(root, os.R_OK):
        cause = "cannot be read. Check its permissions" if os.path.lexists(root) else "is gone. Restore it"
        raise InputError(f"The source {root} {cause}, or name another source.")
    listing = Listing()
    for path in _walk(root, listing.problems) if root.is_dir() else [str(root)]:
        if is_ours(Path(path)):
            continue
        try:
            path.encode()
            status = os.stat(path)  # noqa: PTH116 (pathlib costs more than the system call)
        except (OSError, UnicodeEncodeError) as error:
            shown = path.encode(errors="replace").decode()
            listing.problems[shown] = getattr(error, "strerror", None) or "its name is not valid Unicode"
            continue
        if stat.S_ISREG(status.st_mode):  # opening a pipe would hang
            listing.stamps[path] = stamp_of(status, settings)
    for path in listing.stamps:
        if page := rendering_of(path, listing.stamps):
            listing.renderings[path] = page
            listing.stamps[path] += f" {listing.stamps[page]}"
    return listing


def stamp_of(status: os.stat_result, settings: Settings) -> str:
    marks = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, READER_VERSION, settings.max_document_mb)
    return " ".join(map(str, marks))


def _walk(root: Path, problems: dict[str, str]) -> Iterator[str]:
    def refused(error: OSError) -> None:
        problems[str(error.filename)] = error.strerror or "it cannot be listed"

    visited: set[str] = set()
    suffixes = tuple({*READABLE_SUFFIXES, *_OTHER_DOCUMENTS})
    for folder, subfolders, files in os.walk(root, onerror=refused, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited or (visited and root.resolve().is_relative_to(real)):  # a link back up the tree
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and name not in _NEVER_SOURCES)
        for name in files:
            if name.lower().endswith(suffixes) and not name.startswith((".", "~$")):
                yield os.path.join(folder, name)  # noqa: PTH118


def synchronize(index: PassageIndex, root: Path, listing: Listing, settings: Settings, journal: Journal) -> None:
    """Read the new and changed files, committing as it goes so that a kill loses little."""
    collection = str(root)
    with index.updating(collection):
        known = index.stamps(collection)
        if gone := known.keys() - listing.stamps.keys():
            index.remove(collection, gone)
        changed = sorted(path for path, stamp in listing.stamps.items() if known.get(path) != stamp)
        batch: list[Entry] = []
        due = time.monotonic() + _COMMIT_SECONDS
        for done, path in enumerate(changed, 1):
            batch.append(_read(path, listing, settings))
            if done == len(changed) or time.monotonic() > due:
                index.put(collection, batch)
                batch, due = [], time.monotonic() + _COMMIT_SECONDS
                message = f"Read {done} of {len(changed)} new or changed files in {root.name or root}"
                journal.emit("index", message, done=done, total=len(changed))
                journal.check_cancelled()
    if changed or gone:
        index.prune()
    _report(root, listing, index.problems(collection), journal)


def _read(path: str, listing: Listing, settings: Settings) -> Entry:
    stamp, page = listing.stamps[path], listing.renderings.get(path)
    try:
        document = read_file(Path(path), settings)
    except UnreadableError as error:
        # The system's refusals may pass, as when a synced file is not yet on disk, so they are tried again.
        return Entry(path, "" if isinstance(error.__cause__, OSError) else stamp, None, str(error))
    if page and is_rendered(document, Path(page)):
        return Entry(path, stamp, None, "an HTML page of the same name says the same")
    return Entry(path, stamp, document)


def _report(root: Path, listing: Listing, unreadable: dict[str, str], journal: Journal) -> None:
    by_reason: dict[str, list[str]] = {}
    for path, reason in sorted((listing.problems | unreadable).items()):
        by_reason.setdefault(reason.rstrip("."), []).append(path)
    groups = list(by_reason.items())
    for reason, paths in groups[:_MAX_REASONS]:
        if len(paths) > _NAMED_FILES:
            examples = ", ".join(Path(path).name for path in paths[:3])
            journal.warn(f"Skipped {len(paths)} files in {root} ({examples}, …), each because {reason}.")
        else:
            for path in paths:
                journal.warn(f"Skipped {path}: {reason}.")
    if rest := sum(len(paths) for _, paths in groups[_MAX_REASONS:]):
        journal.warn(f"Skipped {rest} more unreadable files in {root}.")
    if not listing.stamps:
        journal.warn(f"{root} holds no document to read. Sourcebook's own pages and hidden files are never sources.")
