"""Finds statements that may conflict, and those that say the same."""

from collections.abc import Sequence

from domain.protocols import Encoders, Judge
from domain.settings.encoders import EncoderSettings
from tools.verify.figures import differing_figure
from tools.verify.statements import overlap, statements


class ConflictDetector:
    def __init__(self, encoders: Encoders, settings: EncoderSettings, judge: Judge | None = None) -> None:
        self._encoders = encoders
        self._threshold = settings.contradiction_threshold
        self._judge = judge

    def compare(self, a: str, b: str) -> str | None:
        found = self.find([a], [b])
        return found[0][2] if found else None

    def find(self, new: Sequence[str], old: Sequence[str]) -> list[tuple[int, int, str]]:
        held = [(j, b) for j, text in enumerate(old) for b in statements(text)]
        return [
            (i, j, reason)
            for i, text in enumerate(new)
            for a in statements(text)
            for j, b in held
            if a.subject and a.subject == b.subject and overlap(a.words, b.words) > 0.7
            if (reason := differing_figure(a, b))
        ]

    def agreeing(self, new: Sequence[str], old: Sequence[str]) -> list[tuple[int, int]]:
        ours, theirs = ([[s.text for s in statements(text)] for text in side] for side in (new, old))
        return [(i, j) for i, a in enumerate(ours) for j, b in enumerate(theirs) if a == b]

    def against(self, assertions: Sequence[str], quotes: Sequence[str]) -> list[tuple[int, int, str]]:
        return self.find(assertions, quotes)
