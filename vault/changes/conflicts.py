"""Conflicts and the user's choices: each is remembered in a file, and applied to every page that cites a side."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import BaseModel

from domain.claim import Claim
from domain.errors import InputError, NotFoundError
from domain.page import Conflict, ConflictChoice
from vault.changes.change import Change
from vault.changes.revisions import ConflictChange
from vault.pages.disputes import identify_dispute
from vault.pages.settling import apply_choices
from vault.storage.disk import list_files, read_record
from vault.storage.names import file_name

CONFLICTS = "meta/conflicts"
OLD_CONFLICTS = "meta/conflicts.json"  # format 1 kept them all in one file, which two clones could not merge


class Conflicts(BaseModel):
    conflicts: list[Conflict]


class Filed(BaseModel):
    number: int  # orders the conflicts as they were found
    conflict: Conflict


class Answered(Conflict):
    warnings: list[str] = []


def _conflict_path(name: str) -> str:
    return f"{CONFLICTS}/{file_name(name)}.json"


def _read_records(root: Path) -> dict[str, Filed]:
    old = read_record(root, OLD_CONFLICTS, Conflicts)
    records = [Filed(number=number, conflict=each) for number, each in enumerate(old.conflicts if old else [])]
    paths = list_files(root, ".json", folder=f"{CONFLICTS}/")
    records += filter(None, (read_record(root, path, Filed) for path in paths))
    latest = {record.conflict.id: record for record in records}
    return dict(sorted(latest.items(), key=lambda item: (item[1].number, item[0])))


def read_conflicts(root: Path) -> dict[str, Conflict]:
    return {name: record.conflict for name, record in _read_records(root).items()}


def write_conflicts(change: Change, conflicts: Mapping[str, Conflict]) -> None:
    stored, transaction = _read_records(change.root), change.transaction
    is_old = transaction.read(OLD_CONFLICTS) is not None
    for number, name in enumerate({**stored, **conflicts}):
        before, after = stored[name].conflict if name in stored else None, conflicts.get(name)
        if before != after:
            change.conflicts[name] = ConflictChange(before=before, after=after)
        if after is None:
            transaction.remove(_conflict_path(name))
        elif before != after or is_old:
            record = Filed(number=stored[name].number if name in stored else number, conflict=after)
            transaction.write(_conflict_path(name), record.model_dump_json(indent=1) + "\n")
    transaction.remove(OLD_CONFLICTS)


def record_choice(conflict: Conflict, choice: ConflictChoice | None) -> Conflict:
    status = "open" if choice is None else "flagged" if choice == "later" else "resolved"
    return conflict.model_copy(update={"choice": choice, "status": status})


def claims_of(conflict: Conflict) -> list[Claim]:
    return [side.claim for side in (conflict.old, conflict.new) if side.claim]


def find_affected_pages(change: Change, conflicts: Iterable[Conflict]) -> list[str]:
    names = [name for conflict in conflicts for name in identify_dispute(conflict)]
    return list(dict.fromkeys(page for name in names for page in change.catalogue.owners("sentence", name)))


def apply_everywhere(change: Change, changed: Iterable[Conflict], conflicts: Mapping[str, Conflict]) -> None:
    """Apply the changed conflicts to each page that holds a side, and store all the conflicts.

    Raises `VaultError` if such a page is damaged, since the choice would otherwise never reach it.
    """
    for page_id in find_affected_pages(change, changed):
        page = change.load(page_id)
        if not page.missing and (revised := apply_choices(page, conflicts.values())) != page:
            change.save(revised)
    write_conflicts(change, conflicts)


def spread_answers(change: Change) -> None:
    """Apply the settled conflicts to pages that do not reflect them yet, as after a merge of two clones."""
    conflicts = read_conflicts(change.root).values()
    for page_id in find_affected_pages(change, [each for each in conflicts if each.choice in ("keep_old", "keep_new")]):
        with change.skipping_damage():
            page = change.load(page_id)
            if not page.missing and (revised := apply_choices(page, conflicts)).claims() != page.claims():
                change.save(revised)


def answer_conflict(change: Change, conflict_id: str, choice: ConflictChoice) -> Conflict:
    """Record the user's choice, apply it to the pages and return the conflict. Repeating a choice changes nothing."""
    conflicts = read_conflicts(change.root)
    if not (old := conflicts.get(conflict_id)):
        raise NotFoundError(f"There is no conflict {conflict_id}. See `sourcebook conflicts`.")
    if old.choice in ("keep_old", "keep_new") and choice != old.choice:
        raise InputError(f"Conflict {conflict_id} was settled as {old.choice}. Undo that first.")
    if choice != old.choice:
        conflicts[conflict_id] = record_choice(old, choice).model_copy(update={"chosen_by": "user"})
        apply_everywhere(change, [old], conflicts)
    return conflicts[conflict_id]
