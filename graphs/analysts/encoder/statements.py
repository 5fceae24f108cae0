"""The sentences of a pool's best passages, and how likely each is to be something that the writer needs to know."""

import math
import re
from dataclasses import dataclass

import numpy as np

from domain.protocols import Library
from domain.source import Hit
from domain.text import stem, stems
from graphs.analysts.encoder.meaning import Floats, Meaning, floats, ranking, weighed
from graphs.analysts.encoder.phrases import content
from graphs.analysts.encoder.pool import Pool
from graphs.analysts.encoder.quotes import Place, label, length, points_away, sentences_of

UNASKED = -11.0  # the logit of a sentence that was not worth reranking
_PASSAGES, _PASSAGES_FOR_CONCERN = 55, 4
_MAX_SENTENCES = 260
_RERANKED = 8  # sentences for each concern
_WEIGHTS = {
    "passage": 0.65,
    "fit": 4.0,
    "meets one concern": 0.5,
    "meets all alike": -5.0,
    "answers": 0.03,
    "echoed elsewhere": 2.0,
    "note's words": 1.0,
    "length": 0.6,
    "rule": 0.7,
    "limit": 0.2,
    "reason": 0.3,
    "illustration": -1.2,
    "unfinished": -1.0,
}
_CUES = {
    "rule": re.compile(r"(?i)\b(?:default|automatically|always|normally|usually|generally|recommend\w*)\b"),
    "limit": re.compile(r"(?i)\b(?:not|cannot|never|no|without|only|must)\b"),
    "reason": re.compile(r"(?i)\b(?:because|since|so|therefore|thus|result)\b"),
    "illustration": re.compile(r"(?i)\b(?:example|suppose|here|above|below|following|we|let's)\b"),
    "unfinished": re.compile(r"[^.!?)”\"。！？]$"),
}


@dataclass(frozen=True)
class Statement:
    hit: Hit
    place: Place
    text: str


class Statements:
    """Each array has one column for each of `all`; those by concern have one row for each of the pool's concerns."""

    def __init__(self, pool: Pool, library: Library, meaning: Meaning) -> None:
        self._pool, self._library, self._meaning = pool, library, meaning
        passage_scores, passage_by_concern = pool.scores(), meaning.similarity(pool.concerns, pool.previews)
        hits = pool.hits
        found = [
            (index, Statement(hits[index], Place(hits[index].passage.number, number), text))
            for index in _shortlist(passage_scores, passage_by_concern)
            for number, text in enumerate(sentences_of(hits[index].passage))
            if not points_away(text)
        ][:_MAX_SENTENCES]
        self._passages = [index for index, _ in found]
        self.all = [statement for _, statement in found]
        self.texts = [statement.text for statement in self.all]
        self.fit = pool.fit(self.texts)
        self.passage_fit = pool.signs()["fit"][self._passages]
        self.passage_scores = passage_scores[self._passages]
        self.by_concern = meaning.similarity(pool.concerns, self.texts)
        self.in_context = (self.by_concern + passage_by_concern[:, self._passages]) / 2
        self.likeness = meaning.similarity(self.texts, self.texts)
        self.answering = np.array([self._answering(row) for row in range(len(pool.concerns))])

    def scores(self) -> Floats:
        """Log-odds, less those of the best sentence."""
        return weighed(self.signs(), _WEIGHTS)

    def signs(self) -> dict[str, Floats]:
        sources = np.array([statement.hit.source for statement in self.all])
        usual, spread = self.by_concern.mean(axis=1, keepdims=True), self.by_concern.std(axis=1, keepdims=True)
        return {
            "passage": self.passage_scores,
            "fit": self.fit,
            "meets one concern": ((self.by_concern - usual) / np.maximum(spread, 0.05)).max(axis=0),
            "meets all alike": self.by_concern.mean(axis=0),
            "answers": self.answering.max(axis=0),
            "echoed elsewhere": np.where(sources[:, None] == sources, 0, self.likeness).max(axis=1),
            "note's words": self._shared_words(),
            "length": np.log(floats(min(length(text), 45) + 1 for text in self.texts)),
            **{name: floats(bool(cue.search(text)) for text in self.texts) for name, cue in _CUES.items()},
        }

    def _answering(self, row: int) -> Floats:
        logits = np.full(len(self.all), UNASKED, np.float32)
        likely = ranking(self.in_context[row] + 0.03 * self.passage_scores)[:_RERANKED]
        texts = [f"{label(self.all[index].hit)}. {self.texts[index]}" for index in likely]
        logits[likely] = self._meaning.answering(self._pool.concerns[row], texts)
        return logits

    def _shared_words(self) -> Floats:
        """How much of the note's rarer vocabulary each sentence's passage has."""
        size = self._library.size()
        rarity = {stem(t): math.log(1 + size / (1 + self._library.mentions(t))) for t in content(self._pool.gist)[:80]}
        most = sum(sorted(rarity.values())[-8:]) or 1.0
        shares = {i: sum(rarity.get(s, 0) for s in stems(self._pool.previews[i])) / most for i in set(self._passages)}
        return floats(shares[index] for index in self._passages)


def _shortlist(scores: Floats, by_concern: Floats) -> list[int]:
    """The best passages for the note, and for each concern, so that a minor one is not crowded out."""
    best = ranking(scores)
    special = [index for row in by_concern for index in ranking(scores + 20 * row)[:_PASSAGES_FOR_CONCERN]]
    return list(dict.fromkeys([*best[: _PASSAGES // 2], *special, *best[:_PASSAGES]]))
