"""Notes saved in the inbox folder become plans. The files are the user's, and are only ever read."""

import re
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from domain.errors import InputError, StaleError
from domain.note import MAX_NOTE_BYTES, Note, split_frontmatter
from domain.privacy import is_marked_private
from domain.run import Json, Request
from domain.text import squeeze
from features.upkeep import failures
from service.services import Services
from service.store.memos import Memos
from service.store.runs import FINISHED
from service.user_files import read_text
from vault.storage.disk import mark_in, mark_of, signature

_SUFFIXES = (".md", ".markdown", ".txt")
# Frontmatter that has been opened and not closed: the editor or the sync is still writing.
_UNCLOSED = re.compile(r"---[ \t]*\n[\w-]+:(?!.*\n(?:---|\.\.\.)[ \t]*(?:\n|$))", re.DOTALL)


class InboxNote(BaseModel):
    path: str  # relative to the vault
    run: str | None  # none until it has been planned
    problem: str = ""  # why it cannot be


def find_inbox_folder(services: Services) -> Path:
    """Return the path of the vault's inbox folder. An existing folder whose name differs only in case will do."""
    folder = services.settings.vault / services.settings.inbox_folder
    if folder.is_dir() or not folder.parent.is_dir():
        return folder
    return next((each for each in folder.parent.iterdir() if each.name.casefold() == folder.name.casefold()), folder)


def list_inbox_files(services: Services) -> dict[str, Path]:
    """Return the inbox's text files at any depth, by their path in the vault, but no hidden or temporary one."""
    root, folder = services.settings.vault, find_inbox_folder(services)
    return {
        path.relative_to(root).as_posix(): path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in _SUFFIXES
        and not any(name.startswith((".", "~$")) for name in path.relative_to(folder).parts)
        and path.is_file()
    }


def list_inbox_notes(services: Services) -> list[InboxNote]:
    seen = Memos(services.database, "inbox").all()
    problems = {key: failure.message for key, failure in failures.list_current(services).items()}
    notes = (name for name, path in list_inbox_files(services).items() if not mark_of(path))
    return [
        InboxNote(path=name, run=seen.get(name, {}).get("run"), problem=problems.get(f"inbox:{name}", ""))
        for name in notes
    ]


def take_notes(services: Services) -> list[str]:
    memos, files, done = Memos(services.database, "inbox"), list_inbox_files(services), []
    seen = memos.all()
    for name, path in files.items():
        memo, stamp = seen.get(name, {}), signature(path)
        if memo.get("signature") == stamp:
            continue
        try:
            if not _has_settled(path, services):
                done.append(f"{name} was saved just now, so it waits for the next time.")
                continue
            text = read_text(path, "the note", 4 * MAX_NOTE_BYTES)  # UTF-32 takes that much room
            if (
                signature(path) == stamp
                and (taken := _plan_note(services, path, text, memo.get("run"), seen)) is not None
            ):
                seen[name] = memo | {"signature": stamp} | taken
                memos.put(name, seen[name])
                done += [f"{name} is run {taken['run'][:8]}."] if taken.get("run") else []
            failures.clear(services, f"inbox:{name}")
        except InputError as error:
            failures.report(services, f"inbox:{name}", name.encode(errors="replace").decode(), str(error))
    kept = {seen.get(name, {}).get("run") for name in files}  # a note that was renamed has taken its run along
    for name in seen.keys() - files.keys():
        if (run_id := seen[name].get("run")) and run_id not in kept and _withdraw_plan(services, run_id):
            done.append(f"{name} is gone, so its plan is withdrawn.")
        memos.drop(name)
    failures.clear_others(services, "inbox", {f"inbox:{name}" for name in files})
    return done


def _has_settled(path: Path, services: Services) -> bool:
    with suppress(FileNotFoundError):
        return abs(time.time() - path.stat().st_mtime) >= services.settings.inbox_settle_seconds
    return False


def _plan_note(services: Services, path: Path, text: str, earlier: str | None, seen: dict[str, Json]) -> Json | None:
    """Start a run for an inbox note that is new, and return what to remember of the file; None to try again later."""
    if mark_in(text) or not split_frontmatter(text.strip())[1].strip() or _UNCLOSED.match(text.lstrip()):
        return {}
    # The key is the note's words, so that renaming it or changing its properties makes no second plan.
    key = f"inbox {squeeze(split_frontmatter(Note.parse(text).written)[1])}"
    if known := services.store.find_by_key(key):
        if is_marked_private(text):  # the mark may be newer than the run
            services.store.update(known.id, request=known.request | {"private": True})
        return {"run": known.id}
    if earlier:
        _withdraw_plan(services, earlier)
    ours = [memo["run"] for memo in seen.values() if memo.get("run")]
    waiting = {row.id for row in services.store.list_under_way()}
    if len(waiting.intersection(ours)) >= services.settings.inbox_max_waiting:
        return None
    return {"run": services.runs.start(Request(note=text, note_file=str(path.resolve())), key).id}


def _withdraw_plan(services: Services, run_id: str) -> bool:
    """Cancel the run of a note that was rewritten or removed, unless the user has answered it. Return whether so."""
    if services.store.was_answered(run_id) or services.store.row(run_id).status in FINISHED:
        return False
    with suppress(StaleError):
        services.runs.cancel(run_id)
    services.store.update(run_id, idempotency_key=None)  # if the note comes back, it is planned again
    return True
