"""When a page is rearranged, reworded or taken back, the user's text stays with what it stands beside."""

import json
import re
import shutil

import pytest

from domain.errors import InputError, VaultError
from domain.page import Block, Row, Section
from tests.support.documents import claim, document
from tests.support.vaults import (
    dossier,
    edit,
    formatted,
    git,
    open_vault,
    publication,
    said,
    text_of,
    without_footnotes,
)
from tests.support.written import paragraph, quote, says
from tests.vault.simulation.clone import commit_edits, pull
from vault.audit import audit
from vault.obsidian.html import to_html

WORDS = ["Alpha", "Bravo", "Charlie", "Delta", "Echo"]
MANUAL = document("Manual", *(f"{word} is a thing to be done." for word in WORDS))


def fact(word, wording="comes up in the manual"):
    return says(f"{word} {wording}.", quote(MANUAL, WORDS.index(word) + 1))


def block(word, kind="paragraph"):
    return Block(id=f"b-{WORDS.index(word):08}", kind=kind, claims=[fact(word)])


def section(heading, words, kind="paragraph"):
    return Section(heading=heading, blocks=[block(word, kind) for word in words.split()])


def table(columns="Heat Time", rows="Alpha Bravo"):
    def cell(word, column):
        return [says(f"{word}-{column}", quote(MANUAL, WORDS.index(word) + 1), context=f"{word}, {column}")]

    body = [Row(label=word, cells=[cell(word, column) for column in columns.split()]) for word in rows.split()]
    return Section(heading="One", blocks=[Block(id="b-000000aa", kind="table", columns=columns.split(), rows=body)])


class Page:
    def __init__(self, vault, *sections):
        self.vault = vault
        vault.publish(publication("Kilns", MANUAL, run="first", summary=[], sections=list(sections)))

    def type_after(self, pattern, text):
        found = re.search(pattern, self.text)[0]
        edit(self.vault, "Kilns", found, found + text)

    def revise(self, *sections, summary=()):
        def replace(page):
            page.summary, page.sections = list(summary), list(sections)

        self.vault.amend("Kilns", "Revise", replace)
        assert audit(self.vault) == []

    def format(self, *style):
        (self.vault.root / self.vault.page("Kilns").path).write_text(formatted(self.text, *style))

    @property
    def text(self):
        return text_of(self.vault, "Kilns")

    @property
    def body(self):
        return without_footnotes(self.text.partition("\n---\n")[2])

    @property
    def outline(self):
        """The headings, the first words of our sentences, and the user's words."""
        return " ".join(re.findall(rf"(?<=# )\w+|{'|'.join(WORDS)}|Mine\w*", self.body))

    @property
    def rows(self):
        """The rows that a reader sees in the page's one table."""
        markup = re.sub(r"<sup>.*?</sup>", "", str(to_html(self.text.partition("\n---\n")[2])))
        assert markup.count("<table") == 1
        cells = (re.findall(r"<t[hd]\b.*?>(.*?)</t[hd]>", row) for row in re.findall(r"(?s)<tr>.*?</tr>", markup))
        return [" ".join(re.sub("<.*?>", "", cell) or "_" for cell in row) for row in cells]


@pytest.mark.parametrize(
    ("sections", "outline"),
    [
        ([("One", "Bravo Alpha"), ("Two", "Charlie")], "One Mine0 Bravo Mine2 Alpha Mine1 Two Charlie Mine3"),
        ([("Two", "Charlie"), ("One", "Alpha Bravo")], "Two Charlie Mine3 One Mine0 Alpha Mine1 Bravo Mine2"),
        ([("One", "Bravo"), ("Two", "Charlie Alpha")], "One Mine0 Bravo Mine2 Two Charlie Mine3 Alpha Mine1"),
        ([("New", "Alpha Bravo"), ("Two", "Charlie")], "New Mine0 Alpha Mine1 Bravo Mine2 Two Charlie Mine3"),
        ([("One", "Alpha Bravo Charlie")], "One Mine0 Alpha Mine1 Bravo Mine2 Charlie Mine3"),
        ([("One", "Delta Echo"), ("Two", "Charlie")], "One Mine0 Delta Mine1 Echo Mine2 Two Charlie Mine3"),
        ([("One", "Alpha Delta Bravo")], "One Mine0 Alpha Mine1 Delta Bravo Mine2 Two Mine3"),
    ],
)
def test_remarks_follow_their_blocks_through_a_revision_and_its_undo(vault, sections, outline):
    page = Page(vault, section("One", "Alpha Bravo"), section("Two", "Charlie"))
    for number, start in enumerate(["## One", "Alpha", "Bravo", "Charlie"]):
        page.type_after(f"(?m)^{start}.*\n", f"\nMine{number}.\n\n")
    before = page.outline
    page.revise(*(section(*each) for each in sections))
    assert page.outline == outline
    vault.undo("Kilns")
    assert page.outline == before


def test_the_users_own_order_and_headings_outlast_a_revision(vault):
    page = Page(vault, section("One", "Alpha Bravo Charlie"), section("Two", "Delta"))
    line = re.search(r"(?m)^Alpha.*\n", page.text)[0]
    edit(vault, "Kilns", line, "")
    page.type_after(r"(?m)^Delta.*\n", f"\n{line}")
    edit(vault, "Kilns", "## One", "## Mine")
    page.revise(section("Two", "Delta"), section("One", "Echo Alpha Charlie Bravo"))
    assert page.outline == "Two Delta Alpha Mine Echo Charlie Bravo"


@pytest.mark.parametrize("style", [(), ("gfm", 30)])
def test_a_block_with_a_remark_moves_into_the_summary_and_out(vault, style):
    page = Page(vault, section("One", "Alpha Bravo"))
    page.type_after(r"Bravo comes.*?\]", " Mine is a remark that needs a second line.")
    if style:
        page.format(*style)
    page.revise(section("One", "Alpha"), summary=[block("Bravo")])
    summary, _, rest = page.body.strip().partition("\n\n")
    assert all(line.startswith(">") for line in summary.split("\n")) and "Mine" in summary and "Mine" not in rest
    vault.undo("Kilns")
    assert page.outline == "One Alpha Bravo Mine" and ">" not in page.body


def test_sentences_are_reordered_and_reworded_around_a_remark(vault):
    def one(*claims):
        return Section(heading="One", blocks=[paragraph(*claims, id="b-000000aa")])

    page = Page(vault, one(fact("Alpha"), fact("Bravo"), fact("Charlie")))
    page.type_after(r"Alpha comes.*?\]", " Mine.")
    page.revise(one(fact("Charlie"), fact("Alpha"), fact("Bravo")))
    assert page.outline == "One Charlie Alpha Mine Bravo"
    page.revise(one(fact("Alpha", "is put in other words"), fact("Bravo")))
    assert page.outline == "One Alpha Mine Bravo" and "other words" in page.body


def test_reordered_steps_are_numbered_again(vault):
    page = Page(vault, section("One", "Alpha Bravo Charlie", "step"))
    page.type_after(r"Charlie comes.*?\]", " Mine1.")
    page.type_after(r"Charlie comes.*\n", "   - Mine2\n")
    page.revise(section("One", "Charlie Alpha Bravo", "step"))
    assert re.findall(r"(?m)^ *\S+ [A-Z]\w+", page.body)[1:] == ["1. Charlie", "   - Mine2", "2. Alpha", "3. Bravo"]


@pytest.mark.parametrize(
    ("old", "new", "outline"),
    [
        ("3. Charlie", "3. Mine: switch off first.\n4. Charlie", "One Alpha Bravo Mine Charlie Delta"),
        ("1. Alpha", "1. Mine: switch off first.\n2. Alpha", "One Mine Alpha Bravo Charlie Delta"),
        ("Bravo comes up", "Mine comes up", "One Alpha Mine Charlie Delta"),
        ("Charlie comes up", "Mine comes up", "One Alpha Bravo Mine Delta"),
    ],
)
def test_a_procedure_keeps_its_order_through_undo_and_redo(vault, old, new, outline):
    page = Page(vault, section("One", "Alpha Bravo Charlie Delta", "step"))
    edit(vault, "Kilns", old, new)
    vault.undo("first")
    assert page.outline == "One Mine"
    edit(vault, "Kilns", "Mine", "Mine, truly,")
    vault.redo("first")
    assert page.outline == outline


def test_a_new_step_follows_the_one_that_the_user_reworded(vault):
    page = Page(vault, section("One", "Alpha Bravo", "step"))
    edit(vault, "Kilns", "Bravo comes up", "Mine comes up")
    page.revise(section("One", "Alpha Bravo Charlie", "step"))
    assert page.outline == "One Alpha Mine Charlie"


@pytest.mark.parametrize("above", ["--- |", "Alpha-Time.*", "Bravo-Time.*"])
def test_a_row_of_the_users_stays_in_a_valid_table(vault, above):
    page = Page(vault, table())
    page.type_after(f"{above.replace('|', '[|]')}\n", "| Mine | hot | long |\n")
    rows = page.rows
    vault.undo("first")
    assert page.rows == ["_ Heat Time", "Mine hot long"]
    vault.redo("first")
    assert page.rows == rows
    page.revise(table(rows="Alpha Bravo Charlie"))
    assert page.rows == [*rows, "Charlie Charlie-Heat Charlie-Time"]
    vault.undo("Kilns")
    assert page.rows == rows and audit(vault) == []


@pytest.mark.parametrize(
    ("columns", "rows"),
    [
        ("Time Heat", ["_ Time Heat", "Bravo Bravo-Time Bravo-Heat", "Alpha Alpha-Time Alpha-Heat", "Mine long hot"]),
        (
            "Cost Heat Time",
            [
                "_ Cost Heat Time",
                "Bravo Bravo-Cost Bravo-Heat Bravo-Time",
                "Alpha Alpha-Cost Alpha-Heat Alpha-Time",
                "Mine — hot long",
            ],
        ),
        ("Time", ["_ Heat Time", "Bravo — Bravo-Time", "Alpha — Alpha-Time", "Mine hot long"]),
    ],
)
def test_the_users_cells_stay_under_their_columns(vault, columns, rows):
    page = Page(vault, table())
    page.type_after("Alpha-Time.*\n", "| Mine | hot | long |\n")
    before = page.rows
    page.revise(table(columns, "Bravo Alpha"))
    assert page.rows == rows
    vault.undo("Kilns")
    assert page.rows == before


def test_a_column_of_the_users_stays_while_our_cells_change(vault):
    page = Page(vault, table("Heat", "Alpha"))
    for old, new in (("| Heat |", "| Mine | Heat |"), ("| --- |", "| --- | --- |"), ("Alpha** |", "Alpha** | good |")):
        edit(vault, "Kilns", old, new)
    page.revise(table())
    assert page.rows == ["_ Mine Heat Time", "Alpha good Alpha-Heat Alpha-Time", "Bravo — Bravo-Heat Bravo-Time"]
    vault.undo("Kilns")
    assert page.rows == ["_ Mine Heat", "Alpha good Alpha-Heat"]


def test_undoing_a_run_keeps_what_a_later_one_also_said(vault, kilns, glazes, page):
    again = [claim(kilns, 2), claim(kilns, 3), claim(glazes, 1)]
    vault.publish(publication("Kilns", kilns, glazes, claims=again, updates="Kilns", run="second"))
    assert "2 of the statements" in vault.undo("first").warnings[0]
    assert sorted(said(vault)) == sorted(each.statement for each in again)
    vault.undo("second")
    assert not page.exists()
    vault.redo("second")
    assert len(said(vault)) == 3
    vault.redo("first")
    assert len(said(vault)) == 4 and audit(vault) == []


@pytest.mark.parametrize("has_git", [True, False])
def test_a_stale_save_is_merged_with_the_version_that_it_overwrote(vault, glazes, page, has_git):
    first = page.read_text()
    page.write_text(first + "\nTyped on the laptop.\n")
    vault.publish(publication("Kilns", glazes, updates="Kilns"))
    page.write_text(re.sub(r"- .*Firing takes.*\n", "\nTyped on the phone.\n", first))
    assert [problem.kind for problem in audit(vault)] == ["stale"]
    if not has_git:
        shutil.rmtree(vault.root / ".git")
    assert "older version" in vault.tidy().warnings[0]
    text = page.read_text()
    assert all(text.count(each) == 1 for each in ("Wood ash", "1200 C", "900 C", "on the phone", "version: 2"))
    assert ("on the laptop" in text, "Firing takes" in text) == (has_git, not has_git) and audit(vault) == []


def test_a_stale_save_does_not_bring_back_what_a_revision_replaced(vault):
    page = Page(vault, section("One", "Alpha Bravo"))
    first = page.text
    page.revise(section("One", "Charlie Alpha"))
    edit(vault, "Kilns", page.text, first.replace(" ^b-00000000", " Mine. ^b-00000000"))
    page.revise(section("One", "Charlie Alpha Delta"))
    assert page.outline == "One Charlie Alpha Mine Delta"


@pytest.mark.parametrize("fence", ["```sh", "~~~", "> ```"])
def test_a_page_is_left_alone_while_a_code_fence_is_open(vault, glazes, page, fence):
    edit(vault, "Kilns", "## Findings", f"{fence}\n{fence[:-3].strip('`')}ls\n\n## Findings")
    with pytest.raises(VaultError, match="never closed"):
        vault.publish(publication("Kilns", glazes, updates="Kilns"))
    assert "damaged" in [problem.kind for problem in audit(vault)]
    edit(vault, "Kilns", "ls\n", f"ls\n{fence.removesuffix('sh')}\n")
    vault.publish(publication("Kilns", glazes, updates="Kilns"))
    assert page.read_text().count("## Findings") == 1 and audit(vault) == []


@pytest.mark.parametrize("shape", ["prose", "table", "quotes"])
def test_check_reports_a_swapped_footnote_mark(vault, shape):
    quotes = Section(heading="One", blocks=[Block(claims=[claim(MANUAL, number)]) for number in (1, 2)])
    Page(vault, {"prose": section("One", "Alpha Bravo"), "table": table(), "quotes": quotes}[shape])
    edit(vault, "Kilns", "-1]", "-2]")
    assert ["“Alpha" in each.message for each in audit(vault) if each.kind == "citation"] == [True]


@pytest.mark.parametrize(("folder", "ending"), [("history", " (conflicted copy)"), ("pages", "-LAPTOP")])
def test_a_sync_tools_copy_of_a_record_is_reported_and_not_read(vault, page, folder, ending):
    record = next(vault.root.glob(f"meta/{folder}/*"))
    copy = shutil.copy(record, record.with_stem(record.stem + ending))
    assert [(each.kind, vault.root / each.path) for each in audit(vault)] == [("duplicate", copy)]
    assert len(vault.history()) == len(vault.catalogue()) == 1


def test_undo_on_one_page_of_a_dossier_names_the_others_first(vault):
    vault.publish(dossier(run="whole"))
    with pytest.raises(InputError, match=r"as a whole.*Kilns - Part 2.*name its run, whole"):
        vault.undo("Kilns - Part 1")
    assert len(vault.catalogue()) == 3


def test_a_remark_follows_its_sentence_into_a_table_and_back(vault):
    page = Page(vault, section("One", "Alpha Bravo"))
    page.type_after(r"Alpha comes.*?\]", " Mine | yours.")
    cells = Block(kind="table", columns=["Heat"], rows=[Row(label="Kiln", cells=[[fact("Alpha", "is reworded")]])])
    page.revise(Section(heading="One", blocks=[block("Bravo"), cells]))
    assert page.outline == "One Bravo Alpha Mine" and page.rows == ["_ Heat", "Kiln Alpha is reworded. Mine | yours."]
    vault.undo("Kilns")
    assert page.outline == "One Alpha Mine Bravo" and "Kiln" not in page.body


def test_a_table_of_an_earlier_release_merges_by_its_fingerprints(vault):
    page = Page(vault, table(rows="Alpha Bravo Charlie"))
    ledger = next(vault.root.glob("meta/pages/*"))
    stored = json.loads(ledger.read_text())
    stored["base"] = {name: stored["base"][name] for name in ("properties", "written")}
    ledger.write_text(json.dumps(stored))
    edit(vault, "Kilns", re.search(r"\| \*\*Bravo.*", page.text)[0], "| Mine | hot | long |")
    page.revise(table(rows="Alpha Bravo Delta"))
    assert page.rows == ["_ Heat Time", "Alpha Alpha-Heat Alpha-Time", "Mine hot long", "Delta Delta-Heat Delta-Time"]


def test_code_moves_with_a_remarked_block_that_becomes_a_step(vault):
    def one(kind):
        claims = [fact("Alpha"), says("run\n  --now", kind="code")]
        return Section(heading="One", blocks=[Block(id="b-000000aa", kind=kind, claims=claims)])

    page = Page(vault, one("paragraph"))
    page.type_after(r"Alpha comes.*?\]", " Mine\ngoes on.")
    page.revise(one("step"))
    assert re.search(r"1\. Alpha.* Mine\n   goes on\. \S+\n   ```\n   run\n     --now\n   ```\n", page.body)


@pytest.mark.parametrize(
    ("place", "pulling", "remarked", "is_inner"),
    [(0, "prose", "", False), (1, "table", "prose", False), (0, "prose", "table", True)],
)
def test_a_sentence_that_two_clones_put_in_prose_and_in_a_table_stays_once(
    tmp_path, vault, place, pulling, remarked, is_inner
):
    Page(vault, section("One", "Alpha"))
    git(tmp_path, "clone", vault.root, tmp_path / "laptop/vault")
    clones = {"prose": vault, "table": open_vault(tmp_path / "laptop")}
    cells = Block(id="b-000000aa", kind="table", columns=["Heat"], rows=[Row(label="Kiln", cells=[[fact("Bravo")]])])
    clones["table"].amend("Kilns", "Revise", lambda page: page.sections[0].blocks.append(cells))
    cited = says(fact("Bravo").wording, quote(MANUAL, 2), marked=[("Bravo", "citation", MANUAL.id)] * is_inner)
    prose = Section(heading="Two", blocks=[paragraph(cited, says("I would do it early."), id="b-000000bb")])
    clones["prose"].amend("Kilns", "Revise", lambda page: page.sections.insert(place, prose))
    if remarked:
        sentence = re.search(r"Bravo.*?manual\.\S*", text_of(clones[remarked], "Kilns"))[0]
        edit(clones[remarked], "Kilns", sentence, f"{sentence} Mine.")
        commit_edits(clones[remarked].root)
    ours = clones.pop(pulling)
    assert pull(ours.root, clones.popitem()[1].root)
    ours.tidy()
    found = re.findall(r"Bravo.*?manual\.\S*( Mine)?", without_footnotes(text_of(ours, "Kilns")))
    assert found == [" Mine" if remarked else ""] and len(said(ours)) == 3 and audit(ours) == []
    assert "I would do it early. ^b-000000bb" in text_of(ours, "Kilns")


def test_a_sentence_held_by_a_note_below_it_gets_the_marks_of_its_new_place(vault):
    page = Page(vault, section("One", "Alpha Bravo", "item"))
    page.type_after(r"\^b-00000000\n", "  - Mine\n")
    cited = says(fact("Alpha").wording, quote(MANUAL, 3))
    page.revise(Section(heading="One", blocks=[Block(id="b-00000001", claims=[fact("Bravo"), cited])]))
    assert page.outline == "One Alpha Mine Bravo" and re.search(r"Alpha.*-3\]", page.body)


def test_a_summary_that_the_user_emptied_and_formatted_goes(vault):
    page = Page(vault, section("One", "Alpha"))
    page.revise(section("One", "Alpha"), summary=[block("Bravo")])
    edit(vault, "Kilns", re.search(r"Bravo comes.*?\] ", page.text)[0], "")
    page.format("obsidian", "no")
    page.format("gfm", "no")
    assert "[!SUMMARY] ^b-" in page.body
    page.revise(section("One", "Alpha Charlie"))
    assert page.outline == "One Alpha Charlie" and "[!summary]" not in page.body.lower()


def test_a_new_first_section_does_not_take_in_a_block_that_was_moved_to_the_top(vault):
    page = Page(vault, section("One", "Alpha Bravo"))
    moved = re.search(r"Bravo comes.*\n", page.text)[0]
    edit(vault, "Kilns", moved, "")
    edit(vault, "Kilns", "## One", f"## Mine\n{moved}\n## One")
    page.revise(section("Two", "Charlie"), section("One", "Alpha Bravo"))
    assert page.outline == "Mine Bravo Two Charlie One Alpha"


def test_a_sentence_that_the_user_split_off_keeps_a_footnote_of_its_own(vault):
    def one(*between):
        claims = [fact("Alpha"), *between, fact("Alpha", "is said once more")]
        return Section(heading="One", blocks=[paragraph(*claims, id="b-000000aa")])

    page = Page(vault, one(fact("Bravo")))
    edit(vault, "Kilns", "-1] Bravo", "-1]\n\nBravo")
    page.revise(one())
    assert len(re.findall(r"(?m)^Alpha.*-1\]", page.body)) == len(said(vault)) == 2
