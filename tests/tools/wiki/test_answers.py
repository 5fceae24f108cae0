import pytest

from tests.support.vaults import edit
from tools.wiki import ask

HEIGHT = "How tall is the Eddystone Lighthouse?"


def test_an_answer_is_a_cited_claim(open_index, vault):
    reply = ask(open_index(), HEIGHT)
    (claim,) = reply.claims
    assert reply.known and "49 metres" in claim.text and not reply.notes
    assert vault.capture(claim.evidence[0]).holds(claim.evidence[0].quote, claim.evidence[0].passage)
    assert (vault.root / claim.evidence[0].capture).is_file()
    assert f"^{claim.block}" in (vault.root / claim.page).read_text()


@pytest.mark.parametrize(
    "question",
    [
        "Who wrote Middlemarch?",
        "How tall is the Bell Rock Lighthouse?",
        "how tall is the bell rock lighthouse",
        "At what temperature is porcelain fired?",
        "Why?",
    ],
)
def test_it_says_when_it_does_not_know(open_index, question):
    reply = ask(open_index(), question)
    assert not (reply.known or reply.claims or reply.notes)


def test_an_amount_that_is_only_asked_about_need_not_be_in_the_answer(open_index):
    assert ask(open_index(), "Can stoneware be fired at 1,200 °C?").known


def test_a_reworded_claim_is_no_longer_vouched_for(open_index, vault):
    edit(vault, "Eddystone Lighthouse", "49 metres", "94 metres")
    assert not [claim for claim in ask(open_index(), HEIGHT).claims if "metres" in claim.text]


def test_a_retired_page_gives_no_answer(open_index, vault):
    edit(vault, "Eddystone Lighthouse", "type:", "conclusion: outdated\ntype:")
    assert not ask(open_index(), HEIGHT).known


def test_the_users_notes_are_kept_apart_and_their_questions_answer_nothing(open_index, vault):
    (vault.root / "Shed.md").write_text("Where is the spare key?\n\nThe spare key is under the blue flowerpot.")
    reply = ask(open_index(), "Where is the spare key?")
    assert reply.known and not reply.claims
    assert [(note.page, note.text) for note in reply.notes] == [
        ("Shed.md", "The spare key is under the blue flowerpot.")
    ]


def test_a_damaged_ledger_is_named_and_the_rest_works(open_index, vault):
    ledger = f"meta/pages/{vault.page('Stoneware').id}.json"
    (vault.root / ledger).write_text("{")
    assert not ask(open_index(), "How hot is stoneware fired?").related  # nobody can tell whether it is private
    reply = ask(open_index(with_private=True), "How hot is stoneware fired?")
    assert not reply.known and ledger in reply.warnings[0]
    assert ask(open_index(), HEIGHT).known


def test_without_encoders_it_answers_by_words(open_index, no_encoders):
    reply = ask(open_index(no_encoders), HEIGHT)
    assert ["49 metres" in claim.text for claim in reply.claims] == [True] and reply.warnings
    assert not ask(open_index(no_encoders), "When is the kiln delivered?").known


def test_a_question_about_a_day_is_answered_from_its_note(open_index, vault):
    (vault.root / "2023-09-12.md").write_text("Repotted the fig and rang the plumber.")
    (vault.root / "2023-09-13.md").write_text("Cleaned the gutters.")
    for day in ("September 12th, 2023", "12.09.2023"):
        reply = ask(open_index(), f"What did I do on {day}?")
        assert [note.page for note in reply.notes] == ["2023-09-12.md"] == [reply.related[0].page]
    assert not ask(open_index(), "Who won the election on September 12th, 2023?").known
