"""What happens to the two vaults. Each step returns the facts that may leave a page, or None if it did not apply."""

import copy
import os
import random
import signal
import sys
from collections import Counter
from itertools import count

from domain.page import Block, Draft, Section
from tests.support.documents import claim, document
from tests.support.vaults import conflict, git, open_vault, publication
from tests.vault.simulation.clone import Clone, check_places, commit_edits, pull
from tests.vault.simulation.facts import facts, facts_of, ground, grounds
from tests.vault.simulation.typist import Typist
from tests.vault.simulation.writer import Writer
from vault.changes.revisions import Record, find_undone, record_path
from vault.pages.ledger import map_claims
from vault.statuses import Mark, Statuses

COMMANDS = {"research": 22, "dispute": 4, "resolve": 4, "change_source": 4, "retract": 1, "undo": 6, "redo": 4}
COMMANDS |= {"merge": 3, "save_stale": 6}
EDITS = {"add": 16, "tabulate": 12, "delete": 6, "reword": 5, "annotate": 8, "format": 8, "tick": 3}
STEPS = COMMANDS | EDITS


def make_source(number, corrected=None):
    kilns = [range(start, start + 4) for start in (8 * number, 8 * number + 4)]
    lines = (" ".join(f"Kiln {n} reaches {900 + (n == corrected)} degrees." for n in each) for each in kilns)
    return document(f"Source {number}", *lines)


def read_facts(content):
    return facts_of(Draft.model_validate({"title": ""} | content).claims())


class Simulation:
    def __init__(self, folder, seed):
        self.chance, self.numbers, self.tally, self.trail = random.Random(seed), count(1), Counter(), []
        self.sources = [make_source(number) for number in range(3)]
        first = open_vault(folder / "a")
        first.publish(publication("Kilns", self.sources[0], run="Kilns", researcher="encoders"))
        draft = self.write(Draft(title="Ovens"), "add_prose", "add_table", "add_prose")
        first.publish(publication("Ovens", *self.sources, run="Ovens").model_copy(update={"draft": draft}))
        git(folder, "clone", "--quiet", first.root, folder / "b/vault")
        self.clones = [Clone(first), Clone(open_vault(folder / "b"))]

    def step(self):
        action = self.chance.choices(list(STEPS), list(STEPS.values()))[0]
        self.clone = clone = self.chance.choice(self.clones)
        weights = {name: 1 + view.page.is_written for name, view in sorted(clone.views.items())}
        self.name = self.chance.choices(list(weights), list(weights.values()))[0]
        self.view, self.said = clone.views[self.name], set()
        self.before, shown = clone.views, copy.deepcopy(clone.shown)
        self.trail.append(f"{clone.vault.root.parent.name}: {action} {self.view.page.path}")
        actor = self if action in COMMANDS else Typist(self.chance, self.numbers, clone, self.name)
        known = clone.vault.history() if action in COMMANDS else []
        if (may_leave := getattr(actor, action)()) is None:
            self.trail.pop()
            return
        self.tally[action] += 1
        clone.look()
        for name, before in shown.items():
            lost = before - clone.shown[name] - may_leave - clone.losers
            assert not lost, f"{action} lost {lost}:\n{clone.file(name).read_text()}"
            clone.left[name] |= before - clone.shown[name]
        if action in COMMANDS and action != "merge":
            self.check_command(self.before, known)
        clone.check(self.before, is_audited=action in COMMANDS and self.chance.random() < 0.4)
        if self.name in clone.views.keys() - clone.opened.keys() and self.chance.random() < 0.3:
            commit_edits(clone.vault.root)
            clone.opened[self.name] = clone.views[self.name]

    def check_command(self, views, known):
        """A command is one revision. It brings nothing deleted back in new words, and moves no remark."""
        clone = self.clone
        if len(history := clone.vault.history()) > len(known):
            assert len(history) == len(known) + 1, "it made several revisions"
            clone.made[history[0].id] = self.name, self.said
        for name in views.keys() & clone.views.keys():
            old, new = views[name], clone.views[name]
            back = (grounds(facts(new.prose)) - grounds(facts(old.prose))) & grounds(clone.deleted[name])
            assert not back, f"{back} has returned in other words:\n{new.text}"
            check_places(old, new, has_deletions=bool(clone.deleted[name]))

    def perhaps_killed(self, command):
        """One command in six is first killed at a random change to a file or call of git, and then given again."""
        if self.chance.randrange(6):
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

    def publish(self, draft, documents, given=None, conflicts=(), is_new=False):
        clone, target = self.clone, None if is_new else self.name
        run = publication(draft.title, *documents, updates=target, run=f"run-{next(self.numbers)}", conflicts=conflicts)
        run = run.model_copy(update={"draft": draft, "given": {target: given} if given else {}})
        self.perhaps_killed(lambda: clone.vault.publish(run))
        if is_new:
            return
        clone.look()
        self.said = facts_of(draft.claims())
        news = self.said - facts_of(given.claims() if given else [])
        lost = news - clone.shown[target] - clone.losers
        lost = {fact for fact in lost if ground(fact) not in grounds(clone.deleted[target])}
        assert not lost, f"{lost} never arrived:\n{clone.file(target).read_text()}"

    def write(self, given, *changes):
        draft = Writer(self.chance, self.numbers, self.sources, given).revise(*changes)
        return draft.model_copy(update={"researcher": "agent", "tags": ["pottery"]})

    def hand_out(self, view):
        """The page as its writer gets it: without what the user has deleted or reworded."""
        if not view.page.is_written:
            return Draft(title=view.page.title)
        shown = {each.id for each in view.claims}
        return map_claims(Draft(**dict(view.page)), lambda each: each if each.id in shown else None)

    def research(self):
        is_new = len(self.clone.views) < 4 and self.chance.random() < 0.05
        if is_new and self.chance.random() < 0.5:
            self.publish(self.write(Draft(title=f"Page {next(self.numbers)}")), self.sources, is_new=True)
            return set()
        if not is_new and (self.view.page.is_written or self.chance.random() < 0.05):
            return self.revise()
        source, passage, start = self.chance.choice(self.sources), self.chance.randint(1, 2), self.chance.randint(0, 3)
        cut = [f"{fact}." for fact in facts(source.passage(passage).text)][start : self.chance.randint(start + 1, 4)]
        self.publish(self.list_quote(claim(source, passage, " ".join(cut))), [source], is_new=is_new)
        return self.list_fallen_quotes()

    def list_quote(self, quote):
        section = Section(heading=self.chance.choice(["Findings", "More"]), blocks=[Block(claims=[quote])])
        return Draft(title=f"Page {next(self.numbers)}", tags=["pottery"], sections=[section], researcher="encoders")

    def list_fallen_quotes(self):
        """A reading list drops these when it is updated."""
        return facts_of(each for each in self.view.claims if each.is_outdated and not each.wording)

    def revise(self):
        """The writer may have been given the page some steps ago, so that it has changed under them."""
        now = self.hand_out(self.view)
        given = self.clone.handed.pop(self.name, now)
        if given is now and self.view.page.is_written and self.chance.random() < 0.15:
            self.clone.handed[self.name] = now
            return None
        self.tally["revision"] += 1
        self.publish(draft := self.write(given), self.sources, given)
        return facts_of(given.claims() if self.view.page.is_written else self.view.claims) - facts_of(draft.claims())

    def change_source(self):
        """A source is corrected or restored, and then this machine holds its pages against all of them."""
        number = self.chance.randrange(len(self.sources))
        self.sources[number] = make_source(number, self.chance.choice([None, 8 * number + self.chance.randrange(4)]))
        self.perhaps_killed(lambda: self.clone.vault.mark_changes(self.sources))
        self.clone.look()
        today = {source.origin: " ".join(each.text for each in source.passages) for source in self.sources}
        for view in self.clone.views.values():
            for evidence in (each for c in view.page.claims() for each in c.evidence if each.origin in today):
                is_lost = evidence.quote not in today[evidence.origin]
                assert bool(evidence.fall_by("changed")) == is_lost, f"{evidence.quote} is misjudged:\n{view.text}"
        return set()

    def retract(self):
        """A source is marked as retracted, or as current again."""
        vault, source = self.clone.vault, self.chance.choice(self.sources)
        is_marked = Statuses(vault.root).find_all(source.origin, source.id)
        mark = None if is_marked else Mark(origin=source.origin, source=source.id, status="retracted")
        self.perhaps_killed(lambda: vault.set_status(source.origin, source.id, mark))
        return set()

    def dispute(self):
        if not (claims := [each for each in self.view.claims if each.citations and not each.is_outdated]):
            return None
        old = self.chance.choice(claims)
        fact, number = self.chance.choice(facts(old.statement)), next(self.numbers)
        rival = f"Kiln {fact.split()[1]} reaches {2000 + number} degrees."
        source = document(f"Rival {number}", f"Kiln {100 + number} reaches 5 degrees. {rival}")
        choice = self.chance.choice(["later", "later", "later", "keep_old", "keep_new", "keep_both"])
        if not self.view.page.is_written:
            conflicts = [conflict(old, claim(source), choice, (f"{fact}.", rival))]
            self.publish(self.list_quote(claim(source)), [source], conflicts=conflicts)
            return self.list_fallen_quotes()
        writer = Writer(self.chance, self.numbers, self.sources, given := self.hand_out(self.view))
        writer.choose_blocks().append(Block(kind="paragraph", claims=[new := writer.restate(source, 1, rival[:-1])]))
        self.publish(writer.draft, [source], given, [conflict(old, new, choice, (f"{fact}.", new.wording))])
        return set()

    def resolve(self):
        if not (flagged := [each for each in self.clone.vault.conflicts() if each.status == "flagged"]):
            return None
        name = self.chance.choice(flagged).id
        choice = self.chance.choice(["keep_old", "keep_new", "keep_new", "dismiss"])
        self.perhaps_killed(lambda: self.clone.vault.resolve(name, choice))
        return set()

    def undo(self, redo=False):
        """What it added may leave, and what an undone one has left for its sake, but not what later runs said."""
        clone, history = self.clone, self.clone.vault.history()
        undos, gone = {each.id for each in history if each.undoes}, find_undone(history)
        standing = [each for each in history if each.id in clone.made and each.id not in gone]
        chosen = [each for each in standing if each.undoes not in undos and (each.run or each.kind == "answer")]
        if not (chosen := [each for each in chosen if bool(each.undoes) == redo][:3]):
            return None
        revision = self.chance.choice(chosen)
        self.perhaps_killed(lambda: (clone.vault.redo if redo else clone.vault.undo)(revision.undoes or revision.id))
        made = clone.vault.history()[0]
        assert revision.id in (made.undoes, *made.also_undoes)
        name, said = clone.made[revision.id]
        may_leave = self.list_added(made.undoes, *made.also_undoes) | (said and said & self.list_added(*gone))
        restated = (clone.made[each.id] for each in standing if each.time > revision.time and revision.run)
        clone.look()
        for page, later in restated:
            lost = (
                (later & facts_of(self.before[page].claims)) - clone.shown[page] - clone.losers if page == name else ()
            )
            assert redo or not lost, f"undo took {lost}, which a later run said:\n{clone.file(page).read_text()}"
        return may_leave

    def redo(self):
        return self.undo(redo=True)

    def list_added(self, *revisions):
        records = (Record.model_validate_json((self.clone.vault.root / record_path(r)).read_text()) for r in revisions)
        changes = (change for record in records for change in record.changes.values())
        return {fact for change in changes for fact in read_facts(change.after) - read_facts(change.before)}

    def save_stale(self):
        """An editor saves an older version, with a new remark, over one that git has."""
        opened = self.clone.opened.get(self.name)
        if not opened or opened.page.version >= self.view.page.version:
            return None
        commit_edits(self.clone.vault.root)
        self.clone.file(self.name).write_text(self.clone.opened.pop(self.name).text)
        # A remark on a sentence would rightly keep it, though it was deleted since.
        Typist(self.chance, self.numbers, self.clone, self.name).add(is_apart=bool(self.clone.deleted[self.name]))
        self.perhaps_killed(self.clone.vault.tidy)
        return set()

    def merge(self):
        """One clone pulls the other. Where a person must choose between two versions, the other's work is given up."""
        ours, theirs = self.clone, next(each for each in self.clones if each is not self.clone)
        for each in self.clones:
            commit_edits(each.vault.root)
        if pull(ours.vault.root, theirs.vault.root):
            ours.vault.tidy()
            for mine, other in ((ours.typed, theirs.typed), (ours.deleted, theirs.deleted), (ours.left, theirs.left)):
                for name, items in other.items():
                    mine[name] |= items
            ours.made |= theirs.made
            ours.cells |= theirs.cells
            ours.look()
            for name, shown in theirs.shown.items():
                lost = shown - ours.shown[name] - ours.left[name] - ours.losers
                lost = {fact for fact in lost if ground(fact) not in grounds(ours.deleted[name])}
                assert not lost, f"the merge lost {lost}:\n{ours.file(name).read_text()}"
            assert {each.id for each in theirs.vault.history()} <= {each.id for each in ours.vault.history()}
        else:
            self.tally["merge left to the user"] += 1
            theirs.opened.clear()
            theirs.handed.clear()
        deleted = grounds(set().union(*ours.deleted.values()))
        may_leave = set().union(*theirs.left.values())
        may_leave |= {
            fact for view in self.before.values() for fact in facts_of(view.claims) if ground(fact) in deleted
        }
        git(theirs.vault.root, "fetch", "--quiet", ours.vault.root)
        git(theirs.vault.root, "reset", "--quiet", "--hard", "FETCH_HEAD")
        ours.left.clear()
        for name in ("typed", "deleted", "left", "made", "cells"):
            setattr(theirs, name, copy.deepcopy(getattr(ours, name)))
        theirs.look()
        return may_leave
