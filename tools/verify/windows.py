"""Cuts a statement into the things that it says, and a source into the stretches that might say them."""

import math
import re
from collections import Counter

from domain.text import sentences, squeeze, stems

MAX_SENTENCE = 500  # characters
MAX_WINDOW = 900  # about 200 tokens: small entailment models lose track in more
_JOINT = re.compile(r";\s+|,\s+(?:and|but|while|whereas)\s+(?=(?:the|it|its|they|their|he|she|a|an|[A-Z]\w*)\s)")


def split_clauses(statement: str) -> list[str]:
    """Return the statement's sentences, split further where two full clauses are joined."""
    found: list[str] = []
    for sentence in sentences(squeeze(statement)):
        parts = _JOINT.split(sentence)
        found += parts if all(len(part.split()) >= 4 for part in parts) and "," not in parts[0] else [sentence]
    return found


class Windows:
    """The sentences of one source, ranked by the rare words that they share with a statement."""

    def __init__(self, text: str) -> None:
        self.sentences: list[str] = [
            piece.strip()
            for block in re.split(r"\n(?![a-z])", text)
            for sentence in sentences(squeeze(block))
            for piece in re.findall(rf".{{1,{MAX_SENTENCE}}}(?:\s|$)|.{{{MAX_SENTENCE}}}", sentence)
        ]
        self._stems = [stems(sentence) for sentence in self.sentences]
        self._counts = Counter(word for found in self._stems for word in found)

    def closest(self, statement: str) -> str:
        return self.sentences[self._find_best(stems(statement))]

    def candidates(self, statement: str) -> list[list[str]]:
        """Return the groups of source sentences to try as a premise for the statement, the shortest first."""
        wanted = stems(statement)
        best = self._find_best(wanted)
        choices = [[best], self._select_covering(wanted), self._select_around(best)]
        distinct = dict.fromkeys(tuple(sorted(choice)) for choice in choices)
        return [[self.sentences[index] for index in choice] for choice in distinct]

    def _weigh_words(self, words: frozenset[str]) -> float:
        return sum(math.log(2 + len(self.sentences) / self._counts[word]) for word in sorted(words))

    def _find_best(self, wanted: frozenset[str]) -> int:
        return max(range(len(self.sentences)), key=lambda index: self._weigh_words(wanted & self._stems[index]))

    def _fits(self, chosen: list[int]) -> bool:
        return sum(len(self.sentences[index]) for index in chosen) <= MAX_WINDOW

    def _select_covering(self, wanted: frozenset[str]) -> list[int]:
        """Return the indexes of the few sentences that between them have most of the `wanted` words."""
        chosen = [self._find_best(wanted)]
        while len(chosen) < 4 and (wanted := wanted - self._stems[chosen[-1]]):
            index = self._find_best(wanted)
            if not wanted & self._stems[index] or not self._fits([*chosen, index]):
                break
            chosen.append(index)
        return chosen

    def _select_around(self, best: int) -> list[int]:
        chosen = [best]
        for index in (best - 1, best + 1, best - 2, best + 2):
            if 0 <= index < len(self.sentences) and self._fits([*chosen, index]):
                chosen.append(index)
        return chosen
