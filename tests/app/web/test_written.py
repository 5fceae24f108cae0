"""A written page in the browser: each sentence says what it rests on."""

import pytest

from tests.support.vaults import dossier, edit
from tests.support.written import boathouse


def panel_of(visitor, words, mark=0):
    page = visitor.read("/wiki/Boathouse")
    statement = next(each for each in page.find_class("statement") if words in each.text_content())
    if not (addresses := statement.xpath(".//a[@class='cite']/@href")):
        return None
    return visitor.read(addresses[mark]).find_class("exhibit")[0]


@pytest.mark.parametrize(
    ("words", "mark", "told", "marked"),
    [
        ("140 crowns", 0, "5 × 28 = 140", ["The small room costs 28 crowns an hour."]),
        ("140 crowns", 1, "A checked sum", []),
        ("ask for the key", 0, "own advice or knowledge", []),
        ("start early", 0, "The source itself does not say it", ["The slipway closes at dusk."]),
        ("A caterer", 0, "no source, note or sum has", []),
        ("Ferries", 0, "no source, note or sum has", []),
        ("a fortnight", 0, "paraphrases", ["Send the hire form two weeks ahead."]),
        ("two weeks ahead", 0, "The page quotes", ["Send the hire form two weeks ahead."]),
        ("Be insured", 0, "paraphrases", ["Bring proof of insurance.", "Members need no insurance of their own."]),
        ("None", 0, "own advice or knowledge", []),
    ],
)
def test_the_panel_explains_each_kind_of_sentence(visitor, words, mark, told, marked):
    visitor.vault.publish(boathouse())
    panel = panel_of(visitor, words, mark)
    assert told in panel.text_content() and panel.xpath(".//mark/text()") == marked


def test_a_sentence_of_a_checked_document_is_called_the_users_own(visitor):
    ready = boathouse()
    next(each for each in ready.draft.claims() if "ask for the key" in each.statement).by_user = True
    visitor.vault.publish(ready)
    told = panel_of(visitor, "ask for the key").text_content()
    assert "Your own" in told and "that you had checked" in told and "writer" not in told.lower()


def test_the_users_sentence_is_no_part_of_the_cited_one_after_it(visitor):
    visitor.vault.publish(boathouse())
    edit(visitor.vault, "Boathouse", "It has to be sent", "Jo knows the clerk. It has to be sent")
    assert panel_of(visitor, "Jo knows") is None and panel_of(visitor, "has to be sent") is not None
    assert "\ufdd1" not in visitor.get("/wiki/Boathouse").text


def test_the_history_of_a_dossiers_page_names_all_that_undo_would_take(visitor):
    visitor.vault.publish(dossier())
    history = visitor.read("/history?page=Kilns - Part 1")
    assert "Kilns - Part 2 (which it created)" in history.text_content()
    assert "on all 3 pages" in history.xpath("//button[@name='revision']/@data-confirm")[0]
