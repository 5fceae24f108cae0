"""The few hundred passages that are worth embedding for a note, and a first ranking of them.

A note is in its writer's words and the answer is in the sources'. So the search first finds the documents that
are about the note as a whole, then reads further in those, and asks again in their own terms.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from domain.protocols import Library
from domain.source import Document, Hit, Passage
from domain.text import squeeze, stem, stems
from graphs.analysts.encoder.clauses import joined
from graphs.analysts.encoder.meaning import Floats, Meaning, deviations, floats, ranking, weighed
from graphs.analysts.encoder.phrases import content
from graphs.analysts.encoder.quotes import length, preview
from graphs.analysts.encoder.selection import statements_of

_FOR_NOTE, _FOR_CONCERN, _FOR_FEEDBACK = 40, 8, 25  # passages that each kind of query brings in
_SAMPLED, _SAMPLE = 14, 5  # documents that are sampled, and passages of each
_READ_ON = ((15,) * 8, (70, 50, 30, 20, 15))  # in each pass: passages of the best document, the second best...
_SEARCHED_CONCERNS = 12
_NEIGHBOURED = 15
_VOTERS = 6  # a document is as good as this many of its passages
_CORE = 10
_FEEDBACK_TERMS = 10
_WEIGHTS = {
    "fit": 2.0,
    "fit to two clauses": 4.0,
    "stands out for a clause": 0.2,
    "a clause's words": 0.08,
    "centrality": 4.4,
    "document's words": 0.7,
    "document's fit": 2.5,
    "document's coverage": 5.0,
    "length": 0.65,
    "depth": -0.2,
    "table row": -1.0,
    "change log": -1.5,
}
_DOCUMENT_WEIGHTS = {
    "fit": 1.0,
    "document's words": 0.2,
    "document's fit": 1.0,
    "a clause's words": 0.006,
    "change log": -0.1,
}
_CHANGE_LOG = re.compile(r"(?i)\b(?:change ?log|release notes|what's new|(?:release|version) v?\d[\d.]*$)")
_ABOUT_CHANGES = re.compile(r"(?i)\b(?:change ?log|releases?|what(?:'s| is|s) new|what (?:has )?changed|regression)\b")
_FIGURE = re.compile(r"(?<![\w-])[~$€£]?\d[\d,.:]*[a-zA-Z]{0,3}\b")


def hit_of(document: Document, passage: Passage) -> Hit:
    return Hit(source=document.id, origin=document.origin, title=document.title, passage=passage)


def key(hit: Hit) -> tuple[str, int]:
    return hit.source, hit.passage.number


def without_figures(text: str) -> str:
    """The writer's own sizes and times draw in passages that are full of other sizes and times."""
    return squeeze(_FIGURE.sub("", text)) or text


class Pool:
    def __init__(self, concerns: Sequence[str], library: Library, meaning: Meaning) -> None:
        self._library, self._meaning = library, meaning
        self.concerns, self.gist = concerns, joined(concerns)
        self._query = " ".join(content(self.gist)) or self.gist
        self._narrow = [query for concern in concerns if (query := " ".join(content(concern)))][-_SEARCHED_CONCERNS:]
        self._size = library.size()
        self._clause_words = [{stem(term): self._rarity(term) for term in query.split()} for query in self._narrow]
        self._is_timeless = not _ABOUT_CHANGES.search(self.gist)
        scores = library.rank_documents(self._query, 300)
        best = max(scores.values(), default=1.0)
        self._by_words = {source: score / best for source, score in scores.items()}
        self._hits: dict[tuple[str, int], Hit] = {}
        self.previews: list[str] = []  # of the hits, in their order
        self._signs: dict[str, Floats] = {}
        self._sample()
        if self._hits:
            self._read_on()

    @property
    def hits(self) -> list[Hit]:
        return list(self._hits.values())

    def fit(self, texts: Sequence[str]) -> Floats:
        """How close each text is to the note as a whole."""
        cosines: Floats = self._meaning.similarity([self.gist, without_figures(self.gist)], texts).mean(axis=0)
        return cosines

    def signs(self) -> dict[str, Floats]:
        """What speaks for or against each passage."""
        self._signs = self._signs or self._read_signs()
        return self._signs

    def scores(self) -> Floats:
        """Log-odds, less those of the best passage."""
        return weighed(self.signs(), _WEIGHTS)

    def best(self) -> list[Hit]:
        hits = self.hits
        return [hits[i] for i in ranking(self.scores())]

    def _read_signs(self) -> dict[str, Floats]:
        hits, previews = self.hits, self.previews
        fit = self.fit(previews)
        by_concern = self._meaning.similarity(self.concerns, previews)
        pairs = [f"{a} {b}" for a, b in pairwise(self.concerns)] or self.concerns
        signs = {
            "fit": fit,
            "fit to two clauses": self._meaning.similarity(pairs, previews).max(axis=0),
            "stands out for a clause": deviations(by_concern).max(axis=0),
            "a clause's words": floats(map(self._most_of_a_clause, previews)),
            "document's words": floats(self._by_words.get(hit.source, 0.0) for hit in hits),
            "document's fit": self._by_document(np.maximum(fit - fit.max() / 2, 0), _VOTERS),
            "document's coverage": np.mean([self._by_document(row, 1) for row in by_concern], axis=0),
            "length": np.log(floats(min(length(hit.passage.text), 200) for hit in hits)),
            "depth": np.log(floats(hit.passage.number for hit in hits)),
            "table row": floats(hit.passage.kind == "row" for hit in hits),
            "change log": floats(bool(_CHANGE_LOG.search(hit.title)) for hit in hits) * self._is_timeless,
        }
        # The best passages stand in for an answer in the sources' own words.
        core = [previews[i] for i in ranking(weighed(signs, _WEIGHTS))[:_CORE]]
        return signs | {"centrality": self._meaning.similarity(core, previews).mean(axis=0)}

    def _most_of_a_clause(self, text: str) -> float:
        own = stems(text)
        shared = (sum(rarity for word, rarity in clause.items() if word in own) for clause in self._clause_words)
        return min(25.0, max(shared, default=0.0))

    def _rarity(self, term: str) -> float:
        return math.log(1 + self._size / (1 + self._library.mentions(term)))

    def _by_document(self, values: Floats, voters: int) -> Floats:
        """For each passage, the mean of the highest values in its document."""
        own: defaultdict[str, list[float]] = defaultdict(list)
        for hit, value in zip(self.hits, values.tolist(), strict=True):
            own[hit.source].append(value)
        votes = {source: sum(sorted(found)[-voters:]) / voters for source, found in own.items()}
        return floats(votes[hit.source] for hit in self.hits)

    def _add(self, hits: Iterable[Hit]) -> None:
        for hit in hits:
            if key(hit) not in self._hits and statements_of(hit):
                self._hits[key(hit)] = hit
                self.previews.append(preview(hit))
                self._signs = {}

    def _sample(self) -> None:
        self._add(self._library.search(self._query, _FOR_NOTE))
        for query in self._narrow:
            self._add(self._library.search(query, _FOR_CONCERN))
        for source in list(self._by_words)[:_SAMPLED]:
            self._add(self._library.search(self._query, _SAMPLE, [source]))

    def _read_on(self) -> None:
        for limits in _READ_ON:
            theirs = self._their_terms(self.best()[:_CORE])
            self._add(self._library.search(" ".join(theirs), _FOR_FEEDBACK))
            for query in self._narrow:
                self._add(self._library.search(" ".join([query, *theirs[:3]]), _FOR_CONCERN))
            sources = self._best_documents()
            for source, limit in zip(sources, limits, strict=False):
                self._read(source, limit)
        for query in self._narrow:
            self._add(self._library.search(query, _FOR_CONCERN, sources[:3]))
        for hit in self.best()[:_NEIGHBOURED]:
            document, number = self._library.document(hit.source), hit.passage.number
            self._add(hit_of(document, passage) for passage in document.passages[max(0, number - 3) : number + 2])

    def _best_documents(self) -> list[str]:
        hits, merit = self.hits, weighed(self.signs(), _DOCUMENT_WEIGHTS)
        return list(dict.fromkeys(hits[i].source for i in ranking(merit)))

    def _read(self, source: str, limit: int) -> None:
        document = self._library.document(source)
        if sum(passage.kind != "code" for passage in document.passages) <= limit:
            self._add(hit_of(document, passage) for passage in document.passages)
        else:
            self._add(self._library.search(self._query, limit, [source]))

    def _their_terms(self, hits: Sequence[Hit]) -> list[str]:
        """Words that the best passages share and that are rare elsewhere."""
        used = Counter(term for hit in hits for term in content(preview(hit)))
        shared = [(term, count) for term, count in used.most_common(60) if count > 1]
        weights = {term: count * self._rarity(term) for term, count in shared}
        return sorted(weights, key=lambda term: -weights[term])[:_FEEDBACK_TERMS]
