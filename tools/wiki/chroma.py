"""ChromaDB ranks by meaning. It only mirrors the index's vectors, so its folder can be thrown away at any doubt."""

import shutil
from collections.abc import Collection as Many
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock

from domain.errors import OutageError
from domain.text import digest
from tools.telemetry import disable_telemetry
from tools.wiki.index import FileIndex, Vector

if TYPE_CHECKING:
    from chromadb.api import ClientAPI
    from chromadb.api.models.Collection import Collection
    from chromadb.config import Settings as ChromaSettings

_BATCH = 2_000  # Chroma refuses more than 5,461 at once
_SERVER_SECONDS = 5


class Chroma:
    def __init__(self, index: FileIndex, folder: Path, embedder: str, url: str | None) -> None:
        self._index, self._folder, self._embedder, self._url = index, folder / "chroma", embedder, url
        self._name = f"sourcebook-{digest(str(folder), length=10)}-{digest(embedder, length=10)}"
        self._lock = FileLock(folder / "chroma.lock")

    def rank(self, query: Vector, candidates: Many[str], others: int) -> dict[str, float]:
        """Return the query's cosine with each candidate that has a vector, and with the `others` nearest files."""
        if not self._url:
            with suppress(OutageError):  # the folder stays marked as dirty, so the second try rebuilds it
                return self._rank(query, candidates, others)
        return self._rank(query, candidates, others)

    def _rank(self, query: Vector, candidates: Many[str], others: int) -> dict[str, float]:
        with self._client() as client:
            collection = self._mirror(client)
            return _find_nearest(collection, query, others) | (
                _compute_cosines(collection, query, candidates) if candidates else {}
            )

    def rebuild(self) -> None:
        with self._client(fresh=True) as client:
            if self._url:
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
    def _client(self, fresh: bool = False) -> Iterator["ClientAPI"]:
        import httpx

        disable_telemetry()
        try:
            import chromadb.errors
        except UnicodeDecodeError as error:  # importing Chroma reads .env, whatever we say
            raise OutageError("Chroma cannot read the .env in this folder. Save that file as UTF-8.") from error
        try:
            with self._lock, self._connect_to_server(self._url) if self._url else self._open_local(fresh) as client:
                yield client
        except (chromadb.errors.ChromaError, httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
            cure = "Check SOURCEBOOK_CHROMA_URL and that server" if self._url else "Check that the disk has room"
            cause = type(error).__name__ if self._url else error  # a message may repeat a password in the address
            raise OutageError(f"Chroma cannot be used ({cause}). {cure}.") from error

    @contextmanager
    def _open_local(self, fresh: bool) -> Iterator["ClientAPI"]:
        """Open the local Chroma folder. Hold the lock first: two processes that have it open corrupt it.

        Opening a folder that a kill left half written can fill the disk, so one not marked clean is deleted first.
        """
        import chromadb
        from chromadb.api.shared_system_client import SharedSystemClient

        clean = self._folder / "closed-cleanly"
        if (fresh or not clean.exists()) and self._folder.exists():
            clean.unlink(missing_ok=True)
            shutil.rmtree(self._folder)
            SharedSystemClient.clear_system_cache()  # a failed opening stays cached, and fails all later ones
        clean.unlink(missing_ok=True)
        with _closing(chromadb.PersistentClient(self._folder, _build_settings())) as client:
            yield client
        clean.touch()

    @contextmanager
    def _connect_to_server(self, url: str) -> Iterator["ClientAPI"]:
        import chromadb
        import httpx

        # Chroma's client has no timeout, so a silent server is found out first.
        httpx.get(f"{url.rstrip('/')}/api/v2/heartbeat", timeout=_SERVER_SECONDS).raise_for_status()
        with _closing(chromadb.HttpClient(url.rstrip("/"), settings=_build_settings())) as client:
            yield client


def _build_settings() -> "ChromaSettings":
    """Return Chroma's settings, with telemetry off and without reading a .env in the working folder."""
    from chromadb.config import Settings as ChromaSettings

    return ChromaSettings(anonymized_telemetry=False, _env_file=None)


@contextmanager
def _closing(client: "ClientAPI") -> Iterator["ClientAPI"]:
    try:
        yield client
    finally:
        client.close()  # type: ignore[attr-defined]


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
