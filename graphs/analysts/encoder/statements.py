"""The sentences of a pool's best passages, and how likely each is to be something that the writer needs to know."""

import re

import numpy as np

from graphs.analysts.encoder.clauses import parts
from graphs.analysts.encoder.meaning import Floats, Meaning, deviations, floats, places, ranking, weighed
from graphs.analysts.encoder.merit import Merit
from graphs.analysts.encoder.phrases import is_vague
from graphs.analysts.encoder.quotes import label, length
from graphs.analysts.encoder.selection import statements_of

_UNASKED = -11.0  # the logit of a sentence that was not worth reranking
_PASSAGES, _PASSAGES_FOR_CONCERN = 55, 4
_MAX_SENTENCES = 260
_RERANKED = 8  # sentences for each concern
_MAX_PARTS = 30
# In log-odds. `python -m benchmarks.weights` fits them.
WEIGHTS = {
    "passage": 0.55,
    "passage's length": -0.4,  # the passage's score counts every sentence that it might hold
    "fit": 2.1,
    "sums up its passage": 1.2,
    "meets one part": 0.25,
    "place for a part": -0.27,
    "meets all alike": -3.4,
    "length": 0.33,
    "position": -0.3,
    "rule": 0.45,
    "hedge": -0.3,
    "history": -0.8,
    "illustration": -0.85,
    "unfinished": -0.6,
}
_CUES = {
    "rule": re.compile(r"(?i)\b(?:default|automatically|always|normally|usually|generally|recommend\w*)\b"),
    "history": re.compile(r"(?i)\b(?:previous|prior|earlier|future|releases?|historical\w*|compatib\w*)\b"),
    "hedge": re.compile(r"(?i)\b(?:might|may|would|could)\b"),
    "illustration": re.compile(r"(?i)\b(?:example|suppose|here|above|below(?! \w)|following|we|let's|in Table)\b"),
    "unfinished": re.compile(r"[^.!?)”\"。！？]$"),
}


class Statements:
    """Each array has one column for each of `all`; those by concern have one row for each of the pool's concerns."""

    def __init__(self, pool: Merit, meaning: Meaning) -> None:
        self._pool, self._meaning = pool, meaning
        passage_scores, passage_by_concern = pool.scores(), meaning.similarity(pool.concerns, pool.previews)
        hits = pool.hits
        shortlist = _shortlist(passage_scores, passage_by_concern)
        found = [(index, statement) for index in shortlist for statement in statements_of(hits[index])][:_MAX_SENTENCES]
        self._passages = np.array([index for index, _ in found], int)
        self.all = [statement for _, statement in found]
        self.sources = np.array([statement.hit.source for statement in self.all])
        self.texts = [statement.text for statement in self.all]
        self.fit = pool.fit(self.texts)
        self.passage_fit = pool.signs()["fit"][self._passages]
        self.passage_scores = passage_scores[self._passages]
        self.by_concern = meaning.similarity(pool.concerns, self.texts)
        self.in_context = (self.by_concern + passage_by_concern[:, self._passages]) / 2
        wanted = [part for concern in pool.concerns for part in _pointed_parts(concern)]
        self.by_part = meaning.similarity(wanted[:_MAX_PARTS] or [pool.gist], self.texts)
        self._standing_out = deviations(self.by_part)
        self.closest_part = self._standing_out.argmax(axis=0)
        self.likeness = meaning.similarity(self.texts, self.texts)
        self.answering = np.array([self._answering(row) for row in range(len(pool.concerns))])

    def scores(self) -> Floats:
        """Log-odds, less those of the best sentence."""
        return weighed(self.signs(), WEIGHTS)

    def signs(self) -> dict[str, Floats]:
        in_passages = self._meaning.similarity(self.texts, self._pool.previews)
        return {
            "passage": self.passage_scores,
            "passage's length": self._pool.signs()["length"][self._passages],
            "fit": self.fit,
            "sums up its passage": in_passages[np.arange(len(self.all)), self._passages],
            "meets one part": self._standing_out.max(axis=0),
            "place for a part": places(10 * self.by_part + self.passage_scores),
            "meets all alike": self.by_concern.mean(axis=0),
            "length": np.log(floats(min(length(text), 45) + 1 for text in self.texts)),
            "position": np.log1p(floats(statement.place.sentence for statement in self.all)),
            **{name: floats(bool(cue.search(text)) for text in self.texts) for name, cue in _CUES.items()},
        }

    def by_listed_item(self, concern: str) -> Floats:
        """A list of worries is close to no sentence as a whole, so each sentence counts by the closest of them."""
        items = _pointed_parts(concern)
        closest: Floats = self._meaning.similarity(items if len(items) > 2 else [], self.texts).max(axis=0, initial=0)
        return closest

    def _answering(self, row: int) -> Floats:
        logits = np.full(len(self.all), _UNASKED, np.float32)
        likely = ranking(self.in_context[row] + 0.03 * self.passage_scores)[:_RERANKED]
        texts = [f"{label(self.all[index].hit)}. {self.texts[index]}" for index in likely]
        logits[likely] = self._meaning.answering(self._pool.concerns[row], texts)
        return logits


def _pointed_parts(concern: str) -> list[str]:
    return [part for part in parts(concern) if not is_vague(part)]


def _shortlist(scores: Floats, by_concern: Floats) -> list[int]:
    """The best passages for the note, and for each concern, so that a minor one is not crowded out."""
    best = ranking(scores)
    special = [index for row in by_concern for index in ranking(scores + 20 * row)[:_PASSAGES_FOR_CONCERN]]
    return list(dict.fromkeys([*best[: _PASSAGES // 2], *special, *best[:_PASSAGES]]))
