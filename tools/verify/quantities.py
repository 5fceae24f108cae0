"""Numbers in English text, in digits or words, with their units, precision and bounds."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from domain.text import STOP_WORDS, stem
from tools.verify.units import find_unit_name, measure_unit, unit_at

Bound = Literal["exact", "about", "above", "below"]

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_ORDINAL = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS: dict[str, float] = {
    **{word: value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())},
    **{word: value for value, word in enumerate(_ORDINAL.split())},
    **{f"{word}th": value for value, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split()) if value > 13},
    **{word: value * 10 for value, word in enumerate(_TENS.split(), 2)},
    **{f"{word[:-1]}ieth": value * 10 for value, word in enumerate(_TENS.split(), 2)},
    **{"half": 0.5, "single": 1, "once": 1, "both": 2, "twice": 2, "double": 2, "triple": 3, "thrice": 3},
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SUFFIXES = {"k": 1e3, "K": 1e3, "M": 1e6, "mn": 1e6, "bn": 1e9, "B": 1e9}
# These are mostly not counts at all: "one of", "first, run", "once it ends".
_IDIOMS = frozenset({"one", "first", "second", "single", "once", "both", "double"})

_WORD, _SCALE = (rf"(?:{'|'.join(table)})\b" for table in (_WORDS, _SCALES))
_TEN = f"(?:{_TENS.replace(' ', '|')})"
_BELOW_HUNDRED = rf"(?:{_TEN}[ -](?:{'|'.join(_SMALL.split()[1:10] + _ORDINAL.split()[1:10])})\b|{_WORD})"
_NUMBER = re.compile(
    r"(?P<currency>[$€£¥] ?)?(?:"
    r"(?<![A-Za-z_\d])(?P<sign>(?<![\w)%°-])-|minus )?"
    r"(?P<digits>\d+(?:\.\d+){2,}|\d+(?::\d\d)+|(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:\^-?\d+)?|(?<![\w.])\.\d+)"
    rf"(?:st\b|nd\b|rd\b|th\b|(?<=\d\d0)s\b|(?P<suffix>{'|'.join(_SUFFIXES)})\b|(?P<scales>(?ai:[ -]{_SCALE})+))?"
    rf"|\b(?P<words>(?ai:(?:{_BELOW_HUNDRED}|{_SCALE})(?:[ -]{_SCALE}(?: (?:and )?{_BELOW_HUNDRED})?)*"
    r"(?: and a half\b|(?<=half) an?\b)?)))"
)
_POWER = re.compile("(?<=\\d)[⁰¹²³⁴-⁹⁻]+")
_BOUNDS: dict[Bound, str] = {
    "below": r"(?:no|not|never) (?:\w+ )?(?:\w+er than|more than|exceed)(?<!fewer than)(?<!lower than)|at most|up to"
    r"|(?:less|fewer|lower|shorter|smaller|younger) than|under|below|within|maximum(?: of| is)?"
    r"|as (?:many|much) as|<=?|≤",
    "above": r"(?:no|not) (?:less|fewer|lower) than|(?:more|greater|higher|longer|larger|older) than|over|above|beyond"
    r"|at least|exceed\w*|in excess of|upwards of|minimum(?: of| is)?|>=?|≥",
    "about": r"about|around|roughly|approximately|approx\.|nearly|almost|circa|close to|estimated|some|~|≈",
}
_BEFORE = re.compile("(?<![a-z])(?:" + "|".join(f"(?P<{k}>{v})" for k, v in _BOUNDS.items()) + r") ?(?:an? )?$", re.I)
_AFTER = re.compile(r"(?P<above>\+| or (?:more|later|higher|above))|(?P<below> or (?:less|fewer|earlier|lower|below))")


@dataclass(frozen=True)
class Quantity:
    text: str
    value: float  # in the dimension's base unit
    written: float  # before that conversion
    step: float  # what its last significant digit is worth
    bound: Bound = "exact"
    dimension: str = ""  # its base unit; "label" for a version or a time of day
    unit: str = ""
    noun: str = ""  # the stem of what is counted, where there is no unit
    idiom: bool = False
    in_words: bool = False
    written_step: float = 1.0  # `step` before the conversion: 10 for "140 km"
    precision: float = 1.0  # what its last written digit is worth: 1 for "140 km"
    binary: float = math.nan  # its value if a kilobyte is 1,024 bytes

    @property
    def is_year(self) -> bool:
        return not self.dimension and self.text.isdecimal() and len(self.text) == 4 and 1000 <= self.value < 2200

    @property
    def kind(self) -> str:
        """What the quantity measures or counts. Only quantities of one kind can be compared."""
        return "year" if self.is_year else self.dimension or self.noun

    def equals(self, other: "Quantity") -> bool:
        if "label" in (self.dimension, other.dimension):
            # 09:30 is 9:30, and so is 09:30:00.
            return len({re.sub(r"(?<=:\d\d):00$", "", each.text.lstrip("0")) for each in (self, other)}) == 1
        return math.isclose(self.value, other.value) or math.isclose(self.binary, other.binary)

    def rounds(self, other: "Quantity") -> bool:
        """Return whether this quantity is the other one, rounded to fewer digits."""
        return abs(self.value - other.value) <= min(self.step / 2, abs(other.value) / 10)


@lru_cache(maxsize=64)  # each statement of a draft is held against the same long text
def normalise(text: str) -> str:
    """Return the text with one spelling for look-alike characters, and no invisible ones that could hide a figure."""
    text = _POWER.sub(lambda power: "^" + power.group(), text)
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").replace("º", "°")
    invisible = {ord(char): None for char in set(text) if unicodedata.category(char) == "Cf"}
    return text.translate(invisible) if invisible else text


def quantities(text: str) -> list[Quantity]:
    """Return the quantities in a normalised text, in order."""
    return [quantity for _, _, quantity in find_quantities(text)]


def find_quantities(text: str) -> list[tuple[int, int, Quantity]]:
    """Return each quantity with where it starts and ends, its unit included."""
    return [
        (match.start(), match.start() + len((each := _parse_quantity(match)).text), each)
        for match in _NUMBER.finditer(text)
    ]


def without_quantities(text: str) -> str:
    return _NUMBER.sub(" ; ", text)


def _parse_quantity(match: re.Match[str]) -> Quantity:
    text, digits = match.string, match["digits"] or ""
    if digits.count(".") > 1 or ":" in digits or len(digits) > 30 or len(digits.partition("^")[2]) > 2:
        return Quantity(digits, 0, math.nan, 0, dimension="label")
    value, step, precision = _parse_digits(match) if digits else _parse_words(match["words"])
    word, unit, end = unit_at(text, match.end())
    if match["currency"]:
        scale = {"m": 1e6, "b": 1e9}.get(word, 1)
        value, step, precision = value * scale, step * scale, precision * scale
        unit, end = measure_unit(find_unit_name(match["currency"].strip())), match.end() + (1 if scale > 1 else 0)
    marked = _BEFORE.search(text[max(0, match.start() - 32) : match.start()]) or _AFTER.match(text, end)
    marked = marked or _AFTER.match(text, match.end())
    bound: Bound = next((name for name in _BOUNDS if marked and marked.lastgroup == name), "exact")
    number = Quantity(match.group(), value, value, step, bound, written_step=step, precision=precision)
    number = replace(number, idiom=match.group().casefold() in _IDIOMS, in_words=not digits)
    if not unit:
        return replace(number, noun="" if word.casefold() in STOP_WORDS else stem(word.casefold()))
    return replace(
        number,
        text=text[match.start() : end],
        value=value * unit.size + unit.offset,
        step=step * unit.size,
        dimension=unit.dimension,
        unit=unit.name,
        binary=value * unit.binary_size + unit.offset,
    )


def _parse_digits(match: re.Match[str]) -> tuple[float, float, float]:
    """Return the value of a number in digits, and what its last significant and its last written digit are worth."""
    digits, _, power = match["digits"].replace(",", "").partition("^")
    scale = math.prod(_SCALES[word.casefold()] for word in re.findall(r"\w+", match["scales"] or ""))
    scale *= _SUFFIXES.get(match["suffix"] or "", 1)
    decimals = len(digits.partition(".")[2])
    step = 10.0**-decimals if decimals else 10.0 ** (len(digits) - len(digits.rstrip("0") or "0"))
    value = math.pow(float(digits), int(power)) if power and 0 < float(digits) <= 1000 else float(digits)
    return (-value if match["sign"] else value) * scale, step * scale, 10.0**-decimals * scale


def _parse_words(phrase: str) -> tuple[float, float, float]:
    total, group, step = 0.0, 0.0, 1.0
    for word in re.findall(r"\w+", phrase.casefold()):
        if word in _WORDS:
            group, step = group + _WORDS[word], 1.0
        elif word in _SCALES:
            group, step = (group or 1) * _SCALES[word], _SCALES[word]
            if step >= 1000:
                total, group = total + group, 0.0
    return total + group, step, step
