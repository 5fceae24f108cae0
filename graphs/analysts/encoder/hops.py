"""Passages for a definite question, following the names in the best of them to where the answer lies."""

import re
from dataclasses import dataclass, replace

import numpy as np

from domain.protocols import Library
from domain.source import Hit
from domain.text import stem, stems, words
from graphs.analysts.encoder.meaning import Meaning
from graphs.analysts.encoder.phrases import distinct, names
from graphs.analysts.encoder.quotes import preview

_FIRST = 20  # passages that the question itself brings in
_BRIDGES = (3, 2)  # passages whose names are followed, at each hop
_NAMES = 10
_NEXT = 6  # passages reranked for each bridge


@dataclass(frozen=True)
class Lead:
    hit: Hit
    score: float
    asked: str  # what this passage was found to answer
    via: "Lead | None" = None
    name: str = ""

    @property
    def chain(self) -> list["Lead"]:
        return [*(self.via.chain if self.via else []), self]


def key(hit: Hit) -> tuple[str, int]:
    return hit.source, hit.passage.number


def subject(hit: Hit) -> str:
    return re.sub(r"\s*\(.*\)$", "", hit.title)


def holds(text: str, name: str) -> bool:
    return f" {' '.join(words(name))} " in f" {' '.join(words(text))} "


def leads(question: str, library: Library, meaning: Meaning) -> list[Lead]:
    """Best first."""
    found = library.search(question, _FIRST)
    for name in distinct(names(question))[:4]:
        found += library.search(name, 3)
    hits = list({key(hit): hit for hit in found}.values())
    logits = meaning.answering(question, [preview(hit) for hit in hits])
    best = {key(hit): Lead(hit, float(logit), question) for hit, logit in zip(hits, logits, strict=True)}
    frontier = sorted(best.values(), key=lambda lead: -lead.score)
    for width in _BRIDGES:
        reached = [lead for bridge in frontier[:width] for lead in _follow(bridge, question, library, meaning)]
        frontier = sorted(reached, key=lambda lead: -lead.score)
        for lead in frontier:
            if key(lead.hit) not in best or lead.score > best[key(lead.hit)].score:
                best[key(lead.hit)] = lead
    return sorted(best.values(), key=lambda lead: -lead.score)


def unanswered(question: str, bridge: Lead) -> str:
    """The question without the words that the chain so far accounts for."""
    known = stems(" ".join(f"{lead.hit.title} {lead.hit.passage.text}" for lead in bridge.chain))
    return " ".join(token for token in question.split() if not (own := stems(token)) or not own <= known)


def new_names(question: str, bridge: Lead) -> list[str]:
    asked = stems(question)
    found = dict.fromkeys([subject(bridge.hit), *names(bridge.hit.passage.text)])
    return [name for name in found if not stems(name) <= asked][:_NAMES]


def _follow(bridge: Lead, question: str, library: Library, meaning: Meaning) -> list[Lead]:
    rest, passed = unanswered(question, bridge), {key(lead.hit) for lead in bridge.chain}
    found: dict[tuple[str, int], Lead] = {}
    for name in new_names(question, bridge):
        for hit in library.search(f"{name} {rest}", 5) + library.search(name, 2):
            if key(hit) not in passed and holds(f"{hit.title} {hit.passage.text}", name):
                merit = len(stems(rest) & stems(hit.passage.text)) + 3 * holds(name, subject(hit))
                if key(hit) not in found or merit > found[key(hit)].score:
                    found[key(hit)] = Lead(hit, merit, f"{name} {rest}", bridge, name)
    chosen = sorted(found.values(), key=lambda lead: -lead.score)[:_NEXT]
    logits = np.array([meaning.answering(lead.asked, [preview(lead.hit)])[0] for lead in chosen])
    return [
        replace(lead, score=bridge.score - 0.5 + min(0, float(x) - 4) / 2)
        for lead, x in zip(chosen, logits, strict=True)
    ]
