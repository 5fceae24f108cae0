"""The stored form of a page, and of the other files that we keep up to date."""

import operator
import re
from collections.abc import Callable, Collection, Iterable
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, field_validator, model_validator

from domain.claim import Claim
from domain.dates import parse_day
from domain.errors import InputError, VaultError
from domain.note import listed_tags
from domain.page import RETIRED, Block, Conflict, Draft, Page, Scores
from domain.tags import legal_tag, tag_key
from domain.text import digest
from vault.merging.base import Base
from vault.merging.shown import find_shown_claims
from vault.obsidian import frontmatter
from vault.pages.description import describe
from vault.pages.disputes import identify_dispute, identify_quotes
from vault.pages.sentences import identities
from vault.storage.disk import damaged, mark_in, read_record
from vault.storage.names import is_inside, ledger_path

FORMAT = 3
FORMAT_PATH = "meta/format.json"
MERGED, RENAMED = "merged", "renamed"  # the types of signposts

_BOOKKEEPING = {"path", "base", "missing", "merged", "related", "version", "updated"}

AnyDraft = TypeVar("AnyDraft", bound=Draft)


class Format(BaseModel):
    format: int


def require_known_format(root: Path) -> None:
    if (found := read_record(root, FORMAT_PATH, Format)) and found.format > FORMAT:
        raise VaultError(
            f"The vault at {root} has format {found.format}, and this Sourcebook knows format {FORMAT}. "
            "Upgrade Sourcebook."
        )


class Tracked(BaseModel):
    """The record of a file that we keep up to date: where it is, and what we last wrote into it."""

    id: str
    path: str
    base: Base = Base()
    missing: bool = False  # the file was deleted
    merged: bool = False  # git has joined two versions, and the file is yet to be rendered from the result

    @field_validator("path")
    @classmethod
    def _stays_inside(cls, path: str) -> str:
        if path and not is_inside(path):
            raise ValueError("the path leaves the vault")
        return path

    def owns(self, markdown: str | None) -> bool:
        """Return whether the Markdown is this record's file, going by its id or, if that is gone, by its block ids."""
        if markdown is None:
            return False
        mark = mark_in(markdown)
        return mark == self.id if mark else any(f"^{key}" in markdown for key in self.base.block_ids())


class Settlement(BaseModel):
    """A line under the page's "Decisions"."""

    id: str  # of the conflict
    text: str


class WithProperties(BaseModel):
    properties: dict[str, Any] = {}  # further frontmatter
    # Of a signpost, which keeps links to an earlier name working: the id of the page that it points to.
    moved_to: str = Field(default="", exclude_if=operator.not_)
    topic: str = Field(default="", exclude_if=operator.not_)  # of a topic page: its tag

    @property
    def conclusion(self) -> str | None:
        """The user's verdict on the page, such as `adopted` or `refuted`."""
        return str(self.properties.get("conclusion") or "").lower() or None

    @property
    def is_retired(self) -> bool:
        """Whether the page is kept only as a record. Research neither updates nor reuses such a page."""
        return self.conclusion in RETIRED or bool(self.moved_to)


class Ledger(WithProperties, Tracked, Page):
    runs: list[str] = []  # those that wrote to the page; their notes are in raw/notes
    disputes: list[Conflict] = []  # the conflicts that the page shows
    decisions: list[Settlement] = []  # one for each settled conflict that changed the page
    note: str = ""  # a digest of the note that made the page
    retirement: str = ""  # the notice that says when and why the user retired the page
    # Of a topic page: the `facts` of the pages that it was written from, by their ids.
    drawn_from: dict[str, str] = Field(default={}, exclude_if=operator.not_)

    @model_validator(mode="before")
    @classmethod
    def _lift_retirement(cls, stored: Any) -> Any:
        """Move the retirement notice into its own field. Earlier releases stored it as the first of the notices."""
        if isinstance(stored, dict) and "retirement" not in stored:
            match stored.get("notices"):
                case [str(first), *others] if first.startswith("You marked this page as "):
                    return stored | {"retirement": first, "notices": others}
        return stored

    @field_validator("gaps")
    @classmethod
    def _drop_partial_answers(cls, gaps: list[str]) -> list[str]:
        """Drop the "Answered only in part" gaps that earlier releases stored."""
        return [gap for gap in gaps if not gap.startswith("Answered only in part: ")]

    @field_validator("decisions", mode="before")
    @classmethod
    def _read_bare_decisions(cls, decisions: Any) -> Any:
        """Convert the decisions that earlier releases stored as lines ending in "(conflict ID)." to `Settlement`s."""
        if not isinstance(decisions, list):
            return decisions
        return [
            Settlement(id=line.rpartition(" ")[2].removesuffix(")."), text=line) if isinstance(line, str) else line
            for line in decisions
        ]

    def content(self) -> dict[str, Any]:
        """Return the ledger as JSON without its bookkeeping fields. A change in the rest makes a new version."""
        return self.model_dump(mode="json", exclude=_BOOKKEEPING)

    def bookkeeping(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _BOOKKEEPING}

    def contested(self) -> "Ledger":
        """Return a copy in which disputed claims are graded `contested`. The stored ledger keeps their own grades."""
        disputed = {name for each in self.disputes for name in identify_dispute(each)}

        def grade(claim: Claim) -> Claim:
            is_disputed = disputed and claim.citations and disputed & identify_quotes([claim])
            return claim.model_copy(update={"confidence": "contested"}) if is_disputed else claim

        return map_claims(self, grade)

    def lookup_keys(self) -> dict[str, Iterable[str]]:
        """Return the values under which the catalogue finds the page, by kind of key."""
        evidence = [each for claim in self.claims() for each in claim.evidence]
        return {
            "source": [f"{each.origin}\n{each.source}" for each in evidence],
            "sentence": identify_quotes([*self.claims(), *self.superseded]).union(
                *map(identify_dispute, self.disputes)
            ),
            "related": [*self.related, *filter(None, [self.dossier, self.moved_to, *self.contents.values()])],
            "quote": identify_quotes(self.claims()) if self.is_written and not self.topic else [],
            "topic": [tag_key(self.topic)],
            "note": [self.note],
            "review": [str(self.next_review)] if self.next_review and not self.is_retired else [],
            "state": ["merged"] if self.merged else [],
        }

    def as_entry(self) -> "Entry":
        facts = digest(*sorted(claim.id for claim in self.claims() if claim.is_sourced_fact), length=8)
        left = [claim for claim in self.claims() if not identities([claim]) <= {*self.base.struck}]
        derived = {"description": describe(self, left), "facts": facts, "is_written": self.is_written}
        derived["outdated"] = sum(claim.is_outdated for claim in left)
        return Entry.model_validate(dict(self) | derived | {"in_dossier": bool(self.dossier or self.contents)})

    @property
    def written_version(self) -> int:
        """The version that we last wrote into the file."""
        return read_version(frontmatter.join(self.base.properties.get("version", ""), ""))

    def is_stale(self, markdown: str) -> bool:
        """Return whether the file was saved from an older version than the one that we last wrote."""
        return 0 < read_version(markdown) < self.written_version

    def as_edited(self, markdown: str) -> "Ledger":
        """Return a copy of the ledger with the properties that the user set in the Markdown in place of ours."""
        page = self.model_copy(update={"properties": dict(self.properties)})
        yaml = frontmatter.split(markdown)[0]
        for key, value in frontmatter.find_edits(self.base.properties, yaml).items() if yaml else ():
            if key == "tags":
                page.tags = list(filter(None, map(legal_tag, listed_tags(value))))
            elif key in ("title", "type"):
                setattr(page, key, str(value or getattr(page, key)))
            elif key == "next_review":
                page._set_review_day(frontmatter.entries(yaml).get(key, "") if value else "")
            elif key in self.properties or key not in self.base.properties:
                page.properties[key] = value
        return page

    def _set_review_day(self, entry: str) -> None:
        """Set `next_review` from its YAML line. A value that is no date goes into `properties`, to be reported."""
        typed = re.sub(r"\s#.*", "", entry.partition(":")[2]).strip()
        try:
            self.next_review = parse_day(typed) if typed else None
        except InputError:
            self.next_review, self.properties["next_review"] = None, typed

    def shown(self, markdown: str) -> list[Claim]:
        """Return the claims that the Markdown still shows in our words, in its order."""
        return find_shown_claims(self.claims(), markdown)

    def vouched(self, markdown: str) -> list[Claim]:
        """Return the claims that the Markdown shows and that stand on evidence: not outdated, nor the writer's own."""
        return [claim for claim in self.shown(markdown) if claim.evidence and not (claim.is_own or claim.is_outdated)]


class Entry(WithProperties):
    """A page in the catalogue."""

    id: str
    path: str
    title: str
    type: str
    tags: list[str]
    subjects: list[str]
    created: datetime
    updated: datetime
    version: int
    scores: Scores
    conflict_status: Literal["detected"] | None
    next_review: date | None
    description: str = ""
    facts: str = ""  # a digest that changes with its cited statements
    outdated: int = 0  # statements that no longer stand
    is_written: bool = False
    in_dossier: bool = False
    dossier: str = Field(default="", exclude_if=operator.not_)  # of a page in a dossier: the id of the index


def is_due(page: Ledger | Entry) -> bool:
    """Return whether the page is in use, and the day of its review has come."""
    return not page.is_retired and page.next_review is not None and page.next_review <= date.today()


def find_needed_format(root: Path, pages: Collection[Ledger]) -> int:
    """Return the lowest format that holds the vault with these pages. Format 2 holds plain reading lists whole."""
    stored = read_record(root, FORMAT_PATH, Format)
    if any(page.researcher in ("agent", "model") or page.decisions or page.retirement for page in pages):
        return FORMAT
    if any(page.moved_to for page in pages):
        return FORMAT
    has_falls = any(each.falls for page in pages for claim in page.claims() for each in claim.evidence)
    return FORMAT if has_falls else max(2, stored.format if stored else 0)


def read_version(markdown: str) -> int:
    """Return a page's `version` property, or 0 if it has none."""
    found = re.search(r"""(?m)^version: *["']?(\d{1,9})["']? *(?:#.*)?$""", frontmatter.split(markdown)[0])
    return int(found[1]) if found else 0


def read_ledger(root: Path, page_id: str) -> Ledger | None:
    ledger = read_record(root, ledger_path(page_id), Ledger)
    if ledger and (ledger.id != page_id or not all(claim.evidence or claim.wording for claim in ledger.claims())):
        raise damaged(ledger_path(page_id))
    return ledger


def gather_dossier(index: Ledger, load: Callable[[str], Ledger | None], with_retired: bool = False) -> list[Ledger]:
    """Return the index, then the pages that it lists. `load` takes an id, and returns None for a page that is gone."""
    parts = (load(page_id) for page_id in dict.fromkeys(index.contents.values()) if page_id)
    return [index, *(part for part in parts if part and (with_retired or not part.is_retired))]


def map_claims(draft: AnyDraft, change: Callable[[Claim], Claim | None]) -> AnyDraft:
    """Return a copy with each claim replaced by `change(claim)`, or dropped for None.

    Empty blocks and sections go too.
    """
    return flat_map_claims(draft, lambda claim: [new] if (new := change(claim)) else [])


def flat_map_claims(draft: AnyDraft, change: Callable[[Claim], list[Claim]]) -> AnyDraft:
    """Return a copy with each claim replaced by the list `change(claim)`. Empty rows, blocks and sections go too."""

    def claims(old: list[Claim]) -> list[Claim]:
        return [new for claim in old for new in change(claim)]

    def blocks(old: list[Block]) -> list[Block]:
        new = [block.model_copy(update={"claims": claims(block.claims)}) for block in old]
        for block in new:
            rows = [row.model_copy(update={"cells": [claims(cell) for cell in row.cells]}) for row in block.rows]
            block.rows = [row for row in rows if any(row.cells)]
        return [block for block in new if block.all_claims()]

    summary = blocks(draft.summary)
    sections = [section.model_copy(update={"blocks": blocks(section.blocks)}) for section in draft.sections]
    sections = [each for each in sections if each.blocks]
    pages = [flat_map_claims(page, change) for page in draft.pages]
    return draft.model_copy(update={"summary": summary, "sections": sections, "pages": pages})
