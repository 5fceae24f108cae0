"""Reading revisions back from git, and undoing one while keeping everything that came after it."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from domain.claim import Claim
from domain.errors import InputError, VaultError
from domain.page import Conflict
from vault.change import Change
from vault.commit import commit
from vault.conflicts import CONFLICTS, Conflicts, apply_choices, apply_everywhere, read_conflicts
from vault.disk import to_text
from vault.git import Git
from vault.ledger import Ledger, map_claims
from vault.lookup import find_page
from vault.names import ledger_path
from vault.publish import read_receipt
from vault.records import Revision
from vault.update import absorb, retire

Record = TypeVar("Record", bound=BaseModel)
Item = TypeVar("Item")


def commit_of(git: Git, revision: Revision) -> str:
    if found := git.find(revision.id):
        return found
    raise VaultError(f"git no longer has the commit of “{revision.summary}”. Was the history of {git.root} rewritten?")


def undo(change: Change, candidates: list[Revision], ref: str) -> Revision:
    """Undo the latest of the revisions that is still in force."""
    undone = {revision.undoes for revision in candidates}
    revision = next((each for each in candidates if each.id not in undone and not each.undoes), None)
    if revision is None:
        raise InputError(f"There is nothing left to undo for {ref}. See `sourcebook history`.")
    if revision.run and ref not in (revision.run, revision.id):
        _require_own_run(change, revision.run, ref)
    git = change.transaction.git
    made = commit_of(git, revision)
    conflicts, changed = _reverted_conflicts(change, made)
    for version in revision.pages:
        path = ledger_path(version.id)
        before, after = _stored(git, f"{made}^", path, Ledger), _stored(git, made, path, Ledger)
        if after is None or (before is None and version.outcome != "created"):
            raise VaultError(f"git does not have the earlier {path}, so “{revision.summary}” cannot be undone.")
        if not (current := change.load(version.id)).missing:
            page = apply_choices(_reverted(before or _emptied(after), after, current), conflicts.values())
            _save(change, page, was_created=before is None)
    if changed:
        apply_everywhere(change, changed, conflicts)
    return commit(change, f"Undo: {revision.summary}", run=revision.run, undoes=revision.id)


def _require_own_run(change: Change, run: str, ref: str) -> None:
    """Undoing one page must not take another page's research with it unasked."""
    receipt = read_receipt(change, run)
    if receipt and receipt.page not in (None, find_page(change.catalogue, ref)):
        raise InputError(
            f"{ref} was last changed by research on {receipt.plan.title}. To undo that, name its run, {run}."
        )


def _stored(git: Git, made: str, path: str, kind: type[Record]) -> Record | None:
    data = git.show(made, path)
    try:
        return None if data is None else kind.model_validate_json(to_text(data))
    except ValidationError:
        raise VaultError(f"{path} is damaged in commit {made}, so that change cannot be undone.") from None


def _reverted_conflicts(change: Change, made: str) -> tuple[dict[str, Conflict], list[Conflict]]:
    stored = (_stored(change.transaction.git, each, CONFLICTS, Conflicts) for each in (f"{made}^", made))
    before, after = ({conflict.id: conflict for conflict in each.conflicts} if each else {} for each in stored)
    conflicts = read_conflicts(change.root)
    changed = [each for name, each in after.items() if each != before.get(name) and name in conflicts]
    for conflict in changed:
        if conflict.id not in before:
            del conflicts[conflict.id]
        elif conflicts[conflict.id] == conflict:
            conflicts[conflict.id] = before[conflict.id]
    return conflicts, changed


def _emptied(page: Ledger) -> Ledger:
    """A page before its first version. It keeps its tags and description, in case later runs have added to it."""
    empty: dict[str, object] = {name: [] for name in ("summary", "sections", "gaps", "assertions", "notices", "runs")}
    return page.model_copy(update=empty)


def _reverted(before: Ledger, after: Ledger, current: Ledger) -> Ledger:
    page = _reverted_claims(before, after, current)
    for name in ("tags", "subjects", "gaps", "assertions", "notices", "runs", "superseded"):
        setattr(page, name, _reverted_list(getattr(before, name), getattr(after, name), getattr(page, name)))
    for name in ("title", "type", "scores", "next_review", "properties"):
        if getattr(current, name) == getattr(after, name):
            setattr(page, name, getattr(before, name))
    return page


def _reverted_claims(before: Ledger, after: Ledger, current: Ledger) -> Ledger:
    if (current.summary, current.sections) == (after.summary, after.sections):
        return current.model_copy(update={"summary": before.summary, "sections": before.sections})
    old, new = ({claim.id: claim for claim in page.claims()} for page in (before, after))

    def earlier(claim: Claim) -> Claim:
        return old.get(claim.id, claim) if claim == new.get(claim.id) else claim

    page = retire(map_claims(current, earlier), dict.fromkeys(new.keys() - old.keys()))
    page.superseded = current.superseded
    return absorb(page, map_claims(before, lambda claim: None if claim.id in new else claim), editable=())


def _reverted_list(before: list[Item], after: list[Item], current: list[Item]) -> list[Item]:
    if current == after:
        return before
    kept = [item for item in current if item in before or item not in after]
    return kept + [item for item in before if item not in after and item not in kept]


def _save(change: Change, page: Ledger, was_created: bool) -> None:
    """A page that is left with nothing goes, unless the user wrote in it."""
    if was_created and not page.claims() and not page.base.has_user_text(change.text(page)):
        change.transaction.remove(page.path)
        page.missing = True
    change.save(page)
