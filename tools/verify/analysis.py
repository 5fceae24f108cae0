"""A sentence as conflict detection sees it: what it is about, its words, and its figures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from domain.claim import Claim, Evidence
from domain.text import sentences, squeeze, stem, stems, terms
from tools.verify.dates import Date, split_dates
from tools.verify.distortions import NEGATION
from tools.verify.names import find_name_runs, fold
from tools.verify.quantities import Quantity, normalise, quantities, without_quantities

_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|does|do|did|can|cannot|could|will|would|may|must|should|became|began|won|took|made"
    r"|wrote|grew|built|held|gave|went|came|[a-z]{3,}ed|(?<=^You )[a-z]+)\b"
)
_LEAD_IN = re.compile(rf"((?:(?!{_VERB.pattern})[^:]){{1,150}}): (?=[A-Z])")  # as in "Field report: The kiln..."
_INTRODUCTION = re.compile(
    r"(?:In|On|At|By|After|Before|During|Since|From|As|With|According|Because"
    r"|Following|Despite|Contrary|(?:Born|Set|\w+ed) (?:in|on|at|by))\b"
    r"[^,]{0,80}, (?:[A-Z\d][^,]{0,12}, )?"
)
_APPOSITION = re.compile(r", | (?:or|also|who|which) ")
_CODE = re.compile(r"[|→{}]|=>|[;:]$|^(?:For example|Examples?)\b|\b(?:Section|Table|Chapter|Figure) \d")
_DEFINITION = re.compile(r"""(?:["“][^"”]+["”] ?|(?!The [a-z])(?:[A-Z\d]\S* ){1,6})(?:is|was|are|were) (?:an?|the) """)
_DESCRIPTION = re.compile(
    r"[Tt]he [a-z]+ [a-z]+s\b|[Tt]he [A-Z]\w+ [a-z]+ [a-z]+$"
)  # "the film tells", "the British pop group"
_PRESENT = re.compile(r"(?<= )[a-z]{3,}s\b")
_INSTANCE = re.compile(r"(?:(?:in|on|at|for|during|after) )?([a-z]+) #?(\d+(?:\.\d+)*)\b")
_NOT_NOUNS = frozenset({"around", "nearly", "almost", "roughly", "least", "since", "within"})
_ASIDE = re.compile(r"\s*\([^()]*\)")
_POINTER = re.compile(r"(?:it|its|he|his|she|her|they|their|this|these|that|those|such)\b", re.I)


@dataclass(frozen=True)
class Sentence:
    verbatim: str
    title: str = ""  # of its source
    heading: str = ""
    source: str = ""  # the document's id

    @cached_property
    def text(self) -> str:
        """The normalised sentence, without a lead-in that repeats its title, unless that has a figure or a negation."""
        says_more = any(map(str.isdigit, self.title)) or NEGATION.search(self.title)
        return squeeze(normalise(self.verbatim if says_more else self.verbatim.removeprefix(f"{self.title}: ")))

    @cached_property
    def label(self) -> str:
        return normalise(f"{self.title}\n{self.heading}").strip()

    @property
    def labelled(self) -> str:
        """The sentence with its title and heading in front, as a judge reads it."""
        return f"{' › '.join(self.label.splitlines())}: {self.text}" if self.label else self.text

    @property
    def in_context(self) -> str:
        """The sentence as the entailer reads it: with its title in front only if it opens with a word like "it"."""
        return f"{self.title}: {self.text}" if self.title and self.points_back else self.text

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
    def _prose(self) -> str:
        text = self._dated[1]
        for number in self.numbers:
            text = text.replace(number.text, " ; ", 1) if number.unit else text
        return without_quantities(text)

    @cached_property
    def words(self) -> frozenset[str]:
        """The stems of the sentence's words, without its figures and their units."""
        return stems(self._prose)

    @cached_property
    def context(self) -> frozenset[str]:
        """The stems of the sentence's words, plus those of its title if it opens with a word like "it"."""
        return self.words | stems(self.title) if self.points_back else self.words

    @cached_property
    def names(self) -> frozenset[str]:
        return _find_names(self._prose)

    @cached_property
    def label_names(self) -> frozenset[str]:
        return _find_names(self.label, label=True) | frozenset(re.findall(r"\d+", self.label))

    @cached_property
    def negated(self) -> bool:
        return bool(NEGATION.search(self.text))

    @cached_property
    def opening(self) -> str:
        """The words before the sentence's verb, without an introductory phrase or brackets."""
        text = _ASIDE.sub("", _ASIDE.sub("", self.text.removeprefix(f"{self.title}: ")))
        if introduction := _INTRODUCTION.match(text):
            text = text[introduction.end() :]
        verb = _VERB.search(text, 1) or _PRESENT.search(text)
        return " ".join((text[: verb.start()] if verb else text).split()[: 12 if verb else 4])

    @cached_property
    def subject(self) -> tuple[str, ...]:
        """The words of the name that the sentence is about. It is empty for "it", "the film" or a concept."""
        phrase = _APPOSITION.split(self.opening)[0]
        is_named = find_name_runs(re.split(" of an? ", phrase)[0]) or self.defines
        if self.points_back or _DESCRIPTION.match(phrase) or not is_named:
            return ()
        tokens = re.findall(r"[\w+#]+", phrase)
        named = (token for token in tokens if not token.islower() or not token.isalpha())
        return tuple(fold(token) for token in named if token not in ("The", "A", "An"))

    @cached_property
    def topic(self) -> frozenset[str]:
        return stems(without_quantities(self.opening))

    @cached_property
    def instances(self) -> dict[str, str]:
        """The numbered thing that opens the sentence, if any: "in trial 4" gives {"trial": "4"}."""
        found = _INSTANCE.match(self._dated[1].casefold())
        return {found[1]: found[2]} if found and terms(found[1]) and found[1] not in _NOT_NOUNS else {}

    @cached_property
    def identifiers(self) -> frozenset[str]:
        """The names of settings, commands and functions in the label."""
        return frozenset(re.findall(r"\w+_\w+|\b[a-z]+[A-Z]\w+|\b[A-Z]{2,}(?: [A-Z]{2,})+|--[\w-]+", self.label))

    def speaks_of(self, other: "Sentence") -> bool:
        """Return whether this sentence mentions the other's subject, and whatever the other compares that with.

        The title may complete a subject, as "heat pump" does "a ground-source system", but not replace it.
        """
        first_words = (terms(part)[:1] for part in (other.opening, *other.text.split(" than ")[1:2]))
        needed = {stem(word) for found in first_words for word in found if not word.isdigit()}
        own = stems(self.text)
        titled = own | stems(self.title)
        return needed <= (titled if self.leans_on_label else own) and 2 * len(other.topic & titled) >= len(other.topic)

    @property
    def leans_on_label(self) -> bool:
        is_described = self.opening.casefold().startswith("the ") and not self.subject
        return self.points_back or is_described or not self.topic

    @property
    def defines(self) -> bool:
        """Whether the sentence defines a name, as in "Frozen is a film", where even an ordinary word is a name."""
        return bool(_DEFINITION.match(_ASIDE.sub("", self.text)))

    @property
    def introduces(self) -> bool:
        """Whether the sentence says what its subject is ("… is a …"), whether or not that subject is a name."""
        return not self.points_back and bool(re.search(r" (?:is|was|are|were) (?:an?|the) ", self.text))

    @cached_property
    def is_prose(self) -> bool:
        """Whether the sentence is prose, and not code, a table row, a cross-reference or the lead-in to a list."""
        return "\n" not in self.verbatim and not _CODE.search(self.text)

    @property
    def is_whole(self) -> bool:
        """Whether this is a full sentence, and not a caption or a list item that means little alone."""
        return not self.title or self.text.rstrip("\"'”)]").endswith((".", "!"))

    @cached_property
    def points_back(self) -> bool:
        return bool(_POINTER.match(self.opening)) or self.opening.endswith((" he", " she", " it", " they"))


def _find_names(text: str, label: bool = False) -> frozenset[str]:
    return frozenset(fold(word) for run in find_name_runs(text, label) for word in run)


def analyse_sentences(text: str, title: str = "", heading: str = "", source: str = "") -> list[Sentence]:
    """Split a text into its sentences. A passage of several lines is code, and stays whole."""
    parts = [part.strip() for part in text.split("\n\n")] if title else [squeeze(text)]
    found = [each for part in parts for each in ([part] if "\n" in part else sentences(part))]
    if title or not found:
        return [Sentence(each, title, heading, source) for each in found]
    # With no title, a later "it" most likely means what a lead-in, or else the first sentence, is about.
    first = Sentence(found[0], lead[1] if (lead := _LEAD_IN.match(found[0])) else "", source=source)
    return [first, *(Sentence(later, first.title or first.opening, source=source) for later in found[1:])]


def quoted(evidence: Evidence) -> Sequence[Sentence]:
    return _analyse_once(evidence.quote, evidence.title or evidence.origin, evidence.heading, evidence.source)


def stated(claim: Claim) -> Sequence[Sentence]:
    """Return a claim's sentences: the writer's wording, or else the quote that is printed."""
    first = claim.evidence[0]
    return _analyse_once(claim.statement, first.title or first.origin, first.heading, first.source)


_analyse_once = lru_cache(maxsize=2048)(analyse_sentences)  # a run compares each with every other


def find_shared_words(a: Sentence, b: Sentence) -> frozenset[str]:
    """Return the stems that both sentences have. An opening "it" is taken to mean the other's subject."""
    stood_for = (one.topic & one.words for one, other in ((a, b), (b, a)) if one.subject and other.points_back)
    return (a.context & b.context).union(*stood_for)


def closeness(a: Sentence, b: Sentence) -> float:
    """Return the share of the shorter sentence's words that the other has too."""
    return len(find_shared_words(a, b)) / max(1, min(len(a.context), len(b.context)))
