"""What corroboration and settled conflicts do to a writer's draft."""

from types import SimpleNamespace

import pytest

from domain.claim import Claim, Evidence
from domain.page import Block, Conflict, Draft, Side
from domain.settings import Settings
from graphs.corroboration import corroborate
from graphs.disputes import find_conflicts, select_unanswered
from tests.support.documents import claim, document
from tests.support.vaults import open_vault
from tools.verify import ConflictDetector
from vault.pages.disputes import make_conflict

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


def side(said):
    return Side(text=said.text, sentence=said.wording or "", claim=said)


def test_a_conflict_with_one_clause_names_that_clauses_quote_and_is_asked_once_in_any_words():
    rival = claim(document("Chart", TALL.replace("49", "72")))
    compound = written("First lit in 1882, the Eddystone Lighthouse is 49 metres tall.")
    met = make_conflict(side(compound), side(rival), "")
    assert [each.quote for each in met.old.claim.evidence] == [TALL]
    assert select_unanswered([met, make_conflict(side(rival), side(written("It is 49 m tall.")), "")], []) == [met]
    # As an earlier release recorded it, with the whole quote for a side.
    assert not select_unanswered([met], [Conflict(id="x-1", old=side(rival), new=side(claim(GUIDE)), choice="dismiss")])


@pytest.mark.parametrize(
    ("other", "conflicts"),
    [("Electric elements give off no fumes, so nothing has to be vented.", 0), ("A gas kiln needs no chimney.", 1)],
)
def test_two_sentences_of_one_writer_conflict_only_if_their_sources_do(
    context, encoders, tmp_path, monkeypatch, other, conflicts
):
    context.vault = open_vault(tmp_path)
    context.encoders, context.settings = encoders, Settings(state=tmp_path / "state")
    monkeypatch.setattr("graphs.known.has_vanished", lambda *_: False)
    sources = document("Guide", "A gas kiln needs a chimney."), document("Manual", other)
    sentences = "The kiln needs a chimney.", "The kiln does not need a chimney."
    page = draft(*(written(text, *claim(source).evidence) for text, source in zip(sentences, sources, strict=True)))
    assert context.detector.compare(*sentences)
    assert (
        len(list(find_conflicts(SimpleNamespace(plan=SimpleNamespace(assertions=[], updates=None)), context, page)))
        == conflicts
    )
