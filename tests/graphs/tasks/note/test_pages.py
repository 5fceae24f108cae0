from pathlib import Path

import pytest

from domain.errors import EncoderError
from domain.settings import Settings
from domain.task import Focus
from tests.support.web import LoopbackWeb

COMPOST = """our compost heap stinks since we added grass. why does it smell? and how do we keep rats out of it?
(also: call the plumber) #garden"""
TWO_HOPS = "Which river runs through the place where the first Bramley tree was planted?"


def said(draft):
    return " ".join(claim.text for claim in draft.claims())


def test_each_concern_gets_its_whole_passage_and_the_page_ends_with_the_evidence(study):
    draft = study.page(COMPOST)
    smell, rats = ([block.claims[0].statement for block in section.blocks] for section in draft.sections)
    assert "why does it smell?" in draft.sections[0].heading and "rats" in draft.sections[1].heading
    assert smell[0].startswith("A compost heap smells") and smell[0].endswith("dry leaves are mixed in.")
    assert "wire mesh" in rats[0]
    assert (draft.researcher, draft.summary, draft.gaps) == ("encoders", [], [])
    assert not any(word in said(draft) for word in ("chain", "Southwell", "next chapter", "Leaflets"))


def test_only_a_question_that_the_page_leaves_untouched_is_open(study):
    draft = study.page("Why does our compost heap smell? Is it the grass? What does the council charge for permits?")
    assert draft.gaps == ["What does the council charge for permits?"]


def test_a_struck_document_is_not_read_and_an_added_one_is(study):
    note = "how often do I water our pots?"
    (question,) = study.plan(note).questions
    assert set(question.documents) == {"Clay pots.md", "Plastic pots.md"}
    draft = study.page(note, questions=[{"text": note, "documents": ["Clay pots.md", "Ludlow.md", "Moats.md"]}])
    assert {claim.evidence[0].title for claim in draft.claims()} == {"Clay pots", "Ludlow"}
    assert ["Moats.md" in warning for warning in study.journal.warnings] == [True]


def test_a_document_that_one_concern_lists_can_be_added_to_another(study):
    asked = ["How do I stop clay pots from cracking in frost?", "How do I make a bicycle chain last?"]
    edited = [asked[0], {"text": asked[1], "documents": ["Bicycle chains.md", "Clay pots.md"]}]
    draft = study.page(" ".join(asked), questions=edited)
    assert "Clay pots" in {block.claims[0].evidence[0].title for block in draft.sections[-1].blocks}


def test_a_question_dropped_from_the_plan_is_not_answered(study):
    note = "How do I stop clay pots from cracking in frost? Also, how do I make a bicycle chain last?"
    assert "oiled" in said(study.page(note))
    edited = said(study.page(note, questions=["How do I stop clay pots from cracking in frost?"]))
    assert "crack" in edited and "oiled" not in edited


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
        "when should I pot the black in snooker?",
        "Which blockchain lasts longer, Solana or Cardano?",
        "Who composed the opera Turandot?",
        "my Bokashi bucket: how much EM-1 bran per layer, and how often do I drain the leachate tap?",
    ],
)
def test_sources_about_something_else_give_nothing(study, note):
    assert study.page(note).claims() == []


@pytest.mark.parametrize("note", ["Hotbin: why does my compost smell?", "how do I keep rats out of compost in Hotbin?"])
def test_a_note_about_a_product_that_no_source_has_is_declined_by_name(study, note):
    draft = study.page(note)
    assert draft.claims() == [] and "The sources say little or nothing of Hotbin." in draft.gaps
    assert study.page("Oops: why does my compost smell?").claims()


def test_a_page_ends_where_relevance_does_though_it_has_room(open_study):
    examples = Path(__file__).parents[4] / "examples"
    draft = open_study(sources=[str(examples / "library")]).page((examples / "note.md").read_text(encoding="utf-8"))
    assert [{block.claims[0].evidence[0].title for block in section.blocks} for section in draft.sections] == [
        {"Air-source heat pumps"},
        {"Radiators and flow temperature"},
        {"Ground-source heat pumps", "Air-source heat pumps"},
    ]
    assert not any(word in said(draft) for word in ("Bleeding", "Noise", "insulation"))
    assert draft.further_reading == []


@pytest.mark.parametrize("note", ["What is SCOP?", "SCOP"])
def test_one_passage_with_a_rare_word_is_evidence(open_study, note):
    study = open_study(sources=[str(Path(__file__).parents[4] / "examples/library")])
    assert "averages the COP over a heating season" in said(study.page(note))


def test_an_answer_late_in_a_long_passage_is_found_and_quoted_whole(open_study, tmp_path):
    filler = " ".join(f"In week {number} the members met and read the minutes." for number in range(20))
    text = f"{filler} The marrow trophy was won by Ada Finch. It was a wet year. She shared it with Tom Reed."
    (tmp_path / "Annals.md").write_text(f"# Annals\n\n{text}")
    assert text in said(open_study(sources=[str(tmp_path)]).page("who won the marrow trophy"))


def test_a_list_spreads_over_the_best_documents(open_study, tmp_path):
    tips = [f"Slugs eat lettuce at night, so protect lettuce from slugs with {way}." for way in ("grit", "wool", "ash")]
    (tmp_path / "Slugs on lettuce.md").write_text("\n\n".join(["# Slugs on lettuce", *tips]))
    (tmp_path / "Ponds.md").write_text("# Ponds\n\nFrogs protect lettuce from slugs. Slugs soon leave the lettuce.")
    draft = open_study(sources=[str(tmp_path)], page_words=130).page("how do I protect my lettuce from slugs?")
    assert {claim.evidence[0].title for claim in draft.claims()} == {"Slugs on lettuce", "Ponds"}


def test_a_short_note_gets_a_short_page(open_study):
    study = open_study(page_words=100)
    short, long = (said(study.page(note)) for note in ("pots?", "We need pots. Pots for the yard. Which pots?"))
    assert study.page("pots?").further_reading
    assert len(short.split()) <= 100 / 3 < len(long.split()) <= 100


class Missing:
    embedder_name = Settings().embedder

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
    first, *_, last = (study.task.choose_step(Focus(note=study.note, plan=plan, question=q)) for q in plan.questions)
    assert last.queries[0] in first.ahead and not last.ahead
