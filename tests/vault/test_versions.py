"""What counts as a change to a quote, and what is only formatting."""

import pytest

from domain.claim import Evidence
from domain.source import Document, Passage
from tests.support.documents import document
from tests.support.vaults import written
from vault.pages.versions import Version, find_loss


def lose(old, new, number=1):
    return find_loss(Evidence.of(old, number, old.passage(number).text), Version(old), Version(new))


def laid_out(*passages, **more):
    numbered = tuple(Passage(number=number, **each) for number, each in enumerate(passages, 1))
    return Document(origin="/library/Manual.pdf", title="Manual", passages=numbered, **more)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("It's a “well-known” fact - so they say.", 'It’s a "well‑known" fact — so they say.'),
        ("The ﬁrst boat takes 1,200 people.", "The first boat takes 1200 people."),
        ("Press <kbd>Stop</kbd> to {% ifversion x %}end the run.[12]", "Press Stop to end the run.[14]"),
        ("Wash the pot well. Then dry it with a cloth.", "Wash the pot well. Use soap. Then dry it with a cloth."),
        ("Wash the pot well. Then dry it with a cloth.", "Wash the pot well, then dry it with a cloth."),
        ("A slow firing keeps the pots whole.", "However, a slow firing keeps the pots whole, as potters know."),
        ("4.1 The owner keeps the roof sound.", "5.2 The owner keeps the roof sound."),
        ("Never open a kiln while it is hot.", "Warning: never open a kiln while it is hot"),
    ],
)
def test_formatting_and_new_neighbours_change_nothing(old, new):
    assert lose(document("Old", old), document("New", "An opening.", new)).lost == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The dose for an adult is 1.5 mg.", "The dose for an adult is 15 mg."),
        ("Keep the samples at -5 degrees.", "Keep the samples at 5 degrees."),
        ("The alarm sounds at a load > 80%.", "The alarm sounds at a load < 80%."),
        ("The fee for members is 5", "The fee for members is 50"),
        ("Take one tablet every six hours.", "Take one tablet every six hours, unless you have kidney disease."),
        ("Glazed pots are safe for food.", "It is a myth that glazed pots are safe for food."),
        ("Visitors may enter the kiln room.", "No visitors may enter the kiln room."),
        ("Visitors may wear a helmet on site.", "Visitors must wear a helmet on site."),
    ],
)
def test_a_changed_word_figure_sign_or_condition_is_a_loss_with_its_successor(old, new):
    loss = lose(document("Old", old), document("New", "Moss grows on stones.", new))
    assert (loss.lost, loss.now) == ([old], new)


def test_a_short_sentence_counts_only_under_its_heading_and_a_row_under_its_columns():
    def options(first, second):
        return laid_out({"text": first, "headings": ("retries",)}, {"text": second, "headings": ("timeout",)})

    assert lose(options("Default: 3.", "Default: 30."), options("Default: 30.", "Default: 3.")).lost
    same, other = "It is on in a new installation.", "It is off in a new installation."
    assert lose(options(same, same), options(other, same)).now == other
    euros, crowns = (laid_out({"text": "Adult | 28", "kind": "row", "columns": ("Who", c)}) for c in ("EUR", "NOK"))
    assert lose(euros, crowns.model_copy(update={"title": "Fares"})).lost


def test_code_keeps_its_signs_but_not_its_indentation():
    old, spaced, other = (laid_out({"text": t, "kind": "code"}) for t in ("run(a[1])", "  run( a[1] )", "run(a[2])"))
    assert not lose(old, spaced).lost and lose(old, other).lost


@pytest.mark.parametrize(("checksum", "is_lost"), [(None, False), ("abc", True)])
def test_only_a_capture_of_an_earlier_release_is_allowed_its_misreadings(checksum, is_lost):
    said = "Each of the 40 schools was classified by the region in which it lies."
    old = laid_out({"text": said.replace("ifi", "ii"), "page": 3}, checksum=checksum)
    assert bool(lose(old, laid_out({"text": said, "page": 3})).lost) == is_lost
    assert lose(old, laid_out({"text": said.replace("40", "41"), "page": 3})).lost


def test_a_statement_stands_only_on_the_sentences_that_support_it():
    old = document("Ferry", "A ticket costs 28 crowns. Dogs travel free of charge.")
    loss = lose(old, document("Ferry", "A ticket costs 32 crowns. Dogs travel free of charge."))
    dogs, price = (written(old, 1, old.passage(1).text, each) for each in ("Dogs travel free.", "Tickets cost 28."))
    assert loss.fall_for(dogs, dogs.evidence[0]) is None and loss.fall_for(price, price.evidence[0])
