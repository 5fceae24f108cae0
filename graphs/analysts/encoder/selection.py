"""Filling a budget of words with the sentences that are worth most, as quotes that stand alone."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from domain.protocols import Library
from domain.source import Hit, Passage, is_bibliography
from graphs.analysts.encoder.meaning import Floats, ranking
from graphs.analysts.encoder.quotes import Place, Quote, length, points_away, sentences_of

_BREVITY = 0.8  # 1 would rank by worth for each word, and 0 by worth alone
_CONSIDERED = 30
_LONGEST = 120  # words to which a quote may grow by joining its neighbours

# Given the sentences taken so far: the share of its worth that each sentence keeps.
Discount = Callable[[list[int]], Floats]


class Statement(NamedTuple):
    hit: Hit
    place: Place
    text: str


def statements_of(hit: Hit) -> list[Statement]:
    """The sentences that say something. Code is quoted only with the sentence that introduces it."""
    passage = hit.passage
    found = enumerate([] if passage.kind == "code" or _is_citation(passage) else sentences_of(passage))
    return [
        Statement(hit, Place(passage.number, number), text)
        for number, text in found
        if length(text) > 2 and not text.endswith(("?", "？")) and not points_away(text)
    ]


def _is_citation(passage: Passage) -> bool:
    """The heading alone cannot tell: a manual may explain references under that name."""
    is_listed = any(map(is_bibliography, passage.headings[-1:]))
    return is_listed and (passage.kind == "item" or bool(re.search(r"\b(?:1[89]|20)\d\d\b", passage.text)))


class Selection:
    """Greedy: the next sentence is the one that adds most for the words that it costs, with its label and context."""

    def __init__(self, statements: Sequence[Statement], library: Library) -> None:
        self._statements, self._library = statements, library
        self._alone: dict[int, Quote] = {}
        self._in_source: defaultdict[str, list[int]] = defaultdict(list)
        for index, statement in enumerate(statements):
            self._in_source[statement.hit.source].append(index)
        self.quotes: dict[Quote, list[int]] = {}  # each with the sentences that it holds

    def fill(self, worth: Floats, budget: int, discount: Discount | None = None) -> None:
        while True:
            taken = [index for held in self.quotes.values() for index in held]
            remaining = worth * discount(taken) if discount else worth.copy()
            remaining[taken] = 0
            room = budget - sum(quote.cost for quote in self.quotes)
            likely = [index for index in ranking(remaining)[:_CONSIDERED] if remaining[index] > 0]
            if not (offers := [offer for index in likely if (offer := self._offer(index, remaining, room))]):
                return
            _, quote = max(offers, key=lambda offer: offer[0])
            self.quotes = {old: held for old, held in self.quotes.items() if not quote.covers(old)}
            self.quotes[quote] = self._held_by(quote)

    def _offer(self, index: int, worth: Floats, room: int) -> tuple[float, Quote] | None:
        if index not in self._alone:
            statement = self._statements[index]
            self._alone[index] = Quote.around(self._library.document(statement.hit.source), statement.place)
        alone = quote = self._alone[index]
        joined = [old for old in self.quotes if old.touches(alone)]
        for old in joined:
            quote = quote.joined(old)
        if quote.cost > _LONGEST and joined:
            if any(old.overlaps(alone) for old in joined):
                return None
            quote, joined = alone, []
        cost = max(1, quote.cost - sum(old.cost for old in joined))
        if cost > room or not quote.stands_alone:
            return None
        return float(np.sum(worth[self._held_by(quote)])) / cost**_BREVITY, quote

    def _held_by(self, quote: Quote) -> list[int]:
        return [i for i in self._in_source[quote.source] if quote.first <= self._statements[i].place <= quote.last]
