"""Calculations: their operands, units, dates and bounds."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.errors import InputError
from tools.draft.arithmetic import work_out
from tools.draft.parse import parse
from tools.draft.sums import check_sums

NOTE = (
    "30 and 45 hours at $28, or 28 crowns. 200 GB at 50 MB/s. £93,400 with 20% off. 1,140 people, 96 ill. "
    "64 MiB and 512 MiB. From 31 January 2027 to 14 March 2027, at 14:30 for 90 minutes. 3 months, 30 days. 0.35. "
    "Texts cost 4p, for two weeks, at one and a half times the rate. 88 million of 11 million."
)


def outcome(draft):
    outcomes = check_sums({each: [] for each in parse(draft, ()).statements()}, NOTE).values()
    return [each.working for sums in outcomes for each in sums.calculations], "".join(each.fault for each in outcomes)


@pytest.mark.parametrize(
    ("figure", "expression"),
    [
        ("75", "30 + 45"),
        ("75 hours", "30 hours + 45"),
        ("$840", "30 hours * $28"),
        ("840 crowns", "30 hours × 28 crowns/hour"),
        ("about 67 minutes", "200 GB / 50 MB/s"),
        ("over an hour, at 1.1 hours", "200 GB / (50 MB/s)"),
        ("£18,680", "20% of £93,400"),
        ("£74,720", "93400 * (1 - 20%)"),
        ("£74,720", "£93,400 - 20%"),
        ("about £75k", "93400 * (100% - 20%)"),
        ("8.4%", "96 / 1,140"),
        ("8%", "96 / 1140 * 100"),
        ("8 at once", "512 MiB / 64 MiB"),
        ("1.9 GiB", "30 * 64 MiB"),
        ("12 groups", "ceil(1140 / 96)"),
        ("15 fewer", "30-45"),
        ("900", "30^2"),
        ("£45.60", "1140 * £0.04"),
        ("630", "14 * 45"),
        ("8 times", "88 / 11"),
        ("45 hours", "30 * 1.5"),
        ("45,000", "45 * 1e3"),
        ("45", "max(30,45)"),
        ("1.42", "exp(0.35)"),
        ("30 April 2027", "2027-01-31 + 3 months"),
        ("2 March", "31 January 2027 + 30 days"),
        ("six weeks", "2027-03-14 - 2027-01-31"),
        ("16:00", "14:30 + 90 minutes"),
    ],
)
def test_a_right_sum_passes(figure, expression):
    workings, fault = outcome(f"That makes {figure}.[^={expression}]")
    assert (len(workings), fault) == (1, "")


@pytest.mark.parametrize(
    ("figure", "expression", "reason"),
    [
        ("76", "30 + 45", "comes to 75"),
        ("80", "30 + 45", "comes to 75"),
        ("75 days", "30 hours + 45 hours", "comes to 75 h"),
        ("about 67 hours", "200 GB / 50 MB/s", "no figure of its sentence"),
        ("76", "31 + 45", "have 31"),
        ("1 May 2027", "2027-01-31 + 3 months", "30 April 2027"),
        ("1", "30 hours + 200 GB", "units do not fit"),
        ("1", "30 / 0", "divides by zero"),
        ("1", "9^9^9^9", "too large"),
        ("1", "exp(93400)", "too large"),
        ("1", "2027-02-30 + 30 days", "does not exist"),
        ("1", "30 +", "cannot be read"),
        ("1", "__import__('os').getpid()", "cannot be read"),
        ("1", "1+" * 200 + "1", "over 200 characters"),
    ],
)
def test_a_wrong_malformed_or_unbounded_sum_is_explained(figure, expression, reason):
    workings, fault = outcome(f"That makes {figure}.[^={expression}]")
    assert not workings and reason in fault


def test_a_sum_may_use_an_earlier_assumption_and_any_result_but_not_its_own():
    assert outcome("It is 150 in all.[^=75 * 2]\n\nYours are 75.[^=30*45 / 30 + 30]") == (
        ["75 × 2 = 150", "30 × 45 / 30 + 30 = 75"],
        "",
    )
    assert outcome("Say 13 trips.\n\nThey cost $364.[^=13 * $28]") == (["13 × $28 = $364"], "")
    assert "have 13" in outcome("They cost $364.[^=13 * $28]\n\nSay 13 trips.")[1]
    assert "have 999" in outcome("It costs 999.[^=999 * 1]")[1]


def test_a_cell_may_reckon_with_the_figure_in_its_columns_heading():
    assert outcome("| Job | 17 people |\n| --- | --- |\n| Hours | 510[^=17 * 30] |") == (["17 × 30 = 510"], "")


@pytest.mark.parametrize(
    ("sentence", "workings"),
    [
        (
            "You pay 30 hours × $28 = **$840**, or (30 + 45) × 28 = 2,100.",
            ["30 hours × $28 = $840", "(30 + 45) × 28 = 2,100"],
        ),
        ("That is 96 ÷ 1,140 ≈ 8.4%.", ["96 ÷ 1,140 ≈ 8.4%"]),
        ("Version 9 - 13 = old, and x = 3.", []),
    ],
)
def test_a_sum_that_is_written_out_is_checked_with_no_mark(sentence, workings):
    assert outcome(sentence) == (workings, "")


def test_a_wrong_sum_that_is_written_out_is_an_error():
    assert "It comes to 840" in outcome("You pay 30 × 28 = 850.")[1]


def test_the_working_shows_that_a_result_is_rounded():
    assert outcome("That is 8.4%.[^=96 / 1140]")[0] == ["96 / 1140 ≈ 8.4%"]


def test_a_cited_sentence_may_hold_the_result_and_the_operands(writer):
    draft = "The Ember Pro weighs 65 kg, which is 15 kg less than your 80 kg.[^1300][^=80 - 65]"
    assert writer.problems(draft) == []
    assert "80 - 65 = 15 kg" in writer.bench.vault.preview(writer.check(draft).draft)


PIECES = [
    "1",
    "0",
    "2.5",
    "1e3",
    "%",
    "$",
    "h",
    "°C",
    "dB",
    "2027-01-31",
    "14:30",
    "min(",
    "ceil(",
    "log(",
    *"()+-*/^, x",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_expression_gives_a_value_or_a_clear_error(expression):
    try:
        assert work_out(expression).value is not None
    except InputError as error:
        assert str(error).endswith(".")
