"""The sentences of a pool's best passages, and how likely each is to be something that the writer needs to know."""

import math
import re
from collections import Counter

import numpy as np

from domain.text import stem, stems
from graphs.analysts.encoder.clauses import parts
from graphs.analysts.encoder.meaning import Floats, Meaning, deviations, floats, ranking, weighed
from graphs.analysts.encoder.phrases import content, is_vague
from graphs.analysts.encoder.pool import Pool
from graphs.analysts.encoder.quotes import label, length
from graphs.analysts.encoder.selection import statements_of

_UNASKED = -11.0  # the logit of a sentence that was not worth reranking
_PASSAGES, _PASSAGES_FOR_CONCERN = 55, 4
_MAX_SENTENCES = 260
_RERANKED = 8  # sentences for each concern
_MAX_PARTS = 30
_WEIGHTS = {
    "passage": 0.55,
    "passage's length": -0.3,  # the passage's score counts every sentence that it might hold
    "best of its passage": 2.3,
    "label's fit": 2.3,
    "fit": 0.8,
    "meets one part": 0.4,
    "meets all alike": -1.5,
    "echoed elsewhere": 1.3,
    "note's words": 0.08,
    "length": 0.6,
    "position": -0.3,
    "rule": 0.6,
    "reason": 0.2,
    "hedge": -0.4,
    "illustration": -1.0,
    "unfinished": -1.1,
}
_CUES = {
    "rule": re.compile(r"(?i)\b(?:default|automatically|always|normally|usually|generally|recommend\w*)\b"),
    "reason": re.compile(r"(?i)\b(?:because|since|so|therefore|thus|result)\b"),
    "hedge": re.compile(r"(?i)\b(?:might|may|would|could)\b"),
    "illustration": re.compile(r"(?i)\b(?:example|suppose|here|above|below(?! \w)|following|we|let's|in Table)\b"),
    "unfinished": re.compile(r"[^.!?)”\"。！？]$"),
}


class Statements:
    """Each array has one column for each of `all`; those by concern have one row for each of the pool's concerns."""

    def __init__(self, pool: Pool, meaning: Meaning) -> None:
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
        self.by_part = self._standing_out()
        self.likeness = meaning.similarity(self.texts, self.texts)
        self.answering = np.array([self._answering(row) for row in range(len(pool.concerns))])

    def scores(self) -> Floats:
        """Log-odds, less those of the best sentence."""
        return weighed(self.signs(), _WEIGHTS)

    def signs(self) -> dict[str, Floats]:
        return {
            "passage": self.passage_scores,
            "passage's length": self._pool.signs()["length"][self._passages],
            "best of its passage": floats(self.fit[self._passages == index].max() for index in self._passages),
            "label's fit": self._pool.fit([label(statement.hit) for statement in self.all]),
            "fit": self.fit,
            "meets one part": self.by_part.max(axis=0),
            "meets all alike": self.by_concern.mean(axis=0),
            "echoed elsewhere": np.where(self.sources[:, None] == self.sources, 0, self.likeness).max(axis=1),
            "note's words": self._shared_words(),
            "length": np.log(floats(min(length(text), 45) + 1 for text in self.texts)),
            "position": np.log1p(floats(statement.place.sentence for statement in self.all)),
            **{name: floats(bool(cue.search(text)) for text in self.texts) for name, cue in _CUES.items()},
        }

    def _answering(self, row: int) -> Floats:
        logits = np.full(len(self.all), _UNASKED, np.float32)
        likely = ranking(self.in_context[row] + 0.03 * self.passage_scores)[:_RERANKED]
        texts = [f"{label(self.all[index].hit)}. {self.texts[index]}" for index in likely]
        logits[likely] = self._meaning.answering(self._pool.concerns[row], texts)
        return logits

    def _standing_out(self) -> Floats:
        """For each part of a concern: by how many deviations each sentence is closer to it than the others are."""
        wanted = [part for concern in self._pool.concerns for part in parts(concern) if not is_vague(part)]
        return deviations(self._meaning.similarity(wanted[:_MAX_PARTS] or [self._pool.gist], self.texts))

    def _shared_words(self) -> Floats:
        """The note's words in each sentence, counting for more those that few of the other sentences have."""
        wanted = frozenset(map(stem, content(self._pool.gist)))
        shared = [wanted & stems(text) for text in self.texts]
        holders = Counter(word for own in shared for word in own)
        return floats(min(15, sum(math.log(len(shared) / holders[word]) for word in own)) for own in shared)


def _shortlist(scores: Floats, by_concern: Floats) -> list[int]:
    """The best passages for the note, and for each concern, so that a minor one is not crowded out."""
    best = ranking(scores)
    special = [index for row in by_concern for index in ranking(scores + 20 * row)[:_PASSAGES_FOR_CONCERN]]
    return list(dict.fromkeys([*best[: _PASSAGES // 2], *special, *best[:_PASSAGES]]))
