from datetime import date, time

import pytest

from domain.dates import parse_day
from domain.errors import InputError
from domain.settings import Settings

TODAY = date(2026, 12, 25)


@pytest.mark.parametrize(
    "typed",
    [
        *("2027-03-25", "2027/3/25", "2027–03–25", "2027-03-25T09:00:00Z", "[[2027-03-25]]", "２０２７年3月25日"),
        *("25.03.2027", "3/25/27", "25 March 2027", "Mar 25th, 2027", "“25-Mar-2027”", "20270325"),
        *("25 march", "in 3 months", "90 days", "+90d"),
    ],
)
def test_dates_as_people_type_them(typed):
    assert parse_day(typed, TODAY) == date(2027, 3, 25)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("03/04/2027", "could be 4 March 2027 or 3 April 2027"),
        ("27-03-05", "could be"),
        ("March 2027", "does not give"),
        ("25 March", "does not give"),
        ("2027-02-30", "not a date"),
        ("tomorrow", "not a date"),
        ("9" * 99, "not a date"),
    ],
)
def test_what_names_no_single_day_in_a_file_gets_a_message(typed, said):
    with pytest.raises(InputError, match=said):
        parse_day(typed)


@pytest.mark.parametrize("typed", ["21:30", "9:30 PM", "9.30pm", 21.3, "21h30"])
def test_times_as_people_type_them(typed):
    assert Settings(digest_time=typed).digest_time == time(21, 30)
