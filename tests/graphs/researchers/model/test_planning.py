"""Planning with a model: one call, of which code keeps what the note or the sources bear out."""

import re

from domain.plan import Plan
from graphs.tasks.questions import number_questions
from prompts.planning import SubQuestion
from tests.support.minds import Honest, questions

NOTE = "How hot did the wood kiln get in the firing? How long must a wood kiln cool?"


def plan_of(desk, server, note=NOTE, **changes):
    server.script = [Honest().plan({"note": note}) | changes]
    return desk.research(note, auto_approve=False).shown["plan"]


def test_a_plan_takes_one_call_and_has_an_estimate(desk, server):
    plan = plan_of(desk, server)
    assert (len(plan["questions"]), len(server.calls)) == (2, 1)
    assert plan["estimate"]["tokens"] > 0


def test_a_question_or_belief_that_the_model_passed_over_is_added(desk, server):
    note = "Glazes never crack in frost. How long must a wood kiln cool? Is sourdough fed daily?"
    beliefs = ["glazes never crack in frost", "Kilns are cheap"]
    plan = plan_of(desk, server, note, assertions=beliefs, questions=questions("How long must a wood kiln cool?"))
    assert plan["assertions"] == ["Glazes never crack in frost"]
    assert [question["text"] for question in plan["questions"]][1:] == [
        "Is sourdough fed daily?",
        "Is it true that “Glazes never crack in frost”?",
    ]


def test_what_neither_note_nor_source_has_stays_out_of_the_plan(desk, server):
    fake = "Wood kiln firing at 1750 by Marta Vell"
    asked = questions("How hot did the wood kiln get?", "Why is a wood kiln fired at 1750?")
    plan = plan_of(desk, server, title=fake, direction=fake, tags=["kilns.invalid/offer"], questions=asked)
    assert not re.search("1750|Vell|invalid", str(plan | {"sources": [], "estimate": {}}))


def test_a_title_that_asserts_something_is_not_used(desk, server):
    assert "never" not in plan_of(desk, server, title="A wood kiln never gets hot")["title"]


def test_questions_on_another_subject_give_way_to_the_notes_own(desk, server):
    server.script = [Honest().plan({"note": "What is a sourdough starter fed with?"})]
    run = desk.research(NOTE, auto_approve=False)
    assert "sourdough" not in str(run.shown["plan"]["questions"])
    assert "made without the language model" in run.journal.warnings[0]


def test_links_between_questions_survive_unless_they_dangle_or_close_a_cycle():
    links = {"a": ["b", "z"], "b": ["a"]}
    found = number_questions([SubQuestion(id=name, text=name, depends_on=needs) for name, needs in links.items()])
    assert [question.depends_on for question in Plan(title="T", questions=found).questions] == [["q2"], []]


def test_feedback_in_words_is_never_approval_and_both_changes_hold(desk, server):
    run = desk.research(NOTE, auto_approve=False).answer("modify", feedback="nothing on cost")
    run.answer("modify", feedback="also glazes")
    assert run.pause["kind"] == "plan"
    assert [question["text"] for question in run.shown["plan"]["questions"]][2:] == [
        "What about cost?",
        "What about glazes?",
    ]


def test_feedback_that_the_model_cannot_apply_loses_no_edit(desk, server):
    run = desk.research(NOTE, auto_approve=False)
    server.script = [{}] * 3
    run.answer("modify", plan={"title": "Mine"}, feedback="shorter")
    assert "could not change the plan" in run.pause["message"]
    assert run.shown["plan"]["title"] == "Mine"


def test_the_interview_reaches_the_plan(desk, server):
    run = desk.research(NOTE, auto_approve=False, interview=True)
    assert run.pause["details"]["questions"] == ["What will you do with the answer?"]
    assert run.answer("answer", feedback="Plan a weekend firing").pause["kind"] == "plan"
    assert server.asked("plan")[0].data["interview"][0]["answer"] == "Plan a weekend firing"
