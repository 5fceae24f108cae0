"""Publish a draft, or hold it for review; and why, in words that its reader would recognise."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from domain.claim import Claim
from domain.page import Scores
from domain.settings import Settings

LEAST_COVERAGE = 0.5
_WELL_CITED = 6  # statements
_ADVICE = {
    "coherence": "many statements are about something other than your note. Narrow the note, or split it in two",
    "density": "statements repeat each other. Approve and trim the page, or ask for more",
    "faithfulness": "many sentences failed their checks. Read the quotes that took their place",
    "citation_quality": "the sources are rated low. Name better ones, or rate these in meta/credibility.yaml",
    "freshness": "the sources are old or have changed. Ask for more, or approve if the subject has not moved",
}


class Grade(BaseModel):
    scores: Scores
    decision: Literal["promote", "hold"]
    reasons: list[str] = []
    drops_facts: bool = False  # however good it is, such a revision waits for the user

    def show_scores(self) -> dict[str, float | None]:
        """Return the overall score and its parts, or nothing for a draft that has no score."""
        return {} if self.scores.overall is None else {"overall": self.scores.overall, **self.scores.model_dump()}


def _explain_weak_parts(scores: Scores, settings: Settings) -> list[str]:
    """Return a sentence of advice for each part of the score that is low enough to hold the page."""
    parts = {name: score for name, score in scores.measured().items() if name in _ADVICE}
    weak = [name for name, score in parts.items() if score < settings.promote_part]
    if not weak and scores.soundness is not None and scores.soundness < settings.promote_score:
        weak = [min(parts, key=parts.__getitem__)]
    return [f"{name.replace('_', ' ').capitalize()} is {parts[name]:.2f}: {_ADVICE[name]}." for name in weak]


def is_mostly_own(claims: Sequence[Claim]) -> bool:
    """Whether too few statements cite a source: under a third of a short page, or under a tenth of a long one.

    A good long page cites each fact once, and then spends most of its sentences on applying it to the user's case.
    """
    cited = sum(bool(claim.citations) for claim in claims)
    return cited < min(len(claims) / 3, max(_WELL_CITED, len(claims) / 10))


def grade_draft(scores: Scores, claims: Sequence[Claim], objections: Sequence[str], settings: Settings) -> Grade:
    """Return whether a written draft is published or held, and the reasons for a hold.

    `objections` are a judge's, and still stand.
    """
    reasons = list(objections)
    if scores.citation_quality is None:
        reasons.append("No statement cites a source. Ask for more, or approve it as the writer's own work.")
    elif is_mostly_own(claims):
        reasons.append(
            "The page is mostly the writer's own: few of its statements cite a source. Ask for more, or approve it "
            "as advice."
        )
    if scores.coverage is not None and scores.coverage < LEAST_COVERAGE:
        reasons.append(
            f"Most of the plan stays open: coverage is {scores.coverage:.0%}. Ask for more, or approve a partial page."
        )
    reasons += _explain_weak_parts(scores, settings)
    return Grade(scores=scores, decision="hold" if reasons else "promote", reasons=reasons)
