"""Keeping libraries from reporting to their makers."""

import os


def disable_telemetry() -> None:
    """Stop onnxruntime from reporting to Microsoft. Call this before importing it, or a library that uses it."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
