"""How close texts are to each other, and to the questions that they should answer."""

from collections.abc import Sequence

import numpy as np

from domain.claim import Claim
from domain.errors import EncoderError
from domain.settings import Settings
from graphs.workbench import Workbench
from quality.bearing import direct_bearing, with_hops
from quality.concepts import concepts, overlap
from quality.scores import Matrix

_LAST_LATIN_LETTER = "\u024f"


def _embedder_reads(texts: Sequence[str], settings: Settings) -> bool:
    """To the default embedder, all text in other scripts looks alike."""
    letters = [letter for text in texts for letter in text[:200] if letter.isalpha()]
    mostly_latin = 2 * sum(letter <= _LAST_LATIN_LETTER for letter in letters) >= len(letters)
    return mostly_latin or settings.embedder != Settings.model_fields["embedder"].default


def similarity(bench: Workbench, rows: Sequence[str], columns: Sequence[str]) -> Matrix:
    """Cosines; or shares of common words, where the embedder cannot help."""
    if rows and columns and _embedder_reads([*rows, *columns], bench.settings):
        try:
            return bench.encoders.embed(rows) @ bench.encoders.embed(columns).T
        except EncoderError as error:
            bench.journal.warn(str(error))
    left, right = [concepts(text) for text in rows], [concepts(text) for text in columns]
    shares = [[overlap(a, b) for b in right] for a in left]
    return np.array(shares, dtype=np.float32).reshape(len(rows), len(columns))


def bearing(bench: Workbench, claims: Sequence[Claim], aims: Sequence[str]) -> list[float]:
    """From 0 to 1: how well each claim bears on its own sub-question or on one of the aims.

    Measured afresh, because the analyst that chose a quote is no judge of its choice.
    """
    asked = list(dict.fromkeys(filter(None, [*aims, *(claim.supports for claim in claims)])))
    rows = similarity(bench, [claim.text for claim in claims], asked).tolist()
    direct = [
        max(
            direct_bearing(claim, question, cosine, bench.settings)
            for question, cosine in zip(asked, cosines, strict=True)
            if question in (*aims, claim.supports)
        )
        for claim, cosines in zip(claims, rows, strict=True)
    ]
    return with_hops(claims, direct)
