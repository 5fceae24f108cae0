"""The gate, and what the user can do with a held draft."""

import pytest

from domain.page import Block, Draft, Section
from tests.support.analysts import asking, finding, quoting, staged

FROST = "Do heat pumps still work below freezing?"


@pytest.fixture
def held(desk):
    (desk.vault / "meta").mkdir(parents=True)
    (desk.vault / "meta/credibility.yaml").write_text(f"{desk.folder}: 1")
    return desk.research(FROST)


def test_a_held_draft_stays_out_of_the_wiki_until_approved(desk, held):
    details = held.pause["details"]
    assert held.pause["kind"] == "review"
    assert details["scores"]["citation_quality"] < 0.6
    assert "credibility.yaml" in " ".join(details["reasons"])
    assert "keep working in frost" in details["draft"]
    assert held.claims
    assert not list(desk.vault.rglob("*.md"))
    assert held.answer("approve").outcome == "created"
    assert "You approved this page although the gate held it" in held.markdown


def test_a_held_draft_can_be_rejected(desk, held):
    assert held.answer("reject").outcome == "rejected"
    assert not list(desk.vault.rglob("*.md"))


def test_a_reviewer_can_ask_for_more(held):
    held.answer("more", feedback="Does a heat pump need larger radiators?")
    assert "larger radiators when" in held.pause["details"]["draft"]


def test_a_setting_holds_every_page(desk):
    run = desk.research(FROST, settings={"review_every_page": True})
    assert run.pause["kind"] == "review"
    assert "gate held it" not in run.answer("approve").markdown


def test_one_right_statement_from_one_source_is_published(desk):
    run = desk.research(FROST, staged(echo=asking(FROST), extract=finding("below freezing")))
    assert run.outcome == "created"
    assert (run.shown["scores"]["coherence"], run.shown["scores"]["density"]) == (None, None)


def test_a_draft_that_stays_bad_goes_to_the_user_after_two_rollbacks(desk):
    desk.add("Bread", "It rises because wild yeasts ferment flour.", "They fly south when the days shorten.")

    def write(bench, note, plan, findings):
        return Draft(title=plan.title, summary=[Block(claims=quoting(bench, "yeasts", "south", "bleed valve"))])

    run = desk.research(FROST, staged(write=write))
    assert len(run.events("rollback")) == 2
    assert run.pause["kind"] == "review"


def test_wording_and_labels_that_the_sources_lack_never_reach_the_page(desk):
    def write(bench, note, plan, findings):
        cold, nordic, frost = quoting(bench, "below freezing", "Norway", "Frost forms")
        cold.wording = "Models built for cold climates run down to about −40 °C."
        nordic.wording = "Heat pumps are common in Norway, Sweden and Canada."
        frost.wording = "Frost forms on the outdoor coil in damp air near freezing."
        blocks = [Block(kind="paragraph", claims=[cold, nordic, frost])]
        return Draft(
            title=plan.title, sections=[Section(heading="See https://fake.example/ for 99 tips", blocks=blocks)]
        )

    def reword(bench, rejected):
        return ["They run down to about −45 °C.", "Heat pumps are common in Norway, Sweden and Finland."]

    run = desk.research(FROST, staged(write=write, reword=reword))
    assert [bool(claim.wording) for claim in run.claims] == [False, True, True]
    assert not any(lie in run.markdown for lie in ("−40", "−45", "Canada", "fake.example", "99 tips"))
    assert len(run.shown["rejected"]) == 4
    assert run.shown["scores"]["faithfulness"] == pytest.approx(2 / 3, abs=0.01)


def test_a_wording_that_is_its_whole_quote_is_printed_once(desk):
    def write(bench, note, plan, findings):
        worded, quoted = quoting(bench, "Norway", "Norway")
        worded.wording = worded.statement
        return Draft(title=plan.title, summary=[Block(claims=[worded, quoted, *quoting(bench, "below freezing")])])

    assert desk.research(FROST, staged(write=write)).markdown.count("common in Norway") == 1
