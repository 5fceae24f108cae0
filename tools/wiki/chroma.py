"""A Chroma server ranks by meaning, if one is named. It only mirrors the index's vectors, so it may start empty."""

from collections.abc import Collection as Many
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock

from domain.errors import OutageError
from domain.extras import describe_missing
from domain.text import digest
from tools.telemetry import disable_telemetry
from tools.wiki.index import FileIndex, Vector

if TYPE_CHECKING:
    from chromadb.api import ClientAPI
    from chromadb.api.models.Collection import Collection

_BATCH = 2_000  # Chroma refuses more than 5,461 at once
_SERVER_SECONDS = 5


class Chroma:
    def __init__(self, index: FileIndex, folder: Path, embedder: str, url: str) -> None:
        self._index, self._embedder, self._url = index, embedder, url.rstrip("/")
        self._name = f"sourcebook-{digest(str(folder), length=10)}-{digest(embedder, length=10)}"
        self._lock = FileLock(folder / "chroma.lock")

    def rank(self, query: Vector, candidates: Many[str], others: int) -> dict[str, float]:
        """Return the query's cosine with each candidate that has a vector, and with the `others` nearest files."""
        with self._client() as client:
            collection = self._mirror(client)
            return _find_nearest(collection, query, others) | (
                _compute_cosines(collection, query, candidates) if candidates else {}
            )

    def rebuild(self) -> None:
        with self._client() as client:
            client.get_or_create_collection(self._name, embedding_function=None)
            client.delete_collection(self._name)
            self._mirror(client)

    def _mirror(self, client: "ClientAPI") -> "Collection":
        collection = client.get_or_create_collection(
            self._name, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
        )
        if (collection.metadata or {}).get("edition") == (edition := self._index.edition()):
            return collection
        wanted, held = set(self._index.embedded(self._embedder)), set(collection.get(include=[])["ids"])
        for batch in _split_batches(held - wanted):
            collection.delete(ids=batch)
        for batch in _split_batches(wanted - held):
            if vectors := self._index.vectors(self._embedder, batch):
                collection.upsert(ids=list(vectors), embeddings=np.stack(list(vectors.values())))
        collection.modify(metadata={"edition": edition})
        return collection

    @contextmanager
    def _client(self) -> Iterator["ClientAPI"]:
        import httpx

        if not find_spec("chromadb"):
            raise OutageError(f"SOURCEBOOK_CHROMA_URL needs {describe_missing('chroma')}.")
        disable_telemetry()
        try:
            import chromadb.errors
        except UnicodeDecodeError as error:  # importing Chroma reads .env, whatever we say
            raise OutageError("Chroma cannot read the .env in this folder. Save that file as UTF-8.") from error
        settings = chromadb.config.Settings(anonymized_telemetry=False, _env_file=None)
        try:
            # Chroma's client has no timeout, so a silent server is found out first.
            httpx.get(f"{self._url}/api/v2/heartbeat", timeout=_SERVER_SECONDS).raise_for_status()
            with self._lock, closing(chromadb.HttpClient(self._url, settings=settings)) as client:  # type: ignore[type-var]
                yield client
        except (chromadb.errors.ChromaError, httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
            cause = type(error).__name__  # a message may repeat a password in the address
            raise OutageError(
                f"Chroma cannot be used ({cause}). Check SOURCEBOOK_CHROMA_URL and that server."
            ) from error


def _find_nearest(collection: "Collection", query: Vector, count: int) -> dict[str, float]:
    found = collection.query(query_embeddings=query[np.newaxis], n_results=count, include=["distances"])
    return {
        source: 1 - distance for source, distance in zip(found["ids"][0], (found["distances"] or [[]])[0], strict=True)
    }


def _compute_cosines(collection: "Collection", query: Vector, sources: Many[str]) -> dict[str, float]:
    """Return each source's exact cosine with the query, from its stored vector. An approximate search can miss one."""
    found = collection.get(ids=list(sources), include=["embeddings"])
    vectors = zip(found["ids"], np.asarray(found["embeddings"]), strict=True)
    return {source: float(vector @ query) for source, vector in vectors}


def _split_batches(sources: set[str]) -> Iterator[list[str]]:
    ordered = sorted(sources)
    return (ordered[start : start + _BATCH] for start in range(0, len(ordered), _BATCH))
