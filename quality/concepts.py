"""Whether texts speak of the same things, by their words alone."""

from collections.abc import Iterable

from domain.text import terms

_STEM = 6  # letters that the forms of one word share, roughly


def concepts(text: str) -> set[str]:
    """Meaningful words cut to a rough stem. Words with digits stay whole: `v2` is not `v3`."""
    return {term.removesuffix("s")[:_STEM] if term.isalpha() and len(term) > 3 else term for term in terms(text)}


def numbered(named: set[str]) -> set[str]:
    return {name for name in named if any(map(str.isdigit, name))}


def discussed(subject: str, texts: Iterable[str]) -> bool:
    wanted = concepts(subject)
    return any(wanted <= concepts(text) for text in texts)


def overlap(a: set[str], b: set[str]) -> float:
    """The share of the smaller set that the other holds."""
    return len(a & b) / min(len(a), len(b)) if a and b else 0.0


def jaccard(a: set[str], b: set[str]) -> float:
    return len(a & b) / len(a | b) if a and b else 0.0
