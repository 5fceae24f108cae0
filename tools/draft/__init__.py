"""A writer's Markdown: parsed into statements, each checked for its attribution, and assembled into a page's ledger."""

from tools.draft.checker import Checked, Checker
from tools.draft.context import Context
from tools.draft.rivals import Rivals
from tools.draft.verifier import Verifier

__all__ = ["Checked", "Checker", "Context", "Rivals", "Verifier"]
