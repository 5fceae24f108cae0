"""The quotes that answer a definite question, each with the bridge that led to it."""

from collections.abc import Sequence

import numpy as np

from domain.protocols import Library
from graphs.analysts.encoder.hops import Lead, key
from graphs.analysts.encoder.quotes import Pick, Place, Quote, length, spans


def answers(leads: Sequence[Lead], library: Library, budget: int) -> list[Pick]:
    picks: dict[tuple[str, int], Pick] = {}
    if not leads or leads[0].score < -5:
        return []
    for lead in leads:
        for step in lead.chain:
            if budget > 0 and key(step.hit) not in picks and lead.score > leads[0].score - 7:
                passage = step.hit.passage
                last = Place(passage.number, len(spans(passage)) - 1)
                quote = Quote.around(library.document(step.hit.source), Place(passage.number, 0), last)
                budget -= length(quote.text)
                picks[key(step.hit)] = Pick(quote, float(np.interp(step.score, [-11, -2, 10], [0, 0.5, 1])))
    return list(picks.values())
