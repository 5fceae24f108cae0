"""Each rule of the loop shows its effect on a run that needs it, and stays quiet on a good run."""

import json

import pytest

from domain.run import Steering
from domain.task import Extraction
from tests.graphs.conftest import EXAMPLES
from tests.support.memory import MemoryJournal
from tests.support.staging import asking, finding, keep_searching, quoting, staged

FROST, RADIATORS = "Do heat pumps still work below freezing?", "Does a heat pump need larger radiators?"
BREAD = "Sourdough rises because wild yeasts ferment the sugars in flour and give off carbon dioxide."


def test_a_good_run_needs_no_correction(desk):
    run = desk.research((EXAMPLES / "note.md").read_text(encoding="utf-8"))
    assert run.outcome == "created"
    assert "keep working in frost" in run.markdown
    assert "larger radiators" in run.markdown
    assert "dentist" not in run.markdown
    assert len(run.shown["rounds"]) == len(run.shown["plan"]["questions"]), "a folder is searched once for each"
    assert not run.events("rejected") + run.journal.warnings
    assert "keep working in frost" not in json.dumps(run.state), "the state is plain JSON and holds no findings"


def test_no_evidence_means_no_page_and_says_what_came_closest(desk):
    run = desk.research("my bicycle pump leaks air, how do I fix it?")
    assert (run.outcome, run.claims) == ("no_evidence", [])
    looked_for, closest, *_ = run.shown["gaps"]
    assert "bicycle pump" in looked_for and closest.startswith("Closest") and ".md)" in closest
    assert not list(desk.vault.rglob("*.md"))


def test_a_fruitless_question_is_asked_in_other_ways_then_becomes_a_gap(desk):
    def extract(context, focus, step):
        return context.searcher.extract(focus, step) if focus.question.id == "q1" else Extraction()

    unknown = "Who first patented the scroll compressor?"
    stage = staged(echo=asking(FROST, unknown), extract=extract, choose_step=keep_searching)
    run = desk.research(FROST, stage, depth="exhaustive")
    tries = [report["strategy"] for report in run.shown["rounds"] if report["question"] == "q2"]
    assert tries == ["direct", "reword", "lateral"]
    assert unknown in run.markdown.split("Open questions")[1]


def test_a_quote_that_is_not_in_its_source_is_rejected(desk):
    def extract(context, focus, step):
        claims = quoting(context, "below freezing", "Norway")
        claims[1].evidence[0].quote += " Always."
        return Extraction(claims=claims, answered=True)

    run = desk.research(FROST, staged(echo=asking(FROST), extract=extract))
    assert {rejected["reason"] for rejected in run.shown["rejected"]} == {"the quote is not in its source"}
    assert "Always" not in run.markdown


def test_a_named_source_limits_what_is_reused_from_the_vault(desk, tmp_path):
    assert desk.research(FROST).outcome == "created"
    (other := tmp_path / "other").mkdir()
    (other / "bread.md").write_text(BREAD)
    assert desk.research(FROST, sources=[str(other)], new_page=True).outcome == "no_evidence"


@pytest.mark.parametrize(
    ("settings", "why"), [({"max_rounds": 2}, "round budget was spent"), ({"max_seconds": 1e-6}, "time limit")]
)
def test_a_run_that_is_never_satisfied_ends_on_its_budget_with_a_partial_page(desk, settings, why):
    stage = staged(
        echo=asking(FROST, "Do heat pumps work in cold air?", "Do heat pumps work in frost?"),
        extract=finding("below freezing", answered=False),
        choose_step=keep_searching,
    )
    run = desk.research(FROST, stage, settings)
    assert len(run.shown["rounds"]) <= 2
    assert why in run.markdown


def test_a_question_waits_for_the_answers_that_it_builds_on(desk):
    seen = []

    def extract(context, focus, step):
        seen.append((focus.question.id, {claim.question for claim in focus.findings}))
        return context.searcher.extract(focus, step).model_copy(update={"answered": True})

    desk.research(FROST, staged(echo=asking(RADIATORS, FROST, q1=["q2"]), extract=extract), {"parallel_branches": 2})
    assert seen[:2] == [("q2", set()), ("q1", {"q2"})]


def test_workers_find_what_one_agent_finds(desk):
    stage = staged(echo=asking(FROST, RADIATORS))
    alone = desk.research(f"{FROST} {RADIATORS}", stage, {"review_every_page": True})
    together = desk.research(f"{FROST} {RADIATORS}", stage, {"parallel_branches": 2})
    steps = [" ".join(event["node"] for event in run.events("step")) for run in (together, alone)]
    assert ["search.round search.round" in each for each in steps] == [True, False]
    assert {claim.id for claim in together.claims} == {claim.id for claim in alone.claims} != set()


def test_the_user_can_add_a_topic(desk):
    journal = MemoryJournal()
    journal.said.append(Steering(topic=RADIATORS))
    assert "larger radiators when" in desk.research(FROST, journal=journal).markdown


def test_the_user_can_say_enough(desk):
    def extract(context, focus, step):
        context.journal.said.append(Steering(enough=True))
        return context.searcher.extract(focus, step)

    run = desk.research(FROST, staged(echo=asking(FROST, RADIATORS), extract=extract))
    assert len(run.shown["rounds"]) == 1
    assert "you said that it was enough" in run.markdown


def test_search_reports_how_far_its_findings_diverge_and_does_not_pause(desk):
    desk.add("Bread", BREAD)
    run = desk.research(FROST, staged(echo=asking(FROST), extract=finding("sourdough")))
    assert run.shown["rounds"][0]["divergence"] > 0.6
    assert run.outcome == "created"
