"""The checks that guard the vault: whether a quote supports a statement, and whether two statements conflict."""

from tools.verify.conflicts import ConflictDetector
from tools.verify.rules import invented
from tools.verify.verifier import Verifier

__all__ = ["ConflictDetector", "Verifier", "invented"]
