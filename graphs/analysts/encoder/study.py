"""The quotes that best serve an idea note, and which of its concerns each one meets."""

from collections.abc import Sequence

import numpy as np

from domain.protocols import Library
from graphs.analysts.encoder.grounding import is_addressed
from graphs.analysts.encoder.meaning import Floats, Meaning, ranking
from graphs.analysts.encoder.phrases import is_vague
from graphs.analysts.encoder.pool import Pool
from graphs.analysts.encoder.quotes import Pick, Quote
from graphs.analysts.encoder.statements import Statements

_OFF_TOPIC = 0.22  # a passage's similarity to the note
_SHARE_OF_BEST = 0.55  # of that similarity
_LONG_ODDS = -4.0  # against the best sentence
_SIMILAR, _REPEAT = 0.7, 0.88  # between sentences: the second adds less, and adds nothing
_BREVITY = 0.6  # 1 would rank by worth for each word, and 0 by worth alone
_CONSIDERED = 30
_LONGEST = 130  # words to which a quote may grow by joining its neighbours
_MEETS = 0.42  # similarity, raised or lowered by the reranker, from which a sentence meets a concern


def study(concerns: Sequence[str], library: Library, meaning: Meaning, budget: int) -> list[Pick]:
    """Best first, in about `budget` words. Nothing when the sources are about something else."""
    pool = Pool(concerns, library, meaning)
    if not pool.hits or not (statements := Statements(pool, library, meaning)).all:
        return []
    closeness = max(statements.passage_fit.max(), statements.in_context.max()) + 0.01 * statements.answering.max()
    best = [pool.previews[index] for index in ranking(pool.scores())[:10]]
    if not is_addressed(pool.gist, float(closeness), best, library, meaning):
        return []
    scores, meeting = statements.scores(), _meeting(statements, concerns)
    floor = max(_OFF_TOPIC, _SHARE_OF_BEST * statements.passage_fit.max())
    bears = (np.maximum(statements.fit, statements.passage_fit) >= floor) | (meeting.max(axis=0) >= _MEETS + 0.1)
    selection = _Selection(statements, library, np.exp(scores) * bears * (scores >= _LONG_ODDS))
    selection.fill(budget)
    picks = []
    for quote, members in selection.quotes.items():
        met = meeting[:, members].max(axis=1)
        met[0] -= 0.08 * (len(met) > 1 and met[1:].max() >= _MEETS)  # the opening names the subject, so all is near it
        relevance = _relevance(float(scores[members].max()), float(statements.passage_fit.max()))
        picks.append(Pick(quote, relevance, concerns[met.argmax()] if met.max() >= _MEETS else ""))
    return sorted(picks, key=lambda pick: -pick.relevance)


def _meeting(statements: Statements, concerns: Sequence[str]) -> Floats:
    """For each concern and sentence. One that names nothing, like "why?", is met by no sentence in particular."""
    meeting: Floats = statements.in_context + 0.015 * (statements.answering + 7)
    meeting[[is_vague(concern) for concern in concerns]] = 0
    return meeting


def _relevance(score: float, best_fit: float) -> float:
    """The best sentence is as relevant as the sources are close to the note; the others fall away from it."""
    top = float(np.interp(best_fit, [0.2, 0.35, 0.6], [0.3, 0.6, 1.0]))
    return round(top * (1 + 0.12 * score), 3)


class _Selection:
    """Greedy: the next sentence is the one that adds most for the words that it costs, with its label and context."""

    def __init__(self, statements: Statements, library: Library, worth: Floats) -> None:
        self._statements, self._library, self._worth = statements, library, worth
        self._alone: dict[int, Quote] = {}
        self.quotes: dict[Quote, list[int]] = {}  # each with the sentences that it holds

    def fill(self, budget: int) -> None:
        while offers := self._offers(budget - sum(quote.cost for quote in self.quotes)):
            _, quote = max(offers, key=lambda offer: offer[0])
            self.quotes = {old: held for old, held in self.quotes.items() if not quote.covers(old)}
            self.quotes[quote] = self._held_by(quote)

    def _offers(self, room: int) -> list[tuple[float, Quote]]:
        worth, offers = self._remaining_worth(), []
        for index in ranking(worth)[:_CONSIDERED]:
            if worth[index] <= 0 or not (quote := self._quote(index)).stands_alone:
                continue
            joined = [old for old in self.quotes if old.touches(quote)]
            for old in joined:
                quote = quote.joined(old)
            cost = max(1, quote.cost - sum(old.cost for old in joined))
            if cost <= room and (not joined or quote.cost <= _LONGEST):
                offers.append((float(worth[self._held_by(quote)].sum()) / cost**_BREVITY, quote))
        return offers

    def _remaining_worth(self) -> Floats:
        taken = [index for held in self.quotes.values() for index in held]
        nearest = self._statements.likeness[taken].max(axis=0, initial=0)
        worth: Floats = self._worth * np.exp(-6 * np.maximum(0, nearest - _SIMILAR)) * (nearest < _REPEAT)
        worth[taken] = 0
        return worth

    def _quote(self, index: int) -> Quote:
        if index not in self._alone:
            statement = self._statements.all[index]
            self._alone[index] = Quote.around(self._library.document(statement.hit.source), statement.place)
        return self._alone[index]

    def _held_by(self, quote: Quote) -> list[int]:
        source = quote.source
        return [
            index
            for index, statement in enumerate(self._statements.all)
            if statement.hit.source == source and quote.first <= statement.place <= quote.last
        ]
