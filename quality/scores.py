"""The parts of a written page's quality score. A part that cannot be measured is `None`."""

from collections.abc import Sequence
from datetime import date
from statistics import fmean

import numpy as np

from domain.claim import Claim
from domain.settings import Settings
from domain.similarity import jaccard, numbered
from domain.text import stems
from quality.credibility import PRIMARY, get_host
from quality.relevance import RELEVANT

_CURRENT, _OUTDATED = 24, 120  # a source's age, in decay periods


def measure_coherence(cited: Sequence[Claim], relevances: Sequence[float]) -> float | None:
    """Return the share of statements that are relevant to the note, or cite a document that a relevant one cites."""
    if len(cited) < 2:
        return None
    sources = [{evidence.source for evidence in claim.citations} for claim in cited]
    relevant = {source for own, value in zip(sources, relevances, strict=True) if value >= RELEVANT for source in own}
    return fmean(not own.isdisjoint(relevant) for own in sources)


def measure_density(cited: Sequence[Claim], settings: Settings) -> float | None:
    """Return the share of statements after the first that repeat no earlier one. A new figure is no repeat."""
    named = [stems(f"{claim.context} {claim.statement}") for claim in cited if claim.kind != "code"]
    repeats = sum(
        any(
            jaccard(own, other) >= settings.repeated_similarity and not numbered(own - other) for other in named[:index]
        )
        for index, own in enumerate(named)
    )
    return 1 - repeats / (len(named) - 1) if len(named) > 1 else None


def measure_faithfulness(cited: Sequence[Claim], failed: int) -> float | None:
    """Return the share of the writer's cited statements that passed their checks."""
    worded = sum(bool(claim.wording) for claim in cited)
    if not worded and not failed:
        return None
    return worded / (worded + failed)


def _rate_trust(claim: Claim) -> float:
    if claim.confidence == "corroborated":
        return 1.0
    best = max(evidence.credibility for evidence in claim.citations)
    return float(np.interp(best, [0, 1.5, 2.0, PRIMARY], [0.2, 0.55, 0.9, 1.0]))


def measure_citation_quality(cited: Sequence[Claim]) -> float | None:
    """Return how far the statements' sources are trusted, from 0 to 1. Two independent ones equal a primary one."""
    return fmean(map(_rate_trust, cited)) if cited else None


def _find_newest_date(cited: Sequence[Claim]) -> date | None:
    """Return the date of the newest web source, or None unless most of the sources are dated web pages."""
    dates = {
        evidence.source: evidence.published if get_host(evidence.origin) else None
        for claim in cited
        for evidence in claim.citations
    }
    known = [day for day in dates.values() if day]
    return max(known) if 2 * len(known) > len(dates) else None


def measure_freshness(cited: Sequence[Claim], unchanged: float, period: int, today: date) -> float | None:
    """Return how current the sources are, from 0 to 1, or None if they are undated and unchanged.

    `unchanged` is the share of statements whose sources still hold their quotes, and `period` the days between reviews.
    """
    if newest := _find_newest_date(cited):
        return unchanged * float(np.interp((today - newest).days / period, [_CURRENT, _OUTDATED], [1.0, 0.4]))
    return unchanged if unchanged < 1 else None
