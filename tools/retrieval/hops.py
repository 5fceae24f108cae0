"""Passages for a definite question, following the names in the best of them to where the answer lies."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from domain.protocols import Library
from domain.source import Hit
from domain.text import sentences, stem, stems, terms
from tools.retrieval.abstention import is_about, unknown_names
from tools.retrieval.excerpts import is_navigation, place, preview
from tools.retrieval.names import has_name, names
from tools.retrieval.scorer import Scorer

_FOR_QUESTION, _FOR_NAME = 20, 3  # passages that each query brings in
_BRIDGES = 3  # passages whose names are followed
_NAMES = 12
_NEXT = 6  # passages reranked for each bridge
_SETTLED, _RELATED = 5.0, -5.0  # the reranker's logits; it gives unrelated text -11
_SHORT = 12  # words of a question that is unlikely to chain several facts
# Logistic weights, fitted on questions over Wikipedia paragraphs. Without any one, some set of questions does worse.
_DIRECT = {"base": 0.3, "logit": 0.13, "rank": -1.3, "adds to best": 1.8, "is named": 2.0}
_ONWARD = {
    "base": -1.0,
    "bridge": 0.95,
    "logit": 0.27,
    "name is common": -0.45,
    "name is late": -0.45,
    "question's length": 0.5,
}
_PROMISE = {"adds to bridge": 8.0, "is named": 2.0, "name is common": -0.3, "name is late": -0.2}  # before reranking


@dataclass(frozen=True)
class Candidate:
    hit: Hit
    logit: float  # the reranker's, for `asked`
    score: float  # log-odds that the answer needs this passage
    asked: str
    via: "Candidate | None" = None
    name: str = ""  # that led here from `via`

    @property
    def chance(self) -> float:
        return 1 / (1 + math.exp(-self.score))

    @property
    def chain(self) -> list["Candidate"]:
        return [*(self.via.chain if self.via else []), self]


def get_subject(hit: Hit) -> str:
    """Return the title of the hit's document, without a qualifier in brackets or after a comma."""
    return re.sub(r"\s*\(.*\)$|, .*", "", hit.title)


def _join_title_and_text(hit: Hit) -> str:
    return f"{hit.title} {hit.passage.text}"


def _weigh_features(features: dict[str, float], weights: dict[str, float]) -> float:
    return weights.get("base", 0) + sum(weights.get(name, 0) * value for name, value in features.items())


def _keep_best_routes(found: Iterable[Candidate]) -> list[Candidate]:
    """Return the candidates best first, keeping only the highest-scoring one for each passage."""
    best: dict[tuple[str, int], Candidate] = {}
    for each in sorted(found, key=lambda each: -each.score):
        best.setdefault(place(each.hit), each)
    return list(best.values())


class Hops:
    def __init__(self, question: str, library: Library, scorer: Scorer) -> None:
        self.question, self._library, self._scorer = question, library, scorer
        size = library.size()
        self._idf = {stem(term): math.log(1 + size / (1 + library.mentions(term))) for term in terms(question)}

    @cached_property
    def direct(self) -> list[Candidate]:
        """The passages that the question itself finds, best first."""
        found = self._library.search(self.question, _FOR_QUESTION)
        for name in names(self.question)[:4]:
            found += self._library.search(name, _FOR_NAME)
        hits = list({place(hit): hit for hit in found if not is_navigation(hit.passage)}.values())
        logits = self._scorer.rerank(self.question, [preview(hit, self.question) for hit in hits]).tolist()
        ranked = sorted(zip(hits, logits, strict=True), key=lambda pair: -pair[1])
        scored = []
        for rank, (hit, logit) in enumerate(ranked):
            features = {
                "logit": logit,
                "rank": math.log1p(rank),
                "adds to best": self._measure_gain(ranked[0][0], hit),
                "is named": has_name(self.question, get_subject(hit)),
            }
            scored.append(Candidate(hit, logit, _weigh_features(features, _DIRECT), self.question))
        return _keep_best_routes(scored)

    @cached_property
    def candidates(self) -> list[Candidate]:
        """The direct passages and those that they lead to, best first."""
        ends = (end for bridge in self.direct[:_BRIDGES] for end in self._follow_names(bridge))
        return _keep_best_routes([*self.direct, *ends])

    @property
    def is_short(self) -> bool:
        return len(self.question.split()) <= _SHORT

    def is_addressed(self) -> bool:
        """Return whether any passage found is about the question's subject, even if it does not answer all of it."""
        best = max((each.logit for each in self.direct), default=-math.inf)
        if best > 0:
            return True
        # No one passage answers a question that chains several facts, so a related one is enough.
        if best > _RELATED and not unknown_names(self.question, [each.hit for each in self.direct], self._library):
            return True
        return is_about(self.question, [each.hit for each in self.candidates[:5]], self._library, self._scorer, 1)

    def is_settled(self) -> bool:
        """Return whether one passage answers the whole question, so that no name need be followed."""
        best = self.direct[:1] if self.is_short else []
        return any(each.logit >= _SETTLED and self._measure_coverage([each.hit]) > 0.99 for each in best)

    def has_no_one_answer(self) -> bool:
        """Return whether the question is short and is answered by several sources or by none, not by exactly one."""
        answering = {each.hit.source for each in self.direct if each.logit > 0}
        return len(self.question.split()) <= _SHORT + 2 and len(answering) != 1

    def unanswered(self, bridge: Candidate) -> str:
        """Return the question without the words that the bridge, or the passages that led to it, already hold."""
        known = stems(" ".join(_join_title_and_text(each.hit) for each in bridge.chain))
        return " ".join(token for token in self.question.split() if not (own := stems(token)) or not own <= known)

    def unmet_names(self) -> list[str]:
        """Return the question's names that match the title of no document found so far, the longest first."""
        subjects = [get_subject(each.hit) for each in self.direct]
        unmet = (name for name in names(self.question) if not any(has_name(name, each) for each in subjects))
        return sorted(unmet, key=len, reverse=True)

    def new_names(self, bridge: Candidate) -> list[str]:
        """Return the bridge passage's names that the question lacks, starting with its most relevant sentences."""
        asked = stems(f"{self.question} {bridge.name}")
        closest = sorted(sentences(bridge.hit.passage.text), key=lambda text: -len(asked & stems(text)))
        found = dict.fromkeys([get_subject(bridge.hit), *names(" ".join(closest))])
        return [name for name in found if not stems(name) <= asked][:_NAMES]

    def _follow_names(self, bridge: Candidate) -> list[Candidate]:
        rest = self.unanswered(bridge)
        routes: list[tuple[dict[str, float], str, Hit]] = []
        for order, name in enumerate(self.new_names(bridge)):
            if (mentions := self._library.mentions(name)) < 2:
                continue
            features = {
                "bridge": math.log(bridge.chance),
                "name is common": math.log1p(mentions),
                "name is late": math.log1p(order),
                "question's length": math.log1p(len(self.question.split())),
            }
            for hit in self._library.search(f"{name} {rest}", 5) + self._library.search(name, 2):
                if (
                    hit.source != bridge.hit.source
                    and not is_navigation(hit.passage)
                    and has_name(_join_title_and_text(hit), name)
                ):
                    own = {
                        "adds to bridge": self._measure_gain(bridge.hit, hit),
                        "is named": has_name(name, get_subject(hit)),
                    }
                    routes.append((features | own, name, hit))
        chosen: dict[tuple[str, int], Candidate] = {}
        for features, name, hit in sorted(routes, key=lambda route: -_weigh_features(route[0], _PROMISE)):
            if place(hit) not in chosen and len(chosen) < _NEXT:
                asked = f"{name} {rest}"
                logit = float(self._scorer.rerank(asked, [preview(hit, asked)])[0])
                chosen[place(hit)] = Candidate(
                    hit, logit, _weigh_features(features | {"logit": logit}, _ONWARD), asked, bridge, name
                )
        return list(chosen.values())

    def _measure_gain(self, known: Hit, hit: Hit) -> float:
        return self._measure_coverage([known, hit]) - self._measure_coverage([known])

    def _measure_coverage(self, hits: Sequence[Hit]) -> float:
        """Return the share of the question's words that the passages hold, counting rare words for more."""
        held = frozenset().union(*(stems(_join_title_and_text(hit)) for hit in hits))
        return sum(idf for word, idf in self._idf.items() if word in held) / (sum(self._idf.values()) or 1)
