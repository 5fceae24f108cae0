"""The few hundred passages that are worth embedding for a note."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from domain.protocols import Library
from domain.source import Document, Hit, Passage
from domain.text import terms
from graphs.analysts.encoder.meaning import Meaning
from graphs.analysts.encoder.phrases import content
from graphs.analysts.encoder.quotes import length, preview


def hit_of(document: Document, passage: Passage) -> Hit:
    return Hit(source=document.id, origin=document.origin, title=document.title, passage=passage)


def gather(concerns: Sequence[str], library: Library, meaning: Meaning) -> list[Hit]:
    gist, size = " ".join(concerns), library.size()
    pool: dict[tuple[str, int], Hit] = {}

    def add(hits: Iterable[Hit]) -> None:
        for hit in hits:
            if hit.passage.kind != "code" and length(hit.passage.text) > 3:
                pool.setdefault((hit.source, hit.passage.number), hit)

    add(library.search(" ".join(content(gist)), 120))
    hits = list(pool.values())
    fit = meaning.similarity([gist], [preview(hit) for hit in hits])[0]
    best = [hits[i] for i in np.argsort(-fit)[:30]]
    votes: Counter[str] = Counter()
    for place, hit in enumerate(best):
        votes[hit.source] += 300 // (place + 3)
    used = Counter(term for hit in best[:10] for term in terms(preview(hit)))
    common = [term for term in used if used[term] > 1]
    theirs = sorted(common, key=lambda term: -used[term] * math.log(size / (1 + library.mentions(term))))[:10]
    add(library.search(" ".join(theirs), 30))
    for source, _ in votes.most_common(4):
        add(library.search(f"{gist} {' '.join(theirs)}", 40, [source]))
    return list(pool.values())
