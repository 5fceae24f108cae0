"""The method's rules on plain data: each fires when it should, and stays quiet otherwise."""

from domain.run import Usage
from domain.settings import Settings
from quality.budget import count_plan_rounds, find_spent_limit
from quality.decay import count_review_days

SETTINGS = Settings()


def test_a_plan_gets_rounds_for_each_question_up_to_a_limit():
    assert [count_plan_rounds(questions, "exhaustive", SETTINGS) for questions in (2, 20)] == [12, 30]


def test_limits():
    usage = Usage(prompt_tokens=70, completion_tokens=30, cost=0.5)
    assert find_spent_limit(usage, 9, SETTINGS) is None
    limits = [{"max_tokens": 100}, {"max_cost": 0.4}, {"max_seconds": 5}, {"max_tokens": 101}]
    assert [find_spent_limit(usage, 9, Settings(**limit)) for limit in limits] == ["token", "cost", "time", None]


def test_days_until_review_are_capped_unless_classic():
    assert count_review_days("exploratory", Settings(familiarity="depth")) == 15
    assert count_review_days("primer", Settings(familiarity="new")) == 60
    assert count_review_days("primer", Settings(familiarity="new"), classic=True) == 180
