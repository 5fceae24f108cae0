"""A statement in its source's own figures. Code does the arithmetic, and leaves the entailer what it can read."""

import re
from collections.abc import Iterator

from tools.verify.dates import split_dates
from tools.verify.quantities import normalise, quantities

# Only at the end: within a sentence, as in "kilns built before 1950 are unsafe", a bound widens the claim.
_TIME_BOUND = re.compile(r"\b(?P<side>before|after) (?P<when>(?:\w+,? ){0,2}\d{1,4})(?=\W*\Z)")
_YEAR = re.compile(r"\b[12]\d{3}\b")
_OPEN_ENDED = re.compile(r"\b(?:before|after|since|until|from) \Z", re.IGNORECASE)

Moment = tuple[int | None, ...]  # year, month and day, as far as they are given


def restate_figures(statement: str, sentence: str) -> str:
    """Return the statement with its figures as the sentence writes them: "1 TB" may become "1000 GB".

    A bound like "before 1935" becomes the sentence's date, such as "in May 1932", if that date meets it.
    """
    statement, sentence = normalise(statement), normalise(sentence)
    known = quantities(sentence)
    for stated in (each for each in quantities(statement) if each.unit):
        same = (each for each in known if each.dimension == stated.dimension and stated.equals(each))
        if (other := next(same, None)) and other.unit != stated.unit:
            statement = statement.replace(stated.text, other.text, 1)
    return _TIME_BOUND.sub(lambda bound: _restate_time_bound(bound, sentence), statement)


def _restate_time_bound(bound: re.Match[str], sentence: str) -> str:
    limit, found = dict(_find_moments(bound["when"])).get(bound["when"]), list(_find_moments(sentence))
    if not limit or len(found) != 1:  # with several, which one is meant is a guess
        return bound[0]
    [(text, moment)] = found
    if _OPEN_ENDED.search(sentence.partition(text)[0]) or (limit[0] and not moment[0]):
        return bound[0]
    gap = next((a - b for a, b in zip(limit, moment, strict=True) if a and b and a != b), 0)
    holds = gap > 0 if bound["side"] == "before" else gap < 0
    return f"{'on' if moment[2] else 'in'} {text}" if holds else bound[0]


def _find_moments(text: str) -> Iterator[tuple[str, Moment]]:
    dates = split_dates(text)[0]
    yield from ((date.text, (date.year, date.month, date.day)) for date in dates)
    years = (year for year in _YEAR.findall(text) if not any(year in date.text for date in dates))
    yield from ((year, (int(year), None, None)) for year in years)
