"""Publish a draft, hold it for review, or investigate again; and why."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from domain.page import Scores
from domain.settings import Settings
from quality.anomalies import Anomaly

Decision = Literal["promote", "hold", "rollback"]
Remedy = Literal["other sources", "consensus check", "read again"]

LEAD_BEARING = 0.5

_ADVICE = {
    "coherence": "the statements do not hang together. Narrow the note, or split it in two",
    "density": "statements repeat each other or say little. Approve and trim the page, or ask for more",
    "faithfulness": "many wordings failed verification, or quotes do not make sense alone. Read them in their sources",
    "citation_quality": "the quotes bear weakly on the questions, or their sources are rated low. Name better "
    "sources, or rate these in meta/credibility.yaml",
    "freshness": "the sources are old or have changed, or most questions stay open. Ask for more, or approve if the "
    "subject has not moved",
}


class Grade(BaseModel):
    scores: Scores
    decision: Decision
    reasons: list[str] = []
    remedies: list[Remedy] = []


def _remedies(scores: Scores, settings: Settings) -> list[Remedy]:
    triggers: dict[Remedy, tuple[float | None, float]] = {
        "other sources": (scores.faithfulness, settings.min_faithfulness),
        "consensus check": (scores.citation_quality, settings.min_citation_quality),
        "read again": (scores.freshness, settings.min_freshness),
    }
    return [remedy for remedy, (score, least) in triggers.items() if score is not None and score < least]


def _doubts(scores: Scores, lead: float, coherence_drop: float, settings: Settings) -> list[str]:
    parts = scores.measured()
    weak = [name for name, score in parts.items() if score < settings.promote_part]
    doubts = []
    if (overall := scores.overall or 0.0) < settings.promote_score:
        doubts.append(f"The quality score is {overall:.2f}; {settings.promote_score:.2f} publishes without review.")
        weak = weak or [min(parts, key=parts.__getitem__)]
    doubts += [f"{name.replace('_', ' ').capitalize()} is {parts[name]:.2f}: {_ADVICE[name]}." for name in weak]
    if lead < LEAD_BEARING:
        doubts.append("The opening statements may not answer your note. Ask for more, and say what is missing.")
    if coherence_drop > settings.max_coherence_drop:
        doubts.append(f"This update lowers the page's coherence by {coherence_drop:.2f}. It may belong on a new page.")
    return doubts


def judge(
    scores: Scores, lead: float, anomalies: Sequence[Anomaly], coherence_drop: float, settings: Settings
) -> Grade:
    """`lead` is how well the opening bears on the note; `anomalies` are those that reached the draft."""
    reasons = [*dict.fromkeys(map(str, anomalies)), *_doubts(scores, lead, coherence_drop, settings)]
    decision: Decision = "hold" if reasons else "promote"
    if anomalies or (scores.overall or 0.0) < settings.rollback_score:
        decision = "rollback"
    return Grade(scores=scores, decision=decision, reasons=reasons, remedies=_remedies(scores, settings))
