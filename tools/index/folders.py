"""Keeping a folder's collection in step with the files on disk."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from domain.errors import UnreadableError
from domain.protocols import Journal
from domain.settings import Settings
from tools.index.listing import SECRETS, Listing
from tools.index.listing import list_files as list_files
from tools.index.passages import Entry, PassageIndex
from tools.index.readers import read_entries
from tools.index.renderings import find_figures, is_rendered
from tools.reading import read_file
from tools.reading.admission import PRIVATE
from tools.reading.documents import NO_TEXT
from tools.reading.formats import HTML, IMAGE, describe_missing_ocr, get_format_by_name
from tools.reading.masking import WAS_MASKED

_COMMIT_SECONDS = 2.0
_WORTH_WORKERS = 100  # files; for fewer, starting a process on each core takes longer than it saves
_MAX_REASONS, _NAMED_FILES, _NAMED_SECRETS = 20, 8, 30  # above these, warnings are summed up
_FIGURE, _IN_PART = "figures of pages", "Read only part of"


def synchronize(
    index: PassageIndex,
    root: Path,
    listing: Listing,
    settings: Settings,
    journal: Journal,
    on_progress: Callable[[bool], None] = lambda has_begun: None,
) -> None:
    """Update the index with a folder's new, changed and removed files.

    `on_progress` is called often, with whether the readers have got going. It may raise, to stop the update.
    """
    collection = str(root)
    with index.updating(collection):
        known = index.stamps(collection)
        if gone := known.keys() - listing.stamps.keys():
            index.remove(collection, gone)
        changed = [path for path, stamp in listing.stamps.items() if known.get(path) != stamp]
        figures = cache(lambda: find_figures(listing.stamps))
        read = partial(_read_entry, listing, figures, settings, len(changed) > _WORTH_WORKERS)
        with closing(read_entries(changed, read, lambda: on_progress(True))) as entries:
            _store_entries(index, root, entries, len(changed), journal, on_progress)
    if changed or gone:
        index.prune()
    _report_problems(root, listing, index.problems(collection), journal)


def _store_entries(
    index: PassageIndex,
    root: Path,
    entries: Iterable[Entry | None],
    total: int,
    journal: Journal,
    on_progress: Callable[[bool], None],
) -> None:
    """Put the entries into the index. It commits often, so that searches find them soon and a kill loses little."""
    batch: list[Entry] = []
    done, due = 0, time.monotonic() + _COMMIT_SECONDS
    for entry in entries:
        batch += [entry] if entry else []
        if done + len(batch) == total or time.monotonic() > due:
            if batch:
                index.put(str(root), batch)
                done += len(batch)
                message = f"Read {done} of {total} new or changed files in {root.name or root}"
                journal.emit("index", message, done=done, total=total)
            batch, due = [], time.monotonic() + _COMMIT_SECONDS
            journal.check_cancelled()
        on_progress(done > 0)


def _read_entry(
    listing: Listing, figures: Callable[[], set[str]], settings: Settings, is_one_of_many: bool, path: str
) -> Entry:
    stamp, page = listing.stamps[path], listing.renderings.get(path)
    if get_format_by_name(path) is IMAGE and path in figures():  # a manual's screenshots would take OCR an hour
        return Entry(path, stamp, None, _FIGURE)
    try:
        document = read_file(Path(path), settings, is_one_of_many)
    except UnreadableError as error:
        # The system's refusals may pass, as when a synced file is not yet on disk, so they are tried again.
        return Entry(path, "" if isinstance(error.__cause__, OSError) else stamp, None, str(error))
    if page and is_rendered(document, Path(page)):
        return Entry(path, stamp, None, "an HTML page of the same name says the same")
    if document.omissions == (WAS_MASKED,):
        return Entry(path, stamp, document, WAS_MASKED)
    omissions = "; ".join(document.omissions[:3]) + ("; …" if len(document.omissions) > 3 else "")
    return Entry(path, stamp, document, omissions and f"{_IN_PART} {path}: {omissions}.")


def _report_problems(root: Path, listing: Listing, problems: dict[str, str], journal: Journal) -> None:
    by_reason: dict[str, list[str]] = {}
    in_part: list[str] = []
    masked = Counter(Path(path).name for path, reason in problems.items() if reason == WAS_MASKED)
    for path, reason in sorted((listing.problems | problems).items()):
        if reason in (_FIGURE, describe_missing_ocr(), PRIVATE):  # counted, and not named
            listing.pass_over(reason, "*" + Path(path).suffix.lower())
        elif (
            reason == NO_TEXT and get_format_by_name(path) is HTML and len(listing.stamps) > 1
        ):  # such as a list of contents
            listing.pass_over("no text of their own", "*" + Path(path).suffix.lower())
        elif reason.startswith(_IN_PART):
            in_part.append(reason)
        elif reason != WAS_MASKED:
            by_reason.setdefault(reason.rstrip("."), []).append(path)
    for warning in (*_describe_skipped(root, list(by_reason.items())), *in_part[:_NAMED_FILES]):
        journal.warn(warning)
    if len(in_part) > _NAMED_FILES:
        journal.warn(f"{_IN_PART} {len(in_part) - _NAMED_FILES} more files in {root}.")
    for warning in _summarize_omissions(root, listing, masked):
        journal.warn(warning)
    if not listing.stamps:
        journal.warn(f"{root} holds no document to read. Sourcebook's own pages and hidden files are never sources.")


def _summarize_omissions(root: Path, listing: Listing, masked: Counter[str]) -> Iterator[str]:
    if masked:
        yield f"Masked what look like keys or passwords in {root}: {_format_counts(masked, _NAMED_FILES)}."
    if listing.passed_over:
        kinds = (
            f"{_format_counts(names, _NAMED_SECRETS if reason == SECRETS else 4)} ({reason})"
            for reason, names in sorted(listing.passed_over.items())
        )
        yield f"Not read in {root}: {'; '.join(kinds)}."


def _describe_skipped(root: Path, groups: list[tuple[str, list[str]]]) -> Iterator[str]:
    for reason, paths in groups[:_MAX_REASONS]:
        if len(paths) > _NAMED_FILES:
            examples = ", ".join(Path(path).name for path in paths[:3])
            yield f"Skipped {len(paths)} files in {root} ({examples}, …), each because {reason}."
        else:
            yield from (f"Skipped {path}: {reason}." for path in paths)
    if rest := sum(len(paths) for _, paths in groups[_MAX_REASONS:]):
        yield f"Skipped {rest} more unreadable files in {root}."


def _format_counts(names: Counter[str], most: int) -> str:
    shown = names.most_common(most)
    others = names.total() - sum(count for _, count in shown)
    listed = ", ".join(name if count == 1 else f"{count} × {name}" for name, count in shown)
    return f"{listed} and {others} more" if others else listed
