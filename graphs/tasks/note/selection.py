"""The passages that a reading list holds for each concern."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from domain.claim import Evidence
from domain.protocols import Library
from domain.source import Hit
from domain.text import sentences
from graphs.tasks.note.concerns import strip_background
from graphs.tasks.note.documents import DocumentEdits
from tools.retrieval import Scorer
from tools.retrieval.abstention import is_about
from tools.retrieval.answers import answers
from tools.retrieval.excerpts import Excerpt, length, place, preview
from tools.retrieval.hops import Hops
from tools.retrieval.ranking import WEIGHTS, rank

_SHARE_OF_SCORE, _SHARE_OF_COSINE = 0.75, 0.5  # of the best passage's; relevance ends below either
_PLAIN = 0.5  # similarity to one concern, which then gets its passage whatever the rest of the note is about
_UNLIKELY, _UNLIKELY_IF_SHORT = 0.02, 0.15  # a long question may need a far-fetched hop, and a short one seldom does
_WHOLE_PAGE = 3  # sentences; a shorter note gets its share of the page's words
_DOCUMENTS = 4  # over which a list spreads, if that many are relevant
_SHORTEST = 20  # words of room that are worth filling


@dataclass(frozen=True)
class Pick:
    evidence: Evidence
    concern: str
    relevance: float


@dataclass(frozen=True)
class Selection:
    picks: list[Pick]  # best first; none when the sources are about something else
    ranked: list[Hit]  # all that was weighed, best first
    unread: list[Hit] = field(default_factory=list)  # relevant, but there was no room


def select_answers(hops: Hops, library: Library, scorer: Scorer, budget: int, edits: DocumentEdits) -> Selection:
    """Return the quotes most likely to answer a definite question, within `budget` words."""
    asked = hops.question
    if not hops.is_addressed():  # its few keyword matches may have missed what the wider search finds
        return select_passages([asked], library, scorer, budget, edits)
    ranked = [each for each in hops.candidates if all(edits.allow(asked, step.hit.origin) for step in each.chain)]
    least = _UNLIKELY_IF_SHORT if hops.is_short else _UNLIKELY
    found = answers(ranked, library, scorer, budget, least)
    picks = [
        Pick(quote, asked, round(float(np.interp(chance, [0, 0.15, 1], [0.2, 0.5, 1])), 3)) for quote, chance in found
    ]
    if unread := {document.id for document in edits.added.get(asked, ())} - {pick.evidence.source for pick in picks}:
        more = select_passages([asked], library, scorer, budget, edits).picks
        picks += [pick for pick in more if pick.evidence.source in unread]
    return Selection(picks, [each.hit for each in ranked])


def select_passages(
    concerns: Sequence[str], library: Library, scorer: Scorer, budget: int, edits: DocumentEdits
) -> Selection:
    """Return whole passages for the concerns, best first, until relevance ends or `budget` words are spent."""
    named = [document for own in edits.added.values() for document in own]
    ranking = rank(library, scorer, concerns, named, edits.struck_from_all)
    if not (hits := ranking.hits):
        return Selection([], [])
    fit = scorer.similarity([strip_background(concern) for concern in concerns], list(map(preview, hits)))
    fit[[[not edits.allow(concern, hit.origin) for hit in hits] for concern in concerns]] = -1
    owners, shares = fit.argmax(axis=0), ranking.scores / ranking.scores[0]
    relevant = (shares >= _SHARE_OF_SCORE) & (ranking.cosines >= _SHARE_OF_COSINE * ranking.cosines.max())
    relevant &= fit.max(axis=0) > -1
    order = np.flatnonzero(relevant).tolist() if is_about(" ".join(concerns), hits, library, scorer) else []
    firsts = []
    for row, concern in enumerate(concerns):
        own = [at for at in order if owners[at] == row]
        closest = int((fit[row] + WEIGHTS["length"] * ranking.features["length"]).argmax())
        if order and fit[row, closest] >= _PLAIN > fit[row, own].max(initial=0):
            own, owners[closest] = [closest], row
        firsts += own[:1]
        for document in edits.added.get(concern, ()):
            for at in [at for at, hit in enumerate(hits) if hit.source == document.id][:1]:
                owners[at], shares[at] = row, 1
                firsts.insert(0, at)
    budget = budget * min(sum(len(sentences(concern)) for concern in concerns), _WHOLE_PAGE) // _WHOLE_PAGE
    chosen = _fit_to_budget(
        hits, [*order[:1], *firsts, *_pick_best_of_each_document(hits, order), *order], library, budget
    )
    picks = [Pick(each.evidence(), concerns[owners[at]], round(float(shares[at]), 3)) for at, each in chosen.items()]
    quoted = {(each.document.id, number) for each in chosen.values() for number in range(each.first, each.last + 1)}
    return Selection(picks, hits, [hits[at] for at in order if place(hits[at]) not in quoted])


def _pick_best_of_each_document(hits: Sequence[Hit], order: Sequence[int]) -> list[int]:
    """Return the index of the best hit in each of the first few documents, so that the list spreads over them."""
    best: dict[str, int] = {}
    for at in order:
        best.setdefault(hits[at].source, at)
    return list(best.values())[:_DOCUMENTS]


def _fit_to_budget(hits: Sequence[Hit], order: Sequence[int], library: Library, budget: int) -> dict[int, Excerpt]:
    """Return the excerpts, by index of their hit, that fit `budget` words in this order. A copy costs nothing."""
    chosen: dict[int, Excerpt] = {}
    for at in order:
        excerpt = Excerpt.around(library.document(hits[at].source), hits[at].passage.number)
        is_known = any(other.text == excerpt.text for other in chosen.values())
        cost = 0 if is_known else length(f"{excerpt.evidence().label} {excerpt.text}")
        if (cost <= budget or not chosen) and not any(map(excerpt.overlaps, chosen.values())):
            chosen[at] = excerpt
            budget -= cost
        if budget < _SHORTEST:
            break
    return chosen
