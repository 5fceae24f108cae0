"""Whether a run is still researching what was asked."""

from collections.abc import Sequence
from statistics import fmean

from domain.claim import Claim


def measure_divergence(relevances: Sequence[float]) -> float | None:
    """Return how far the findings lie from the plan, from 0 to 1. Only the more relevant half counts."""
    nearer = sorted(relevances)[len(relevances) // 2 :]
    return round(1 - fmean(nearer), 3) if nearer else None


def measure_credibility(findings: Sequence[Claim]) -> float | None:
    """Return the mean credibility of the findings' sources, each counted once."""
    sources = {evidence.source: evidence.credibility for claim in findings for evidence in claim.evidence}
    return round(fmean(sources.values()), 2) if sources else None
