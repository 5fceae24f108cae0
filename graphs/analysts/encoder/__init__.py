"""The analyst that needs no language model."""

from graphs.analysts.encoder.analyst import EncoderAnalyst

__all__ = ["EncoderAnalyst"]
