"""What the agent can do: search, read, extract, verify and notify."""

import os

# onnxruntime reports to Microsoft from native code unless this is set before it is imported, by us or by Chroma.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
