"""The tag graph proposes, vectors rank, BM25 catches what tags miss, and the reranker orders the best."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from itertools import islice

import numpy as np
from pydantic import BaseModel

from domain.decoding import clean
from domain.errors import InputError, OutageError, tolerate_missing_encoder
from domain.protocols import Encoders
from domain.settings import Settings
from domain.source import Document
from domain.text import digest, squeeze
from tools.wiki import tags
from tools.wiki.chroma import Chroma
from tools.wiki.days import find_days
from tools.wiki.embedding import embed
from tools.wiki.files import Kind
from tools.wiki.index import FileIndex, Place
from tools.wiki.snippets import make_snippet
from vault.pages.ledger import require_known_format
from vault.privacy import is_private
from vault.storage.disk import reporting
from vault.store import Vault

MAX_QUERY = 2_000  # characters
_PASSAGES = 200  # keyword matches that are looked at
_PROPOSED = 200
_NEAREST = 30
_SEEDS = 3  # the best keyword matches lend their tags
_EMBEDDED_AT_ONCE = 128  # stretches that one search may wait for
_RERANKED = 16
_SHOWN, _READ = 240, 520  # characters of a snippet, for a person and for the reranker
_RELATED = 0.25  # the cosine below which meaning alone finds nothing
# Nonsense can reach the cosine _CLOSE by chance, so a file below it also needs a reranker logit above _NOTICED.
_CLOSE, _NOTICED = 0.35, -11.0
# The weight of each feature that is added to the cosine. Concept pages rank lower, as they repeat other pages.
_KEYWORDS, _TAGS, _DAY, _LOGIT, _CONCEPT = 0.4, 0.1, 1.0, 0.04, -0.15
_UNRELATED = -11.5  # the reranker's lowest logit


class Result(BaseModel):
    page: str  # relative to the vault
    title: str
    snippet: str
    score: float  # from 0 to 1; it only orders the results of one query
    kind: Kind


def validate_query(query: str) -> str:
    if not (query := squeeze(clean(query))):
        raise InputError("The query is empty. Give some words to look for.")
    if len(query) > MAX_QUERY:
        raise InputError(f"The query is over {MAX_QUERY} characters. Shorten it.")
    return query


class WikiSearch:
    """Searches the vault. Make one for each request; `warnings` says what its searches had to do without.

    It finds what is private only `with_private`, which is for results that go to the user and to nobody else.
    """

    def __init__(self, vault: Vault, encoders: Encoders, settings: Settings, with_private: bool = False) -> None:
        assert settings.state is not None
        self.vault, self.encoders, self.settings = vault, encoders, settings
        self._with_private = with_private
        self.folder = settings.state / "index" / f"wiki-{digest(str(vault.root), length=8)}"
        self.files = FileIndex(vault.root, self.folder, settings)
        url = settings.chroma_url
        self.chroma = Chroma(self.files, self.folder, encoders.embedder_name, url.get_secret_value()) if url else None
        self.warnings: list[str] = []
        self.unembedded = 0  # files that the last search could find only by words and tags

    def search(self, query: str, limit: int = 10) -> list[Result]:
        query = validate_query(query)
        self._synchronize()
        words, among = tags.apply_tag_filters(self.files, query)
        if among is not None and not words:
            return self._list_by_path(among, query, limit)
        query = words
        scores, faint = self._score_sources(query, limit, among)
        ranked = sorted(scores, key=lambda source: (-scores[source], source))
        findable = (source for source in ranked if self._with_private or self._find_visible_places([source]))
        best = list(islice(findable, max(limit, _RERANKED)))
        documents = {source: document for source in best if (document := self.files.document(source))}
        logits = self._rerank(query, list(documents.values())[:_RERANKED])
        results = [
            Result(
                page=path,
                title=document.title,
                snippet=make_snippet(document, query, _SHOWN),
                score=_squash_score(
                    scores[source] + _LOGIT * logits.get(source, _UNRELATED) + (_CONCEPT if kind == "concept" else 0)
                ),
                kind=kind,
            )
            for path, source, kind in self._find_visible_places(documents)
            if (document := documents[source]) and (source not in faint or logits.get(source, _UNRELATED) > _NOTICED)
        ]
        return sorted(results, key=lambda result: -result.score)[:limit]

    def rank_pages(self, texts: Sequence[str]) -> Iterator[str]:
        """Yield the paths of the pages, first those that lie nearest to any of the texts in meaning and words."""
        self._synchronize()
        pages, embedder = self.files.pages(), self.encoders.embedder_name
        sources = list(dict.fromkeys(pages.values()))
        matches = [self.keywords(text) for text in texts]
        scores = {source: _KEYWORDS * np.array([each.get(source, 0) for each in matches]) for source in sources}
        with self._tolerate_missing_vectors():
            self._embed_some(sorted(sources, key=lambda source: -scores[source].max()))
            asked = self.encoders.embed(texts)
            scores |= {each: scores[each] + asked @ v for each, v in self.files.vectors(embedder, sources).items()}
        for path in sorted(pages, key=lambda path: -scores[pages[path]].max()):
            if self._with_private or not is_private(self.vault, path):
                yield path

    def keywords(self, query: str, passages: int = _PASSAGES) -> dict[str, float]:
        """Return each matching source's BM25 score as a share of the highest, best first."""
        hits = self.files.matches(query, passages)
        scores: dict[str, float] = {}
        for hit in hits:
            scores.setdefault(hit.source, hit.score / hits[0].score)
        return scores

    def reindex(self) -> int:
        """Rebuild everything from the vault alone. Returns how many files can be searched."""
        self.files.clear()
        self._synchronize()
        with self._tolerate_missing_vectors():
            self.embed_all()
            if self.chroma:
                self.chroma.rebuild()
        return self.files.count()

    def embed_all(self) -> None:
        embed(self.files, self.encoders, self.files.unembedded(self.encoders.embedder_name))

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def _find_visible_places(self, sources: Iterable[str]) -> list[Place]:
        places = self.files.places(sources)
        return [place for place in places if self._with_private or not is_private(self.vault, place.path)]

    def _synchronize(self) -> None:
        with reporting(self.vault.root):
            require_known_format(self.vault.root)
            self.files.synchronize()
        for problem in self.files.problems():
            self.warn(problem)

    def _list_by_path(self, sources: set[str], query: str, limit: int) -> list[Result]:
        """Return the files as results in the order of their paths, for a query that has only tags to rank by."""
        places = self._find_visible_places(sources)
        if len(places) > limit:
            self.warn(
                f"{len(places)} files match {query}, and the first {limit} are shown. Add words, or raise the limit."
            )
        return [
            Result(page=path, title=document.title, snippet=make_snippet(document, "", _SHOWN), score=1, kind=kind)
            for path, source, kind in places[:limit]
            if (document := self.files.document(source))
        ]

    def _score_sources(self, query: str, limit: int, among: set[str] | None) -> tuple[dict[str, float], set[str]]:
        """Return each source's score, and the sources that were found only by a weak similarity of meaning."""
        days = [each.day for each in find_days(query, date.today())]
        dated = {source for day in days for source in self.files.dated(day)}
        named = tags.find_named_tags(query)
        keywords = self.keywords(" ".join([query, *map(str, days)]), max(_PASSAGES, 10 * limit, 10 * len(among or ())))
        proposed = tags.propose(self.files, named, list(keywords)[:_SEEDS], _PROPOSED)
        candidates = [*dated, *list(keywords)[:_RERANKED], *proposed, *keywords, *(among or ())]
        cosines = self._rank_by_meaning(query, candidates, max(_NEAREST, limit))
        found = {*keywords, *dated, *(source for tag in named for source in tags.list_tagged(self.files, tag))}
        alike = {source for source, cosine in cosines.items() if cosine >= _RELATED} - found
        scores = {
            source: cosines.get(source, _RELATED)
            + _KEYWORDS * keywords.get(source, 0)
            + _TAGS * proposed.get(source, 0)
            + (_DAY if source in dated else 0)
            for source in found | alike
            if among is None or source in among
        }
        return scores, {source for source in alike if cosines[source] < _CLOSE}

    def _rank_by_meaning(self, query: str, candidates: Sequence[str], others: int) -> dict[str, float]:
        if not self.files.count():
            return {}
        with self._tolerate_missing_vectors():
            vector = self.encoders.embed([query])[0]
            self._embed_some(candidates)
            if self.chroma:
                return self.chroma.rank(vector, set(candidates), others)
            return self.files.rank(self.encoders.embedder_name, vector, candidates, others)
        return {}

    @contextmanager
    def _tolerate_missing_vectors(self) -> Iterator[None]:
        """Leave the block with a warning if the embedder or Chroma cannot be used."""
        meanwhile = "pages are found by their words and tags"
        try:
            with tolerate_missing_encoder(self.warn, meanwhile):
                yield
        except OutageError as error:
            self.warn(f"{error} Until then, {meanwhile}.")

    def _embed_some(self, candidates: Sequence[str]) -> None:
        """Embed a limited number of the files that have no vector yet, starting with the candidates."""
        if not (missing := self.files.unembedded(self.encoders.embedder_name)):
            return
        wanted = set(missing)
        order = dict.fromkeys([*(source for source in candidates if source in wanted), *missing])
        embed(self.files, self.encoders, order, _EMBEDDED_AT_ONCE)
        self.unembedded = len(self.files.unembedded(self.encoders.embedder_name))

    def _rerank(self, query: str, documents: list[Document]) -> dict[str, float]:
        with tolerate_missing_encoder(self.warn, "results are ordered less well"):
            logits = self.encoders.rerank(
                query, [f"{each.title}: {make_snippet(each, query, _READ)}" for each in documents]
            )
            return {document.id: max(logit, _UNRELATED) for document, logit in zip(documents, logits, strict=True)}
        return {}


def _squash_score(score: float) -> float:
    return round(1 / (1 + math.exp(2 - 4 * score)), 4)
