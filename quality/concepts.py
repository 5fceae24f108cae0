"""Whether texts speak of the same things, by their words alone."""

from collections.abc import Iterable, Set
from functools import lru_cache

from domain.text import stems

concepts = lru_cache(maxsize=2048)(stems)  # the scores compare every statement with every other


def numbered(named: Set[str]) -> set[str]:
    return {name for name in named if any(map(str.isdigit, name))}


def discussed(subject: str, texts: Iterable[str]) -> bool:
    wanted = concepts(subject)
    return any(wanted <= concepts(text) for text in texts)


def overlap(a: Set[str], b: Set[str]) -> float:
    """The share of the smaller set that the other holds."""
    return len(a & b) / min(len(a), len(b)) if a and b else 0.0


def jaccard(a: Set[str], b: Set[str]) -> float:
    return len(a & b) / len(a | b) if a and b else 0.0
