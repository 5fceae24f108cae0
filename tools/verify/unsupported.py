"""Which of a text's figures, addresses and names its evidence lacks."""

import re
from collections.abc import Sequence
from functools import lru_cache

from tools.verify.dates import Date, split_dates
from tools.verify.names import split_addresses, unknown_addresses, unknown_names
from tools.verify.quantities import Quantity, normalise, quantities, without_quantities

_COUNTABLE = 12
_SPACED = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3})+\b")  # 8 467 is one number, or two
_SCALE_OF_TABLE = re.compile(r"(?i)(?:\(|\bin )(thousand|million|billion)s\b|\('?000s?\)")
_SHORT_YEAR = re.compile(r"\b([12]\d)(\d\d ?(?:[-–/]|--) ?)(\d\d)\b(?![-/]\d)")


def invented(text: str, allowed: str) -> list[str]:
    """Return the addresses, dates, numbers and names in a title, heading or label that `allowed` lacks."""
    return find_unsupported(text, allowed, label=True)


def find_unsupported(text: str, evidence: str, label: bool = False) -> list[str]:
    """Return the addresses, figures and names of the text that the evidence does not have."""
    text, evidence = normalise(text), normalise(evidence)
    prose = without_quantities(split_dates(split_addresses(text)[1])[1])
    return [
        *unknown_addresses(text, evidence),
        *missing_figures(text, evidence, own_counts=False),
        *unknown_names(prose, evidence, label),
    ]


def missing_figures(text: str, evidence: str, own_counts: bool = True) -> list[str]:
    """Return the text's dates and numbers that the evidence does not have, in any spelling or unit.

    With `own_counts`, a small count in words, as in "three catches", passes unless the evidence counts the same thing.
    """
    dates, prose = split_dates(split_addresses(normalise(text))[1])
    figures: list[Date | Quantity] = [*dates, *quantities(_SHORT_YEAR.sub(r"\1\2\1\3", prose))]
    unknown = (figure for figure in figures if not has_figure(figure, evidence))
    return [figure.text for figure in unknown if not _is_wording(figure, evidence, own_counts)]


def has_figure(figure: Date | Quantity, evidence: str) -> bool:
    dates, numbers = _find_figures(evidence)
    if isinstance(figure, Date):  # its year is also checked as a number, since sources often give that apart
        return any(figure.fits(other) and (other.day or not figure.day) for other in dates)
    return any(follows(figure, other) for other in numbers)


def _is_wording(figure: Date | Quantity, evidence: str, own_counts: bool) -> bool:
    """Return whether the figure is only a turn of phrase, like "three catches", which the evidence need not have."""
    if isinstance(figure, Date) or not figure.in_words:
        return False
    if figure.idiom and not figure.unit:
        return True
    is_count = figure.idiom or (own_counts and not figure.unit and figure.value <= _COUNTABLE)
    return is_count and not any(figure.kind and figure.kind == other.kind for other in _find_figures(evidence)[1])


@lru_cache(maxsize=64)  # many statements are checked against the same text
def _find_figures(evidence: str) -> tuple[Sequence[Date], Sequence[Quantity]]:
    """Return the evidence's dates and numbers. A number that can be read in two ways is there in both."""
    dates, prose = split_dates(normalise(evidence))
    numbers = quantities(_SHORT_YEAR.sub(r"\1\2\1\3", prose))
    if _SPACED.search(prose):
        numbers += quantities(_SPACED.sub(lambda found: found[0].replace(" ", ","), prose))
    scales = {found[1] or "thousand" for found in _SCALE_OF_TABLE.finditer(prose)}
    bare = [each.text for each in numbers if not (each.dimension or each.in_words or each.is_year)] if scales else []
    return dates, numbers + quantities(" ; ".join(f"{text} {scale}" for text in bare for scale in scales))


def follows(stated: Quantity, source: Quantity) -> bool:
    """Return whether the stated quantity follows from the source's: it is equal, or is openly rounded or bounded.

    Code does not compare the bounds of equal figures: "over 40 must pay" is fairly reported as "up to 40 are free".
    """
    if stated.dimension != source.dimension:
        # "10 to 20 km", or a table with a header, gives the unit only once.
        # Nor must a rate be spelt out: "10 mg a day" is "10 mg daily".
        units = sorted((f"{stated.unit}/", f"{source.unit}/"), key=len)
        open_unit = not (stated.dimension and source.dimension) or units[1].startswith(units[0])
        is_share = {stated.unit, source.unit} == {"percent", ""} and stated.equals(source)  # 20% and 0.2
        return is_share or (open_unit and stated.written == source.written)
    if stated.equals(source):
        return True
    if stated.dimension == "label" or source.idiom or stated.is_year != source.is_year:
        return False
    if stated.bound == "about":
        return stated.rounds(source)
    if stated.bound == "exact":  # a long fraction may be cut short
        return source.precision < min(0.01, stated.precision) and stated.precision < 1 and stated.rounds(source)
    # Of 126, "up to 130" is a fair rounding. "Up to 127" is as true, and a slip.
    is_round = abs(stated.value) < 100 * stated.step and abs(stated.value - source.value) < stated.step
    if stated.bound == "above":
        return is_round and source.bound != "below" and stated.value < source.value <= 2 * stated.value
    return is_round and source.bound != "above" and stated.value / 2 <= source.value < stated.value
