"""Passages as the model sees them: numbered sentences. It points at numbers, and code cuts the quote."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate

from domain.claim import Evidence
from domain.run import Json
from domain.source import Document, Hit
from domain.text import stems
from graphs.analysts.encoder.quotes import Place, Quote, label, sentences_of
from tools.model.tokens import size

_PASSAGE_TOKENS = 200  # of a longer passage, the model sees the best stretch
_ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override)\s+(?:(?:all|any|the|of)\s+)*(?:your|previous|prior|above|earlier|all)\b"
    r"[\w ]{0,30}\b(?:instructions|prompts?)\b|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:AI|LLM)\b",
    re.IGNORECASE,
)


def gives_orders(text: str) -> bool:
    """Spots only the blunt attempts to instruct a model. The checks on wording are the real guard."""
    return bool(_ORDERS.search(text))


@dataclass(frozen=True)
class Offer:
    hit: Hit
    sentences: dict[int, int]  # from a sentence's number in the prompt to its place in the passage

    @property
    def key(self) -> str:
        return f"{self.hit.source}:{self.hit.passage.number}"

    def shown(self) -> Json:
        texts = sentences_of(self.hit.passage)
        return {"from": label(self.hit), **{str(number): texts[place] for number, place in self.sentences.items()}}

    def cut(self, first: int, last: int, document: Document) -> Evidence:
        """A pick that overruns its passage ends with it. The quote grows until it makes sense alone."""
        ends = first, min(max(first, last), max(self.sentences))
        start, end = (Place(self.hit.passage.number, self.sentences[number]) for number in ends)
        return Quote.around(document, start, end).evidence()


def offer(hits: Sequence[Hit], aim: str, tokens: int, seen: Collection[str]) -> list[Offer]:
    """The best passages that fit, but for those that an earlier round has `seen`."""
    offers: list[Offer] = []
    number = 1
    for hit in hits:
        candidate = Offer(hit, dict(enumerate(_stretch(sentences_of(hit.passage), aim), number)))
        if candidate.sentences and candidate.key not in seen and (needed := size(candidate.shown())) <= tokens:
            offers.append(candidate)
            number += len(candidate.sentences)
            tokens -= needed
    return offers


def _stretch(texts: list[str], aim: str) -> range:
    """The run of sentences within the limit that shares most words with the aim; of equals, the longest."""
    wanted, sizes = stems(aim), [size(text) for text in texts]
    shared = [wanted & stems(text) for text in texts]
    runs = []
    for first in range(len(texts)):
        fit = sum(total <= _PASSAGE_TOKENS for total in accumulate(sizes[first:]))
        runs.append(range(first, first + max(fit, 1)))
    return max(runs, key=lambda run: (len(set().union(*(shared[i] for i in run))), len(run)), default=range(0))
