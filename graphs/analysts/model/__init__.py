"""The analyst that consults a language model, and falls back to the encoder analyst for any step that it fails."""

from graphs.analysts.model.analyst import ModelAnalyst

__all__ = ["ModelAnalyst"]
