"""The encoders of an assistant's first page, which should not wait for hundreds of megabytes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from domain.errors import EncoderError
from domain.protocols import Encoders, Journal
from domain.settings.encoders import EncoderSettings
from tools.encoders.store import is_on_disk

_LATER = "A later run fetches it when it needs it, and `sourcebook doctor --download` does so now."


@dataclass(frozen=True)
class EncodersAtHand:
    """Until `may_download`, the reranker and the entailer are used only if they are on disk already."""

    encoders: Encoders
    settings: EncoderSettings
    journal: Journal
    may_download: Callable[[], bool]  # true once the wiki has a page

    @property
    def embedder_name(self) -> str:
        return self.encoders.embedder_name

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self.encoders.embed(texts)

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        if not (is_on_disk(self.settings.reranker) or self.may_download()):
            raise EncoderError(f"A first page does not wait for the reranker's download. {_LATER}")
        return self.encoders.rerank(query, texts)

    def entail(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        if not (is_on_disk(self.settings.entailer) or self.may_download()):
            reason = f"A first page does not wait for the entailer's download, so a conflict may go unseen. {_LATER}"
            self.journal.warn(reason)  # the search for conflicts would do without it in silence
            raise EncoderError(reason)
        return self.encoders.entail(pairs)
