"""Ways of bending a quote without adding a name or number, as far as code can see them."""

import re

from domain.text import sentences, stem, stems, terms
from tools.verify.names import Vocabulary, find_name_runs
from tools.verify.quantities import normalise, quantities
from tools.verify.unsupported import follows


def _any_of(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(alternatives.split())})", re.IGNORECASE)


NEGATION = _any_of(r"not\b(?!.only) no\b(?!\.|.(?:more|less|fewer).than) (?:never|cannot|neither|nor|none|\w+n't)\b")
_DENIAL = _any_of(
    r"without lack fail un[a-z]{4} non im(?:poss|mut) in(?:val|suff|comp|effe|acti|depe) prevent avoid refus reject"
    r" den[iy] ignor bypass skip stop exclu except instead rather only forbid prohibit disa[bl] free \w+less\b noth nob"
)
_DOUBT = _any_of(
    r"(?-i:may)\b might\b could\b possibly perhaps probably allegedly reportedly"
    " sometimes occasionally rarely"
)
_HABIT = _any_of(r"usually often typically normally generally most some\b many can\b")
_CAUTION = _any_of("possib potential likel risk chance suggest seem appear tend seldom allow able option")
_ABSOLUTE = _any_of(r"always never all\b every\b guarantee certainly definitely invariably")
_TOTAL = _any_of("each any whole entire whenever ensure")
_CORRELATION = _any_of("associated.with correlat linked.(?:to|with) coincid")
_CAUSE = _any_of(r"caus(?:e|ing) because prevent leads?.to results?.in due.to reduces lowers raises increases")


def find_distortion(statement: str, sentence: str) -> str | None:
    """Return how the statement distorts the source's sentence, such as by a negation or a lost hedge, or None."""
    statement, sentence = normalise(statement), normalise(sentence)
    if len(stems(statement) & stems(sentence)) < len(stems(statement)) / 2:
        return None
    for one, other in ((statement, sentence), (sentence, statement)):
        if _find_words_after(NEGATION, one) & stems(other) and not (NEGATION.search(other) or _DENIAL.search(other)):
            return "the statement and the quote differ in a negation"
    hedged = any(pattern.search(statement) for pattern in (_DOUBT, _HABIT, _CAUTION))
    if not hedged and _find_words_after(_DOUBT, sentence) & stems(statement):
        return "the quote is less certain than the statement"
    absolute = _ABSOLUTE.search(statement) and not (_ABSOLUTE.search(sentence) or _TOTAL.search(sentence))
    if absolute and not hedged and (_HABIT.search(sentence) or _DOUBT.search(sentence)):
        return "the quote allows exceptions, and the statement does not"
    if _CORRELATION.search(sentence) and _CAUSE.search(statement) and not (hedged or _CAUSE.search(sentence)):
        return "the quote reports a link, and the statement a cause"
    return None


def _find_words_after(marker: re.Pattern[str], text: str) -> set[str]:
    """Return the stem of the first meaningful word after each marker."""
    return {stem(word) for found in marker.finditer(text) for word in terms(text[found.end() :][:60])[:1]}


def find_misattribution(statement: str, evidence: str) -> str | None:
    """Return a reason if the statement gives its subject a number that the evidence gives to another, or else None."""
    runs = find_name_runs(normalise(statement))
    numbers = [number for number in quantities(normalise(statement)) if number.kind and not number.idiom]
    if len(runs) != 1 or not numbers:
        return None
    parts = [(part, quantities(part), Vocabulary(part)) for part in sentences(normalise(evidence))]
    ours = [other for _, found, known in parts if all(map(known.has, runs[0])) for other in found]
    for number in numbers:
        homes = [(part, known) for part, found, known in parts if any(follows(number, other) for other in found)]
        foreign = all(find_name_runs(home[:30]) and not any(map(known.has, runs[0])) for home, known in homes)
        rivals = [other for other in ours if other.kind == number.kind]
        if homes and foreign and rivals and not any(follows(number, other) for other in ours):
            return f"the quote gives {number.text} for another subject"
    return None
