"""Measuring a written draft for the gate."""

from collections.abc import Sequence
from datetime import date
from statistics import fmean

from pydantic import BaseModel

from domain.claim import Claim
from domain.page import Draft, Scores
from domain.plan import Plan
from graphs.context import RunContext
from graphs.tasks.note.concerns import is_asking, strip_background
from graphs.tasks.note.keywords import list_content_words
from quality import scores
from quality.decay import count_review_days
from quality.relevance import measure_relevance

_ADDRESSED = 0.35  # relevance; it is low, because an answer seldom has the words of its question


class Vetting(BaseModel):
    """What the gate needs to know of how a draft was made."""

    failed: int = 0  # statements that gave way to their quotes, or were dropped
    objections: list[str] = []
    dropped: list[str] = []  # the facts in good standing that a revision leaves out


def rate_relevance(run: RunContext, claims: Sequence[Claim], aims: Sequence[str]) -> list[float]:
    """Return each statement's relevance to the nearest of the aims."""
    found = measure_relevance([claim.text for claim in claims], aims, run.similarity, run.settings)
    return [float(row.max()) for row in found]


def _rate_in_context(run: RunContext, cited: Sequence[Claim], aims: Sequence[str]) -> list[float]:
    """Return each statement's relevance, alone or under its source's title and heading, whichever is higher.

    Those name the subject where the statement says "he" or "it", and the document where the note asks about one.
    """
    labelled = [f"{claim.citations[0].label}: {claim.text}" for claim in cited]
    found = measure_relevance(labelled, aims, run.similarity, run.settings)
    return [max(alone, float(row.max())) for alone, row in zip(rate_relevance(run, cited, aims), found, strict=True)]


def measure_coverage(run: RunContext, plan: Plan, draft: Draft) -> float | None:
    """Return the share of the plan's questions that the writer answers, or admits to be open.

    The note's background needs no answer, and nothing can be matched to a question as bare as "is it safe?".
    """
    asked = [
        question
        for question in plan.questions
        if is_asking(question.text) and len(list_content_words(strip_background(question.text))) > 1
    ]
    if not asked:
        return None
    planned = {question.text for question in plan.questions}
    admitted = [gap for gap in draft.all_gaps() if gap not in planned]  # code adds the others
    said = [*(claim.text for claim in draft.claims()), *(section.heading for section in draft.sections), *admitted]
    nearest = measure_relevance(
        said, [strip_background(each.text) for each in asked], run.similarity, run.settings
    ).max(0)
    answered = {claim.question for claim in draft.claims()}
    return fmean(each.id in answered or value >= _ADDRESSED for each, value in zip(asked, nearest, strict=True))


def measure_scores(
    run: RunContext,
    plan: Plan,
    claims: Sequence[Claim],
    aims: Sequence[str],
    *,
    failed: int,
    unchanged: float,
    coverage: float | None,
) -> Scores:
    """Return the parts of the quality score. Only cited statements count, so advice, sums and own code cost nothing."""
    cited = [claim for claim in claims if claim.citations]
    parts = {
        "coherence": scores.measure_coherence(cited, _rate_in_context(run, cited, aims)),
        "density": scores.measure_density(cited, run.settings),
        "faithfulness": scores.measure_faithfulness(cited, failed),
        "citation_quality": scores.measure_citation_quality(cited),
        "freshness": scores.measure_freshness(
            cited, unchanged, count_review_days(plan.intent, run.settings), date.today()
        ),
        "coverage": coverage,
    }
    return Scores(**{name: None if value is None else round(value, 3) for name, value in parts.items()})
