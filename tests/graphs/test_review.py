"""The score and the gate, on good and damaged pages, and what the user can do with a held draft."""

import re

import pytest

from domain.run import Steering
from tests.support.staging import staged

FROST = "Do heat pumps still work below freezing?"
NOTE = f"Our house is from 1930. The dog sleeps by the boiler.\n{FROST}\nWill we need bigger radiators?"
# In these drafts, {words} stands for a citation of the passage that those words find.
COLD = "Air-source heat pumps keep working in frost.{working in frost}"
COLDER = "Their output and efficiency both fall as the air gets colder.{working in frost}"
RADIATORS = "Some rooms may need larger radiators when a heat pump replaces a boiler.{larger radiators}"
SURVEY = "A room-by-room heat loss calculation shows which ones.{larger radiators}"
GOOD = [COLD, COLDER, RADIATORS, SURVEY]
ADVICE = [
    f"{text}{{larger radiators}}[^judgement]"
    for text in (
        "I would book a survey first.",
        "Ask each installer for the same details.",
        "Keep the paperwork together.",
        "Talk to a neighbour who has switched.",
        "Do not sign on the day.",
    )
]
BREAD = [
    "Sourdough rises because wild yeasts ferment flour.",
    "A starter is fed with flour and water.",
    "Rye makes a dense loaf.",
]


def write(desk, paragraphs, note=NOTE):
    """Return the run in which an assistant submits these paragraphs."""
    run = desk.research(note, researcher="agent", new_page=True)
    (context,) = run.contexts.values()

    def cite(match):
        hit = context.library.search(match[1], 1)[0]
        return f"[^{context.lookup.references.to(hit.source, hit.origin, hit.passage.number)}]"

    return run.answer("submit", draft=re.sub(r"\{(.*?)\}", cite, "\n\n".join(paragraphs)), final=True)


def score(run):
    return run.shown["scores"]["overall"]


def test_a_good_page_scores_high_though_it_passes_over_the_notes_background(desk):
    run = write(desk, GOOD, f"{NOTE}\nis it safe?")
    assert run.outcome == "created" and score(run) > 0.95
    assert f"quality_score: {score(run)}" in run.markdown


def test_one_right_statement_from_one_source_is_published_and_unmeasured_parts_are_left_out(desk):
    run = write(desk, [COLD], FROST)
    assert run.outcome == "created" and score(run) > 0.95
    assert [run.shown["scores"][part] for part in ("coherence", "density", "freshness")] == [None] * 3


def test_a_page_is_on_the_subject_when_only_its_sources_title_names_it(desk):
    said = ["He went to school in England.", "He married his cousin in Calcutta."]
    desk.add("Charles Doyle", *said)
    run = write(desk, ["## Life[^q1]", *(f"{text}{{{text}}}" for text in said)], "Who was Charles Doyle?")
    assert run.outcome == "created" and run.shown["scores"]["coherence"] == 1


def test_advice_costs_nothing_until_the_page_is_mostly_advice(desk):
    advised = write(desk, [*GOOD, *ADVICE])
    assert advised.outcome == "created" and score(advised) == score(write(desk, GOOD))
    assert "mostly the writer's own" in write(desk, [COLD, *ADVICE], FROST).pause["details"]["reasons"][0]


def test_admitting_a_gap_scores_better_than_passing_over_it(desk):
    note = f"{FROST}\nWhich grants does the council offer?"
    silent = write(desk, [COLD], note)
    admitted = write(desk, [COLD, "## Open questions\n- The sources name no council grants."], note)
    assert score(silent) < 0.6 < 0.95 < score(admitted)


@pytest.mark.parametrize(
    ("paragraphs", "reason"),
    [
        ([COLD, RADIATORS, *(f"{text}{{{text}}}" for text in BREAD)], "about something other than your note"),
        ([COLD, RADIATORS, *(f"They run down to −{n} °C.{{working in frost}}" for n in (41, 52, 63))], "failed their"),
        ([COLD, RADIATORS, *(f"{word}, {COLD[0].lower()}{COLD[1:]}" for word in ("Again", "So", "Also"))], "repeat"),
    ],
    ids=["off the subject", "wrong figures", "repetitive"],
)
def test_a_damaged_page_is_held_with_the_reason_and_scores_lower(desk, paragraphs, reason):
    desk.add("Bread", *BREAD)
    run = write(desk, paragraphs)
    assert reason in " ".join(run.pause["details"]["reasons"])
    assert score(run) < 0.95


@pytest.fixture
def distrusted(desk):
    (desk.vault / "meta").mkdir(parents=True)
    (desk.vault / "meta/credibility.yaml").write_text(f"{desk.folder}: 1")
    return desk


def test_a_held_draft_stays_out_of_the_wiki_until_approved(distrusted):
    held = write(distrusted, GOOD)
    details = held.pause["details"]
    assert held.pause["kind"] == "review"
    assert details["scores"]["citation_quality"] < 0.6
    assert "credibility.yaml" in " ".join(details["reasons"])
    assert "keep working in frost" in details["draft"]
    assert held.claims
    assert not list(distrusted.vault.rglob("*.md"))
    assert held.answer("approve").outcome == "created"
    assert "You approved this page despite a warning" in held.markdown and "Ask for more" not in held.markdown


def test_a_reading_list_has_no_score_and_none_holds_it(distrusted):
    run = distrusted.research(FROST)
    assert run.outcome == "created" and run.shown["scores"] is None
    assert "quality_score" not in run.markdown and "Search chose" in run.markdown


@pytest.fixture
def held(desk):
    return desk.research(FROST, settings={"review_every_page": True})


def test_a_setting_holds_every_page(held):
    assert (held.pause["kind"], held.pause["details"]["scores"]) == ("review", {})
    assert "gate held it" not in held.answer("approve").markdown


def test_a_held_draft_can_be_rejected(desk, held):
    assert held.answer("reject").outcome == "rejected"
    assert not list(desk.vault.rglob("*.md"))


def test_a_reviewer_can_ask_for_more(held):
    held.answer("more", feedback="Does a heat pump need larger radiators?")
    assert "larger radiators when" in held.pause["details"]["draft"]


def test_a_reviewers_remark_is_no_open_question(held):
    assert "Too thin" not in held.answer("more", feedback="Too thin, more detail").pause["details"]["draft"]


def test_a_topic_that_comes_after_the_last_round_is_researched(desk):
    def write_late(context, *given):
        context.journal.said[:] = [Steering(topic="Does a heat pump need larger radiators?")]
        return context.searcher.write(*given)

    assert "larger radiators when" in desk.research(FROST, staged(write=write_late)).markdown
