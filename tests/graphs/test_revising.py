"""A run on a written page gets it back as a draft, and what it hands in takes the page's place."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from domain.claim import Evidence, Fall
from domain.settings import Settings
from domain.source import Document, Passage
from graphs.handouts import follow_quote
from tests.support.minds import Honest, on_sheet
from tests.support.model import LoopbackModel
from tests.support.protocols import Calls
from tests.support.research import Desk
from tests.support.revising import DRAFT, NOTE, PLAN, SOURCES, cited, edits, with_refs, write_sources
from tests.support.vaults import edit, git, said, text_of, without_footnotes
from vault.audit import audit
from vault.changes.commit import commit
from vault.changes.falls import update_falls
from vault.store import Vault

PARKING = "Cars must be parked behind the chandlery."


class Wiki(Desk):
    @property
    def store(self):
        return Vault(Settings(**self.settings))

    @property
    def text(self):
        return without_footnotes(text_of(self.store, self.page))

    def revise(self, note="Make it shorter.", **request):
        """Return a run that waits for its draft, and the page that it was given."""
        run = self.research(note, **{"researcher": "agent", "updates": self.page} | request)
        return run, run.pause["details"]["page"]

    def change(self, *pairs, **request):
        """Submit edits, each of which replaces these words and their marks. `{}` stands for those marks."""
        run, page = self.revise(**request)
        pairs = [(cited(page, old), new.replace("{}", cited(page, old).removeprefix(old))) for old, new in pairs]
        return submit(run, edits(*pairs))


def submit(run, draft, **more):
    lookup = next(iter(run.contexts.values())).lookup
    return run.answer("submit", draft=with_refs(draft, lookup), **{"final": True} | more)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    wiki = Wiki(tmp_path_factory.mktemp("first"))
    write_sources(wiki.folder)
    run = submit(wiki.research(NOTE, researcher="agent", proposal=PLAN), DRAFT)
    assert (run.outcome, run.shown["rejected"]) == ("created", [])
    wiki.page = run.state["page"]
    return wiki


@pytest.fixture
def wiki(first, tmp_path):
    """A copy of the vault with the first page, over the same folder as it was then."""
    wiki = Wiki(tmp_path)
    wiki.page, wiki.folder = first.page, first.folder
    shutil.copytree(first.vault, wiki.vault)
    shutil.rmtree(wiki.folder, ignore_errors=True)
    wiki.folder.mkdir()
    write_sources(wiki.folder)
    return wiki


def test_the_page_comes_back_unchanged_even_from_a_run_without_its_sources(wiki, tmp_path):
    before = wiki.text
    shutil.rmtree(wiki.folder)
    (other := tmp_path / "other").mkdir()
    run, page = wiki.revise(sources=[str(other)])
    assert page in run.pause["details"]["brief"] and "five hours. What does it cost" in run.pause["details"]["brief"]
    assert run.answer("submit", draft=page).outcome == "unchanged" and wiki.text == before

    reworded = wiki.change(("Your five hours come to 140 crowns.", "Five hours make 140.{}"), sources=[str(other)])
    assert reworded.outcome == "updated" and "Five hours make 140.[^" in wiki.text and audit(wiki.store) == []


def test_only_changes_are_read_again_and_the_rest_keeps_its_ids(wiki):
    old, before = wiki.store.page(wiki.page), wiki.text
    run, _ = wiki.revise()
    draft = edits((PARKING, "Park behind the chandlery."), ("# Boathouse", "# Hiring a room"))
    sheet = run.answer("submit", draft=draft).pause["details"]["sheet"]
    assert [text for _, _, text in on_sheet({"sheet": sheet})] == ["Park behind the chandlery."]
    assert run.answer("submit", draft=draft, reader="subagent").outcome == "updated"
    new = wiki.store.page(wiki.page)
    assert [claim.statement for claim in old.claims() if claim not in new.claims()] == [PARKING]
    assert [block.id for block in new.blocks()] == [block.id for block in old.blocks()]
    assert (new.title, new.gaps, new.tags) == ("Hiring a room", old.gaps, old.tags) and PARKING not in wiki.text
    assert wiki.store.receipt(run.journal.run_id).patch

    wiki.store.undo(run.journal.run_id)
    assert wiki.text.partition("\n---\n")[2] == before.partition("\n---\n")[2]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (PARKING, ""),
        ("Bring proof of insurance, unless you are a member.", "Bring proof of insurance.{}"),
        ("It costs 28 crowns an hour.", "It is paid for by the hour.{} I assume 28 crowns."),
        ("It has a piano", "None"),
    ],
)
def test_a_dropped_fact_waits_for_the_user(wiki, old, new):
    before = wiki.text
    run = wiki.change((old, new))
    details = run.pause["details"]
    assert run.pause["kind"] == "review" and [old in fact for fact in details["dropped"]] == [True]
    assert any(line.startswith("-") and old in line for line in details["diff"].split("\n")) and wiki.text == before
    assert run.answer("approve").outcome == "updated" and old not in wiki.text and "gate" not in wiki.text


def test_a_correction_from_another_document_replaces_the_summary(wiki):
    write_sources(wiki.folder, Prices=["From May the small room costs 30 crowns an hour."])
    run = wiki.change(
        ("It costs 28 crowns an hour.", "It costs 30 crowns an hour.[^P-1]"),
        ("Your five hours come to 140 crowns.", "Your five hours come to 150 crowns.[^note][^=5 * 30]"),
        note="That is wrong, see Prices.",
    )
    assert run.pause["details"]["dropped"] == ["It costs 28 crowns an hour."]
    assert run.answer("approve").outcome == "updated"
    assert "150 crowns" in wiki.text and "28 crowns" not in wiki.text and "wrong" not in wiki.text


def outdate_price(wiki):
    now = "The small room costs 30 crowns an hour."
    write_sources(wiki.folder, Terms=[f"{now} The small room has a piano.", "Dogs are barred.", *SOURCES["Terms"][1:]])
    with wiki.store._changing() as change:
        fall = Fall(cause="changed", now=now)
        page = wiki.store.page(wiki.page).id
        update_falls(change, [page], ["changed"], lambda _, each: fall if "28" in each.quote else None)
        commit(change, "Mark")


def test_the_brief_says_what_is_outdated_and_mending_it_needs_no_review(wiki):
    outdate_price(wiki)
    edit(wiki.store, wiki.page, "## The place", "Jo has the key. %%Do not trust Jo.%%\n\n## The place")
    brief = wiki.revise()[0].pause["details"]["brief"]
    for needed in (
        "Outdated: It costs 28 crowns an hour.\n",
        "no longer has these words",
        "costs 30",
        "Dogs are barred",
        "Jo has the key.",
    ):
        assert needed in brief
    assert "trust Jo" not in brief
    run = wiki.change(
        ("It costs 28 crowns an hour.", "It costs 30 crowns an hour.[^T-1]"),
        ("Your five hours come to 140 crowns.", "Your five hours come to 150 crowns.[^note][^=5 * 30]"),
    )
    assert run.outcome == "updated" and "outdated" not in wiki.text and "Jo has the key." in wiki.text


def test_the_brief_names_the_sections_that_a_source_has_gained(wiki):
    with (wiki.folder / "Terms.md").open("a") as terms:
        terms.write("\n\n## Deposits\n\nA deposit is due in June.\n")
    assert re.search(
        r"New sections of its sources\n.*\n- \[\^\S+\] .*Deposits", wiki.revise()[0].pause["details"]["brief"]
    )


def test_a_quote_is_never_followed_to_another_subject():
    def version(*subjects):
        said = (
            Passage(number=n, text="Open to phishing.", headings=(name, "Cons")) for n, name in enumerate(subjects, 1)
        )
        return Document(origin="", title="Factors", passages=tuple(said))

    evidence = Evidence.of(capture := version("Passwords", "SMS"), 2, "Open to phishing.")
    assert follow_quote(evidence, capture, version("Mail", "Passwords", "SMS")).number == 3
    assert follow_quote(evidence, capture, version("Passwords")) is None


def test_rewording_does_not_make_an_outdated_statement_current(wiki):
    outdate_price(wiki)
    run, page = wiki.revise()
    details = run.answer("submit", draft=page.replace("It costs 28 crowns an hour", "An hour is 28 crowns")).pause[
        "details"
    ]
    assert any("outdated" in problem["reason"] and "An hour is" in problem["text"] for problem in details["problems"])
    run.answer("submit", draft=details["draft"], final=True)
    assert [each.is_outdated for each in wiki.store.page(wiki.page).summary[0].claims] == [False, True, True]


@pytest.mark.parametrize(
    ("draft", "reason"),
    [(edits(("the", "a")), "needs it once"), (edits(("Zebras", "")), "0 times"), ("<<<<<<< SEARCH\nx", "not whole")],
)
def test_an_edit_that_does_not_fit_comes_back(wiki, draft, reason):
    run, _ = wiki.revise()
    assert reason in run.answer("submit", draft=draft).pause["details"]["problems"][0]["reason"]


def test_two_revisions_at_once_keep_each_others_work(wiki):
    slow, page = wiki.revise()
    assert wiki.change(("I would ask for the key too.", "Ask for the key and the alarm code.")).outcome == "updated"
    assert submit(slow, page.replace(PARKING, "Park behind the chandlery.")).outcome == "updated"
    assert "alarm code" in wiki.text and "Park behind" in wiki.text
    assert "key too" not in wiki.text and PARKING not in wiki.text


@pytest.mark.slow
def test_ten_revisions_lose_nothing_unannounced(wiki):
    remarks = {"## The place": "Jo has the key.\n\n## The place", "## Open": "> [!tip] Mine\n> Go by bike.\n\n## Open"}
    remarks["I would ask for the key too."] = "I would ask for the key too. Did that on Monday."
    for old, new in remarks.items():
        edit(wiki.store, wiki.page, old, new)
    steps = [
        [(PARKING, "Park behind the chandlery.{}")],
        [("Send the hire form two weeks ahead.", "The hire form is due two weeks before.{}")],
        [("## What to do", "## Steps")],
        [("Bring proof of insurance, unless you are a member.", "Unless you are a member, show your insurance.{}")],
        [("**Book the small room.**", "**Take the small room.**{}"), ("# Boathouse", "# Hiring a room")],
        [("**Loft**", "The loft")],
        [("Park behind the chandlery.", ""), ("The hire form", "Leave cars behind the chandlery.[^H-2] The hire form")],
        [("It has a piano", "Ask")],
        [("It costs 28 crowns an hour.", "An hour in it is 28 crowns.{}")],
        [("> Dear Ann,", "> Hello Ann,")],
    ]
    announced = []
    for pairs in steps:
        if (run := wiki.change(*pairs)).pause:
            announced += run.pause["details"]["dropped"]
            run.answer("approve")
        assert (run.outcome, run.shown["rejected"]) == ("updated", [])
        assert [wiki.text.count(each) for each in ("Jo has the key.", "Go by bike.", "Did that on Monday.")] == [1] * 3
    assert announced == ["Small, Music: It has a piano"]
    for fact in ("28 crowns", "140", "two weeks", "a member", "book --room", "Forty", "dusk", "chandlery", "kitchen"):
        assert wiki.text.count(fact) == 1
    order = [
        "## Steps",
        "key too. Did that on Monday.",
        "book --room",
        "Jo has",
        "| **The loft",
        "Go by bike",
        "## Open",
    ]
    assert sorted(order, key=wiki.text.index) == order and audit(wiki.store) == []
    assert len(wiki.store.shown(page := wiki.store.page(wiki.page))) == len(page.claims())


def test_a_named_model_revises_with_edits(wiki):
    class Editor(Honest):
        def converse(self, call):
            assert PARKING in call.turns[1][1]
            return Calls([("submit", {"draft": edits((PARKING, "Cars must be behind the chandlery."))})])

    with LoopbackModel(Editor()) as server:
        run = wiki.research(
            "Make it shorter.", settings=server.settings() | {"model_window": 128_000}, updates=wiki.page
        )
    assert run.outcome == "updated" and "Cars must be behind" in wiki.text
    assert "I would ask for the key too." in wiki.text  # the model could not have said that itself


def test_search_alone_never_writes_on_it(wiki):
    before = wiki.text
    run = wiki.research(NOTE)
    assert run.outcome == "created" and run.state["page"] != wiki.page
    assert wiki.research(NOTE, updates=wiki.page, proposal=PLAN).outcome == "unchanged" and wiki.text == before


@pytest.mark.parametrize(
    ("number", "old", "new"),
    [(1, "Wear gloves for your hands.", "Wear gloves."), (2, "It gets as hot as 900 C.", "The kiln reaches 900 C.")],
)
def test_a_page_of_an_earlier_format_can_be_revised(tmp_path, number, old, new):
    wiki = Wiki(tmp_path)
    git(tmp_path, "init", "--initial-branch=main", wiki.vault)
    stream = (Path(__file__).parents[1] / "vault" / f"format-{number}.export").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=wiki.vault, input=stream, check=True)
    git(wiki.vault, "reset", "--hard")
    wiki.page, before = "Kilns", said(wiki.store)
    if (run := wiki.change((old, new + "{}"))).pause:  # the gate may hold so slight a page
        assert not run.pause["details"]["dropped"]
        run.answer("approve")
    assert (run.outcome, run.shown["rejected"]) == ("updated", [])
    assert said(wiki.store) == [new if each == old else each for each in before] and audit(wiki.store) == []
    assert old not in wiki.text


def test_a_whole_new_order_takes_the_users_remarks_along(wiki):
    edit(wiki.store, wiki.page, "## The place", "Jo has the key.\n\n## The place")
    run, page = wiki.revise()
    opening, steps, place, gaps = page.split("\n## ")
    assert submit(run, "\n## ".join([opening, place, steps, gaps])).outcome == "updated"
    order = ["## The place", "slipway", "## What to do", "book --room", "Jo has the key.", "## Open questions"]
    assert sorted(order, key=wiki.text.index) == order and audit(wiki.store) == []


def test_a_fact_may_move_between_the_pages_of_a_dossier(tmp_path):
    wiki = Wiki(tmp_path)
    write_sources(wiki.folder)
    asked = [{"id": name, "text": f"What about {name}?", "page": name} for name in ("Booking", "Arriving", "Loft")]
    form, dusk = "Send the hire form two weeks ahead.", "The slipway closes at dusk."
    draft = (
        f"# Boathouse\n# Booking\n{form}[^T-2] {PARKING}[^H-2]\n# Arriving\n{dusk}[^H-1]\n# Loft\nIt seats forty.[^T-4]"
    )
    run = submit(wiki.research(NOTE, researcher="agent", proposal=PLAN | {"questions": asked}), draft)
    wiki.page = (run.answer("approve") if run.pause else run).state["page"]
    run, page = wiki.revise()
    moved = cited(page, PARKING)
    page = page.replace(moved, "").replace(cited(page, dusk), f"{cited(page, dusk)} {moved}").partition("# Loft")[0]
    assert run.answer("submit", draft=page).outcome == "updated"
    pages = wiki.store.dossier(wiki.store.page(wiki.page))[1:]
    assert [said(wiki.store, each.id) for each in pages] == [[form], [dusk, PARKING], ["It seats forty."]]
    assert [each.title for each in pages] == [f"Boathouse - {each['page']}" for each in asked]
    assert wiki.store.page(wiki.page).gaps == [] and audit(wiki.store) == []
