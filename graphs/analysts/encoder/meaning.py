"""How close two texts are: by the encoders when they can be used, and otherwise by shared words on the same scale."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from domain.errors import EncoderError
from domain.protocols import Encoders, Journal
from domain.text import stems

Floats = NDArray[np.float32]


def floats(values: Iterable[float]) -> Floats:
    return np.fromiter(values, np.float32)


def ranking(scores: Floats) -> list[int]:
    """Indexes, highest score first; ties keep their order, so that a run can be repeated."""
    return [int(index) for index in np.argsort(-scores, kind="stable")]


def deviations(cosines: Floats) -> Floats:
    """In each row: by how many standard deviations each value is above the others."""
    above: Floats = cosines - cosines.mean(axis=1, keepdims=True)
    above /= np.maximum(cosines.std(axis=1, keepdims=True), 0.05)
    return above


def places(scores: Floats) -> Floats:
    """For each column, the logarithm of its best place in any row: 0 for a winner."""
    best: Floats = np.log1p(np.argsort(np.argsort(-scores, kind="stable")).min(axis=0), dtype=np.float32)
    return best


def weighed(signs: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    """The weighted sum of the signs, less the highest."""
    total: Floats = np.sum([weights[name] * signs[name] for name in weights if name in signs], axis=0)
    total -= total.max()
    return total


class Meaning:
    def __init__(self, encoders: Encoders, journal: Journal, embeds: bool = True, reranks: bool = True) -> None:
        self._encoders, self._journal = encoders, journal
        self.embeds, self.reranks = embeds, reranks
        self._has_warned = False
        self._vectors: dict[str, Floats] = {}
        self._logits: dict[tuple[str, str], float] = {}

    def similarity(self, rows: Sequence[str], columns: Sequence[str]) -> Floats:
        """About 0.1 for unrelated texts, 0.4 for one subject and 0.8 for one statement."""
        if not rows or not columns:
            return np.zeros((len(rows), len(columns)), np.float32)
        if self.embeds:
            try:
                return self._embed(rows) @ self._embed(columns).T
            except EncoderError as error:
                self.embeds = False
                self._warn(error)
        left, right = [stems(text) for text in rows], [stems(text) for text in columns]
        shared = [[len(a & b) / max(len(a) * len(b), 1) ** 0.5 for b in right] for a in left]
        return np.sqrt(np.array(shared, np.float32))

    def answering(self, question: str, texts: Sequence[str]) -> Floats:
        """A logit for each text: -11 when it is unrelated, above zero when it probably answers."""
        if self.reranks:
            try:
                return self._rerank(question, texts)
            except EncoderError as error:
                self.reranks = False
                self._warn(error)
        wanted = stems(question)
        share = np.array([len(wanted & stems(text)) / max(len(wanted), 1) for text in texts], np.float32)
        if self.embeds and texts:
            share = np.maximum(share, self.similarity([question], texts)[0])
        return 20 * share - 11

    def _embed(self, texts: Sequence[str]) -> Floats:
        if missing := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._journal.check_cancelled()
            self._vectors.update(zip(missing, self._encoders.embed(missing), strict=True))
        return np.stack([self._vectors[text] for text in texts])

    def _rerank(self, question: str, texts: Sequence[str]) -> Floats:
        if missing := [text for text in dict.fromkeys(texts) if (question, text) not in self._logits]:
            logits = self._encoders.rerank(question, missing)
            self._logits.update(((question, text), logit) for text, logit in zip(missing, logits, strict=True))
        return np.array([self._logits[question, text] for text in texts], np.float32)

    def _warn(self, error: EncoderError) -> None:
        if not self._has_warned:
            self._journal.warn(f"{error} Until then, passages are chosen by their words alone.")
            self._has_warned = True
