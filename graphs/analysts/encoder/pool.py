"""The few hundred passages that are worth embedding for a note.

A note is in its writer's words and the answer is in the sources'. So the search first finds the documents that
are about the note as a whole, then reads further in those, and asks again in their own terms.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from domain.protocols import Library
from domain.source import Document, Hit, Passage
from graphs.analysts.encoder.meaning import Meaning, ranking
from graphs.analysts.encoder.merit import CORE, Merit, rarity, searchable
from graphs.analysts.encoder.phrases import content
from graphs.analysts.encoder.quotes import preview
from graphs.analysts.encoder.selection import statements_of

_FOR_NOTE, _FOR_CONCERN, _FOR_FEEDBACK = 40, 8, 25  # passages that each kind of query brings in
_SAMPLED, _SAMPLE = 14, 5  # documents that are sampled, and passages of each
_READ_ON = ((15,) * 8, (70, 50, 30, 20, 15))  # in each pass: passages of the best document, the second best...
_SEARCHED_CONCERNS = 12
_NEIGHBOURED = 15
_FEEDBACK_TERMS = 10
_VOTERS = 6  # passages that speak for their document


def hit_of(document: Document, passage: Passage) -> Hit:
    return Hit(source=document.id, origin=document.origin, title=document.title, passage=passage)


def key(hit: Hit) -> tuple[str, int]:
    return hit.source, hit.passage.number


def pooled(concerns: Sequence[str], library: Library, meaning: Meaning) -> Merit:
    """The passages found, with what speaks for each."""
    search = _Search(Merit(concerns, library, meaning), library)
    search.sample()
    if search.pool.hits:
        search.read_on()
    return search.pool


class _Search:
    def __init__(self, pool: Merit, library: Library) -> None:
        self.pool, self._library = pool, library
        self._query = pool.query
        narrow = (" ".join(searchable(text, library)) for text in pool.concerns)
        self._narrow = list(filter(None, narrow))[-_SEARCHED_CONCERNS:]
        self._size = library.size()
        self._seen: set[tuple[str, int]] = set()

    def sample(self) -> None:
        self._add(self._library.search(self._query, _FOR_NOTE))
        for query in self._narrow:
            self._add(self._library.search(query, _FOR_CONCERN))
        self._add(self._library.search_each(self._query, _SAMPLE, list(self.pool.by_words)[:_SAMPLED]))

    def read_on(self) -> None:
        for limits in _READ_ON:
            theirs = self._their_terms(self._best()[:CORE])
            self._add(self._library.search(" ".join(theirs), _FOR_FEEDBACK))
            for query in self._narrow:
                self._add(self._library.search(" ".join([query, *theirs[:3]]), _FOR_CONCERN))
            sources = self._best_documents()
            self._read(dict(zip(sources, limits, strict=False)))
        for query in self._narrow:
            self._add(self._library.search(query, _FOR_CONCERN, sources[:3]))
        for hit in self._best()[:_NEIGHBOURED]:
            document, number = self._library.document(hit.source), hit.passage.number
            self._add(hit_of(document, passage) for passage in document.passages[max(0, number - 3) : number + 2])

    def _best(self) -> list[Hit]:
        return [self.pool.hits[index] for index in ranking(self.pool.scores())]

    def _best_documents(self) -> list[str]:
        """By fit and words alone: the finer signs would favour the documents that have been read already."""
        fit = self.pool.signs()["fit"]
        fits: defaultdict[str, list[float]] = defaultdict(list)
        for index in ranking(fit):
            fits[self.pool.hits[index].source].append(float(fit[index]))
        middling = float(fit.max()) / 2

        def promise(source: str) -> float:
            votes = sum(max(0, value - middling) for value in fits[source][:_VOTERS]) / _VOTERS
            return fits[source][0] + votes + 0.2 * self.pool.by_words.get(source, 0)

        return sorted(fits, key=promise, reverse=True)

    def _add(self, hits: Iterable[Hit]) -> None:
        for hit in hits:
            if key(hit) not in self._seen and statements_of(hit):
                self.pool.add(hit)
            self._seen.add(key(hit))

    def _read(self, limits: dict[str, int]) -> None:
        """Short documents whole, and of the others so many passages each."""
        best = self._library.search_each(self._query, max(limits.values()), list(limits))
        for source, limit in limits.items():
            document = self._library.document(source)
            if sum(passage.kind != "code" for passage in document.passages) <= limit:
                self._add(hit_of(document, passage) for passage in document.passages)
            else:
                self._add([hit for hit in best if hit.source == source][:limit])

    def _their_terms(self, hits: Sequence[Hit]) -> list[str]:
        """Words that the best passages share and that are rare elsewhere."""
        used = Counter(term for hit in hits for term in content(preview(hit)))
        shared = [(term, count) for term, count in used.most_common(60) if count > 1]
        weights = {term: count * rarity(term, self._library, self._size) for term, count in shared}
        return sorted(weights, key=lambda term: -weights[term])[:_FEEDBACK_TERMS]
