"""The vault's history. Each revision has a file of its own, so that the histories of two clones merge."""

import re
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, model_validator

from domain.actors import Decision
from domain.errors import VaultError
from domain.page import Conflict, Scores
from vault.derived.catalogue import Catalogue
from vault.merging.carrying import Carried
from vault.pages.patches import Content, Patch, apply_patch
from vault.storage.disk import list_files, read_record
from vault.storage.names import stem

HISTORY = "meta/history"
OLD_HISTORY = "meta/version-history.json"  # of format 1: still read, and never written again

# An `answer` settles a conflict, `notebook` adds to the notebook, and `inquiry` records an event of an inquiry's item.
# `marks` only sets or clears marks of outdated statements.
RevisionKind = Literal["answer", "notebook", "inquiry", "marks", "other"]


class PageVersion(BaseModel):
    id: str
    path: str
    version: int
    outcome: Literal["created", "updated", "removed"]
    scores: Scores | None = None

    @property
    def name(self) -> str:
        return stem(self.path)


class Revision(BaseModel):
    """One commit of ours."""

    id: str
    time: datetime
    summary: str  # only for people to read
    kind: RevisionKind
    subject: str | None = None  # the id of the conflict or of the inquiry's item
    run: str | None = None
    proposal: str | None = None  # the proposal that it accepts, or whose acceptance it undoes
    undoes: str | None = None  # the id of another revision
    also_undoes: list[str] = []  # revisions undone with it: answers to its conflicts, and duplicate undos
    pages: list[PageVersion] = []
    warnings: list[str] = []
    decisions: list[Decision] = []  # who answered the pauses of its run

    @model_validator(mode="before")
    @classmethod
    def _add_missing_kind(cls, stored: Any) -> Any:
        """Infer the `kind` of a revision from its summary, since earlier releases did not store it."""
        if not isinstance(stored, dict) or "kind" in stored:
            return stored
        if answer := re.match(r"Answer conflict (\S+): ", str(stored.get("summary"))):
            return stored | {"kind": "answer", "subject": answer[1]}
        return stored | {"kind": "notebook" if stored.get("summary") == "Write in the notebook" else "other"}


class History(BaseModel):
    revisions: list[Revision]


class PageChange(BaseModel):
    before: Content  # empty for a new page
    patch: Patch
    said: list[str] = []  # the identities of the sentences in the run's draft, also of those that the page had

    @property
    def after(self) -> Content:
        return apply_patch(self.before, self.patch)


class ConflictChange(BaseModel):
    before: Conflict | None
    after: Conflict | None


class FileChange(BaseModel):
    """A change to a file that is not a page, such as a skill. None means that the file does not exist."""

    path: str
    before: str | None = None
    after: str | None = None
    copy_of: str = ""  # the text that a new file was made from
    notices: list[str] = []  # shown wherever the change is


class Move(BaseModel):
    """The user's own text that went from one page to another, with the ids of both."""

    source: str
    target: str
    texts: list[Carried]
    ticks: dict[str, str] = {}  # the id of each ticked task on the source, with its id on the target


class Renaming(BaseModel):
    page: str
    signpost: str  # its id
    old: str  # the page's file name before


class Record(Revision):
    """All that it takes to show, replay or undo a revision, with or without git."""

    changes: dict[str, PageChange] = {}  # by the page's id
    conflicts: dict[str, ConflictChange] = {}
    file: FileChange | None = None
    moves: list[Move] = []
    renaming: Renaming | None = None
    diff: str = ""  # of the pages, without the user's edits that the commit took along


def record_path(revision_id: str) -> str:
    return f"{HISTORY}/{revision_id}.json"


def read_revisions(catalogue: Catalogue) -> list[Revision]:
    """Return the vault's revisions, newest first. The catalogue caches them, since their files are large."""
    database, root = catalogue.database, catalogue.root
    database.execute("CREATE TABLE IF NOT EXISTS revisions (path TEXT PRIMARY KEY, revision TEXT)")
    known = dict(database.execute("SELECT path, revision FROM revisions"))
    paths = list_files(root, ".json", folder=f"{HISTORY}/")
    for path in set(paths) - known.keys():
        try:
            revision = read_record(root, path, Revision)
        except VaultError:
            continue  # `check` reports it, and the rest of the history is still of use
        if revision:
            known[path] = revision.model_dump_json()
            database.execute("REPLACE INTO revisions VALUES (?, ?)", (path, known[path]))
    found = {path: Revision.model_validate_json(known[path]) for path in paths if path in known}
    originals = (each for path, each in found.items() if path == record_path(each.id))  # a sync tool may leave copies
    revisions = sorted(originals, key=lambda each: each.time)
    old = read_record(root, OLD_HISTORY, History)
    return [*(old.revisions if old else []), *revisions][::-1]


def find_undone(revisions: list[Revision]) -> set[str]:
    """Return the ids of the revisions that are undone and not redone. `revisions` must be newest first."""
    found: set[str] = set()
    for revision in revisions:
        if revision.undoes and revision.id not in found:
            found |= {revision.undoes, *revision.also_undoes}
    return found
