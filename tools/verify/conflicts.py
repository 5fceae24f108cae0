"""Finds statements that may conflict, and those that say the same. Cheap gates come before any model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from domain.errors import EncoderError
from domain.protocols import Encoders, Judge
from domain.settings.encoders import EncoderSettings
from domain.text import stems
from tools.verify.beliefs import rebuttal
from tools.verify.figures import clashes, differing_figure, same_figures
from tools.verify.statements import Statement, overlap, statements
from tools.verify.subjects import introduce_different_things, mentions_subject, same_subject

CLOSE = 0.5  # overlap from which two sentences out of many are worth a model's time
ECHO, CERTAIN = 0.05, 0.995  # probabilities of contradiction
SAME_FACT = 0.8  # probability of entailment
CONTRADICTION = "the statements contradict each other"
MAX_RIVALS = 3  # sentences that one sentence is weighed against


class Pair(NamedTuple):
    new: int
    old: int
    a: Statement
    b: Statement


class ConflictDetector:
    """Without the entailer, only sentences that differ in nothing but a figure or a negation are found."""

    def __init__(self, encoders: Encoders, settings: EncoderSettings, judge: Judge | None = None) -> None:
        self._encoders = encoders
        self._threshold = settings.contradiction_threshold
        self._judge = judge

    def compare(self, a: str, b: str) -> str | None:
        """Why the two may conflict, if they may."""
        first, second = statements(a), statements(b)
        if first and second and introduce_different_things(first[0], second[0]):
            # Then "it" and "the band" mean another thing in each, and only a sentence with a name can clash.
            first, second = ([each for each in text if each.subject] for text in (first, second))
        pairs = [pair for pair in product(first, second) if same_subject(*pair) or mentions_subject(*pair)]
        pairs.sort(key=lambda pair: -overlap(pair[0].words, pair[1].words))
        reasons = (self._conflict(ours, theirs) for ours, theirs in pairs[:MAX_RIVALS])
        reason = next(filter(None, reasons), None)
        return reason if reason and self._upheld(a, b) else None

    def find(self, new: Sequence[str], old: Sequence[str]) -> list[tuple[int, int, str]]:
        """Among thousands of pairs a small error rate is many alarms, so only near restatements are compared."""
        found: dict[tuple[int, int], str] = {}
        for i, j, a, b in _close_pairs(new, old):
            if (i, j) not in found and _rivals(a, b) and (reason := self._conflict(a, b, strict=True)):
                found[i, j] = reason
        return [(i, j, reason) for (i, j), reason in found.items() if self._upheld(new[i], old[j])]

    def agreeing(self, new: Sequence[str], old: Sequence[str]) -> list[tuple[int, int]]:
        """Pairs in which each text says all that the other does, sentence by sentence."""
        matched: dict[tuple[int, int], set[Statement]] = defaultdict(set)
        for i, j, a, b in _close_pairs(new, old, identical=True):
            if self._equivalent(a, b):
                matched[i, j] |= {a, b}
        return [(i, j) for (i, j), found in matched.items() if found == {*statements(new[i]), *statements(old[j])}]

    def against(self, assertions: Sequence[str], quotes: Sequence[str]) -> list[tuple[int, int, str]]:
        """For each assertion of a note, the quote that speaks most plainly against it, if any does."""
        found = [(j, sentence) for j, quote in enumerate(quotes) for sentence in statements(quote)]
        conflicts = {i: (j, reason) for i, j, reason in self.find(assertions, quotes)}
        for i, assertion in enumerate(assertions):
            if i not in conflicts and (hit := self._rebuttal(assertion, [sentence for _, sentence in found])):
                j = found[hit[0]][0]
                if self._upheld(assertion, quotes[j]):
                    conflicts[i] = (j, hit[1])
        return [(i, j, reason) for i, (j, reason) in sorted(conflicts.items())]

    def _rebuttal(self, assertion: str, found: Sequence[Statement]) -> tuple[int, str] | None:
        try:
            return rebuttal(assertion, found, self._encoders, self._threshold)
        except EncoderError:
            return None

    def _conflict(self, a: Statement, b: Statement, strict: bool = False) -> str | None:
        if a.text == b.text or (strict and len(clashes(a, b)) > 1):
            return None
        if _denies_something_else(a, b) or _denies_something_else(b, a):
            return None
        figure = differing_figure(a, b)
        if a.words == b.words and a.negated == b.negated and (clashes(a, b) or (a.numbers and same_figures(a, b))):
            return figure
        short, long = sorted((a.text, b.text), key=len)
        try:
            forward, backward = self._encoders.entail([(long, short), (short, long)])[:, 2]
        except EncoderError:
            return "one denies what the other says" if a.words == b.words and a.negated != b.negated else None
        if min(forward, backward) >= (0.5 if figure else self._threshold):
            return figure or CONTRADICTION
        # A contradiction holds both ways, but the shorter sentence is often too thin a premise to show it.
        one_way = not strict and forward >= self._threshold and (backward >= ECHO or forward >= CERTAIN)
        return (figure or CONTRADICTION) if one_way else None

    def _equivalent(self, a: Statement, b: Statement) -> bool:
        if a.text == b.text:
            return True
        if a.negated != b.negated or not same_figures(a, b):
            return False
        if not a.names ^ b.names <= a.label_names | b.label_names:
            return False
        try:
            return bool(self._encoders.entail([(a.text, b.text), (b.text, a.text)])[:, 0].min() >= SAME_FACT)
        except EncoderError:
            return False

    def _upheld(self, a: str, b: str) -> bool:
        return self._judge is None or self._judge.contradicts(a, b) is not False


def _close_pairs(new: Sequence[str], old: Sequence[str], identical: bool = False) -> Iterator[Pair]:
    """For each new sentence, the few old ones about the same subject that share most of its words."""
    held = [(j, sentence) for j, text in enumerate(old) for sentence in statements(text)]
    for i, text in enumerate(new):
        for a in statements(text):
            close = [
                (closeness, Pair(i, j, a, b))
                for j, b in held
                if (identical or text != old[j]) and (closeness := _closeness(a, b)) >= CLOSE and same_subject(a, b)
            ]
            close.sort(key=lambda scored: -scored[0])
            yield from (pair for rank, (_, pair) in enumerate(close) if rank < MAX_RIVALS or pair.b.text == a.text)


def _denies_something_else(denial: Statement, other: Statement) -> bool:
    """The entailer takes any "not" for a contradiction, but "not in Rome" agrees with "in Paris"."""
    if not denial.negated or other.negated:
        return False
    subject = frozenset(denial.subject)
    denied = denial.words - stems(" ".join(subject))
    return not denial.names - subject <= other.names or 2 * len(denied & other.words) < len(denied)


def _closeness(a: Statement, b: Statement) -> float:
    """The share of their words that they have in common; a sentence contained in the other is close enough."""
    shared = len(a.context & b.context)
    if shared < 2:
        return float(bool(shared) and a.context == b.context)
    return max(2 * shared / (len(a.context) + len(b.context)), CLOSE * shared / min(len(a.context), len(b.context)))


def _rivals(a: Statement, b: Statement) -> bool:
    """Whether they answer the same question, rather than being parallel sentences about two cases."""
    if not (a.is_prose and b.is_prose):
        return False
    if a.names - b.names and b.names - a.names:
        # "Designed by Lind" against "by Price", but not two lines of a reference that differ in a keyword.
        same_rest = a.words - stems(" ".join(a.names)) == b.words - stems(" ".join(b.names))
        return same_rest and a.label != b.label and not clashes(a, b)
    ours, theirs = len(a.words - b.words), len(b.words - a.words)
    return max(ours, theirs) <= 1 if a.label and a.label == b.label else min(ours, theirs) <= 2
