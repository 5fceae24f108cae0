"""The method's rules on plain data: each fires when it should, and stays quiet otherwise."""

import pytest

from domain.plan import Question
from domain.run import Usage
from domain.settings import Settings
from domain.trace import Readings, Round
from quality import plateau
from quality.anomalies import anomalies
from quality.budget import allot, round_budget, spent
from quality.decay import review_days
from quality.drift import course

SETTINGS = Settings()
GOOD = {"accepted": ["c-1"], "bearing": 0.9, "novelty": 0.5}


def rounds(*fields):
    question = Question(id="q1", text="How hot is a kiln?")
    return [Round(number=number, question=question, **more) for number, more in enumerate(fields, 1)]


@pytest.mark.parametrize(
    ("past", "strategy", "ends"),
    [
        ([], "direct", False),
        ([GOOD | {"addresses": list("abcde")}, GOOD | {"addresses": list("abxyz")}], "direct", False),
        ([GOOD | {"addresses": list("abcde")}, GOOD | {"addresses": list("abcyz")}], "reword", False),
        ([GOOD | {"irrelevant": 3}], "reword", False),
        ([{"addresses": ["a"]}, {"addresses": ["b"]}], "lateral", False),
        ([{"addresses": ["a"]}, {"addresses": ["a"]}], "lateral", True),
        ([{}, {}, {"strategy": "lateral"}], "negative", True),
    ],
)
def test_plateaus(past, strategy, ends):
    assert plateau.next_strategy(rounds(*past), SETTINGS) == strategy
    assert plateau.exhausted(rounds(*past), SETTINGS) is ends


def test_a_phase_lasts_while_it_yields_and_the_last_round_verifies():
    (phases,) = allot(1, 4, 30)
    seen = [plateau.next_phase(rounds(*past), phases) for past in ([], [GOOD], [GOOD, {}], [{}, {}], [GOOD] * 3)]
    assert seen == ["survey", "survey", "extract", "diversify", "verify"]


def test_a_tight_budget_cuts_diversify_then_low_priority_extract():
    assert allot(2, 4, 7) == [["survey", "extract", "diversify", "verify"], ["survey", "extract", "verify"]]
    assert allot(2, 4, 5) == [["survey", "extract", "verify"], ["survey", "verify"]]
    assert allot(2, 4, 1) == [["survey", "verify"]] * 2
    assert round_budget(20, "exhaustive", SETTINGS) == 30


def test_limits():
    usage = Usage(prompt_tokens=70, completion_tokens=30, cost=0.5)
    assert spent(usage, 9, SETTINGS) is None
    limits = [{"max_tokens": 100}, {"max_cost": 0.4}, {"max_seconds": 5}, {"max_tokens": 101}]
    assert [spent(usage, 9, Settings(**limit)) for limit in limits] == ["token", "cost", "time", None]


@pytest.mark.parametrize(
    ("divergence", "coverage", "credibility", "switches", "state"),
    [
        (None, 0.0, None, [], "exploring"),
        (0.2, 0.5, 3.0, [], "exploring"),
        (0.2, 0.9, 3.0, [], "converging"),
        (0.2, 0.9, 2.0, [], "on course"),
        (0.5, 0.9, 3.0, [], "self-correcting"),
        (0.7, 0.9, 3.0, [], "escalation"),
        (0.5, 0.9, 3.0, [0.51, 0.5], "escalation"),
        (0.45, 0.9, 3.0, [0.55, 0.5], "self-correcting"),
    ],
)
def test_course(divergence, coverage, credibility, switches, state):
    earlier = [Readings(divergence=value, state="self-correcting") for value in switches]
    now = Readings(divergence=divergence, coverage=coverage, credibility=credibility)
    assert course(now, earlier, SETTINGS) == state


@pytest.mark.parametrize(
    ("past", "kinds"),
    [
        ([GOOD, {}, GOOD | {"answered": True}], []),
        ([GOOD, GOOD | {"bearing": 0.1}], ["hop"]),
        ([GOOD | {"bearing": 0.1, "answered": True}], ["skip"]),
        ([GOOD, GOOD | {"novelty": 0.01}, GOOD | {"novelty": 0.02}], ["overthink"]),
    ],
)
def test_anomalies(past, kinds):
    assert [anomaly.kind for anomaly in anomalies(rounds(*past), SETTINGS)] == kinds


def test_days_until_review_are_capped_unless_classic():
    assert review_days("exploratory", Settings(familiarity="depth")) == 15
    assert review_days("primer", Settings(familiarity="new")) == 60
    assert review_days("primer", Settings(familiarity="new"), classic=True) == 180
