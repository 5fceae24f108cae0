"""Loads what research will need, while a model or an assistant is busy. Nothing is downloaded or contacted."""

import threading
from contextlib import suppress

from domain.errors import EncoderError
from domain.settings import Settings
from tools.encoders import load_encoders
from tools.encoders.store import is_on_disk
from tools.verify.units import registry


def warm_up(settings: Settings) -> None:
    """Load the embedder and the units."""
    with suppress(EncoderError):  # the step that needs it will say what is wrong
        if is_on_disk(settings.embedder):
            load_encoders(settings).embed(["warm"])
    registry()


def start_warming(settings: Settings) -> None:
    # Not a daemon thread: a process that ends while onnxruntime is at work may crash.
    threading.Thread(target=warm_up, args=[settings], name="warm-up", daemon=False).start()
