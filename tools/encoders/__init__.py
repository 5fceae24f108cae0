"""The local models: an embedder, a reranker and an entailer, all on onnxruntime."""

import threading

from domain.settings.encoders import EncoderSettings
from tools.encoders.local import LocalEncoders

__all__ = ["LocalEncoders", "load_encoders"]

_lock = threading.Lock()
_loaded: dict[tuple[str, str, str, int], LocalEncoders] = {}


def load_encoders(settings: EncoderSettings) -> LocalEncoders:
    """Return this process's shared encoders for these settings. No model is loaded or downloaded before first use."""
    choice = (settings.embedder, settings.reranker, settings.entailer, settings.encoder_threads)
    with _lock:
        if choice not in _loaded:
            _loaded[choice] = LocalEncoders(settings)
        return _loaded[choice]
