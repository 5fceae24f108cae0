"""Searching the vault, and answering from it. Every index here is derived, and can be deleted at any time."""

from tools.wiki.answers import Reply, ask
from tools.wiki.search import Result, WikiSearch

__all__ = ["Reply", "Result", "WikiSearch", "ask"]
