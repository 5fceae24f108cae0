"""Weeks of use by one person on two machines, at random, with the wiki's promises checked after every step.

    python -m tests.vault.simulation --steps 10000

A vault that breaks a promise is kept, and the run goes on with the next. `--seed N --steps 50` repeats that one.
"""

import argparse
import copy
import gc
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import traceback
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import count
from pathlib import Path

from domain.claim import Span
from domain.page import Block, Draft, Section
from tests.support.documents import claim, document
from tests.support.vaults import conflict, formatted, git, open_vault, publication, without_footnotes, written
from tests.support.written import says
from vault.audit import audit
from vault.changes.revisions import Record, find_undone, record_path
from vault.driver import merge_file
from vault.obsidian import frontmatter
from vault.pages.patches import apply_patch

FACT = re.compile(r"Kiln \d+ (?:reaches|gets to|likes) \d+ degrees")
MARK = r"\[\^\S+?\]"
CITATION = r"(?:\[\^\S+?\])+(?:[\s>]+\*\(\w+\)\*)?"
ENDING = rf"(?:{MARK})*+(?:[\s>]+\*\(\w+\)\*)?+"  # of a writer's sentence, which may have no footnote
DISPUTES = re.compile(r"(?ms)^- \*\*(?:Contested|Possible).*?\^b-\w+(?:\n  [^\n]*)*")
NOT_PROSE = re.compile(rf"{DISPUTES.pattern}|^{MARK}:[^\n]*(?:\n    [^\n]*)*")
MEMORY = Path("/dev/shm")  # a killed process loses nothing there either, and no write waits for a disk
STEPS = {"research": 18, "dispute": 7, "correct": 2, "resolve": 6, "undo": 6, "redo": 3, "merge": 3}
STEPS |= {"add": 14, "delete": 9, "reword": 7, "annotate": 7, "format": 18, "tick": 3}


def facts(text):
    return FACT.findall(re.sub(r"[\s>]+", " ", re.sub(MARK, "", text)))


def with_sources(deleted):
    """To delete a writer's sentence is to delete the source's, also where the other clone has quoted it meanwhile."""
    return deleted | {fact.replace("gets to", "reaches") for fact in deleted}


def spaced(fact):
    """A pattern for the sentence, wherever a footnote stands in it or a formatter has broken its lines."""
    return rf"(?:{MARK})?[\s>]+".join(fact.split()) + r"\."


class Clone:
    """A vault, and what its owner expects of it."""

    def __init__(self, vault):
        self.vault = vault
        self.typed, self.deleted = defaultdict(set), defaultdict(set)  # by page
        self.left = defaultdict(set)  # the facts that have left a page since the last merge
        self.added = {}  # by revision, the facts that it put on any page
        self.look()

    def look(self):
        self.pages = {entry.id: self.vault.page(entry.id) for entry in self.vault.catalogue()}
        shown = {name: self.vault.shown(page) for name, page in self.pages.items()}
        self.shown = defaultdict(set, {n: {f for c in each for f in facts(c.statement)} for n, each in shown.items()})

    def file(self, name):
        return self.vault.root / self.pages[name].path

    def losers(self):
        """The quotes that have lost. They may leave a page, but a writer's wording of them may not."""
        settled = (each for each in self.vault.conflicts() if each.choice in ("keep_old", "keep_new"))
        lost = (facts((each.new if each.choice == "keep_old" else each.old).sentence)[0] for each in settled)
        return {fact.replace("gets to", "reaches") for fact in lost}

    def check(self):
        assert {name for name, typed in self.typed.items() if typed} <= self.pages.keys(), "a page of theirs is gone"
        losers = self.losers()
        for name in self.pages:
            text = self.file(name).read_text()
            said = Counter(facts(without_footnotes(DISPUTES.sub("", text))))
            assert not [each for each in self.typed[name] if text.count(each) != 1], f"user text is lost:\n{text}"
            assert max(said.values(), default=0) <= 1, f"{said.most_common(1)} is said twice:\n{text}"
            assert not (back := self.deleted[name] & said.keys()), f"{back} has returned:\n{text}"
            vouched = {f for c in self.vault.vouched(self.pages[name]) for f in facts(c.statement)}
            assert not (back := with_sources(vouched) & losers), f"{back} lost, and is vouched for:\n{text}"
        assert not (problems := audit(self.vault)), problems


class Simulation:
    def __init__(self, folder, seed):
        self.chance, self.numbers, self.tally = random.Random(seed), count(1), Counter()
        self.trail = []
        self.sources = [self.source(number) for number in range(3)]
        first = open_vault(folder / "a")
        for title, source in zip(("Kilns", "Ovens"), self.sources, strict=False):
            first.publish(publication(title, source, run=title))
        git(folder, "clone", "--quiet", first.root, folder / "b/vault")
        self.clones = [Clone(first), Clone(open_vault(folder / "b"))]

    def source(self, number, corrected=None):
        kilns = [range(start, start + 3) for start in (6 * number, 6 * number + 3)]
        lines = (" ".join(f"Kiln {n} reaches {900 + (n == corrected)} degrees." for n in each) for each in kilns)
        return document(f"Source {number}", *lines)

    def step(self):
        action = self.chance.choices(list(STEPS), list(STEPS.values()))[0]
        self.clone = clone = self.chance.choice(self.clones)
        self.name = self.chance.choice(sorted(clone.pages))
        before, known = copy.deepcopy(clone.shown), len(clone.vault.history())
        self.trail.append(f"{clone.vault.root.parent.name}: {action} {clone.pages[self.name].title}")
        if (may_leave := getattr(self, action)()) is None:
            self.trail.pop()
            return
        self.tally[action] += 1
        clone.look()
        for name, shown in before.items():
            lost = shown - clone.shown[name] - may_leave - clone.losers()
            assert not lost, f"{action} lost {lost}:\n{clone.file(name).read_text()}"
            clone.left[name] |= shown - clone.shown[name]
        if action != "merge" and len(history := clone.vault.history()) > known:
            assert len(history) == known + 1, f"{action} made several revisions"
            clone.added[history[0].id] = {fact for name in clone.pages for fact in clone.shown[name] - before[name]}
        clone.check()

    def perhaps_killed(self, command):
        """One command in four is first killed at a random change to a file or call of git, and then given again."""
        if self.chance.random() >= 0.25:
            return command()
        countdown = count(self.chance.randint(1, 45), -1)
        if not (child := os.fork()):
            events = ("os.rename", "os.link", "os.remove", "subprocess.Popen")
            sys.addaudithook(lambda e, _: e in events and next(countdown) == 1 and os.kill(os.getpid(), signal.SIGKILL))
            try:
                command()
                os._exit(0)
            finally:
                os._exit(1)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        self.tally["kill"] += status < 0
        return command() if status else None

    def publish(self, source, claims, conflicts=()):
        clone, number = self.clone, next(self.numbers)
        is_new = len(clone.pages) < 4 and self.chance.random() < 0.1
        shape = self.chance.choice([{"kind": "paragraph"}, {"kind": "paragraph", "is_quoted": True}, {"is_task": True}])
        blocks = [Block(claims=claims, **shape)] if claims[0].wording else [Block(claims=[c]) for c in claims]
        content = {
            "summary": [],
            "sections": [Section(heading=self.chance.choice(["Findings", "More"]), blocks=blocks)],
        }
        target = None if is_new else self.name
        run = publication(f"Page {number}", source, updates=target, run=f"run-{number}", conflicts=conflicts, **content)
        self.perhaps_killed(lambda: clone.vault.publish(run))
        if target:
            shown = {f for c in clone.vault.shown(clone.vault.page(target)) for f in facts(c.statement)}
            kilns = {fact.split()[1] for fact in clone.deleted[target]}  # nor does it return in other words
            found = {fact for c in claims for fact in facts(c.statement) if fact.split()[1] not in kilns}
            assert not (lost := found - shown - clone.losers()), (
                f"{lost} never arrived:\n{clone.file(target).read_text()}"
            )

    def research(self):
        source = self.chance.choice(self.sources)
        passage, start = self.chance.randint(1, 2), self.chance.randint(0, 2)
        cut = [f"{fact}." for fact in facts(source.passage(passage).text)][start : self.chance.randint(start + 1, 3)]
        if self.chance.random() < 0.55:
            self.publish(source, self.write(source, passage, cut))
        else:
            self.publish(source, [claim(source, passage, " ".join(cut))])
        return self.outdated(source)

    def write(self, source, passage, quotes):
        """A writer's paragraph: facts that share a footnote or have it in mid-sentence, and its own sentences."""
        claims = [written(source, passage, each, each.replace("reaches", "gets to")) for each in quotes]
        for each in claims:
            if self.chance.random() < 0.25:
                place = each.wording.index(" gets")
                each.spans = [Span(start=place, end=place, kind="citation", target=source.id)]
        for _ in range(self.chance.randint(0, 2)):
            own = says(f"Kiln {500 + next(self.numbers)} likes 7 degrees.", unsourced=self.chance.random() < 0.3)
            claims.insert(self.chance.randint(0, len(claims)), own)
        return [each for each in claims if each.is_own] if claims[0].is_own and self.chance.random() < 0.3 else claims

    def outdated(self, source):
        """The facts of this source's other versions."""
        now = {fact.split()[1]: fact.split()[-2] for each in source.passages for fact in facts(each.text)}
        shown = set().union(*self.clone.shown.values())
        return {
            f
            for f in shown
            if f.split()[-2] in ("900", "901") and now.get(f.split()[1], f.split()[-2]) != f.split()[-2]
        }

    def correct(self):
        """The corrected source is read for one page, which need not be the only one that cites it."""
        number = self.chance.randrange(len(self.sources))
        source = self.sources[number] = self.source(number, corrected=6 * number + self.chance.randrange(3))
        self.publish(source, [claim(source, 1)])
        return self.outdated(source)

    def dispute(self):
        if not (claims := self.clone.vault.vouched(self.clone.pages[self.name])):
            return None
        old = self.chance.choice(claims)
        fact, number = self.chance.choice(facts(old.statement)), next(self.numbers)
        rival = f"Kiln {fact.split()[1]} reaches {2000 + number} degrees."
        source = document(f"Rival {number}", f"Kiln {100 + number} reaches 5 degrees. {rival}")
        choice = self.chance.choice(["later", "later", "later", "keep_old", "keep_new", "keep_both"])
        self.publish(source, [claim(source)], [conflict(old, claim(source), choice, (f"{fact}.", rival))])
        return set()

    def resolve(self):
        if not (flagged := [each for each in self.clone.vault.conflicts() if each.status == "flagged"]):
            return None
        name, choice = (
            self.chance.choice(flagged).id,
            self.chance.choice(["keep_old", "keep_new", "keep_new", "dismiss"]),
        )
        self.perhaps_killed(lambda: self.clone.vault.resolve(name, choice))
        return set()

    def undo(self, redo=False):
        clone = self.clone
        history = clone.vault.history()
        undos, gone = {each.id for each in history if each.undoes}, find_undone(history)
        chosen = [
            each for each in history if each.id in clone.added and each.id not in gone and each.undoes not in undos
        ]
        if not (chosen := [each for each in chosen if bool(each.undoes) == redo][:4]):
            return None
        revision = self.chance.choice(chosen)
        self.perhaps_killed(lambda: (clone.vault.redo if redo else clone.vault.undo)(revision.undoes or revision.id))
        made = clone.vault.history()[0]
        assert revision.id in (made.undoes, *made.also_undoes)
        ledgers = (page for name in (made.undoes, *made.also_undoes) for page in self.ledgers_changed_by(name))
        return {fact for before, after in ledgers for fact in after - before}

    def redo(self):
        return self.undo(redo=True)

    def ledgers_changed_by(self, revision):
        record = Record.model_validate_json((self.clone.vault.root / record_path(revision)).read_text())
        for change in record.changes.values():
            contents = (change.before, apply_patch(change.before, change.patch))
            claims = (Draft.model_validate({"title": ""} | each).claims() for each in contents)
            yield tuple({fact for each in found for fact in facts(each.statement)} for found in claims)

    def rewrite(self, pattern, replacement):
        """Edits the page outside its disputes and footnotes. Says whether there was such a place."""
        text = (file := self.clone.file(self.name)).read_text()
        if found := re.search(pattern, NOT_PROSE.sub(lambda hidden: "\0" * len(hidden[0]), text)):
            file.write_text(text[: found.start()] + found.expand(replacement) + text[found.end() :])
        return bool(found)

    def typing(self, pattern, replacement):
        mine = f"Mine{next(self.numbers)}x"
        if done := self.rewrite(pattern, replacement.replace("MINE", mine)):
            self.clone.typed[self.name].add(mine)
        return done

    def add(self):
        places = [
            (r"\Z", "\nMINE.\n"),
            (r"(?m)^## .*\n", r"\g<0>\nMINE.\n\n"),
            (r"\nversion: \d+", r"\g<0>\nMINE: kept"),
        ]
        return (
            set()
            if self.typing(*self.chance.choice([*places, (r"(?m)^- .*\^b-\w+\n(?! )", r"\g<0>  - MINE\n")]))
            else None
        )

    def fact(self):
        shown = sorted(self.clone.shown[self.name])
        return self.chance.choice(shown) if shown else "Nothing"

    def delete(self):
        fact = self.fact()
        alone = rf'(?m)^(?:> )?- \*\*[^*]+\*\*[\s>]+"{spaced(fact)}"{CITATION}[\s>]+\^b-\w+\n(?! )'
        ending = CITATION if "reaches" in fact else ENDING
        done = (
            self.rewrite(spaced(fact) + ending + " ?", "") or self.rewrite(alone, "") or self.rewrite(spaced(fact), "…")
        )
        return self.struck(fact) if done else None

    def reword(self):
        fact = self.fact()
        return (
            self.struck(fact)
            if self.typing(spaced(fact) + (r"(?=\[\^)" if "reaches" in fact else ""), "MINE is how I would put it.")
            else None
        )

    def struck(self, fact):
        self.clone.deleted[self.name].add(fact)
        return {fact}

    def annotate(self):
        fact = self.fact()
        ending = f'"?{CITATION}' if "reaches" in fact else ENDING
        return set() if self.typing(spaced(fact) + ending, r"\g<0> MINE.") else None

    def tick(self):
        return set() if self.rewrite(r"- \[ \] ", "- [x] ") else None

    def format(self):
        vault, options = (
            self.clone.vault,
            (self.chance.choice(["gfm", "obsidian"]), self.chance.choice(["keep", "no", 40, 72])),
        )
        others = sorted(vault.root.glob("raw/sources/*")) + sorted(vault.root.glob("wiki/concepts/*"))
        base, page = self.clone.pages[self.name].base, self.clone.file(self.name)
        intact = set(base.list_unedited_keys(page.read_text()))
        for file in (page, self.chance.choice(others)):
            file.write_text(formatted(file.read_text(), *options))
        text = page.read_text()
        changed = {
            key for key in intact - set(base.list_unedited_keys(text)) if key in text or key[0] != "["
        }  # uncited ones go
        assert not changed, f"formatting is an edit:\n{text}"
        return set()

    def merge(self):
        """One clone pulls the other. Where a person must choose between two versions, the other's work is given up."""
        ours, theirs = self.clone, next(each for each in self.clones if each is not self.clone)
        for each in self.clones:
            git(each.vault.root, "add", "--all")
            git(each.vault.root, "commit", "--quiet", "--allow-empty", "--message", "Edit by hand")
        if pull(ours.vault.root, theirs.vault.root):
            ours.vault.tidy()
            for mine, other in ((ours.typed, theirs.typed), (ours.deleted, theirs.deleted), (ours.left, theirs.left)):
                for name, items in other.items():
                    mine[name] |= items
            ours.added |= theirs.added
            ours.look()
            for name, shown in theirs.shown.items():
                lost = shown - ours.shown[name] - ours.left[name] - with_sources(ours.deleted[name]) - ours.losers()
                assert not lost, f"the merge lost {lost}:\n{ours.file(name).read_text()}"
            assert {each.id for each in theirs.vault.history()} <= {each.id for each in ours.vault.history()}
        else:
            self.tally["merge left to the user"] += 1
        may_leave = set().union(*theirs.left.values(), *map(with_sources, ours.deleted.values()))
        git(theirs.vault.root, "fetch", "--quiet", ours.vault.root)
        git(theirs.vault.root, "reset", "--quiet", "--hard", "FETCH_HEAD")
        ours.left.clear()
        theirs.typed, theirs.deleted, theirs.left, theirs.added = copy.deepcopy(
            (ours.typed, ours.deleted, ours.left, ours.added)
        )
        theirs.look()
        return may_leave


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


def episode(seed, steps, tally):
    """Whether one new vault kept its promises for so many steps."""
    folder = Path(tempfile.mkdtemp(prefix=f"vault-{seed}-", dir=MEMORY if MEMORY.is_dir() else None))
    simulation = Simulation(folder, seed)
    try:
        while len(simulation.trail) < steps:
            simulation.step()
    except Exception:  # noqa: BLE001 (it is printed, and fails the run)
        print(f"Seed {seed} failed in {folder} after", *simulation.trail, traceback.format_exc(), sep="\n")
        return False
    finally:
        tally.update(simulation.tally, step=len(simulation.trail))
    shutil.rmtree(folder)
    return True


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=0, help="of the first vault; each further one takes the next")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--life", type=int, default=50, help="the steps after which a new vault is started")
    options, tally, failed = parser.parse_args(), Counter(), []
    frontmatter.load = lru_cache(4096)(frontmatter.load)  # the checks read the same YAML after every step
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000_000, 50_000_000))
    gc.freeze()
    gc.set_threshold(100_000)
    for seed, done in enumerate(range(0, options.steps, options.life), options.seed):
        print(f"{tally['step']} steps done; seed {seed}", flush=True)
        if not episode(seed, min(options.life, options.steps - done), tally):
            failed.append(seed)
    print(f"{tally.pop('step')} steps done: {dict(tally)}\nFailed seeds: {failed or 'none'}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
