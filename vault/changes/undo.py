"""Undoing a revision while keeping everything that came after it. Redoing is undoing an undo."""

from functools import cache

from domain.claim import Claim
from domain.errors import InputError
from domain.page import Conflict, Draft, Scores
from vault.changes.carrying import carry_back
from vault.changes.change import Change
from vault.changes.commit import commit, place_page
from vault.changes.conflicts import apply_everywhere, read_conflicts
from vault.changes.proposals import revert_file
from vault.changes.publish import read_receipt
from vault.changes.records import load_record
from vault.changes.renaming import move_page
from vault.changes.reshaping import name_offshoot
from vault.changes.revisions import PageChange, Record, Revision, find_undone, read_revisions
from vault.derived.lookup import find_page
from vault.merging.base import Base
from vault.merging.combine import merge_ledgers
from vault.merging.shown import list_quotes
from vault.pages.ledger import Ledger, flat_map_claims, map_claims
from vault.pages.patches import Content
from vault.pages.sentences import identify_grounds, identities, remove_sentences
from vault.pages.settling import apply_choices
from vault.storage.names import stem
from vault.storage.transaction import SCRATCH

# This file marks an undo that was not reported yet. If the user repeats the command after a kill, no more is undone.
UNREPORTED = f"{SCRATCH}/unreported"


def take_back(change: Change, candidates: list[Revision], ref: str, redo: bool) -> Revision:
    """Undo the latest candidate that is not undone yet, and return the new revision.

    With `redo`, undo the latest undo.
    """
    marker, request = change.root / UNREPORTED, f"{redo} {ref} "
    if candidates and marker.exists() and marker.read_text("utf-8", "replace") == request + candidates[0].id:
        return candidates[0]
    history = read_revisions(change.catalogue)
    chosen = _choose_revision(change, history, candidates, ref, redo)
    marker.write_text(request + change.transaction.steps.id, "utf-8", "replace")
    return _undo(change, history, chosen)


def _choose_revision(
    change: Change, history: list[Revision], candidates: list[Revision], ref: str, redo: bool
) -> Revision:
    gone = find_undone(history)
    undos = {each.id for each in history if each.undoes}
    if any(each.id == ref for each in candidates) and ref in undos:
        wanted = [each for each in candidates if each.id == ref and each.undoes not in undos]
    elif redo:
        wanted = [each for each in candidates if each.undoes and each.undoes not in undos]
    else:
        wanted = [each for each in candidates if not each.undoes]
    if not (revision := next((each for each in wanted if each.id not in gone), None)):
        raise InputError(f"There is nothing left to {'redo' if redo else 'undo'} for {ref}. See `sourcebook history`.")
    if revision.run and not revision.undoes and ref not in (revision.run, revision.id):
        _require_own_run(change, revision, ref)
    return revision


def _require_own_run(change: Change, revision: Revision, ref: str) -> None:
    """Raise `InputError` if the run researched another page than `ref`, since undoing it would change that page too."""
    receipt = read_receipt(change, revision.run or "")
    if not receipt or not receipt.page:
        return
    merged = receipt.plan.reshape and receipt.plan.reshape.subject
    if find_page(change.catalogue, ref) not in (receipt.page, merged, name_offshoot(receipt.run)):
        raise InputError(
            f"{ref} was last changed by research on {receipt.plan.title}, which is undone as a whole, on these pages: "
            f"{', '.join(page.name for page in revision.pages)}. To do that, name its run, {revision.run}."
        )


def _undo(change: Change, history: list[Revision], revision: Revision) -> Revision:
    record = load_record(change.transaction.git, revision)
    if record.file:
        change.proposal = record.proposal
        revert_file(change, record.file)
    along = _find_later_answers(change, history, record) + _find_duplicate_undos(change, history, record)
    stored = read_conflicts(change.root)
    conflicts = dict(stored)
    for each in (*along, record):
        _revert_conflicts(each, conflicts)
        for page_id in each.changes:
            if not (each.renaming and each.renaming.signpost == page_id):
                _take_back_page(change, history, each, page_id)
    for move in record.moves:
        carry_back(change, move)
    for page in list(change.saved.values()):
        if any(page.id in each.changes for each in (*along, record)):
            _save_or_remove(change, apply_choices(page, conflicts.values()))
    if record.renaming:
        move_page(change, record.renaming.page, record.renaming.old)
    if changed := [each for name, each in (conflicts | stored).items() if conflicts.get(name) != stored.get(name)]:
        apply_everywhere(change, changed, conflicts)
    summary = f"Redo: {revision.summary.removeprefix('Undo: ')}" if revision.undoes else f"Undo: {revision.summary}"
    return commit(change, summary, revision.run, undoes=[revision.id, *(each.id for each in along)])


def _find_later_answers(change: Change, history: list[Revision], record: Record) -> list[Record]:
    """Return the records of later answers to the conflicts that this revision found. They are undone with it."""
    found = {name for name, each in record.conflicts.items() if each.before is None}
    gone = find_undone(history)
    later = history[: [each.id for each in history].index(record.id)] if found else []
    answers = [each for each in later if each.kind == "answer" and each.subject in found]
    return [load_record(change.transaction.git, each) for each in answers if each.id not in gone]


def _find_duplicate_undos(change: Change, history: list[Revision], record: Record) -> list[Record]:
    """Return the records of other undos of the same revision, as when two clones each undid it."""
    gone = {record.id, *find_undone(history)}
    twins = (each for each in history if record.undoes and each.undoes == record.undoes and each.id not in gone)
    return [load_record(change.transaction.git, each) for each in twins]


def _revert_conflicts(record: Record, conflicts: dict[str, Conflict]) -> None:
    for name, each in record.conflicts.items():
        if each.before is None:
            conflicts.pop(name, None)
        elif conflicts.get(name) == each.after:
            conflicts[name] = each.before


def _take_back_page(change: Change, history: list[Revision], record: Record, page_id: str) -> None:
    """Revert the record on one page, but for the sentences that a later run also said.

    What an earlier undo has left only for this run's sake goes now.
    """
    gone, said = find_undone(history), set(record.changes[page_id].said)
    runs = [each for each in history if each.run and not each.undoes and any(p.id == page_id for p in each.pages)]

    @cache
    def load(name: str) -> Record:
        return load_record(change.transaction.git, next(each for each in runs if each.id == name))

    def find_restated(since: Revision) -> set[str]:
        later = (each.id for each in runs if each.time > since.time and each.id not in {record.id, *gone})
        return {name for each in later for name in load(each).changes[page_id].said}

    spared = find_restated(record) & _find_added(record.changes[page_id])
    _revert_page(change, record, page_id, spared)
    for earlier in (load(each.id) for each in runs if said and each.id in gone and each.time < record.time):
        added = _find_added(earlier.changes[page_id])
        if (said & added) - find_restated(earlier):
            _revert_page(change, earlier, page_id, added & find_restated(earlier))
    if page_id in change.saved and (count := len(spared & identities(change.saved[page_id].claims()))):
        change.kept.append(f"{change.saved[page_id].path} keeps what a later run also said: {count} of the statements.")


def _find_added(made: PageChange) -> set[str]:
    """Return the identities of the sentences that the change put on its page."""
    before, after = (Draft.model_validate({"title": ""} | each) for each in (made.before, made.after))
    return identities(after.claims()) - identities(before.claims())


def _revert_page(change: Change, record: Record, page_id: str, spared: set[str]) -> None:
    current, made = change.load(page_id), record.changes[page_id]
    was_removed = any(page.id == page_id and page.outcome == "removed" for page in record.pages)
    if current.missing and not was_removed:
        return
    after = _replace_content(current, made.after)
    before = _replace_content(current, made.before) if made.before else _empty_page(after)
    if staying := [claim for claim in current.claims() if spared & identities([claim])]:
        after = flat_map_claims(after, lambda claim: remove_sentences(claim, spared))  # they count as added since
    if staying and after.is_written and not before.is_written:
        before = _empty_page(after)  # the reading list that it replaced does not return into prose
    page = merge_ledgers(after, current, _remove_unwelcome(before, after, current))
    if page.missing:
        folder = page.path.rpartition("/")[0]
        page.path, page.base = change.claim_path(folder, stem(page.path)), Base(struck=page.base.struck)
        page.missing = False
        place_page(change, page)
    change.save(page)


def _remove_unwelcome(before: Ledger, after: Ledger, current: Ledger) -> Ledger:
    """Return `before` without the sentences that may not return, as their fact was deleted or is said otherwise."""
    old, new = identities(before.claims()), identities(after.claims())
    staying = [claim for claim in current.claims() if claim.wording and identities([claim]).isdisjoint(old | new)]
    said, held = {list_quotes(claim) for claim in staying if claim.citations}, new | identities(current.claims())

    def is_welcome(claim: Claim) -> bool:
        is_barred = list_quotes(claim) in said or identify_grounds(claim) & {*current.base.struck}
        return not (claim.wording and is_barred) or identities([claim]) <= held

    return map_claims(before, lambda claim: claim if is_welcome(claim) else None)


def _replace_content(page: Ledger, content: Content) -> Ledger:
    return Ledger.model_validate(page.bookkeeping() | content)


def _empty_page(page: Ledger) -> Ledger:
    """Return the page without its content. It keeps its tags and title, in case later runs have added to it."""
    lists = ("summary", "sections", "gaps", "assertions", "notices", "further_reading", "runs", "superseded")
    return page.model_copy(update={name: [] for name in lists})


def _save_or_remove(change: Change, page: Ledger) -> None:
    """Save the page, and delete its file if it has no claims, no runs and no text of the user's."""
    if not page.claims():
        page.scores = Scores()
        if not page.runs:
            page.researcher, page.checked_by = None, []
            if not page.base.has_user_text(change.text(page)):
                change.remove_page(page)
    change.save(page)
