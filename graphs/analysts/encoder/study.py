"""The quotes that best serve an idea note, and which of its concerns each one meets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from domain.protocols import Library
from graphs.analysts.encoder import pool
from graphs.analysts.encoder.meaning import Meaning
from graphs.analysts.encoder.quotes import Place, Quote, length, points_away, preview, sentences_of


@dataclass(frozen=True)
class Pick:
    quote: Quote
    relevance: float
    concern: str = ""  # the one that it plainly meets; without one, it bears on the note as a whole


def study(concerns: Sequence[str], library: Library, meaning: Meaning, budget: int) -> list[Pick]:
    hits = pool.gather(concerns, library, meaning)
    gist = " ".join(concerns)
    fit = meaning.similarity([gist, *concerns], [preview(hit) for hit in hits])
    if not hits or fit[0].max() < 0.35:
        return []
    score = 0.7 * fit[0] + 0.3 * fit[1:].max(axis=0)
    picks: list[Pick] = []
    for i in np.argsort(-score)[:25]:
        hit = hits[i]
        own = sentences_of(hit.passage)
        at = int(meaning.similarity([gist], own)[0].argmax())
        number = hit.passage.number
        quote = Quote.around(library.document(hit.source), Place(number, at), Place(number, min(at + 1, len(own) - 1)))
        if (
            budget > 0
            and quote.is_complete
            and not points_away(own[at])
            and not any(quote.touches(p.quote) for p in picks)
        ):
            budget -= length(quote.text) + 5
            concern = concerns[int(fit[1:, i].argmax())] if fit[1:, i].max() > 0.35 else ""
            picks.append(Pick(quote, min(1.0, 1.5 * float(score[i])), concern))
    return picks
