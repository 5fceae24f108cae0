"""What corroboration and settled conflicts do to a writer's draft."""

from types import SimpleNamespace

import pytest

from domain.claim import Claim, Evidence
from domain.page import Block, Conflict, Draft, Side
from domain.settings import Settings
from graphs.corroboration import corroborate
from graphs.disputes import find_answer, find_conflicts, remove_loser
from tests.support.documents import claim, document
from tools.verify import ConflictDetector

TALL, LIT = "The Eddystone Lighthouse is 49 metres tall.", "The Eddystone Lighthouse was first lit in 1882."
GUIDE = document("Guide", f"{TALL} {LIT}", "Boats leave Plymouth for the reef every morning in the summer season.")
SURVEY = document("Survey", "The Eddystone Lighthouse stands 49 metres tall.", "Granite came by sea from Cornwall.")
NOTE = Evidence(quote="We have one day.", source="note", passage=1, origin="note:1", title="Your note", kind="Note")


@pytest.fixture
def context(encoders):
    library = SimpleNamespace(document={each.id: each for each in (GUIDE, SURVEY)}.get)
    return SimpleNamespace(detector=ConflictDetector(encoders, Settings()), library=library)


def written(wording, *evidence, **more):
    return Claim(id=wording, wording=wording, evidence=list(evidence or claim(GUIDE).evidence), **more)


def draft(*claims):
    return Draft(title="Lights", summary=[Block(claims=list(claims))])


def test_a_writers_sentences_all_stay_and_each_is_graded_for_what_it_is(context):
    both = [*claim(GUIDE).evidence, *claim(SURVEY).evidence]
    claims = [
        written(TALL, *both),
        written("The Eddystone Lighthouse is 49 m tall."),
        written(LIT, *both),
        written("Go in summer.", *both, kind="judgement"),
        written("You have one day.", NOTE),
    ]
    result = corroborate(context, draft(*claims), [], [claim(GUIDE)]).claims()
    assert [each.wording for each in result] == [each.wording for each in claims]
    assert [each.confidence for each in result] == ["corroborated", "plausible", "plausible", "inferred", "unverified"]


def test_a_quote_is_corroborated_only_by_one_that_says_all_of_it(context):
    findings = [claim(GUIDE), claim(SURVEY)]
    longer, shorter = corroborate(context, draft(*findings), findings, []).claims()
    assert (longer.confidence, shorter.confidence) == ("plausible", "corroborated")


def test_a_sentence_that_the_page_has_inside_a_longer_quote_is_not_said_again(context):
    [kept] = corroborate(context, draft(claim(GUIDE, quote=LIT)), [], [claim(GUIDE)]).claims()
    assert kept.id == claim(GUIDE).id


def test_a_loser_in_new_words_is_not_asked_about_and_leaves_the_draft():
    rival = claim(document("Chart", TALL.replace("49", "72")))
    winner = Side(text=rival.text, claim=rival)
    # As an earlier release recorded it, with the whole quote for a side.
    answer = Conflict(id="x-1", old=Side(text=GUIDE.passage(1).text, claim=claim(GUIDE)), new=winner, choice="keep_new")
    again, other = written("The tower is 49 metres tall."), written(LIT)
    met = Conflict(id="x-2", old=winner, new=Side(text=again.text, sentence=again.text, claim=again))
    assert find_answer(met, [answer]) == answer
    assert remove_loser(draft(again, other), met, answer).claims() == [rival, other]


@pytest.mark.parametrize(
    ("other", "conflicts"),
    [("Electric elements give off no fumes, so nothing has to be vented.", 0), ("A gas kiln needs no chimney.", 1)],
)
def test_two_sentences_of_one_writer_conflict_only_if_their_sources_do(context, monkeypatch, other, conflicts):
    monkeypatch.setattr("graphs.known.list_related_pages", lambda *_: [])
    monkeypatch.setattr("graphs.disputes._is_superseded", lambda *_: False)
    sources = document("Guide", "A gas kiln needs a chimney."), document("Manual", other)
    sentences = "The kiln needs a chimney.", "The kiln does not need a chimney."
    page = draft(*(written(text, *claim(source).evidence) for text, source in zip(sentences, sources, strict=True)))
    assert context.detector.compare(*sentences)
    assert len(list(find_conflicts(SimpleNamespace(plan=SimpleNamespace(assertions=[])), context, page))) == conflicts
