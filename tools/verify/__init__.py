"""Reading figures, dates and names in a sentence, and whether two statements conflict."""

from tools.verify.conflicts import ConflictDetector
from tools.verify.unsupported import invented

__all__ = ["ConflictDetector", "invented"]
