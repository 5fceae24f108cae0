"""Numbers and dates that two sentences give differently."""

import math
from collections.abc import Sequence

from tools.verify.analysis import Sentence
from tools.verify.quantities import Quantity

CONVERSION = 0.02  # 10 miles are 16 km
ROUGHLY = 0.1  # how far "about" stretches


def find_differing_figures(a: Sentence, b: Sentence) -> list[tuple[str, str]]:
    """Return the pairs of dates, and of quantities of one kind, on which the two statements disagree."""
    found = []
    if a.dates and b.dates and not any(ours.fits(theirs) for ours in a.dates for theirs in b.dates):
        found.append((a.dates[0].text, b.dates[0].text))
    counted = {"year"} if found and a.dates[0].year else set()
    for kind in sorted({number.kind for number in a.numbers} - counted):
        ours, theirs = ([number for number in side.numbers if number.kind == kind] for side in (a, b))
        pairs = zip(_find_unmatched(ours, theirs), _find_unmatched(theirs, ours), strict=False)
        found += [(one.text, other.text) for one, other in pairs]
    return found


def describe_differing_figure(a: Sentence, b: Sentence) -> str | None:
    """Describe the figure on which the statements disagree. Return None if none or several do, as both can be true."""
    found = find_differing_figures(a, b)
    return "one says {}, the other {}".format(*found[0]) if len(found) == 1 else None


def has_same_figures(a: Sentence, b: Sentence) -> bool:
    """Return whether each statement has every date and number of the other."""
    dates = len(a.dates) == len(b.dates) and all(any(ours.fits(theirs) for theirs in b.dates) for ours in a.dates)
    return dates and not _find_unmatched(a.numbers, b.numbers) and not _find_unmatched(b.numbers, a.numbers)


def _find_unmatched(ours: Sequence[Quantity], theirs: Sequence[Quantity]) -> list[Quantity]:
    return [number for number in ours if not any(are_compatible(number, other) for other in theirs)]


def are_compatible(a: Quantity, b: Quantity) -> bool:
    if a.dimension and b.dimension and a.dimension != b.dimension:
        return False
    if a.equals(b) or "label" in (a.dimension, b.dimension):
        return a.equals(b) and {a.bound, b.bound} != {"above", "below"}
    if a.unit != b.unit and math.isclose(a.value, b.value, rel_tol=CONVERSION):
        return True
    if a.bound == b.bound and a.bound in ("above", "below"):
        return a.bound == "above"  # "over 3" and "over 4" million agree; two different limits do not
    (low, high), (other_low, other_high) = _compute_range(a), _compute_range(b)
    return (low <= other_high and other_low <= high) or (not a.is_year and (a.rounds(b) or b.rounds(a)))


def _compute_range(number: Quantity) -> tuple[float, float]:
    slack = 0.0 if number.bound != "about" else 5 if number.is_year else abs(number.value) * ROUGHLY
    low = -math.inf if number.bound == "below" else number.value - slack
    return low, math.inf if number.bound == "above" else number.value + slack
