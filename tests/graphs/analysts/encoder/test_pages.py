import pytest

from domain.analyst import Focus
from domain.errors import EncoderError
from graphs.analysts.encoder.merit import searchable
from tests.support.web import LoopbackWeb

COMPOST = """our compost heap stinks since we added grass. why does it smell? and how do we keep rats out of it?
(also: call the plumber) #garden"""
TWO_HOPS = "Which river runs through the place where the first Bramley tree was planted?"


def said(draft):
    return " ".join(claim.text for claim in draft.claims())


def test_the_summary_answers_each_question_and_nothing_is_repeated(study):
    draft = study.page(COMPOST)
    lead = " ".join(claim.statement for block in draft.summary for claim in block.claims)
    assert "ammonia" in lead and "rats" in lead
    assert draft.claims()[0].relevance >= 0.5
    assert said(draft).count("ammonia") == 1
    assert not any(word in said(draft) for word in ("chain", "Southwell", "next chapter", "Leaflets"))


def test_a_question_dropped_from_the_plan_is_not_answered(study):
    note = "How do I stop clay pots from cracking in frost? Also, how do I make a bicycle chain last?"
    assert "oiled" in said(study.page(note))
    edited = said(study.page(note, questions=["How do I stop clay pots from cracking in frost?"]))
    assert "crack" in edited and "oiled" not in edited


def test_words_that_a_source_writes_as_one_are_found(study):
    assert searchable("our roses keep dying off and then die back", study.library)[-1] == "dieback"


def test_a_second_hop_brings_the_answer_with_its_bridge(study):
    draft = study.page(TWO_HOPS)
    assert [claim.evidence[0].title for claim in draft.claims()][:2] == ["Bramley apple", "Southwell"]
    assert "River Greet" in said(draft)
    assert all(claim.relevance >= 0.5 for claim in draft.claims()[:2])


def test_on_the_web_the_second_hop_is_searched_by_name(open_study):
    with LoopbackWeb() as web:
        web.add_page("Bramley", "The Bramley is a cooking apple. The first tree was planted in Southwell in 1809.")
        web.add_page("Southwell", "Southwell is a minster town in Nottinghamshire. The town lies beside the Greet.")
        study = open_study(sources=["searxng"], **web.settings)
        assert "Greet" in said(study.page(TWO_HOPS))
    assert any(query.startswith("Southwell") for query in study.queries)
    assert TWO_HOPS not in study.queries


def test_a_short_answer_makes_a_short_page(study):
    assert [claim.evidence[0].title for claim in study.page("Which county is Ludlow in?").claims()] == ["Ludlow"]


@pytest.mark.parametrize(
    "note",
    [
        "should we fix the mortgage for two years or five? what are the fees for paying it off early",
        "Who composed the opera Turandot?",
        "my Bokashi bucket: how much EM-1 bran per layer, and how often do I drain the leachate tap?",
    ],
)
def test_sources_about_something_else_give_nothing(study, note):
    assert study.page(note).claims() == []


def test_a_comparison_with_evidence_on_both_sides_is_a_matrix(study):
    draft = study.page("clay pots vs plastic pots for our balcony. we often forget watering, and it gets frost")
    (table,) = [block for block in draft.blocks() if block.kind == "table"]
    assert [column.lower() for column in table.columns] == ["clay pots", "plastic pots"]
    assert {row.label for row in table.rows} == {"Watering", "Frost"}
    assert all([cell[0].evidence[0].title for cell in row.cells] == ["Clay pots", "Plastic pots"] for row in table.rows)


class Missing:
    embedder_name = "missing"

    def embed(self, texts):
        raise EncoderError("Cannot use the embedder.")

    def rerank(self, query, texts):
        raise EncoderError("Cannot use the reranker.")


@pytest.mark.parametrize(("note", "fact"), [(COMPOST, "wire mesh"), (TWO_HOPS, "Greet")])
def test_without_encoders_keywords_do_the_job_with_one_warning(open_study, note, fact):
    study = open_study(Missing())
    assert fact in said(study.page(note))
    assert len(study.journal.warnings) == 1


def test_a_chinese_note_is_answered_by_keywords_with_a_notice(open_study):
    study = open_study(Missing())  # the English encoders must not even be asked
    assert "每天喷水" in said(study.page("如何养护苔藓？"))
    assert len(study.journal.warnings) == 1 and "SOURCEBOOK_EMBEDDER" in study.journal.warnings[0]


def test_an_answer_that_opens_with_a_pronoun_is_kept_and_the_rest_of_its_source_is_not(study):
    text = said(study.page("How does a compost heap that smells of ammonia recover?"))
    assert "dry leaves" in text and "wire mesh" not in text


def test_the_first_round_on_the_web_searches_ahead_for_the_other_questions(open_study):
    with LoopbackWeb() as web:
        study = open_study(sources=["searxng"], **web.settings)
        plan = study.plan(COMPOST)
    first, *_, last = (study.analyst.next_step(Focus(note=study.note, plan=plan, question=q)) for q in plan.questions)
    assert last.queries[0] in first.ahead and not last.ahead
