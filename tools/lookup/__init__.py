"""The tools that a researcher reads with: documents, search, outline, read and recall."""

from tools.lookup.lookup import Lookup, open_encoders
from tools.lookup.references import References
from tools.lookup.replies import Call, Catalog, Outline, Reading, Recollection, Results

__all__ = [
    "Call",
    "Catalog",
    "Lookup",
    "Outline",
    "Reading",
    "Recollection",
    "References",
    "Results",
    "open_encoders",
]
