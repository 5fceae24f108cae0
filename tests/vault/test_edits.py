"""The user's writing is never lost or changed."""

import codecs
import random
import re
from contextlib import suppress
from datetime import date
from pathlib import Path

import pytest

from domain.errors import InputError, NotFoundError, VaultError
from domain.page import Block, Row, Section
from tests.support.documents import claim, document
from tests.support.vaults import conflict, edit, git, publication, text_of
from vault.audit import audit
from vault.storage import transaction


def update(vault, source, **options):
    return vault.publish(publication("Kilns", source, updates="Kilns", **options))


def test_added_deleted_and_reworded_blocks_stay_so(vault, kilns, glazes, page):
    text = re.sub(r"- .*Firing takes.*\n", "", page.read_text())
    page.write_text(text.replace('"The kiln reached 900 C."', "It was hot") + "\nMy last word.\n")
    assert [each.statement for each in vault.vouched(vault.page("Kilns"))] == ["A kiln is an oven for clay."]
    published = vault.publish(publication("Kilns", kilns, glazes, updates="Kilns"))
    text = page.read_text()
    assert "Firing takes" not in text and "900 C" not in text and text.endswith("\nMy last word.\n")
    assert "It was hot" in text and f"[^s{kilns.id[:4]}-2]:" in text and "1200 C" in text
    assert len(published.claims) == 3 and "2 of the findings" in published.warnings[0]


def test_a_page_saved_by_windows_and_obsidian_still_merges(vault, glazes, page):
    text = page.read_text().replace("tags: [pottery]", "tags:\n  - mine\nnext_review: 2031-01-02 # not before")
    text = text.replace("conflict_status: null", "conflict_status:").replace("version: 1", "version:  1")
    page.write_bytes(codecs.BOM_UTF8 + text.replace("\n", " \r\n").encode())
    news = publication("Kilns", glazes, updates="Kilns", tags=["pottery", "ash"])
    vault.publish(news.model_copy(update={"next_review": date(2030, 1, 1)}))
    data, merged = page.read_bytes(), vault.page("Kilns")
    assert data.startswith(codecs.BOM_UTF8) and data.count(b"\n") == data.count(b"\r\n") and b"version: 2" in data
    assert (merged.tags, merged.next_review, len(vault.vouched(merged))) == (["mine", "ash"], date(2031, 1, 2), 5)


@pytest.mark.parametrize(("typed", "day"), [("3 May 2031", date(2031, 5, 3)), ("01/02/2031", None)])
def test_a_review_day_is_read_as_typed_and_never_guessed(vault, page, typed, day):
    edit(vault, "Kilns", "version: 1", f"version: 1\nnext_review: {typed}")
    entry = vault.catalogue()[0]
    assert (entry.next_review, entry.properties) == (day, {} if day else {"next_review": typed})


def test_a_table_padded_by_the_editor_takes_new_cells(vault, kilns, glazes):
    def comparison(source, cells, **options):
        table = Block(kind="table", columns=["Old", "New"], rows=[Row(label="Heat", cells=cells)])
        return publication("Kilns", source, summary=[], sections=[Section(heading="Both", blocks=[table])], **options)

    vault.publish(comparison(kilns, [[claim(kilns, 2)], []], researcher="agent"))
    edit(vault, "Kilns", "| --- | --- | --- |", "| ------ |-----| ---  |")
    revision = comparison(glazes, [[claim(kilns, 2)], [claim(glazes, 2)]], updates="Kilns", researcher="agent")
    revision.given = {(page := vault.page("Kilns")).id: page}
    vault.publish(revision)
    assert re.search(r"\| \*\*Heat\*\* \| .*900 C.* \| .*1200 C", text_of(vault, "Kilns"))


def test_renamed_deleted_and_restored_pages_are_followed(vault, kilns, glazes, page):
    vault.publish(publication("Glazes", glazes))
    moved = page.rename(vault.root / "Ovens.md")
    page.write_text("A note of my own.")
    assert update(vault, document("More", "Cones bend.")).page == "Ovens.md"
    assert "[[Ovens]]" in text_of(vault, "Glazes") and page.read_text() == "A note of my own."
    assert git(vault.root, "status", "--porcelain") == " M wiki/syntheses/Kilns.md\n"
    away = moved.rename(vault.root.parent / "trash.md")
    with pytest.raises(NotFoundError):
        vault.page("Kilns")
    assert update(vault, kilns).outcome == "created"
    assert not moved.exists() and audit(vault) == []
    away.rename(moved)
    assert "Cones bend." in vault.page("Ovens").claims()[1].statement


@pytest.mark.parametrize("moment", ["before the swap", "into the replaced file", "by replacing the file"])
def test_a_save_during_our_write_is_kept(vault, glazes, page, monkeypatch, moment):
    real = transaction._catch_up

    def racing(target, *others):
        real(target, *others) if moment != "before the swap" else None
        if target == page:
            saved = page.with_suffix(".tmp") if moment == "by replacing the file" else page
            saved.write_text(page.read_text() + "\nSaved just now.\n")
            saved.replace(page)
        real(target, *others) if moment == "before the swap" else None

    monkeypatch.setattr(transaction, "_catch_up", racing)
    update(vault, glazes)
    assert page.read_text().count("Saved just now.") == 1 and "Wood ash" in page.read_text()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("wiki/syntheses/*", "tags: [pottery]", "tags: [pottery"),
        ("wiki/syntheses/*", "## Findings", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n## Findings"),
        ("meta/pages/*", '"title"', "title"),
    ],
)
def test_a_damaged_file_is_named_and_left_while_the_rest_works(vault, glazes, page, file, old, new):
    path = next(vault.root.glob(file))
    path.write_text(broken := path.read_text().replace(old, new))
    with pytest.raises(VaultError, match=path.name):
        vault.publish(publication("Kilns", glazes, updates="wiki/syntheses/Kilns.md"))
    assert vault.publish(publication("Glazes", glazes)).outcome == "created"
    assert path.read_text() == broken
    assert [Path(problem.path).name for problem in audit(vault) if problem.kind == "damaged"] == [path.name]


def test_a_newer_format_is_refused(vault, glazes, page):
    (vault.root / "meta/format.json").write_text('{"format": 99}')
    for action in (vault.catalogue, lambda: update(vault, glazes)):
        with pytest.raises(VaultError, match="Upgrade Sourcebook"):
            action()


@pytest.mark.parametrize(
    ("file", "old", "new", "kind"),
    [
        ("raw/sources/*", "900", "990", "capture"),
        ("meta/pages/*", "900", "990", "quote"),
        ("wiki/syntheses/*", "900 C", "990 C", "quote"),
        ("wiki/syntheses/*", " (Local)", "", "citation"),
        ("wiki/syntheses/*", "#^p1", "#^p3", "citation"),
        ("wiki/syntheses/*", "## Findings", "See[^9].\n## Findings", "citation"),
        ("wiki/syntheses/*", "## Findings", "See [[Nothing]].\n## Findings", "link"),
        ("wiki/syntheses/*", "## Findings", "See https://example.invalid\n## Findings", "link"),
        ("wiki/syntheses/*", "quality_score: 0.9", "quality_score: 1.0", "score"),
    ],
)
def test_the_audit_finds_each_kind_of_problem(vault, page, file, old, new, kind):
    path = next(vault.root.glob(file))
    path.write_text(path.read_text().replace(old, new))
    assert {problem.kind for problem in audit(vault)} == {problem.kind for problem in audit(vault, "Kilns")} == {kind}


class Owner:
    """Edits a page at random, and remembers what must and must not be in it."""

    def __init__(self, vault, chance):
        self.vault, self.chance, self.written, self.deleted = vault, chance, [], []

    def edit(self, mine):
        path = self.vault.root / self.vault.page("Kilns").path
        lines = path.read_text(encoding="utf-8-sig").split("\n")
        body = lines.index("---", 1) + 1
        filled = [n for n in range(body, len(lines)) if lines[n].strip("> ")]
        ours = [n for n in filled if "Mine" not in lines[n]]
        action = self.chance.choice(["add", "add", "reword", "delete", "property", "move", "rename"])
        if action == "add" or not ours:
            text = self.chance.choice([mine, f"\n{mine}\n", f"  - {mine}", f"## {mine}", f"> {mine}", f"[^m]: {mine}"])
            lines.insert(self.chance.randint(body, len(lines)), text)
            self.written.append(text.strip())
        elif action == "reword":
            line = self.chance.choice(ours)
            lines[line] = self.chance.choice([f"{lines[line]} {mine}", lines[line].replace(" ", f" {mine} ", 1)])
            self.written.append(mine)  # a sentence that was only annotated still gains marks and footnotes
        elif action == "delete":
            self.deleted += re.findall(r'"Fact.*?".*(\^b-\w+)', lines.pop(self.chance.choice(ours)))
        elif action == "property":
            lines.insert(body - 1, f"{mine}: kept")
            self.written.append(lines[body - 1])
        elif action == "move":
            line = lines.pop(self.chance.choice(filled))
            lines.insert(self.chance.randint(body, len(lines)), line)
        else:
            path = path.rename(self.vault.root / f"{mine}.md")
        path.write_text("\n".join(lines), encoding="utf-8", newline=self.chance.choice(["\n", "\r\n"]))

    def check(self):
        text = text_of(self.vault, "Kilns")
        assert [each for each in self.written if text.count(each) != 1] == []
        assert [each for each in self.deleted if each in text] == []


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 6))])
def test_no_edit_is_lost_among_updates_answers_and_undos(vault, page, seed):
    owner = Owner(vault, chance := random.Random(seed))
    page.write_text(page.read_text() + "\nMine from the start.\n")
    for step in range(14):
        for number in range(chance.randint(1, 3)):
            owner.edit(f"Mine{step}x{number}x")
        action = chance.choice(["update", "update", "dispute", "resolve", "undo"])
        flagged = [each for each in vault.conflicts() if each.status == "flagged"]
        claims = vault.page("Kilns").claims()
        if action == "resolve" and flagged:
            vault.resolve(flagged[0].id, chance.choice(["keep_old", "keep_new", "keep_both", "dismiss"]))
        elif action == "undo":
            with suppress(InputError):
                vault.undo("Kilns")
        else:  # three origins take turns, so that their earlier facts are superseded
            source = document(f"Source {chance.randrange(3)}", f"Fact {step} a.", f"Fact {step} b.")
            disputes = (
                [conflict(chance.choice(claims), claim(source), "later")] if action == "dispute" and claims else []
            )
            assert len(update(vault, source, conflicts=disputes, gaps=[f"Gap {step}?"]).claims) == 2
        owner.check()
