"""What a revision did: its stored record or, for one of format 1, a record made from its commit."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from domain.errors import VaultError
from vault.changes.conflicts import OLD_CONFLICTS, Conflicts
from vault.changes.revisions import ConflictChange, PageChange, Record, Revision, record_path
from vault.pages.ledger import Ledger
from vault.pages.patches import make_patch
from vault.storage.disk import read_record, to_text
from vault.storage.git import Git
from vault.storage.names import ledger_path

Stored = TypeVar("Stored", bound=BaseModel)


def read_diff(git: Git, revision: Revision) -> str:
    if record := read_record(git.root, record_path(revision.id), Record):
        return record.diff
    return git.diff(_find_commit(git, revision), [page.path for page in revision.pages])


def load_record(git: Git, revision: Revision) -> Record:
    """Return a revision's stored record. One of format 1 has none, so it is rebuilt from the git commit."""
    if record := read_record(git.root, record_path(revision.id), Record):
        return record
    record, made = Record(**dict(revision)), _find_commit(git, revision)
    for version in revision.pages:
        path = ledger_path(version.id)
        old, new = (read_from_commit(git, commit, path, Ledger) for commit in (f"{made}^", made))
        if new is None or (old is None and version.outcome != "created"):
            raise VaultError(f"git does not have the earlier {path}, so “{revision.summary}” cannot be undone.")
        content = old.content() if old else {}
        record.changes[version.id] = PageChange(before=content, patch=make_patch(content, new.content()))
    files = (read_from_commit(git, commit, OLD_CONFLICTS, Conflicts) for commit in (f"{made}^", made))
    before, after = ({conflict.id: conflict for conflict in each.conflicts} if each else {} for each in files)
    changed = (name for name in before | after if before.get(name) != after.get(name))
    record.conflicts = {name: ConflictChange(before=before.get(name), after=after.get(name)) for name in changed}
    return record


def _find_commit(git: Git, revision: Revision) -> str:
    if found := git.find(revision.id):
        return found
    raise VaultError(f"git no longer has the commit of “{revision.summary}”. Was the history of {git.root} rewritten?")


def read_from_commit(git: Git, made: str, path: str, kind: type[Stored]) -> Stored | None:
    data = git.show(made, path)
    try:
        return None if data is None else kind.model_validate_json(to_text(data))
    except ValidationError:
        raise VaultError(f"{path} is damaged in commit {made}, so that change cannot be undone.") from None
