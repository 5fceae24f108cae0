"""What speaks for or against a passage as something that a note's writer needs to read."""

import math
import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from domain.protocols import Library
from domain.source import Hit, unnumbered
from domain.text import stem, stems, words
from graphs.analysts.encoder.clauses import joined
from graphs.analysts.encoder.meaning import Floats, Meaning, floats, places, ranking, weighed
from graphs.analysts.encoder.phrases import compounds, content, is_vague
from graphs.analysts.encoder.quotes import label, length, preview

CORE = 10  # the best passages, which stand in for an answer in the sources' own words
# In log-odds. `python -m benchmarks.weights` fits them.
WEIGHTS = {
    "fit": 2.6,
    "fit to one clause": -1.4,  # a clause out of its context is met by passages on anything
    "title's fit": -1.6,  # a passage is embedded with its title, which flatters every passage under a good one
    "section's fit": 2.6,
    "neighbour's fit": 1.7,
    "document's fit": 2.7,
    "document's words": 1.2,
    "note's words": 0.05,
    "note's phrases": 0.55,
    "label's words": 1.1,
    "length": 0.48,
    "depth": 0.1,
    "late in its section": -0.18,
    "nesting": -0.32,
    "table row": -0.87,
    "change log": -1.1,
    "price": 0.4,
    "limit": 0.32,
    "illustration": -0.35,
    "centrality": 2.7,
    "place for a clause": -0.4,
}
_MAX_WORDS = 120
_EVERYWHERE = 0.12  # of the passages
_FEW_PASSAGES = 500  # in a smaller library, the note's real subject may be everywhere
_CUES = {
    "price": re.compile(r"(?i)\b(?:fast|slow|quick|efficien|performance|expensive|overhead|cost|risk)"),
    "limit": re.compile(r"(?i)\b(?:not|cannot|never|no|only|without)\b"),
    "illustration": re.compile(r"(?i)\b(?:example|suppose|here|we|following)\b"),
}
_CHANGE_LOG = re.compile(r"(?i)\b(?:change ?log|release notes|what['’]s new|(?:release|version) v?\d[\d.]*$)")
_ABOUT_CHANGES = re.compile(r"(?i)\b(?:change ?log|releases?|what(?:'s| is|s) new|what (?:has )?changed|regression)\b")
_FIGURE = re.compile(r"(?<![\w-])[~$€£]?\d[\d,.:]*[a-zA-Z]{0,3}\b")


def rarity(term: str, library: Library, size: int) -> float:
    return math.log(1 + size / (1 + library.mentions(term)))


def searchable(text: str, library: Library) -> list[str]:
    """The words to search for: the text's own, and those that the sources write as one where it has two."""
    return [*content(text), *filter(library.mentions, compounds(text)[:_MAX_WORDS])]


class Merit:
    """Judges a growing list of passages against one note."""

    def __init__(self, concerns: Sequence[str], library: Library, meaning: Meaning) -> None:
        self._meaning = meaning
        self.concerns, self.gist = concerns, joined(concerns)
        self._pointed = [concern for concern in concerns if not is_vague(concern)] or concerns
        size, wanted = library.size(), searchable(self.gist, library)
        self.query = " ".join(wanted) or self.gist
        self._words = {stem(term): rarity(term, library, size) for term in wanted[:_MAX_WORDS]}
        self._phrases = {pair for pair in _pairs(self.gist) if all(word in self._words for word in pair)}
        self._essence = _essence(self.gist, library)
        self._is_timeless = not _ABOUT_CHANGES.search(self.gist)
        scores = library.rank_documents(self.query, 300)
        best = max(scores.values(), default=1.0)
        self.by_words = {source: score / best for source, score in scores.items()}  # of documents, best first
        self.hits: list[Hit] = []
        self.previews: list[str] = []
        self._own: list[dict[str, float]] = []
        self._signs: dict[str, Floats] = {}

    def add(self, hit: Hit) -> None:
        self.hits.append(hit)
        self.previews.append(shown := preview(hit))
        self._own.append(self._own_signs(hit, shown))
        self._signs = {}

    def fit(self, texts: Sequence[str]) -> Floats:
        """How close each text is to the note."""
        cosines: Floats = self._meaning.similarity([self.gist, self._essence], texts).mean(axis=0)
        return cosines

    def scores(self) -> Floats:
        """Log-odds, less those of the best passage."""
        return weighed(self.signs(), WEIGHTS)

    def signs(self) -> dict[str, Floats]:
        if not self._signs:
            signs = {name: floats(own[name] for own in self._own) for name in self._own[0]} | self._by_meaning()
            self._signs = signs | self._among_the_best(weighed(signs, WEIGHTS))
        return self._signs

    def _own_signs(self, hit: Hit, shown: str) -> dict[str, float]:
        passage, held, labelled = hit.passage, stems(shown), stems(label(hit))
        has_two = len(held & self._words.keys()) > 1
        return {
            "document's words": self.by_words.get(hit.source, 0.0),
            "note's words": sum(weight for word, weight in self._words.items() if word in held),
            "note's phrases": min(3, len(self._phrases & _pairs(shown))) if has_two else 0,
            "label's words": len(labelled & self._words.keys()) / max(len(labelled), 1),
            "length": math.log(min(length(passage.text), 200)),
            "depth": math.log(passage.number),
            "nesting": len(passage.headings),
            "table row": passage.kind == "row",
            "change log": self._is_timeless and bool(_CHANGE_LOG.search(hit.title)),
            **{name: bool(cue.search(passage.text)) for name, cue in _CUES.items()},
        }

    def _by_meaning(self) -> dict[str, Floats]:
        hits, fit = self.hits, self.fit(self.previews)
        in_document = _alike(hit.source for hit in hits)
        in_section = _alike((hit.source, hit.passage.headings) for hit in hits)
        numbers = floats(hit.passage.number for hit in hits)
        after = numbers[:, None] - numbers
        is_near = in_document & (after != 0) & (np.abs(after) <= 2)
        return {
            "fit": fit,
            "fit to one clause": self._meaning.similarity(self._pointed, self.previews).max(axis=0),
            "title's fit": self.fit([unnumbered(hit.title) for hit in hits]),
            "section's fit": np.where(in_section, fit, 0).max(axis=1),
            "neighbour's fit": np.where(is_near, fit, fit.mean() - 0.1).max(axis=1),
            "document's fit": np.where(in_document, fit, 0).max(axis=1),
            "late in its section": np.log1p(np.where(in_section, after, 0).max(axis=1)),
        }

    def _among_the_best(self, scores: Floats) -> dict[str, Floats]:
        core = [self.previews[index] for index in ranking(scores)[:CORE]]
        by_clause = scores + 20 * self._meaning.similarity(self._pointed, self.previews)
        return {
            "centrality": self._meaning.similarity(core, self.previews).mean(axis=0),
            "place for a clause": places(by_clause),
        }


def _essence(note: str, library: Library) -> str:
    """Without what misleads the embedder. The writer's own sizes and times would draw in other sizes and times, and
    the name of the whole library's subject would draw in its blurbs."""
    many = max(_EVERYWHERE * library.size(), _FEW_PASSAGES)
    common = {term for term in content(note)[:_MAX_WORDS] if library.mentions(term) > many}
    return " ".join(token for token in _FIGURE.sub("", note).split() if common.isdisjoint(words(token))) or note


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(map(stem, words(text))))


def _alike(keys: Iterable[Hashable]) -> NDArray[np.bool_]:
    """For every two keys, whether they are equal."""
    numbers: dict[Hashable, int] = {}
    groups = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    alike: NDArray[np.bool_] = groups[:, None] == groups
    return alike
