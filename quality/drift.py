"""Whether a run is still researching what was asked."""

from collections.abc import Sequence
from statistics import fmean

from domain.claim import Claim
from domain.settings import Settings
from domain.trace import Course, Readings
from quality.concepts import discussed


def closeness(cosine: float, settings: Settings) -> float:
    """A raw cosine on the common scale: 0 for unrelated text, 1 for text that plainly bears on the matter."""
    span = max(settings.related_similarity - settings.unrelated_similarity, 1e-6)
    return min(1.0, max(0.0, (cosine - settings.unrelated_similarity) / span))


def divergence(bearings: Sequence[float]) -> float | None:
    """The mean distance of the nearer half of the findings: spare ones are left out of the page, and are no drift."""
    nearer = sorted(bearings)[len(bearings) // 2 :]
    return round(1 - fmean(nearer), 3) if nearer else None


def coverage(subjects: Sequence[str], answered: Sequence[bool], findings: Sequence[Claim]) -> float:
    """The core concepts are the plan's subjects, matched by name, and its sub-questions."""
    texts = [claim.text for claim in findings]
    return fmean([*answered, *(discussed(subject, texts) for subject in subjects)])


def credibility(findings: Sequence[Claim]) -> float | None:
    sources = {evidence.source: evidence.credibility for claim in findings for evidence in claim.evidence}
    return round(fmean(sources.values()), 2) if sources else None


def _switches_failed(divergence: float, earlier: Sequence[Readings], settings: Settings) -> bool:
    switches = [past.divergence or 0.0 for past in earlier[-2:] if past.state == "self-correcting"]
    return len(switches) == 2 and switches[0] - divergence < settings.switch_gain


def course(now: Readings, earlier: Sequence[Readings], settings: Settings) -> Course:
    divergence = now.divergence or 0.0
    if divergence > settings.escalation_divergence:
        return "escalation"
    if divergence > settings.correcting_divergence:
        return "escalation" if _switches_failed(divergence, earlier, settings) else "self-correcting"
    if now.coverage < settings.exploring_coverage:
        return "exploring"
    enough = now.coverage >= settings.converging_coverage and (now.credibility or 0) >= settings.converging_credibility
    return "converging" if enough and divergence <= settings.converging_divergence else "on course"
