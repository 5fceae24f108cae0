"""The quotes that answer a definite question, each after the bridge that led to it."""

from collections.abc import Sequence

from domain.claim import Evidence
from domain.protocols import Library
from domain.text import sentence_spans
from tools.retrieval.excerpts import Excerpt, label, length, place
from tools.retrieval.hops import Candidate
from tools.retrieval.scorer import Scorer

_PASSAGES = 10
_OUTDONE = 5.0  # in the reranker's logits
_SECOND, _LATER = 80, 40  # words at which the second quote stops growing, and each later one
_MAX_SENTENCES = 24


def answers(
    ranked: Sequence[Candidate], library: Library, scorer: Scorer, budget: int, least: float
) -> list[tuple[Evidence, float]]:
    """Return quotes for the best candidates, each with the chance that it is needed, in at most `budget` words.

    A passage with less than the share `least` of the best one's chance is left out.
    """
    likely = [candidate for candidate in ranked[:_PASSAGES] if candidate.chance >= least * ranked[0].chance]
    steps: dict[tuple[str, int], tuple[Candidate, float]] = {}
    for candidate in likely:
        for step in () if _is_outdone(candidate, likely) else candidate.chain:  # a bridge is needed whenever its end is
            steps.setdefault(place(step.hit), (step, max(step.chance, candidate.chance)))
    found: dict[tuple[str, str], tuple[Evidence, float]] = {}
    for step, chance in steps.values():
        if budget < _LATER / 2 and found:
            break
        enough = (budget, _SECOND, _LATER)[min(len(found), 2)]  # the best passage comes whole, if it fits
        evidence = _quote(step, library, scorer, enough)
        if (cost := length(f"{evidence.label} {evidence.quote}")) <= budget or not found:
            found.setdefault((evidence.source, evidence.quote), (evidence, chance))
            budget -= cost
    return list(found.values())


def _is_outdone(candidate: Candidate, ranked: Sequence[Candidate]) -> bool:
    """Return whether another passage of the same document scores far higher for the same query.

    This matters because a title that matches the question lifts every passage under it.
    """
    rivals = (other for other in ranked if other.hit.source == candidate.hit.source and other.asked == candidate.asked)
    return any(other.logit > candidate.logit + _OUTDONE for other in rivals)


def _quote(candidate: Candidate, library: Library, scorer: Scorer, enough: int) -> Evidence:
    """Return the candidate's passage as evidence.

    A long one is cut to about `enough` words around its best sentence.
    """
    document, passage = library.document(candidate.hit.source), candidate.hit.passage
    whole, text = Excerpt.around(document, passage.number), passage.text
    spans = sentence_spans(text)
    if (
        whole.first < whole.last
        or passage.kind != "text"
        or length(text) <= enough
        or not 1 < len(spans) <= _MAX_SENTENCES
    ):
        return whole.evidence()
    logits = scorer.rerank(candidate.asked, [f"{label(candidate.hit)}. {text[start:end]}" for start, end in spans])
    first = last = int(logits.argmax())
    while length(text[spans[first][0] : spans[last][1]]) < enough and last - first + 1 < len(spans):
        if first and (last + 1 == len(spans) or logits[first - 1] >= logits[last + 1]):
            first -= 1
        else:
            last += 1
    return Evidence.of(document, passage.number, text[spans[first][0] : spans[last][1]])
