"""Encoders that never compute the same vector or score twice."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from domain.protocols import Encoders
from domain.text import digest
from tools.index.database import Database

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float32]

_SCHEMA = "create table if not exists outputs (key text unique, value blob);"
_MAX_ROWS = 300_000  # at most about 500 MB of vectors; the oldest go first


class CachedEncoders:
    """Encoders whose outputs are cached by model and text. Reranking scores are cached only given `reranker_name`."""

    def __init__(self, encoders: Encoders, folder: Path, reranker_name: str | None = None) -> None:
        self._encoders, self._reranker_name = encoders, reranker_name
        self._database = Database(folder / "encoded-1.sqlite", _SCHEMA)

    @property
    def embedder_name(self) -> str:
        return self._encoders.embedder_name

    def embed(self, texts: Sequence[str]) -> "Floats":
        if not texts:
            return self._encoders.embed(texts)
        return self._compute_cached(("embed", self.embedder_name), texts, self._encoders.embed)

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        if not texts or self._reranker_name is None:
            return self._encoders.rerank(query, texts)
        score = partial(self._encoders.rerank, query)
        return [float(row[0]) for row in self._compute_cached(("rerank", self._reranker_name, query), texts, score)]

    def entail(self, pairs: Sequence[tuple[str, str]]) -> "Floats":
        return self._encoders.entail(pairs)

    def _compute_cached(
        self, task: Sequence[str], texts: Sequence[str], compute: Callable[[list[str]], object]
    ) -> "Floats":
        """Return a row for each text from the cache, computing and storing those that are missing."""
        import numpy as np  # imported late: reading a document needs the index, but no vectors

        keys = [digest(*task, text, length=32) for text in texts]
        query = "select key, value from outputs where key in (select value from json_each(?))"
        with self._database.reading() as db:
            known = dict(db.execute(query, (json.dumps(keys),)))
        if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            rows = np.asarray(compute(list(missing.values())), np.float32)
            fresh = {key: row.tobytes() for key, row in zip(missing, rows, strict=True)}
            with self._database.writing() as db:
                db.executemany("insert or ignore into outputs values (?, ?)", fresh.items())
                db.execute("delete from outputs where rowid <= (select max(rowid) from outputs) - ?", (_MAX_ROWS,))
            known |= fresh
        return np.stack([np.frombuffer(known[key], np.float32) for key in keys])
