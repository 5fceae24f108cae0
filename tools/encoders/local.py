"""The three encoders behind one interface, each loaded on first use."""

import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from domain.errors import EncoderError
from domain.settings.encoders import EncoderSettings

if TYPE_CHECKING:
    from tools.encoders.network import Network

RETRY_SECONDS = 300.0  # before a model that failed to load is tried again
MAX_TOKENS = {"embedder": 256, "reranker": 384, "entailer": 320}
NLI_LABELS = ("entail", "neutral", "contradict")


class LocalEncoders:
    def __init__(self, settings: EncoderSettings) -> None:
        self._settings = settings
        self._networks: dict[str, Network] = {}
        self._failures: dict[str, tuple[float, str]] = {}
        self._loading = {role: threading.Lock() for role in MAX_TOKENS}
        # One call already uses every core; taking turns also bounds memory and makes the counter exact.
        self._running = threading.Lock()
        self.cpu_seconds = 0.0
        """Process CPU time spent inside the models so far, without loading them."""

    @property
    def embedder_name(self) -> str:
        return self._settings.embedder

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        vectors = self._run("embedder", [(text,) for text in texts])
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        if not texts:
            return []
        logits = self._run("reranker", [(query, text) for text in texts])
        scores = logits[:, 0] if logits.shape[1] == 1 else logits[:, -1] - logits[:, 0]
        return [float(score) for score in scores]

    def entail(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        if not pairs:
            return np.zeros((0, 3), np.float32)
        logits = self._run("entailer", pairs)[:, self._find_nli_columns()]
        odds: NDArray[np.float32] = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def _find_nli_columns(self) -> list[int]:
        labels = self._get_network("entailer").labels
        columns = [i for wanted in NLI_LABELS for i, label in enumerate(labels) if label.lower().startswith(wanted)]
        if len(columns) != len(NLI_LABELS):
            raise self._make_error("entailer", "its labels are not entailment, neutral and contradiction")
        return columns

    def _run(self, role: str, inputs: Sequence[tuple[str, ...]]) -> NDArray[np.float32]:
        network = self._get_network(role)
        with self._running:
            started = time.process_time()
            outputs = network.run(inputs)
            self.cpu_seconds += time.process_time() - started
        return outputs

    def _get_network(self, role: str) -> "Network":
        with self._loading[role]:
            if role not in self._networks:
                self._networks[role] = self._load(role)
            return self._networks[role]

    def _load(self, role: str) -> "Network":
        from tools.encoders.network import Network
        from tools.encoders.store import prepare

        failed_at, reason = self._failures.get(role, (-np.inf, ""))
        if time.monotonic() - failed_at > RETRY_SECONDS:
            try:
                files = prepare(getattr(self._settings, role))
                network = Network(files, MAX_TOKENS[role], self._settings.encoder_threads, arena=role == "embedder")
            except EncoderError as error:
                reason = str(error)
            else:
                if network.classifies == (role != "embedder"):
                    return network
                reason = "it is another kind of model"
            self._failures[role] = (time.monotonic(), reason)
        raise self._make_error(role, reason)

    def _make_error(self, role: str, reason: str) -> EncoderError:
        return EncoderError(
            f"Cannot use the {role} {getattr(self._settings, role)}: {reason}. "
            f"Check the name and the connection, or set SOURCEBOOK_{role.upper()} to a folder that holds such a model."
        )
