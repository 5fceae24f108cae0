"""Faults of reasoning, read from a run's rounds."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from domain.settings import Settings
from domain.trace import Round


class Anomaly(BaseModel):
    kind: Literal["hop", "skip", "overthink"]
    question: str
    claims: list[str]

    def __str__(self) -> str:
        return {
            "hop": f"A round for “{self.question}” found only things that do not bear on it.",
            "skip": f"“{self.question}” was closed without a real answer.",
            "overthink": f"Several rounds for “{self.question}” only repeated what was known.",
        }[self.kind]


def anomalies(rounds: Sequence[Round], settings: Settings) -> Iterator[Anomaly]:
    """Of one sub-question's rounds."""
    fruitful = [past for past in rounds if past.accepted]
    skipped = any(past.answered for past in rounds) and all(past.bearing < settings.min_progress for past in fruitful)
    for past in fruitful:
        if past.bearing < settings.min_progress:
            yield Anomaly(kind="skip" if skipped else "hop", question=past.question.text, claims=past.accepted)
    idle = [past for past in fruitful if past.novelty < settings.min_novelty]
    if len(idle) >= settings.plateau_rounds:
        repeated = [name for past in idle for name in past.accepted]
        yield Anomaly(kind="overthink", question=idle[0].question.text, claims=repeated)
