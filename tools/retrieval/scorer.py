"""How close texts are: by the encoders when they can be used, and otherwise by shared words on the same scale."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Self

import numpy as np
from numpy.typing import NDArray

from domain.errors import tolerate_missing_encoder
from domain.protocols import Encoders, Journal
from domain.settings import Settings
from domain.text import is_english, stems

Floats = NDArray[np.float32]
NOT_ENGLISH = (
    "The note does not look English, and the default encoders read only English, so passages are chosen by their "
    "words alone. For better pages, set SOURCEBOOK_EMBEDDER to a multilingual model, such as "
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2."
)


def best_first(scores: Floats) -> list[int]:
    """Return the scores' indexes, highest score first. Ties keep their order, so that a run can be repeated."""
    return [int(index) for index in np.argsort(-scores, kind="stable")]


def can_read(role: str, model: str, text: str) -> bool:
    """Return whether the encoder can read the text: the defaults only English, and any other every language."""
    return model != Settings.model_fields[role].default or is_english(text[:2000])


def can_embed(encoders: Encoders, text: str) -> bool:
    return can_read("embedder", encoders.embedder_name, text)


class Scorer:
    """Scores texts with the encoders. If one is missing, it warns and uses shared words; with no journal, it raises."""

    def __init__(
        self, encoders: Encoders, journal: Journal | None = None, embeds: bool = True, reranks: bool = True
    ) -> None:
        self._encoders, self._journal = encoders, journal
        self.embeds, self.reranks = embeds, reranks

    @classmethod
    def for_note(cls, note: str, encoders: Encoders, settings: Settings, journal: Journal) -> Self:
        if not (embeds := can_embed(encoders, note)):
            journal.warn(NOT_ENGLISH)
        return cls(encoders, journal, embeds, reranks=can_read("reranker", settings.reranker, note))

    def similarity(self, rows: Sequence[str], columns: Sequence[str]) -> Floats:
        """Return a similarity matrix: about 0.1 for unrelated texts, 0.4 for one subject, 0.8 for one statement."""
        if self.embeds and rows and columns:
            if self._journal:
                self._journal.check_cancelled()
            with self._tolerate_missing_encoder("passages are chosen by their words alone"):
                texts = {text: at for at, text in enumerate(dict.fromkeys([*rows, *columns]))}
                vectors = self._encoders.embed(list(texts))
                return vectors[[texts[text] for text in rows]] @ vectors[[texts[text] for text in columns]].T
            self.embeds = False
        left, right = [stems(text) for text in rows], [stems(text) for text in columns]
        shared = [[len(a & b) / max(len(a) * len(b), 1) ** 0.5 for b in right] for a in left]
        return np.sqrt(np.array(shared, np.float32)).reshape(len(rows), len(columns))

    def rerank(self, question: str, texts: Sequence[str]) -> Floats:
        """Return a logit for each text: -11 if it is unrelated, above zero if it probably answers the question."""
        if self.reranks:
            with self._tolerate_missing_encoder("shared words stand in for the reranker"):
                return np.array(self._encoders.rerank(question, texts), np.float32)
            self.reranks = False
        wanted = stems(question)
        return np.array([20 * len(wanted & stems(text)) / max(len(wanted), 1) - 11 for text in texts], np.float32)

    def _tolerate_missing_encoder(self, meanwhile: str) -> AbstractContextManager[None]:
        if not self._journal:
            return nullcontext()
        warn = self._journal.warn if self.embeds and self.reranks else None
        return tolerate_missing_encoder(warn, meanwhile)
