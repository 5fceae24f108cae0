"""Derived indexes: passages by keyword, and cached encoder outputs. Any of them can be deleted at any time."""

from tools.index.cached import CachedEncoders
from tools.index.passages import Entry, PassageIndex

__all__ = ["CachedEncoders", "Entry", "PassageIndex"]
