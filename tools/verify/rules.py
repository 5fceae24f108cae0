"""What code can tell about a statement and its evidence. No model can overrule these rules."""

import re
from collections.abc import Sequence

from domain.text import sentences, stem, stems, terms
from tools.verify.dates import Date, split_dates
from tools.verify.names import Vocabulary, name_runs, split_addresses, unknown_addresses, unknown_names
from tools.verify.quantities import Quantity, normalise, quantities, without_quantities

NEGATION = re.compile(
    r"\b(?:not(?! only)|no(?!\.| (?:more|less|fewer) than)|never|cannot|neither|nor|none)\b|n't\b", re.I
)
_DENIAL = re.compile(
    r"\b(?:without|lack|fail|un[a-z]{4}|non|im(?:poss|mut)|in(?:val|suff|comp|effe|acti|depe)|prevent|avoid|refus|reject"
    r"|den[iy]|ignor|bypass|skip|stop|exclu|except|instead|rather|only|forbid|prohibit|disa[bl]|free|\w+less\b|noth|nob)",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    r"\b(?:may|might|could|possibly|perhaps|probably|allegedly|reportedly|sometimes|occasionally|rarely)\b"
)
_HABIT = re.compile(r"\b(?:usually|often|typically|normally|generally|mostly|most|some|many|can)\b", re.IGNORECASE)
_CAUTION = re.compile(r"\b(?:possib|potential|likel|risk|chance|suggest|seem|appear|tend|seldom|allow|able|option)")
_ABSOLUTE = re.compile(r"\b(?:always|never|all|every|guarantee[sd]?|certainly|definitely|invariably)\b", re.IGNORECASE)
_TOTAL = re.compile(r"\b(?:each|any|whole|entire|whenever|ensure)", re.IGNORECASE)
_SHORT_YEAR = re.compile(r"\b([12]\d)(\d\d ?(?:[-–/]|--) ?)(\d\d)\b(?![-/]\d)")


def invented(text: str, allowed: str) -> list[str]:
    """The addresses, dates, numbers and names in a title, heading or label that `allowed` lacks."""
    return lacking(text, allowed, label=True)


def lacking(text: str, evidence: str, label: bool = False) -> list[str]:
    text, evidence = normalise(text), normalise(evidence)
    dates, prose = split_dates(split_addresses(text)[1])
    known_dates, known_prose = split_dates(evidence)
    known = quantities(_SHORT_YEAR.sub(r"\1\2\1\3", known_prose))
    return [
        *unknown_addresses(text, evidence),
        *(date.text for date in dates if not _has_date(date, known_dates)),
        *(_described(number) for number in quantities(prose) if not _has_quantity(number, known, label)),
        *unknown_names(without_quantities(prose), evidence, label),
    ]


def _described(number: Quantity) -> str:
    return number.text if number.bound == "exact" else f"{number.bound} {number.text}"


def _has_date(date: Date, known: Sequence[Date]) -> bool:
    """Its year is also checked as a number, since sources often give that apart from the day."""
    return any(date.fits(other) and (other.day or not date.day) for other in known)


def _has_quantity(number: Quantity, known: Sequence[Quantity], label: bool) -> bool:
    if any(number.equals(other) if label else follows(number, other) for other in known):
        return True
    return number.idiom and not any(number.kind and number.kind == other.kind for other in known)


def follows(stated: Quantity, source: Quantity) -> bool:
    """Whether the source's quantity licenses the stated one: equal, or rounded or bounded with a word that says so."""
    if stated.dimension != source.dimension:
        return not (stated.dimension and source.dimension) and _bare(stated).equals(_bare(source))
    if stated.equals(source):
        return stated.bound == source.bound or source.bound == "exact" or stated.bound == "about"
    if stated.dimension == "label" or source.idiom or stated.is_year != source.is_year:
        return False
    if stated.bound == "about":
        return stated.rounds(source)
    if stated.bound == "above":
        return source.bound != "below" and stated.value < source.value <= 2 * stated.value
    return stated.bound == "below" and source.bound != "above" and stated.value / 2 <= source.value < stated.value


def _bare(number: Quantity) -> Quantity:
    """Without its unit, which "10 to 20 km" or a table's header gives only once."""
    return quantities(re.sub(r"(?<=\d) ?[^\d,. ]{1,2}$|[ -][^\d ]+$|^[$€£¥]", "", number.text))[0]


def distortion(statement: str, sentence: str) -> str | None:
    """How the statement bends the sentence of the evidence that is closest to it, if it does."""
    statement, sentence = normalise(statement), normalise(sentence)
    for one, other in ((statement, sentence), (sentence, statement)):
        if _governed(NEGATION, one) & stems(other) and not (NEGATION.search(other) or _DENIAL.search(other)):
            return "the statement and the quote differ in a negation"
    hedged = any(pattern.search(statement) for pattern in (_DOUBT, _HABIT, _CAUTION))
    if not hedged and _governed(_DOUBT, sentence) & stems(statement):
        return "the quote is less certain than the statement"
    absolute = _ABSOLUTE.search(statement) and not (_ABSOLUTE.search(sentence) or _TOTAL.search(sentence))
    if absolute and not hedged and (_HABIT.search(sentence) or _DOUBT.search(sentence)):
        return "the quote allows exceptions, and the statement does not"
    return None


def _governed(marker: re.Pattern[str], text: str) -> set[str]:
    """The stem of the first meaningful word after each marker."""
    return {stem(word) for found in marker.finditer(text) for word in terms(text[found.end() :][:60])[:1]}


def misattribution(statement: str, evidence: str) -> str | None:
    """A number that the evidence gives for another subject, while it gives this subject one of its own."""
    names = [word for run in name_runs(normalise(statement)) for word in run]
    numbers = [number for number in quantities(normalise(statement)) if number.kind and not number.idiom]
    if not names or not numbers:
        return None
    parts = [(part, quantities(part), Vocabulary(part)) for part in sentences(normalise(evidence))]
    ours = [other for _, found, known in parts if all(map(known.has, names)) for other in found]
    stated = Vocabulary(statement)
    for number in numbers:
        homes = [part for part, found, _ in parts if any(follows(number, other) for other in found)]
        foreign = all(any(not stated.has(word) for run in name_runs(home)[:1] for word in run) for home in homes)
        rivals = [other for other in ours if other.kind == number.kind]
        if homes and foreign and rivals and not any(follows(number, other) for other in ours):
            return f"the quote gives {number.text} for another subject"
    return None
