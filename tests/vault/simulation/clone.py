"""One machine's vault, what its owner expects of it, and the promises that hold after every step."""

import re
import subprocess
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from tests.support.vaults import git
from tests.vault.simulation.facts import (
    ENDING,
    facts,
    facts_of,
    find_remarked,
    ground,
    grounds,
    list_landmarks,
    list_tables,
    prose_of,
    spaced,
)
from vault.audit import audit
from vault.driver import merge_file
from vault.storage.disk import signature


class View(NamedTuple):
    """A page as it was last read."""

    stamp: object
    page: object
    text: str
    prose: str
    claims: list  # those that it shows


class Clone:
    def __init__(self, vault):
        self.vault, self.views = vault, {}
        self.typed, self.deleted = defaultdict(set), defaultdict(set)  # by page
        self.left = defaultdict(set)  # the facts that have left a page since the last merge
        self.cells = {}  # the column of each cell that the user typed
        self.made = {}  # by revision, the page that it wrote and the facts that its draft had, if it was a run
        self.opened = {}  # by page, its view when an editor opened it
        self.handed = {}  # by page, the draft that a writer was given and has not handed in
        self.look()

    def look(self):
        """Reads the pages whose files have changed."""
        old, self.views, root = self.views, {}, self.vault.root
        for entry in self.vault.catalogue():
            stamp = signature(root / entry.path), signature(root / f"meta/pages/{entry.id}.json")
            if entry.id in old and old[entry.id].stamp == stamp:
                self.views[entry.id] = old[entry.id]
            else:
                page, text = self.vault.page(entry.id), (root / entry.path).read_text()
                self.views[entry.id] = View(stamp, page, text, prose_of(text), page.shown(text))
        self.shown = defaultdict(set, {name: facts_of(view.claims) for name, view in self.views.items()})
        settled = (each for each in self.vault.conflicts() if each.choice in ("keep_old", "keep_new"))
        # The quotes that have lost. They may leave a page, but a writer's wording of them may not.
        self.losers = {ground(facts((c.new if c.choice == "keep_old" else c.old).sentence)[0]) for c in settled}

    def file(self, name):
        return self.vault.root / self.views[name].page.path

    def check(self, before, is_audited):
        assert {name for name, typed in self.typed.items() if typed} <= self.views.keys(), "a page of theirs is gone"
        for name, view in self.views.items():
            vouched = facts_of(claim for claim in view.claims if claim.citations and not claim.is_outdated)
            assert not (back := grounds(vouched) & self.losers), f"{back} lost, and is vouched for:\n{view.text}"
            if view is not before.get(name):
                self.check_text(name, view)
                self.check_marks(view)
                self.check_tables(view)
                assert is_audited or not (problems := audit(self.vault, name)), problems
        assert not is_audited or not (problems := audit(self.vault)), problems

    def check_text(self, name, view):
        said, text = Counter(facts(view.prose)), view.text
        assert not (lost := [each for each in self.typed[name] if text.count(each) != 1]), f"{lost} is lost:\n{text}"
        assert max(said.values(), default=0) <= 1, f"{said.most_common(1)} is said twice:\n{text}"
        assert not (back := self.deleted[name] & said.keys()), f"{back} has returned:\n{text}"

    def check_marks(self, view):
        """Sentences may share a mark, so an outdated one has it somewhere before its block or cell ends."""
        for claim in (each for each in view.claims if each.wording and each.citations):
            found = re.search(rf"(?s){spaced(facts(claim.wording)[0])}({ENDING})(.*?)(?:\^b-|\|)", view.prose)
            is_marked = "outdated" in (found[1] + found[2] if claim.is_outdated else found[1])
            assert is_marked == claim.is_outdated, f"the mark of {claim.wording} is wrong:\n{view.text}"

    def check_tables(self, view):
        for header, *rows in list_tables(view.prose):
            is_valid = rows and all(re.fullmatch(":?-+:?", cell) for cell in rows[0])
            assert is_valid and {len(header)} == set(map(len, rows)), f"a table is broken:\n{view.text}"
            placed = ((column, cell) for row in rows for column, cell in zip(header, row, strict=True))
            moved = [cell for column, cell in placed if self.cells.get(cell, column) != column]
            assert not moved, f"{moved} is in another column:\n{view.text}"


def is_in_order(view):
    """Whether the file has the blocks as the ledger orders them. A git merge may settle the two differently."""
    shown = {claim.id for claim in view.claims}
    ours = [block.id for block in view.page.blocks() if shown & {claim.id for claim in block.all_claims()}]
    theirs = list_landmarks(view.prose)
    return [name for name in theirs if name in ours] == [name for name in ours if name in theirs]


def check_places(old, new, has_deletions):
    """The page follows the ledger's order, and each remark is still behind its sentence or below its block.

    A remark that stands where a sentence was deleted may be its rewording, so the sentence before it may leave.
    """
    both = f"{old.prose}\n{new.text}"
    assert is_in_order(new) or not is_in_order(old), f"the order is not the ledger's:\n{both}"
    remarked, left = find_remarked(new.prose), grounds(facts(new.prose))
    for remark, fact in find_remarked(old.prose).items():
        assert remarked.get(remark) == fact or (has_deletions and fact not in left), f"{remark} has moved:\n{both}"
    before, after = list_landmarks(old.prose), list_landmarks(new.prose)
    summary = "".join(re.findall(r"(?mi)^> \[!summary\].*\n(?:>.*\n)*", new.prose))  # what is below goes below it
    for above, mine in (pair for section in old.prose.split("\n#") for pair in pairwise(list_landmarks(section))):
        if mine.startswith("Below") and {above, mine} <= {*after} and above not in summary:
            nearest = [each for each in after[: after.index(mine)] if each in before][-1:]
            assert nearest == [above], f"{mine} has left {above}:\n{both}"


def commit_edits(root):
    git(root, "commit", "--quiet", "--all", "--allow-empty", "--message", "Edit by hand")


def pull(root, other):
    """With our driver called in this process, which spares a start of Python for each file."""
    git(root, "fetch", "--quiet", other)
    try:
        git(root, "-c", "merge.sourcebook.driver=false", "merge", "--quiet", "--no-edit", "FETCH_HEAD")
        return True
    except subprocess.CalledProcessError:
        versions = defaultdict(lambda: ["", "", ""])
    for entry in git(root, "ls-files", "--unmerged", "-z").split("\0")[:-1]:
        _, blob, stage, path = entry.split(maxsplit=3)
        versions[root / path][int(stage) - 1] = git(root, "cat-file", "blob", blob)
    results = {path: all(texts[1:]) and merge_file(path, *texts) for path, texts in versions.items()}
    if not all(results.values()):
        git(root, "merge", "--abort")
        return False
    for path, text in results.items():
        path.write_text(text)
    git(root, "commit", "--quiet", "--all", "--no-edit")
    return True
