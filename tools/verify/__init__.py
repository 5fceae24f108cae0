"""Reading figures, dates and names in a sentence, and whether two statements conflict."""

from tools.verify.conflicts import ConflictDetector
from tools.verify.rules import invented

__all__ = ["ConflictDetector", "invented"]
