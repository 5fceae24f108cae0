"""A sentence as conflict detection sees it: what it is about, its words, and its figures."""

import re
from dataclasses import dataclass
from functools import cached_property

from domain.text import sentences, squeeze, stems
from tools.verify.dates import Date, split_dates
from tools.verify.names import fold, is_ordinary, name_runs
from tools.verify.quantities import Quantity, normalise, quantities, without_quantities
from tools.verify.rules import NEGATION

_LABEL = re.compile(r"((?:[^›\n]{1,150} › )?[^\n]{1,150}?): (?=\S)")
_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|does|do|did|can|cannot|could|will|would|may|must|should|became|won|took|made"
    r"|[a-z]{3,}ed)\b"
)
_INTRODUCTION = re.compile(
    r"(?:In|On|At|By|After|Before|During|Since|From|As|With|Born|According)\b[^,]{0,80}, (?:\d{4}, )?"
)
_ASIDE = re.compile(r"\s*\([^()]*\)")
_POINTER = re.compile(
    r"(?:it|its|he|his|she|her|they|their|this|these|that|those|such|there|if|when|otherwise)\b", re.I
)


@dataclass(frozen=True)
class Statement:
    text: str
    label: str = ""  # the title and heading of its source

    @cached_property
    def _dated(self) -> tuple[list[Date], str]:
        return split_dates(self.text)

    @property
    def dates(self) -> list[Date]:
        return self._dated[0]

    @cached_property
    def numbers(self) -> list[Quantity]:
        return [number for number in quantities(self._dated[1]) if not number.idiom]

    @cached_property
    def words(self) -> frozenset[str]:
        """Stems, without the figures."""
        return stems(without_quantities(self._dated[1]))

    @cached_property
    def names(self) -> frozenset[str]:
        return _names(without_quantities(self._dated[1]))

    @cached_property
    def label_names(self) -> frozenset[str]:
        return _names(self.label, label=True)

    @cached_property
    def negated(self) -> bool:
        return bool(NEGATION.search(self.text))

    @cached_property
    def opening(self) -> str:
        """What stands before the verb, without introduction or asides."""
        text = _ASIDE.sub("", _ASIDE.sub("", self.text))
        if introduction := _INTRODUCTION.match(text):
            text = text[introduction.end() :]
        verb = _VERB.search(text, 1)
        return " ".join((text[: verb.start()] if verb else text).split()[: 12 if verb else 4])

    @cached_property
    def subject(self) -> frozenset[str]:
        """The words of the name that it is about; none when it is about "it", "the film" or a concept."""
        opening = self.opening.partition(", ")[0]
        first = opening.partition(" ")[0]
        names = _names(opening)
        if names and is_ordinary(first) and name_runs(f"x {first}"):  # the Big of Big Sur
            names |= {fold(first)}
        return frozenset() if self.points_back else names | frozenset(re.findall(r"\d+", opening) if names else ())

    @property
    def points_back(self) -> bool:
        return bool(_POINTER.match(self.opening))


def _names(text: str, label: bool = False) -> frozenset[str]:
    return frozenset(fold(word) for run in name_runs(text, label) for word in run)


def split_label(text: str) -> tuple[str, str]:
    """A claim's text is "Title › Heading: quote", or a sentence alone."""
    text = squeeze(normalise(text))
    found = _LABEL.match(text)
    if found and ("›" in found[1] or len(found[1].split()) <= 12):
        return found[1], text[found.end() :]
    return "", text


def statements(text: str) -> list[Statement]:
    label, quote = split_label(text)
    return [Statement(sentence, label) for sentence in sentences(quote)]


def overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    """The share of all their words that both have."""
    return len(ours & theirs) / (len(ours | theirs) or 1)
