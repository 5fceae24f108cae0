"""History that can be replayed, taken back and merged, with or without git's help."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import jsonpatch
import pytest

from domain.errors import InputError, VaultError
from tests.support.documents import claim, document
from tests.support.vaults import conflict, edit, git, open_vault, publication, said, text_of
from tests.vault.simulation.clone import pull
from vault.audit import audit
from vault.driver import merge_file
from vault.storage import transaction


def update(vault, source, **options):
    return vault.publish(publication("Kilns", source, updates="Kilns", **options))


def test_the_stored_patches_replay_into_the_page(vault, kilns, glazes, page):
    update(vault, glazes, conflicts=[dispute := conflict(claim(kilns, 2), claim(glazes, 2), "later")])
    vault.resolve(dispute.id, "keep_new")
    vault.undo("Kilns")
    content, ledger = {}, vault.page("Kilns")
    for revision in reversed(vault.history()):
        record = json.loads((vault.root / f"meta/history/{revision.id}.json").read_text())
        content = jsonpatch.apply_patch(content, record["changes"][ledger.id]["patch"])
    stored = json.loads((vault.root / f"meta/pages/{ledger.id}.json").read_text())
    assert content == ledger.model_validate(stored).content() and content["conflict_status"] == "detected"


@pytest.mark.parametrize("step", ["_complete", "_install"])
def test_an_undo_that_died_takes_back_one_revision_when_repeated(vault, glazes, page, monkeypatch, step):
    update(vault, glazes)
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(transaction, step, lambda *_: sys.exit())
        vault.undo("Kilns")
    undo = vault.undo("Kilns")
    assert len(vault.history()) == 3 and len(said(vault)) == 3
    assert vault.undo(undo.id).summary == "Redo: Update Kilns" and len(said(vault)) == 5
    with pytest.raises(InputError, match="nothing left to redo"):
        vault.redo("Kilns")


def test_a_page_that_undo_removed_is_redone(vault, page):
    body = page.read_text().partition("\n---\n")[2]
    vault.undo("Kilns")
    vault.redo("Kilns")
    assert page.read_text().partition("\n---\n")[2] == body and audit(vault) == []
    assert vault.page("Kilns").scores.overall == 0.9 and "[[Kilns]]" in (vault.root / "wiki/index.md").read_text()


def test_a_vault_without_git_can_still_undo(vault, glazes, page):
    shutil.rmtree(vault.root / ".git")
    update(vault, glazes)
    vault.undo("Kilns")
    assert len(said(vault)) == 3 and "+++ b/wiki/syntheses/Kilns.md" in vault.diff("first")


def test_a_diff_shows_our_change_and_a_staged_version_is_kept(vault, glazes, page):
    page.write_text(staged := page.read_text() + "\nStaged only.\n")
    git(vault.root, "add", page)
    edit(vault, "Kilns", "Staged only.", "Typed later.")
    update(vault, glazes)
    changed = [line for line in vault.diff("Kilns").split("\n") if line.startswith(("+", "-"))]
    assert any("Wood ash" in line for line in changed) and not any("Typed later" in line for line in changed)
    assert git(vault.root, "show", ":wiki/syntheses/Kilns.md") == staged


@pytest.mark.parametrize("copy", ["A.md", "wiki/syntheses/A.md"])
def test_a_copy_of_a_page_is_reported_and_left_alone(vault, glazes, page, copy):
    (vault.root / copy).write_text(text := page.read_text())
    page.rename(page.with_name("Pottery ovens.md"))
    published = update(vault, glazes)
    assert published.page == "wiki/syntheses/Pottery ovens.md" and f"{copy} is a copy" in published.warnings[0]
    assert (vault.root / copy).read_text() == text
    assert [(problem.kind, problem.path) for problem in audit(vault)] == [("duplicate", copy)]


def test_the_same_note_twice_at_once_makes_one_page(vault, kilns, glazes):
    planned = {"joins_since": datetime.now(UTC)}
    runs = [publication("Kilns", source).model_copy(update=planned) for source in (kilns, kilns, glazes)]
    assert [vault.publish(run).outcome for run in runs] == ["created", "unchanged", "updated"]
    assert len(vault.catalogue()) == 1


@pytest.mark.parametrize("title", ["About [[Kilns]]", "[[Kilns]]"])
def test_a_link_in_a_title_is_text(vault, kilns, title):
    vault.publish(publication(title, kilns))
    assert vault.catalogue()[0].title == title and audit(vault) == []


def test_research_restarts_a_clock_that_the_user_set_back(vault, kilns, page):
    edit(vault, "Kilns", "version: 1", "version: 1\nnext_review: 2020-01-01")
    vault.publish(publication("Kilns", kilns, updates="Kilns").model_copy(update={"next_review": date(2090, 1, 1)}))
    assert vault.page("Kilns").next_review == date(2090, 1, 1)


def test_a_vault_of_another_owner_is_refused_with_the_cure(vault, page, tmp_path, monkeypatch):
    vault.require_writable()
    (shim := tmp_path / "bin/git").parent.mkdir()  # git's own switch for this, since only root can give files away
    shim.write_text(f'#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec {shutil.which("git")} "$@"\n')
    shim.chmod(0o755)
    monkeypatch.setenv("PATH", f"{shim.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    with pytest.raises(VaultError, match=r"another user.*git config --global --add safe\.directory"):
        vault.require_writable()


@pytest.mark.parametrize("same_page", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_two_clones_merge_with_both_histories(tmp_path, vault, page, glazes, same_page):
    git(tmp_path, "clone", vault.root, tmp_path / "laptop/vault")
    laptop = open_vault(tmp_path / "laptop")
    for clone, source in ((vault, glazes), (laptop, document("Clays", "Stoneware needs a hot firing."))):
        if same_page:
            edit(clone, "Kilns", "## Findings\n", f"## Findings\nMy word on {source.title}.\n\n")
        clone.publish(publication(source.title, source, updates="Kilns" if same_page else None, run=source.title))
    git(laptop.root, "pull", "--no-rebase", "--no-edit")
    assert [each.run for each in laptop.history()] == ["Clays", "Glazes", "first"] and audit(laptop) == []
    assert (laptop.root / "log.md").read_text().count("\n- ") == 3
    if same_page:
        assert len(said(laptop)) == 6 and text_of(laptop, "Kilns").count("My word on") == 2
    else:
        for listing in ("wiki/index.md", "wiki/concepts/pottery (concept).md", "wiki/syntheses/Kilns.md"):
            assert [(laptop.root / listing).read_text().count(name) for name in ("[[Glazes]]", "[[Clays]]")] == [1, 1]
    assert laptop.tidy() and not laptop.tidy()
    assert json.loads((laptop.root / "meta/tag-graph.json").read_text())["tags"][0]["pages"] == 3 - 2 * same_page
    laptop.undo("Glazes")
    assert len(said(laptop)) == 3 + same_page and audit(laptop) == []


@pytest.mark.parametrize("is_from_an_earlier_release", [False, True])
def test_undoing_a_run_takes_back_the_answer_to_its_conflict(
    tmp_path, vault, kilns, glazes, page, is_from_an_earlier_release
):
    update(vault, glazes, run="glazes", conflicts=[dispute := conflict(claim(kilns, 2), claim(glazes, 2), "later")])
    vault.resolve(dispute.id, "keep_new")
    answer, ledger = vault.history()[0], vault.page("Kilns")
    record_file, ledger_file = (
        vault.root / f"meta/{name}.json" for name in (f"history/{answer.id}", f"pages/{ledger.id}")
    )
    record, stored = json.loads(record_file.read_text()), json.loads(ledger_file.read_text())
    if is_from_an_earlier_release:
        del record["kind"], record["subject"]
        stored["decisions"] = [each["text"] for each in stored["decisions"]]
    else:
        record["summary"] = stored["decisions"][0]["text"] = "Worded in another way"
    record_file.write_text(json.dumps(record))
    ledger_file.write_text(json.dumps(stored))
    shutil.copytree(vault.root, tmp_path / "copy/vault")  # which has no cache
    copy = open_vault(tmp_path / "copy")
    assert [each.id for each in copy.page("Kilns").decisions] == [dispute.id]
    assert copy.undo("glazes").also_undoes == [answer.id] and claim(kilns, 2).statement in said(copy)


def test_an_answer_reaches_a_page_that_only_the_other_clone_wrote(tmp_path, vault, kilns, glazes, page):
    git(tmp_path, "clone", vault.root, tmp_path / "laptop/vault")
    laptop, loser = open_vault(tmp_path / "laptop"), claim(kilns, 2)
    laptop.publish(publication("Ovens", kilns, run="ovens", tags=["baking"]))
    update(vault, glazes, conflicts=[conflict(loser, claim(glazes, 2), "keep_new")])
    assert loser.statement in text_of(laptop, "Ovens") and pull(laptop.root, vault.root)
    laptop.tidy()
    assert loser.statement not in text_of(laptop, "Ovens") and audit(laptop) == []


@pytest.mark.parametrize("deleted_here", [True, False])
def test_a_sentence_deleted_in_one_clone_stays_so_when_the_other_marks_it(
    tmp_path, vault, kilns, glazes, page, deleted_here
):
    git(tmp_path, "clone", vault.root, tmp_path / "laptop/vault")
    laptop = open_vault(tmp_path / "laptop")
    deleting, marking = (laptop, vault) if deleted_here else (vault, laptop)
    edit(deleting, "Kilns", next(line for line in page.read_text().split("\n") if "900 C" in line) + "\n", "")
    git(deleting.root, "commit", "--all", "--message", "Delete a sentence")
    update(deleting, document("Clays", "Stoneware needs a hot firing."))
    update(marking, glazes, conflicts=[conflict(claim(kilns, 2), claim(glazes, 2), "keep_both")])
    assert pull(laptop.root, vault.root)
    assert "The kiln reached 900 C." not in said(laptop)
    laptop.tidy()
    assert "900 C" not in text_of(laptop, "Kilns") and "1200 C" in text_of(laptop, "Kilns")
    assert f"[[Kilns]]: *{laptop.catalogue()[0].description}*" in (laptop.root / "wiki/index.md").read_text()


@pytest.mark.parametrize("cut", [("The kiln reached 900 C.", "…"), (r".*900 C.*\n", "")])
@pytest.mark.parametrize(
    ("place", "remark"), [(r"\[\^\S+\]", " Ask Jo."), (r"\^b-\w+", " Ask Jo."), (r"\^b-\w+", "\n  - Ask Jo.")]
)
def test_a_merge_drops_no_remark_and_brings_back_no_sentence_for_it(page, cut, place, remark):
    base = page.read_text()
    shortened, annotated = re.sub(*cut, base), re.sub(f"900 C.*?{place}", rf"\g<0>{remark}", base)
    for sides in ((shortened, annotated), (annotated, shortened)):
        merged = merge_file(page, base, *sides)
        assert merged is None or ("Ask Jo." in merged and "900 C" not in merged)
    assert "Ask Jo." in merge_file(page, base, base.replace("Firing takes a day.", "…"), annotated)


def test_a_remark_that_both_clones_rewrote_is_left_to_the_user(page):
    base = re.sub(r"900 C.*?\[\^\S+\]", r"\g<0> Ask Jo.", page.read_text())
    assert merge_file(page, base, *(base.replace("Ask Jo.", f"Ask Jo {day}.") for day in ("today", "soon"))) is None


def test_a_sentence_that_both_clones_added_is_not_doubled_by_a_remark(page, kilns):
    base, cited = page.read_text(), f'900 C."[^{kilns.id}-2]'
    sides = (
        base.replace(cited, f"{cited}{remark} It stayed hot for an hour.[^{kilns.id}-2]") for remark in ("", " Odd.")
    )
    assert (merge_file(page, base, *sides) or "").count("It stayed hot") < 2


def test_one_redo_brings_back_what_both_clones_undid(tmp_path, vault, glazes, page):
    update(vault, glazes, run="second")
    git(tmp_path, "clone", vault.root, tmp_path / "laptop/vault")
    laptop = open_vault(tmp_path / "laptop")
    for clone in (vault, laptop):
        clone.undo("second")
    assert pull(laptop.root, vault.root)
    laptop.redo("second")
    assert len(said(laptop)) == 5
    laptop.undo("second")
    assert len(said(laptop)) == 3


def test_a_sentence_deleted_in_one_clone_outlasts_the_others_undo(tmp_path, vault, glazes, page):
    update(vault, glazes, run="second")
    git(tmp_path, "clone", vault.root, tmp_path / "laptop/vault")
    laptop = open_vault(tmp_path / "laptop")
    page.write_text(re.sub(".*1200 C.*\n", "", page.read_text()))
    git(vault.root, "commit", "--all", "--message", "Delete a sentence")
    laptop.undo("second")
    assert pull(laptop.root, vault.root)
    laptop.tidy()
    laptop.redo("second")
    assert len(said(laptop)) == 4 and "1200 C" not in text_of(laptop, "Kilns")


@pytest.mark.parametrize(("seed", "steps"), [(0, 25), pytest.param(1, 150, marks=pytest.mark.slow)])
def test_the_promises_hold_through_random_use(seed, steps):
    command = [sys.executable, "-m", "tests.vault.simulation", f"--seed={seed}", f"--steps={steps}"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
