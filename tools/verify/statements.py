"""A sentence as conflict detection sees it: what it is about, its words, and its figures."""

import re
from dataclasses import dataclass
from functools import cached_property

from domain.text import sentences, squeeze, stem, stems, terms
from tools.verify.dates import Date, split_dates
from tools.verify.distortions import NEGATION
from tools.verify.names import fold, name_runs
from tools.verify.quantities import Quantity, normalise, quantities, without_quantities
from tools.verify.units import spelling

_LABEL = re.compile(r"((?:[^›\n]{1,150} › )?[^\n]{1,150}?): (?=\S)")
_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|does|do|did|can|cannot|could|will|would|may|must|should|became|won|took|made"
    r"|[a-z]{3,}ed)\b"
)
_INTRODUCTION = re.compile(
    r"(?:In|On|At|By|After|Before|During|Since|From|As|With|According|(?:Born|Set|\w+ed) (?:in|on|at|by))\b"
    r"[^,]{0,80}, (?:[A-Z\d][^,]{0,12}, )?"
)
_APPOSITION = re.compile(r", | (?:or|also|who|which) ")
_CODE = re.compile(r"[|→{}]|=>|[;:]$|^(?:For example|Examples?)\b")
_DEFINITION = re.compile(r"""(?:["“][^"”]+["”] ?|(?!The [a-z])(?:[A-Z\d]\S* ){1,6})(?:is|was|are|were) (?:an?|the) """)
_DESCRIPTION = re.compile(
    r"[Tt]he [a-z]+ [a-z]+s\b|[Tt]he [A-Z]\w+ [a-z]+ [a-z]+$"
)  # "the film tells", "the British pop group"
_PRESENT = re.compile(r"(?<= )[a-z]{3,}s\b")
_INSTANCE = re.compile(r"(?:(?:in|on|at|for|during|after) )?([a-z]+) #?(\d+(?:\.\d+)*)\b")
_NOT_NOUNS = frozenset({"around", "nearly", "almost", "roughly", "least", "since", "within"})
_ASIDE = re.compile(r"\s*\([^()]*\)")
_POINTER = re.compile(r"(?:it|its|he|his|she|her|they|their|this|these|that|those|such|there)\b", re.I)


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
        """Stems, without the figures and their units."""
        return frozenset(stem(word) for word in terms(without_quantities(self._dated[1])) if not spelling(word))

    @cached_property
    def context(self) -> frozenset[str]:
        """Its words, with the title standing in for an opening "it"."""
        return self.words | stems(self.label.partition(" › ")[0]) if self.points_back else self.words

    @cached_property
    def names(self) -> frozenset[str]:
        return _names(without_quantities(self._dated[1]))

    @cached_property
    def label_names(self) -> frozenset[str]:
        return _names(self.label, label=True) | frozenset(re.findall(r"\d+", self.label))

    @cached_property
    def negated(self) -> bool:
        return bool(NEGATION.search(self.text))

    @cached_property
    def opening(self) -> str:
        """What stands before the verb, without introduction or asides."""
        text = _ASIDE.sub("", _ASIDE.sub("", self.text))
        if introduction := _INTRODUCTION.match(text):
            text = text[introduction.end() :]
        verb = _VERB.search(text, 1) or _PRESENT.search(text)
        return " ".join((text[: verb.start()] if verb else text).split()[: 12 if verb else 4])

    @cached_property
    def subject(self) -> tuple[str, ...]:
        """The words of the name that it is about; none when it is about "it", "the film" or a concept."""
        phrase = _APPOSITION.split(self.opening)[0]
        if self.points_back or _DESCRIPTION.match(phrase) or not (name_runs(phrase) or self.defines):
            return ()
        tokens = re.findall(r"[\w+#]+", phrase)
        named = (token for token in tokens if not token.islower() or not token.isalpha())
        return tuple(fold(token) for token in named if token not in ("The", "A", "An"))

    @cached_property
    def topic(self) -> frozenset[str]:
        return stems(without_quantities(self.opening))

    @cached_property
    def instances(self) -> dict[str, str]:
        """A numbered thing at its start, as in "in trial 4" or "version 2"."""
        found = _INSTANCE.match(self._dated[1].casefold())
        return {found[1]: found[2]} if found and terms(found[1]) and found[1] not in _NOT_NOUNS else {}

    @cached_property
    def identifiers(self) -> frozenset[str]:
        """The names of settings, commands and functions in the label."""
        return frozenset(re.findall(r"\w+_\w+|\b[a-z]+[A-Z]\w+|\b[A-Z]{2,}(?: [A-Z]{2,})+|--[\w-]+", self.label))

    @property
    def leans_on_label(self) -> bool:
        return self.points_back or self.opening.casefold().startswith("the ") or not self.topic

    @property
    def defines(self) -> bool:
        """As in "Frozen is a film", where even an ordinary word is a name."""
        return bool(_DEFINITION.match(_ASIDE.sub("", self.text)))

    @property
    def introduces(self) -> bool:
        """Like `defines`, for a subject of any shape."""
        return not self.points_back and bool(re.search(r" (?:is|was|are|were) (?:an?|the) ", self.text))

    @property
    def is_prose(self) -> bool:
        """Code, table rows and the sentences that introduce them state nothing by themselves."""
        return not _CODE.search(self.text)

    @property
    def points_back(self) -> bool:
        return bool(_POINTER.match(self.opening)) or self.opening.endswith((" he", " she", " it", " they"))


def _names(text: str, label: bool = False) -> frozenset[str]:
    return frozenset(fold(word) for run in name_runs(text, label) for word in run if not spelling(word))


def split_label(text: str) -> tuple[str, str]:
    """A claim's text is "Title › Heading: quote", or a sentence alone."""
    text = squeeze(normalise(text))
    found = _LABEL.match(text)
    if found and ("›" in found[1] or len(found[1].split()) <= 12):
        return found[1], text[found.end() :]
    return "", text


def statements(text: str) -> list[Statement]:
    label, quote = split_label(text)
    found = [Statement(sentence, label) for sentence in sentences(quote)]
    if label or not found:
        return found
    # A later "it" most likely means what the first sentence is about.
    return [found[0], *(Statement(later.text, found[0].opening) for later in found[1:])]


def overlap(ours: frozenset[str], theirs: frozenset[str]) -> float:
    """The share of all their words that both have."""
    return len(ours & theirs) / (len(ours | theirs) or 1)
