"""How alike two sets of terms are. Likeness of meaning needs an embedder: see `tools.retrieval.Scorer`."""

from collections.abc import Set


def jaccard(a: Set[str], b: Set[str]) -> float:
    return len(a & b) / len(a | b) if a and b else 0.0


def overlap(a: Set[str], b: Set[str]) -> float:
    """Return the share of the smaller set that the other holds."""
    return len(a & b) / min(len(a), len(b)) if a and b else 0.0


def numbered(terms: Set[str]) -> set[str]:
    """Return the terms that hold a digit. Texts that differ in one are about different things."""
    return {term for term in terms if any(map(str.isdigit, term))}
