"""Dates as people type them."""

import re
import unicodedata
from datetime import date, datetime

from domain.errors import InputError
from domain.text import squeeze

_CURE = "Write it as year-month-day, like 2027-03-31."
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)(?!\d)")
_SPAN = re.compile(r"(?:in |\+)?(\d{1,4}|an?) ?(d|days?|w|weeks?|months?|y|years?)")
_NAMED_SPANS = {"today": "0 days", "tomorrow": "1 day"}
_UNITS = {"d": "days", "w": "weeks", "m": "months", "y": "years"}


def parse_day(typed: str, today: date | None = None) -> date:
    """Parse a date as a person types it, or raise `InputError`. `in 2 weeks` and `3 May` work only with `today`."""
    shown = squeeze(unicodedata.normalize("NFKC", typed)).strip("\"'“”‘’[] ")[:80]
    text = re.sub("[‐‑–—−]", "-", shown.lower())
    try:
        if found := _YEAR_FIRST.match(text):
            return date(*map(int, found.groups()))
        if today and (day := _parse_relative_day(text, today)):
            return day
        readings = _parse_readings(text, today)
    except (ValueError, OverflowError):
        raise InputError(f"“{shown}” is not a date. {_CURE}") from None
    if len(readings) > 1:
        first, second = (f"{day.day} {day:%B %Y}" for day in sorted(readings)[:2])
        raise InputError(f"“{shown}” could be {first} or {second}. {_CURE}")
    if not readings:
        raise InputError(f"“{shown}” does not give day, month and year. {_CURE}")
    return readings.pop()


def _parse_relative_day(text: str, today: date) -> date | None:
    from dateutil.relativedelta import relativedelta

    if not (span := _SPAN.fullmatch(_NAMED_SPANS.get(text, text).replace("next ", "1 "))):
        return None
    amount = int(span[1]) if span[1].isdigit() else 1
    day: date = today + relativedelta(**{_UNITS[span[2][0]]: amount})
    return day


def _parse_readings(text: str, today: date | None) -> set[date]:
    """Return every day that the text can mean. Parsing it against two defaults shows which parts it leaves out."""
    from dateutil.parser import parse

    found = set()
    orders = [(False, False)] if re.fullmatch(r"\d{8}", text) else [(False, False), (True, False)]
    if re.fullmatch(r"\d\d-\d\d-\d\d", text):
        orders.append((False, True))
    for day_first, year_first in orders:
        one, other = (
            parse(text, default=default, dayfirst=day_first, yearfirst=year_first, ignoretz=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 15))
        )
        if one == other:
            found.add(one)
        elif today and (one.month, one.day) == (other.month, other.day):
            found.add(one.replace(year=today.year + ((one.month, one.day) < (today.month, today.day))))
    return found
