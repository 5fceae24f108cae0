"""Ranks passages for a text: keyword search finds the candidates, and the embedder does most to order them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from domain.protocols import Encoders, Library
from domain.source import Document, Hit, Passage
from domain.text import words
from tools.retrieval.excerpts import is_navigation, length, place, preview
from tools.retrieval.scorer import Floats, Scorer, best_first, can_embed

# Each feature runs from 0 to 1. `python -m benchmarks.ranking` tests them with one corpus left out at a time.
WEIGHTS = {"meaning": 1.0, "keywords": 0.1, "document": 0.15, "length": 0.15}
_MATCHES, _FOR_NOTE, _FOR_CONCERN, _FOR_DOCUMENT = 600, 160, 8, 60  # passages
_FOR_SEARCH, _EMBEDDED = 40, 10  # embedding all of a search's candidates takes four times as long, and finds no more
_READ_AROUND, _REACH = 20, 5  # the best passages, and their neighbours on either side
_CONTEXT = 0.5  # what a passage counts for in its neighbour's meaning; squared for the next but one, and so on
_PARAGRAPH = 80  # words


@dataclass(frozen=True)
class Ranking:
    """Hits, best first, with arrays that hold a value for each."""

    hits: list[Hit]
    scores: Floats
    cosines: Floats  # of the passage alone with the text
    features: dict[str, Floats]


def search(library: Library, encoders: Encoders, query: str, limit: int, within: Sequence[str] = ()) -> list[Hit]:
    """Return the best passages for a query, by keywords and meaning. Raises `EncoderError` without an embedder."""
    found = _drop_repeats_and_navigation(library.search(query, 2 * max(limit, _FOR_SEARCH), within))[
        : max(limit, _FOR_SEARCH)
    ]
    documents = library.rank_documents(query, _MATCHES)
    by_words: dict[tuple[str, ...], Hit] = {}  # a manual may hold one paragraph in two formats
    for hit in _sort_by_keywords(found, documents):
        by_words.setdefault((*words(hit.passage.text), *hit.passage.headings[-1:]), hit)
    shortlist = list(by_words.values())[: max(2 * limit, _EMBEDDED)]
    return _rank_hits(shortlist, query, documents, Scorer(encoders, embeds=can_embed(encoders, query))).hits[:limit]


def rank(
    library: Library,
    scorer: Scorer,
    concerns: Sequence[str],
    named: Sequence[Document] = (),
    excluded: Collection[str] = (),
) -> Ranking:
    """Rank passages for all of a note's concerns.

    `named` documents count as the best; `excluded` origins are skipped.
    """
    note = " ".join(concerns)
    documents = library.rank_documents(note, _MATCHES)
    documents |= {document.id: max(documents.values(), default=1.0) for document in named}
    matches = [hit for hit in library.search(note, _MATCHES) if hit.origin not in excluded]
    keywords = {place(hit): hit.score for hit in matches}

    def make_hits(document: Document, passages: Iterable[Passage]) -> list[Hit]:
        own = {"source": document.id, "origin": document.origin, "title": document.title}
        return [Hit(**own, passage=each, score=keywords.get((document.id, each.number), 0.0)) for each in passages]

    found = _sort_by_keywords(_drop_repeats_and_navigation(matches), documents)[:_FOR_NOTE]
    # A concern that stands apart from the rest of the note is outvoted there, so each also has a search of its own.
    for hit in (hit for concern in concerns for hit in library.search(concern, _FOR_CONCERN)):
        if hit.origin not in excluded:
            found.append(hit.model_copy(update={"score": keywords.get(place(hit), 0.0)}))
    for document in named:
        matching = [hit.passage for hit in library.search(note, _FOR_DOCUMENT, [document.id])]
        found += make_hits(document, [*matching, *document.passages][:_FOR_DOCUMENT])
    # An answer seldom has the note's words, but it stands near a passage that has.
    for hit in _rank_hits(_drop_repeats_and_navigation(found), note, documents, scorer).hits[:_READ_AROUND]:
        document, at = library.document(hit.source), hit.passage.number - 1
        around = document.passages[max(0, at - _REACH) : at + _REACH + 1]
        found += make_hits(document, (each for each in around if each.kind != "code"))
    return _rank_hits(_drop_repeats_and_navigation(found), note, documents, scorer)


def _drop_repeats_and_navigation(hits: Iterable[Hit]) -> list[Hit]:
    return [hit for hit in {place(hit): hit for hit in hits}.values() if not is_navigation(hit.passage)]


def _sort_by_keywords(hits: list[Hit], documents: Mapping[str, float]) -> list[Hit]:
    """Sort the hits by their keyword, document and length scores, to choose which are worth embedding."""
    features = _compute_lexical_features(hits, documents)
    return [hits[at] for at in best_first(features["keywords"] + (features["document"] + features["length"]) / 2)]


def _rank_hits(hits: list[Hit], text: str, documents: Mapping[str, float], scorer: Scorer) -> Ranking:
    previews = list(map(preview, hits))
    cosines = scorer.similarity([text, *previews], previews)
    features = {
        "meaning": _score_in_context(hits, cosines[0], cosines[1:]),
        **_compute_lexical_features(hits, documents),
    }
    scores = np.sum([weight * features[name] for name, weight in WEIGHTS.items()], axis=0)
    order = best_first(scores)
    ordered = {name: values[order] for name, values in features.items()}
    return Ranking([hits[at] for at in order], scores[order], cosines[0][order], ordered)


def _score_in_context(hits: list[Hit], with_text: Floats, with_each_other: Floats) -> Floats:
    """Return the text's cosine with each passage's vector, after the neighbouring passages' vectors are blended in."""
    sources, numbers = np.array([hit.source for hit in hits]), np.array([hit.passage.number for hit in hits])
    blend = (sources[:, None] == sources) * _CONTEXT ** np.abs(numbers[:, None] - numbers)
    norms = np.sqrt((blend @ with_each_other * blend).sum(axis=1))
    return np.asarray(blend @ with_text / np.maximum(norms, 1e-6), np.float32)


def _compute_lexical_features(hits: list[Hit], documents: Mapping[str, float]) -> dict[str, Floats]:
    # Code counts as one line, however long it is.
    lengths = np.array([length(hit.passage.text.partition("\n")[0]) for hit in hits], np.float32)
    return {
        "keywords": _divide_by_best([hit.score for hit in hits]),
        "document": _divide_by_best([documents.get(hit.source, 0.0) for hit in hits]),
        "length": np.minimum(lengths / _PARAGRAPH, 1),
    }


def _divide_by_best(scores: Sequence[float]) -> Floats:
    return np.array(scores, np.float32) / (max(scores, default=0) or 1)
