from types import SimpleNamespace

import pytest

from domain.assessment import Thesis
from domain.claim import Judgement
from tests.support.documents import claim, document
from tools.verify.sides import stances

DEARER = (
    "Digging or drilling makes a ground-source system considerably more expensive to install than an air-source one."
)
BOILER = "A gas boiler is cheaper to install than a ground-source heat pump."
GROUND_FIRST = "A ground-source heat pump is cheaper to install than an air-source heat pump"
AIR_FIRST = "An air-source heat pump is cheaper to install than a ground-source heat pump"


def quotes(*texts):
    return [claim(document("Ground-source heat pumps", text)).evidence[0] for text in texts]


@pytest.mark.parametrize(("hypothesis", "side"), [(GROUND_FIRST, "against"), (AIR_FIRST, "for")])
def test_a_comparison_has_a_direction_and_one_of_other_things_has_no_side(encoders, hypothesis, side):
    assert stances(Thesis(statement=hypothesis), quotes(DEARER, BOILER), encoders, None) == [side, "related"]


def test_a_comparison_in_another_respect_has_no_side(encoders):
    found = quotes("Oak is harder to find than pine.", "Oak is harder than pine.")
    assert stances(Thesis(statement="Pine is harder than oak."), found, encoders, None) == ["related", "against"]
    found = quotes("Postrider answers complaints faster than Velox.")
    assert stances(Thesis(statement="Postrider delivers faster than Velox."), found, encoders, None) == ["related"]


def test_a_quote_that_meets_a_criterion_is_against(encoders):
    thesis = Thesis(statement="Stoneware holds water.", falsified_if=["Unglazed stoneware vases leaked water."])
    found = quotes("In a larger trial, the unglazed stoneware vases leaked water within a week.")
    assert stances(thesis, found, encoders, None) == ["against"]


def test_a_judge_decides_in_one_call_and_the_entailer_where_it_is_silent(encoders):
    calls = []

    def supports(pairs):
        calls.append(pairs)
        return [Judgement(verdict="supported"), Judgement(verdict="unsupported"), None, None]

    judge = SimpleNamespace(supports=supports)
    assert stances(Thesis(statement=GROUND_FIRST), quotes(BOILER, DEARER), encoders, judge) == ["for", "against"]
    assert len(calls) == 1


def test_a_quote_that_holds_the_very_statement_is_sorted_by_the_words_around_it(encoders):
    sides = {
        "In our tests, the bus was faster than the train.": "for",
        "In our tests, the train was faster than the bus.": "against",
        "It is a myth that the bus is faster than the train.": "against",
        "It is a myth that the train is faster than the bus.": "related",
        "Some people claim that the bus is faster than the train.": "related",
        "Nobody has shown that the bus is faster than the train.": "related",
    }
    found = stances(Thesis(statement="The bus is faster than the train."), quotes(*sides), encoders, None)
    assert dict(zip(sides, found, strict=True)) == sides
