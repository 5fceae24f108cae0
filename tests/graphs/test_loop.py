"""Each rule of the loop shows its effect on a run that needs it, and stays quiet on a good run."""

import json

import pytest

from domain.analyst import Extraction
from domain.plan import Question
from domain.run import Steering
from tests.graphs.conftest import EXAMPLES
from tests.support.analysts import asking, finding, keep_searching, quoting, staged, write_everything
from tests.support.memory import MemoryJournal

FROST, RADIATORS = "Do heat pumps still work below freezing?", "Does a heat pump need larger radiators?"
BREAD = "Sourdough rises because wild yeasts ferment the sugars in flour and give off carbon dioxide."


def no_more(bench, *given):
    return []


def test_a_good_run_needs_no_correction(desk):
    run = desk.research((EXAMPLES / "note.md").read_text(encoding="utf-8"))
    assert run.outcome == "created"
    assert "keep working in frost" in run.markdown
    assert "larger radiators" in run.markdown
    assert "dentist" not in run.markdown
    assert not {report["state"] for report in run.shown["rounds"]} & {"self-correcting", "escalation"}
    assert not run.events("rollback") + run.events("rejected") + run.journal.warnings
    assert "keep working in frost" not in json.dumps(run.state), "the state is plain JSON and holds no findings"


def test_no_evidence_means_no_page_and_no_writing(desk):
    def write(*given):
        raise AssertionError("there is nothing to write about")

    run = desk.research("Why do sourdough starters smell of acetone?", staged(write=write))
    assert (run.outcome, run.claims) == ("no_evidence", [])
    assert run.shown["gaps"]
    assert not list(desk.vault.rglob("*.md"))


def test_a_stale_question_escapes_then_becomes_a_gap(desk):
    def extract(bench, focus, step):
        return bench.analyst.extract(focus, step) if focus.question.id == "q1" else Extraction()

    analyst = staged(echo=asking(FROST, RADIATORS), extract=extract, next_step=keep_searching, replan=no_more)
    run = desk.research(FROST, analyst, depth="exhaustive")
    tries = [(report["strategy"], report["phase"]) for report in run.shown["rounds"] if report["question"] == "q2"]
    assert tries == [("direct", "survey"), ("reword", "extract"), ("lateral", "extract")]
    assert run.shown["gaps"] == [RADIATORS]
    assert RADIATORS in run.markdown.split("Open questions")[1]


def test_a_gap_is_replanned_once(desk):
    def extract(bench, focus, step):
        return Extraction(claims=quoting(bench, "below freezing") if focus.question.id == "r1" else [], answered=True)

    def replan(bench, note, plan, findings, gaps):
        return [Question(id="q9", text=f"Do heat pumps work in frost, take {len(plan.questions)}?")]

    run = desk.research(FROST, staged(echo=asking(FROST), extract=extract, replan=replan))
    assert len(run.events("replan")) == 1
    assert "keep working in frost" in run.claims[0].text


def test_mostly_refuted_claims_replan(desk):
    def extract(bench, focus, step):
        claims = quoting(bench, "below freezing", "Norway", "Frost forms")
        for claim in claims[1:]:
            claim.evidence[0].quote += " Always."
        return Extraction(claims=claims, answered=True)

    analyst = staged(
        echo=asking(FROST), extract=extract, replan=lambda *given: [Question(id="q9", text="And in frost?")]
    )
    run = desk.research(FROST, analyst)
    assert "failed verification" in run.events("replan")[0]["message"]
    assert {rejected["reason"] for rejected in run.shown["rejected"]} == {"the quote is not in its source"}
    assert "Always" not in run.markdown


@pytest.mark.parametrize(
    ("settings", "why"), [({"max_rounds": 2}, "round budget was spent"), ({"max_seconds": 1e-6}, "time limit")]
)
def test_a_run_that_is_never_satisfied_ends_on_its_budget_with_a_partial_page(desk, settings, why):
    analyst = staged(
        echo=asking(FROST, "Do heat pumps work in cold air?", "Do heat pumps work in frost?"),
        extract=finding("below freezing", answered=False),
        next_step=keep_searching,
    )
    run = desk.research(FROST, analyst, settings)
    assert len(run.shown["rounds"]) <= 2
    assert why in run.markdown


def test_a_question_waits_for_the_answers_that_it_builds_on(desk):
    seen = []

    def extract(bench, focus, step):
        seen.append((focus.question.id, {claim.question for claim in focus.findings}))
        return bench.analyst.extract(focus, step).model_copy(update={"answered": True})

    desk.research(FROST, staged(echo=asking(RADIATORS, FROST, q1=["q2"]), extract=extract), {"parallel_branches": 2})
    assert seen[:2] == [("q2", set()), ("q1", {"q2"})]


def test_a_neglected_subject_gets_a_round(desk):
    def synthesize(bench, brief, questions):
        return bench.analyst.synthesize(brief, questions).model_copy(update={"subjects": ["underfloor heating"]})

    run = desk.research(
        FROST,
        staged(echo=asking(FROST), synthesize=synthesize, next_step=keep_searching, extract=finding("below freezing")),
    )
    assert "s1" in [report["question"] for report in run.shown["rounds"]]
    assert "underfloor heating" in run.shown["plan"]["questions"][1]["text"]


def test_workers_find_what_one_agent_finds(desk):
    analyst = staged(echo=asking(FROST, RADIATORS))
    alone = desk.research(f"{FROST} {RADIATORS}", analyst, {"review_every_page": True})
    together = desk.research(f"{FROST} {RADIATORS}", analyst, {"parallel_branches": 2})
    assert [event["node"] for event in together.events("step")].count("worker") >= 2
    assert "worker" not in [event["node"] for event in alone.events("step")]
    assert {claim.id for claim in together.claims} == {claim.id for claim in alone.claims} != set()


def test_the_user_can_add_a_topic(desk):
    journal = MemoryJournal()
    journal.said.append(Steering(topic=RADIATORS))
    assert "larger radiators when" in desk.research(FROST, journal=journal).markdown


def test_the_user_can_say_enough(desk):
    def extract(bench, focus, step):
        bench.journal.said.append(Steering(enough=True))
        return bench.analyst.extract(focus, step)

    run = desk.research(FROST, staged(echo=asking(FROST, RADIATORS), extract=extract))
    assert len(run.shown["rounds"]) == 1
    assert "you said that it was enough" in run.markdown


def test_drift_pauses_the_run_and_an_anomaly_is_rolled_back(desk):
    def extract(bench, focus, step):
        return Extraction(claims=quoting(bench, "sourdough" if focus.round == 1 else "below freezing"), answered=True)

    desk.add("Bread", BREAD)
    analyst = staged(
        echo=asking(FROST), extract=extract, next_step=keep_searching, replan=no_more, write=write_everything
    )
    run = desk.research(FROST, analyst)
    assert (run.pause["kind"], run.pause["actions"]) == ("escalation", ["continue", "modify", "abort"])
    assert run.pause["details"]["readings"]["divergence"] > 0.6
    run.answer("continue")
    assert "closed without a real answer" in run.events("rollback")[0]["message"]
    assert run.shown["rounds"][-1]["strategy"] == "lateral"
    assert run.outcome == "created"
    assert "Sourdough" not in run.markdown
    assert "you chose to continue" in run.markdown


def test_a_drifting_run_can_be_redirected_or_ended(desk):
    desk.add("Bread", BREAD)
    analyst = staged(echo=asking(FROST), extract=finding("sourdough"))
    assert desk.research(FROST, analyst).answer("abort").outcome == "aborted"
    run = desk.research(FROST, analyst).answer(
        "modify", plan={"title": "Bread", "questions": ["Why does sourdough rise?"]}
    )
    assert run.pause["kind"] == "plan"
    assert run.answer("approve").outcome == "created"
