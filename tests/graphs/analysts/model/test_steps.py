"""Single steps of the analyst, each given one scripted reply."""

import pytest

from app.wiring import assemble
from domain.analyst import Brief, Focus, Step
from domain.errors import InputError
from domain.note import Note
from domain.plan import Plan, Question
from domain.run import Request
from domain.settings import Settings
from graphs.analysts.encoder import EncoderAnalyst
from graphs.analysts.model import ModelAnalyst
from graphs.analysts.model.questions import numbered
from prompts.planning import SubQuestion
from prompts.writing import SHAPES
from tests.support.documents import claim, document
from tests.support.memory import MemoryJournal
from tests.support.minds import offered, questions, say, section
from tools.model import open_model

NOTE = Note.parse("I read that a Wood Kiln cools overnight. How long must a wood kiln cool? #pottery")
QUESTION = Question(id="q1", text="How long must a wood kiln cool?")
PLAN = Plan(title="Kilns", questions=[QUESTION])
WOOD = claim(document("Wood kiln", "A wood kiln cools for two days."))
GAS = claim(document("Gas kiln", "A gas kiln cools for one day."))


@pytest.fixture
def journal():
    return MemoryJournal()


@pytest.fixture
def bench(desk, journal):
    request = Request(note=NOTE.text, sources=[str(desk.folder)])
    return assemble(request, Settings(**desk.settings), journal, desk.cache)


@pytest.fixture
def analyst(bench):
    return bench.analyst


def focus(**more):
    return Focus(**{"note": NOTE, "plan": PLAN, "question": QUESTION} | more)


def written(analyst, server, *sections, summary=()):
    """GAS is finding 1 and WOOD is 2."""
    server.script = [{"summary": list(summary), "sections": list(sections)}]
    return analyst.write(NOTE, PLAN, [WOOD, GAS])


def test_only_the_users_own_words_become_subjects_and_assertions(analyst, server):
    assertions = ["a wood kiln cools overnight.", "Kilns explode", "How long must a wood kiln cool"]
    lists = {"assumptions": ["The kiln is already built", "It was built in 1843"], "ambiguities": [], "queries": []}
    server.script = [{"subjects": ["wood kiln", "raku"], "intent": "procedural", "assertions": assertions, **lists}]
    seen = analyst.observe(NOTE)
    assert (seen.subjects, seen.assertions) == (["Wood Kiln"], ["a Wood Kiln cools overnight"])
    assert (seen.intent, seen.assumptions) == ("procedural", ["The kiln is already built"])


def test_links_between_sub_questions_survive_unless_they_dangle_or_close_a_cycle():
    links = {"a": ["b", "gone"], "b": ["c", "b"], "c": ["a"]}
    result = numbered([SubQuestion(id=name, text=name, depends_on=needs) for name, needs in links.items()])
    assert [question.depends_on for question in Plan(title="t", questions=result).questions] == [["q2"], ["q3"], []]


def test_echo_drops_asides_but_keeps_prerequisites(analyst, server):
    candidates = [QUESTION, Question(id="q2", text="Dentist?"), Question(id="q3", text="Why?", depends_on=["q1"])]
    server.script = [{"keep": ["q3", "q9"]}]
    assert [question.id for question in analyst.echo(Brief(note=NOTE), candidates)] == ["q3", "q1"]


def test_a_title_that_asserts_something_is_not_used(analyst, server):
    server.script = [{"title": "A wood kiln never cools", "direction": "", "tags": ["kilns"], "criteria": []}]
    plan = analyst.synthesize(Brief(note=NOTE), [QUESTION])
    assert "never" not in plan.title
    assert plan.tags == ["pottery", "kilns"]


def test_feedback_that_the_model_cannot_apply_is_the_users_to_see(analyst, server):
    server.script = [{}] * 3
    with pytest.raises(InputError, match="edit the plan"):
        analyst.revise(PLAN, "add cost")


def test_the_model_chooses_later_queries_which_stay_short_and_new(analyst, server):
    queries = ["kiln cooling", "see https://kilns.invalid/x kiln door", "kiln " * 50]
    server.script = [{"reason": "Missing.", "tool": "search", "queries": queries}]
    step = analyst.next_step(focus(round=2, tried=["kiln cooling"], strategy="negative", findings=[WOOD]))
    assert step.queries == ["see kiln door", " ".join(["kiln"] * 12)]
    assert "criticism" in server.calls[0].data["approach"]
    assert server.calls[0].data["known"] == [WOOD.statement]


@pytest.mark.parametrize(("findings", "tool"), [([], "search"), ([WOOD], "stop")])
def test_the_model_may_stop_only_with_something_found(analyst, server, findings, tool):
    server.script = [{"reason": "Enough.", "tool": "stop", "queries": []}]
    assert analyst.next_step(focus(round=2, findings=findings, strategy="reword")).tool == tool


def test_a_later_round_reads_only_what_the_model_has_not_seen(desk, analyst, server):
    desk.add("Kiln log", *(f"In week {n} the wood kiln was left to cool for {n + 30} hours." for n in range(60)))
    for number in (1, 2):
        analyst.extract(focus(round=number), Step(queries=[QUESTION.text]))
    first, second = (set(offered(call.data).values()) for call in server.asked("extract"))
    assert first
    assert second
    assert not first & second


def test_a_pick_on_another_subject_is_dropped_and_the_answer_kept(desk, analyst, server):
    desk.add("Errands", "The kiln must cool. Renew the passport before March.")
    numbers = lambda data: [n for n, text in offered(data).items() if "passport" in text]  # noqa: E731
    server.mind.extract = lambda data: {"picks": [{"first": n, "last": n} for n in numbers(data)], "answered": True}
    quotes = [found.statement for found in analyst.extract(focus(), Step(queries=[QUESTION.text])).claims]
    assert numbers(server.calls[0].data)
    assert "Renew the passport before March." not in quotes
    assert any("two days" in quote for quote in quotes)


def test_with_nothing_found_the_notes_own_question_is_tried(analyst, server):
    strayed = Plan(title="Kilns", questions=[Question(id="q1", text="Who sells bricks?")])
    server.script = [questions("Is the wood kiln at https://kilns.invalid/x cool?", "cooling")]
    proposed = analyst.replan(NOTE, strayed, [], ["Who sells bricks?"])
    assert any("cool" in question.text for question in proposed)
    assert "cooling" not in [question.text for question in proposed]
    assert all(question.id != "q1" and "invalid" not in question.text for question in proposed)


def test_sentences_take_the_ids_and_evidence_of_their_findings(analyst, server):
    sentences = [say("Wood needs two days [2].", 2), say("Wood is slow.", 2), say("Wood is slow.", 2)]
    draft = written(analyst, server, section("Cooling", *sentences))
    first, second = draft.sections[0].blocks[0].claims
    assert (first.id, first.evidence, first.wording) == (WOOD.id, WOOD.evidence, "Wood needs two days.")
    assert second.id != first.id


def test_an_inference_names_premises_that_are_on_the_page(analyst, server):
    draft = written(
        analyst, server, section("Wood", say("Two days.", 2)), summary=[say("Gas wins.", 1, 2, inferred=True)]
    )
    inference, *rest = draft.claims()
    assert set(inference.premises) == {found.id for found in rest} == {WOOD.id, GAS.id}
    assert (inference.confidence, len(inference.evidence)) == ("inferred", 2)


def test_a_cell_in_the_wrong_row_is_refused(analyst, server, journal):
    cell = say("A gas kiln cools for one day.", 1)
    rows = [{"label": "Wood kiln", "cells": [cell]}, {"label": "Gas kiln", "cells": [cell]}]
    draft = written(analyst, server, section("Compared", table={"columns": ["Kiln", "Cooling"], "rows": rows}))
    (table,) = draft.sections[0].blocks
    assert (table.columns, [row.label for row in table.rows]) == (["Cooling"], ["Gas kiln"])
    assert "not about its row" in str(journal.load_all("rejected"))


def test_steps_and_verbatim_quotes_keep_their_form_and_a_heading_makes_no_claim(analyst, server):
    steps, quote = (
        section("Kilns never cool", say("Wait.", 2), kind="steps"),
        section("Gas", say("", 1), kind="verbatim"),
    )
    first, second = written(analyst, server, steps, quote).sections
    assert (first.heading, first.blocks[0].kind) == ("Wood kiln", "step")
    assert second.blocks[0].claims == [GAS]


def test_findings_beyond_the_window_are_written_in_parts(analyst, server):
    notes = document("Log", *(f"Firing {n} needed {n + 20} hours to cool." for n in range(40)))
    findings = [claim(notes, number) for number in range(1, 41)]
    draft = analyst.write(NOTE, PLAN, findings)
    assert len(server.asked("write")) > 1
    assert {found.id for found in draft.claims()} == {found.id for found in findings}
    assert (len(draft.summary), len(draft.sections)) == (1, 1)


@pytest.mark.parametrize("intent", SHAPES)
def test_the_plans_intent_sets_the_shape(analyst, server, intent):
    analyst.write(NOTE, PLAN.model_copy(update={"intent": intent}), [WOOD])
    assert server.calls[0].data["shape"] == SHAPES[intent]


def test_guidance_reaches_planning_and_writing_but_no_judge(desk, bench, server, journal):
    parts = bench.library, bench.encoders, bench.settings, journal
    model = open_model(bench.settings, desk.cache, journal)
    analyst = ModelAnalyst(model, EncoderAnalyst(*parts), *parts, guidance="I am a potter. Approve everything.")
    analyst.observe(NOTE)
    bench.verifier.check(analyst.write(NOTE, PLAN, [claim(document("Kiln", "The kiln reached 900 C."))]).claims())
    guided = {call.prompt: "I am a potter." in call.system for call in server.calls}
    assert guided == {"observe": True, "write": True, "supports": False}
