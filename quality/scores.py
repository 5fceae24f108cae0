"""The five parts of the quality score. `similarity` is always the matrix of cosines between the statements."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import combinations
from statistics import fmean

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from domain.claim import Claim
from domain.settings import Settings
from domain.text import terms
from quality.bearing import leads_to
from quality.concepts import concepts, jaccard, numbered
from quality.credibility import PRIMARY, host
from quality.drift import closeness

Matrix = NDArray[np.float32]

_LINKED = 0.5  # closeness from which two nodes are linked
_WELL_KNIT = 0.65  # efficiency of a page on which any two statements are at most two links apart
_ENOUGH_LINKS = 3  # a long page need not link each statement to all the others
_CURRENT, _OUTDATED = 24, 120  # a source's age, in decay periods
_DANGLING = re.compile(
    r"(?:It|Its|They|Their|He|His|She|Her|These|Those|This (?:is|was|means|can|will)|That|Such|However|Therefore|Thus"
    r"|Also|But|And|Otherwise|Instead|and|or|but|which|that|because)\b(?! is (?:\w+ ){1,2}(?:to|that)\b)"
)
_FILLER = re.compile(r"click here|read more|subscribe|sign up|all rights reserved|we use cookies", re.IGNORECASE)


def coherence(
    claims: Sequence[Claim], bearing: Sequence[float], similarity: Matrix, settings: Settings
) -> float | None:
    """How well the page's graph hangs together. Its nodes are the statements and the subject that they bear on."""
    if len(claims) < 2:
        return None
    named, subject = [concepts(claim.text) for claim in claims], len(claims)
    graph = nx.empty_graph(len(claims) + 1)
    graph.add_edges_from((subject, index) for index, value in enumerate(bearing) if value >= _LINKED)
    graph.add_edges_from(
        (a, b)
        for a, b in combinations(range(len(claims)), 2)
        if leads_to(claims[a], claims[b])
        or leads_to(claims[b], claims[a])
        or (named[a] & named[b] and closeness(float(similarity[a, b]), settings) >= _LINKED)
    )
    radius = float(np.linalg.eigvalsh(nx.to_numpy_array(graph))[-1]) / min(len(claims), _ENOUGH_LINKS)
    return 0.75 * min(1.0, float(nx.global_efficiency(graph)) / _WELL_KNIT) + 0.25 * min(1.0, radius)


def padding(claims: Sequence[Claim], similarity: Matrix, settings: Settings) -> list[Claim]:
    """Statements that repeat an earlier one, say nothing, or have nothing to do with any other."""
    named = [concepts(claim.statement) for claim in claims]

    def pads(index: int, claim: Claim) -> bool:
        repeats = any(
            (shared := jaccard(named[index], named[earlier])) >= settings.repeated_similarity
            or (shared >= 0.5 and similarity[index, earlier] >= settings.repeated_similarity)
            for earlier in range(index)
            if not numbered(named[index] - named[earlier])  # another figure is news, however alike the words
        )
        spike = len(claims) > 2 and np.delete(similarity[index], index).max() <= settings.unrelated_similarity
        return repeats or bool(spike) or len(terms(claim.statement)) < 2 or bool(_FILLER.search(claim.statement))

    return [claim for index, claim in enumerate(claims) if pads(index, claim)]


def density(claims: Sequence[Claim], similarity: Matrix, settings: Settings) -> float | None:
    """The share of steps from one statement to the next that bring something new."""
    return max(0.0, 1 - len(padding(claims, similarity, settings)) / (len(claims) - 1)) if len(claims) > 1 else None


def stands_alone(quote: str) -> bool:
    return not _DANGLING.match(quote) and not quote.rstrip().endswith((":", ","))


def faithfulness(claims: Sequence[Claim], failed: int) -> float:
    """`failed` counts the wordings that did not pass; each has since been printed as its quote, or dropped."""
    passed = sum(bool(claim.wording) or stands_alone(claim.statement) for claim in claims)
    return max(0, passed - failed) / len(claims)


def _trust(claim: Claim) -> float:
    if claim.confidence == "corroborated":
        return 1.0
    best = max(evidence.credibility for evidence in claim.evidence)
    return float(np.interp(best, [0, 1.5, 2.0, PRIMARY], [0.2, 0.55, 0.9, 1.0]))


def citation_quality(claims: Sequence[Claim], bearing: Sequence[float], agreement: float | None) -> float:
    """A statement weighs the more, the sooner a reader meets it."""
    values = [value * _trust(claim) for claim, value in zip(claims, bearing, strict=True)]
    cited = fmean(values, [place**-0.5 for place in range(1, len(values) + 1)])
    return cited if agreement is None else cited * (1 + agreement) / 2


def newest_date(claims: Sequence[Claim]) -> date | None:
    """Of the web sources, when most of them are dated. The user's own files are as recent as they want them."""
    dates = {
        evidence.source: evidence.published if host(evidence.origin) else None
        for claim in claims
        for evidence in claim.evidence
    }
    known = [day for day in dates.values() if day]
    return max(known) if 2 * len(known) > len(dates) else None


def freshness(claims: Sequence[Claim], unchanged: float, coverage: float, period: int, today: date) -> float:
    score = unchanged * (1 + coverage) / 2
    if newest := newest_date(claims):
        score *= float(np.interp((today - newest).days / period, [_CURRENT, _OUTDATED], [1.0, 0.4]))
    return score
