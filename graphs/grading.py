"""Measuring a draft for the gate."""

from collections.abc import Sequence
from datetime import date

from domain.claim import Claim
from domain.errors import EncoderError
from domain.page import Scores
from domain.plan import Plan
from graphs.meaning import bearing, similarity
from graphs.vetting import Vetting
from graphs.workbench import Workbench
from quality import scores
from quality.decay import review_days

_LEAD = 3  # statements
_BEARS = 0.5


def measure_draft(
    bench: Workbench,
    plan: Plan,
    claims: Sequence[Claim],
    aims: Sequence[str],
    vetting: Vetting,
    unchanged: float,
    coverage: float,
) -> tuple[Scores, float]:
    """The five parts, and how well the opening bears on the aims."""
    settings, texts = bench.settings, [claim.text for claim in claims]
    cosines = similarity(bench, texts, texts)
    bearings = bearing(bench, claims, aims)
    parts = {
        "coherence": scores.coherence(claims, bearings, cosines, settings),
        "density": scores.density(claims, cosines, settings),
        "faithfulness": scores.faithfulness(claims, vetting.failed),
        "citation_quality": scores.citation_quality(claims, bearings, vetting.agreement),
        "freshness": scores.freshness(claims, unchanged, coverage, review_days(plan.intent, settings), date.today()),
    }
    rounded = {name: None if value is None else round(value, 3) for name, value in parts.items()}
    return Scores(**rounded), max(bearings[:_LEAD])


def padding(bench: Workbench, claims: Sequence[Claim]) -> list[Claim]:
    texts = [claim.text for claim in claims]
    return scores.padding(claims, similarity(bench, texts, texts), bench.settings)


def outvoted(bench: Workbench, claims: Sequence[Claim], aims: Sequence[str]) -> list[Claim]:
    """The consensus check: two of embedder, reranker and analyst must find that a quote bears on its question."""

    def reranker_agrees(claim: Claim) -> bool:
        try:
            return bench.encoders.rerank(claim.supports or aims[0], [claim.text])[0] > 0
        except EncoderError:
            return claim.relevance >= _BEARS

    return [
        claim
        for claim, value in zip(claims, bearing(bench, claims, aims), strict=True)
        if (value >= _BEARS) + reranker_agrees(claim) + (claim.relevance >= _BEARS) < 2
    ]
