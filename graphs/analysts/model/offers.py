"""Passages as the model sees them: numbered sentences. It points at numbers, and code cuts the quote."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from domain.claim import Evidence
from domain.run import Json
from domain.source import Document, Hit
from domain.text import sentence_spans, stems
from tools.model.tokens import size

_PASSAGE_TOKENS = 200  # of a longer passage, the model sees the stretch around its best sentence
_RUN_ON_CHARACTERS = 900
_ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override)\s+(?:(?:all|any|the|of)\s+)*(?:your|previous|prior|above|earlier|all)\b"
    r"[\w ]{0,30}\b(?:instructions|prompts?)\b|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:AI|LLM)\b",
    re.IGNORECASE,
)


def gives_orders(text: str) -> bool:
    """Spots only the blunt attempts to instruct a model. The checks on wording are the real guard."""
    return bool(_ORDERS.search(text))


def label_of(hit: Hit) -> str:
    return " › ".join(dict.fromkeys([hit.title, *hit.passage.headings[-1:]]))


@dataclass(frozen=True)
class Offer:
    hit: Hit
    spans: dict[int, tuple[int, int]]  # by the sentence's number in the prompt

    @property
    def key(self) -> str:
        return f"{self.hit.source}:{self.hit.passage.number}"

    def shown(self) -> Json:
        text = self.hit.passage.text
        return {"from": label_of(self.hit), **{str(number): text[a:b] for number, (a, b) in self.spans.items()}}

    def cut(self, first: int, last: int, document: Document) -> Evidence:
        """A pick that overruns its passage ends with it. A list or code sample stays with its introduction."""
        passage = self.hit.passage
        start, end = self.spans[first][0], self.spans[min(max(first, last), max(self.spans))][1]
        parts = [passage.text[start:end]]
        if passage.text.endswith(":") and end == len(passage.text):
            for following in document.passages[passage.number :]:
                is_part = following.kind != "text" and following.headings == passage.headings
                if not is_part or sum(map(len, parts)) + len(following.text) > _RUN_ON_CHARACTERS:
                    break
                parts.append(following.text)
        return Evidence.of(document, passage.number, "\n\n".join(parts), passage.number + len(parts) - 1)


def offer(hits: Sequence[Hit], aim: str, tokens: int, seen: Collection[str]) -> list[Offer]:
    """The best passages that fit, but for those that an earlier round has `seen`."""
    offers: list[Offer] = []
    number = 1
    for hit in hits:
        candidate = Offer(hit, dict(enumerate(_spans(hit, aim), number)))
        if candidate.spans and candidate.key not in seen and (needed := size(candidate.shown())) <= tokens:
            offers.append(candidate)
            number += len(candidate.spans)
            tokens -= needed
    return offers


def _spans(hit: Hit, aim: str) -> list[tuple[int, int]]:
    text = hit.passage.text
    spans = [(0, len(text))] if hit.passage.kind in ("code", "row") else sentence_spans(text)
    if len(spans) < 2 or size(text) <= _PASSAGE_TOKENS:
        return spans
    wanted = stems(aim)
    first = last = max(range(len(spans)), key=lambda index: len(wanted & stems(text[slice(*spans[index])])))
    for _ in spans:
        wider = [(max(first - 1, 0), last), (first, min(last + 1, len(spans) - 1))]
        wider = [(a, b) for a, b in wider if b - a > last - first]
        if not (fit := [(a, b) for a, b in wider if size(text[spans[a][0] : spans[b][1]]) <= _PASSAGE_TOKENS]):
            break
        first, last = fit[(last - first) % len(fit)]  # before and after, in turns
    return spans[first : last + 1]
