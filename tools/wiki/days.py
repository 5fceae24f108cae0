"""The days that a query or a file's name mentions, so that any spelling of a date finds its daily note."""

import calendar
import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import NamedTuple

from dateutil.parser import parse

_MONTH = rf"(?:{'|'.join([*calendar.month_name[1:], *calendar.month_abbr[1:], 'sept'])})\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_DATE = re.compile(
    rf"""\b(?: (?P<year_first> \d{{4}}[-/.]\d\d?[-/.]\d\d? | (?:19|20)\d{{6}} )(?!\d)
    | \d\d?[-/.]\d\d?[-/.]\d{{4}}\b
    | (?: {_MONTH}\ (?:the\ )?{_DAY} | {_DAY}\ (?:of\ )?{_MONTH} ) (?: ,?\ \d{{4}}\b )?
    | (?P<relative> today | yesterday )\b )""",
    re.IGNORECASE | re.VERBOSE,
)


class Mention(NamedTuple):
    day: date
    words: str  # as the text has it


def find_days(text: str, today: date | None = None) -> list[Mention]:
    """Return the days that the text mentions, with both readings of a date like 3/4/2027.

    With `today`, "yesterday" counts too, and "4 March" is the latest such day.
    """
    found = []
    for match in _DATE.finditer(text):
        with suppress(ValueError):  # it only looks like a date
            found += [Mention(day, match[0]) for day in sorted(_parse_readings(match, today))]
    return found


def _parse_readings(match: re.Match[str], today: date | None) -> set[date]:
    if match["relative"]:
        return {today - timedelta(days=match[0].lower() == "yesterday")} if today else set()
    words, orders = re.sub(r"(?i)\bthe ", "", match[0]), [False] if match["year_first"] else [False, True]
    if re.search(r"\d{4}", words):
        return {parse(words, dayfirst=day_first).date() for day_first in orders}
    if not today:
        return set()
    day = parse(words, default=datetime(today.year, 1, 1)).date()
    return {day if day <= today else day.replace(year=today.year - 1)}
