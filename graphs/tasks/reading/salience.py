"""Which sentences of a section are worth a note. It counts words, so it reads any language and any length."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from domain.text import stems
from graphs.tasks.reading.outline import Part, measure_prose_share
from graphs.tasks.reading.quotes import Quote
from tools.retrieval.excerpts import length

Vector = dict[str, float]

# What authors write when they state a contribution, a result, a limit or a definition.
_CUE = re.compile(
    r"(?i)\bwe (?:\w+ )?(?:propose|present|introduce|show|f[io]u?nd|observe|conclude|define|see|note)|\boutperform"
    r"|\b(?:results?|experiments?) (?:\w+ )?(?:show|demonstrate|indicate|suggest)|\bconsists of\b|\blimitation"
    r"|\bis (?:called|defined)\b|\bheißt\b|\bheißen\b|\bnennt man\b|\bgenau dann\b"
    r"|^(?:First|Second|Third|Fourth|Finally),"
)
_CITATION = re.compile(r"\b(?:19|20)\d\d[a-z]?[;)]|\[\d+(?:, ?\d+)*\]")
_MEASUREMENT = re.compile(r"\d ?(?:%|per ?cent|times\b|×)|\b\d+\.\d+ (?!of\b)[a-z]")
_REPEATS = 0.5  # cosine from which a sentence says nothing new
_ON_TOPIC = 0.05  # mean cosine with the main text that an appendix's sentences must reach
_MOST = 5


class Salience:
    def __init__(self, parts: Sequence[Part]) -> None:
        texts = [quote.text for part in parts for quote in part.quotes]
        counts = Counter(stem for text in texts for stem in stems(text))
        self._weights = {stem: math.log(1 + len(texts) / count) for stem, count in counts.items() if len(stem) > 2}
        self._whole = self._vectorize(quote.text for part in parts if not part.is_appendix for quote in part.quotes)

    def is_on_topic(self, part: Part) -> bool:
        """Whether the part is worth notes. An appendix is not if it is about something else, as sample data is."""
        own = [_measure_cosine(self._vectorize([quote.text]), self._whole) for quote in part.quotes]
        return not part.is_appendix or sum(own) / len(own) >= _ON_TOPIC

    def rank_quotes(self, wish: str, quotes: Sequence[Quote]) -> list[Quote]:
        """Return the quotes whose text or heading shares words with the wish, the closest first."""
        wanted = self._vectorize([wish])
        scores = {
            quote: _measure_cosine(self._vectorize([quote.text, quote.evidence().heading]), wanted) for quote in quotes
        }
        return sorted((quote for quote in quotes if scores[quote]), key=lambda quote: -scores[quote])

    def choose_notes(self, part: Part, wishes: Sequence[str], said: Sequence[str]) -> list[Quote]:
        """Return the part's most telling sentences in order: more for a longer part, and none that repeats `said`."""
        words = sum(length(quote.text) for quote in part.quotes)
        room = 1 if part.is_appendix else min(_MOST, max(1, round(words**0.5 / 3.5)))
        aims = [(1.0, self._vectorize(quote.text for quote in part.quotes)), (0.5, self._whole)]
        aims += [(0.3, self._vectorize([part.heading])), (1.5, self._vectorize(wishes))]
        earlier = [self._vectorize([text]) for text in said]
        left = {quote: self._rate_quote(quote, aims) for quote in part.quotes}
        vectors = {quote: self._vectorize([quote.text]) for quote in left}
        chosen: list[Quote] = []
        while left and len(chosen) < room:
            echo = {
                quote: max((_measure_cosine(vectors[quote], old) for old in earlier), default=0.0) for quote in left
            }
            # Of several places, the first goes to a measurement, if the section has one.
            figures = [quote for quote in left if room > 1 and not chosen and _MEASUREMENT.search(quote.text)]
            best = max(figures or left, key=lambda quote: left[quote] - echo[quote])
            if echo[best] < _REPEATS:
                chosen.append(best)
                earlier.append(vectors[best])
            left = {quote: worth for quote, worth in left.items() if not quote.overlaps(best)}
        return sorted(chosen, key=lambda quote: quote.first)

    def _rate_quote(self, quote: Quote, aims: Sequence[tuple[float, Vector]]) -> float:
        text, own = quote.text, self._vectorize([quote.text])
        signs = (0.2 if _CUE.search(text) else 0) + (0.08 if quote.first.sentence == 0 else 0)
        faults = (
            0.04 * len(_CITATION.findall(text))
            + 0.8 * (1 - measure_prose_share(text))
            + 0.005 * max(0, length(text) - 35)
        )
        return sum(weight * _measure_cosine(own, aim) for weight, aim in aims) + signs - faults

    def _vectorize(self, texts: Iterable[str]) -> Vector:
        counts = Counter(stem for text in texts for stem in stems(text) if stem in self._weights)
        raw = {stem: count * self._weights[stem] for stem, count in counts.items()}
        norm = math.hypot(*raw.values())
        return {stem: value / norm for stem, value in raw.items()}


def _measure_cosine(short: Vector, other: Vector) -> float:
    return sum(value * other.get(stem, 0.0) for stem, value in short.items())
