"""One vector for each file: the mean of those of its stretches, since an embedder reads only so far."""

import math
from collections.abc import Iterable

import numpy as np

from domain.protocols import Encoders
from domain.source import Document
from tools.wiki.index import FileIndex, Vector

_STRETCH = 900  # characters
_MOST_STRETCHES = 6
_BATCH = 64  # stretches between commits


def embed(index: FileIndex, encoders: Encoders, sources: Iterable[str], budget: float = math.inf) -> None:
    """Store the vectors of these files, in order, until about `budget` stretches have been embedded."""
    batch: dict[str, list[str]] = {}
    for source in sources:
        if budget <= 0:
            break
        if document := index.document(source):
            batch[source] = _sample_stretches(document)
            budget -= len(batch[source])
        if sum(map(len, batch.values())) >= _BATCH:
            _store(index, encoders, batch)
            batch = {}
    if batch:
        _store(index, encoders, batch)


def _sample_stretches(document: Document) -> list[str]:
    """Return a few stretches of the document to embed, spread evenly over it, each with the title in front."""
    text = " ".join(passage.text for passage in document.passages)
    count = min(_MOST_STRETCHES, max(1, round(len(text) / _STRETCH)))
    starts = (number * len(text) // count for number in range(count))
    return [f"{document.title}: {text[start : start + _STRETCH]}" for start in starts]


def _store(index: FileIndex, encoders: Encoders, batch: dict[str, list[str]]) -> None:
    rows = iter(encoders.embed([text for texts in batch.values() for text in texts]))
    sums: dict[str, Vector] = {source: np.sum([next(rows) for _ in texts], axis=0) for source, texts in batch.items()}
    index.put_vectors(encoders.embedder_name, {source: total / np.linalg.norm(total) for source, total in sums.items()})
