"""How relevant a text is to a question, from 0 to 1: by meaning or by shared words."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from domain.settings import Settings
from domain.text import stems

Similarity = Callable[[Sequence[str], Sequence[str]], NDArray[np.float32]]
RELEVANT = 0.5
_ENOUGH_WORDS = 0.5  # share of a question's terms that a wholly relevant text would hold


def scale_cosine(cosine: float, settings: Settings) -> float:
    """Return a cosine as a relevance: 0 for unrelated text, and 1 for text that is plainly relevant."""
    span = max(settings.related_similarity - settings.unrelated_similarity, 1e-6)
    return min(1.0, max(0.0, (cosine - settings.unrelated_similarity) / span))


def measure_relevance(
    texts: Sequence[str], questions: Sequence[str], similarity: Similarity, settings: Settings
) -> NDArray[np.float32]:
    """Return the relevance of each text (rows) to each question (columns), by meaning or by shared words."""
    by_meaning = [[scale_cosine(cosine, settings) for cosine in row] for row in similarity(texts, questions).tolist()]
    by_words = [[_measure_shared_words(text, question) for question in questions] for text in texts]
    return np.maximum(by_meaning, by_words, dtype=np.float32).reshape(len(texts), len(questions))


def _measure_shared_words(text: str, question: str) -> float:
    """Return a relevance from 0 to 1 by the question's words that the text has. One word of several counts for none."""
    wanted = stems(question)
    shared = len(wanted & stems(text))
    if not wanted or shared < min(2, len(wanted)):
        return 0.0
    return min(1.0, shared / len(wanted) / _ENOUGH_WORDS)
