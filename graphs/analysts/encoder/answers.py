"""The quotes that answer a definite question, each with the bridge that led to it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from domain.protocols import Library
from domain.text import stems
from graphs.analysts.encoder.hops import Lead, Trail, subject
from graphs.analysts.encoder.meaning import Floats, Meaning, floats
from graphs.analysts.encoder.phrases import holds
from graphs.analysts.encoder.pool import key
from graphs.analysts.encoder.quotes import Pick, label, leans_back
from graphs.analysts.encoder.selection import Selection, Statement, statements_of

_PASSAGES = 10
_UNLIKELY = 0.02  # a passage with less of the best one's chance is left out
_WORTHLESS = 0.4  # a sentence, as a share of that least chance
_SHARPNESS = 0.35  # how far the reranker's logits tell a passage's sentences apart
_DOUBTED = 0.45  # relevance
_OUTDONE = 5.0  # in logits
_MAX_SENTENCES = 12  # reranked, of one passage


def _chance(lead: Lead) -> float:
    return float(1 / (1 + np.exp(-lead.score)))


def answers(trail: Trail, library: Library, meaning: Meaning, budget: int) -> list[Pick]:
    """Best first, in at most `budget` words, and far fewer when one passage plainly has the answer."""
    leads = trail.leads[:_PASSAGES]
    if not leads or not trail.is_addressed():
        return []
    least = _UNLIKELY * (3 if trail.is_settled() else 1) * _chance(leads[0])
    if trail.is_settled():  # what is left are other answers, or other facts about the same thing
        leads = [lead for lead in leads if _may_answer_too(lead, trail)]
    leads = [lead for lead in leads if _chance(lead) >= least and not _is_outdone(lead, leads)]
    chances: dict[tuple[str, int], tuple[Lead, float]] = {}
    for lead in leads:
        for step in lead.chain:  # a bridge is needed whenever what it leads to is
            chances.setdefault(key(step.hit), (step, max(_chance(step), _chance(lead))))
    statements: list[Statement] = []
    worth: list[float] = []
    for step, chance in chances.values():
        own = _likeliest(statements_of(step.hit), step.asked)
        bridges = [lead.name for lead in leads if lead.via and key(lead.via.hit) == key(step.hit)]
        statements += own
        worth += (chance * _shares(own, step, bridges, meaning)).tolist() if own else []
    selection = Selection(statements, library)
    selection.fill(floats(value * (value >= _WORTHLESS * least) for value in worth), budget)
    best = {quote: max(held, key=worth.__getitem__) for quote, held in selection.quotes.items()}
    order = list(chances)
    ranked = sorted(best, key=lambda quote: (order.index(key(statements[best[quote]].hit)), quote.first))
    picks = [Pick(quote, _relevance(chances[key(statements[best[quote]].hit)][1]), trail.question) for quote in ranked]
    return _without_long_shots(picks, trail.question, meaning)


def _without_long_shots(picks: Sequence[Pick], question: str, meaning: Meaning) -> list[Pick]:
    """A quote that the reranker doubts stays only if the embedder finds it on the question's subject."""
    fits = meaning.similarity([question], [f"{pick.quote.evidence().label}: {pick.quote.text}" for pick in picks])[0]
    return [pick for pick, fit in zip(picks, fits, strict=True) if pick.relevance >= _DOUBTED or 2 * fit >= fits.max()]


def _may_answer_too(lead: Lead, trail: Trail) -> bool:
    is_close = lead.logit > max(other.logit for other in trail.direct) - _OUTDONE
    return is_close or not holds(trail.question, subject(lead.hit))


def _is_outdone(lead: Lead, leads: Sequence[Lead]) -> bool:
    """A title that matches the question lifts every passage under it, so one far behind its neighbour is left out."""
    rivals = (other for other in leads if other.hit.source == lead.hit.source and other.asked == lead.asked)
    return any(other.logit > lead.logit + _OUTDONE for other in rivals)


def _likeliest(statements: list[Statement], asked: str) -> list[Statement]:
    wanted = stems(asked)
    best = sorted(statements, key=lambda statement: -len(wanted & stems(statement.text)))[:_MAX_SENTENCES]
    return sorted(best, key=lambda statement: statement.place)


def _shares(statements: Sequence[Statement], lead: Lead, bridges: Sequence[str], meaning: Meaning) -> Floats:
    """For each sentence, the chance that it is what the passage is needed for."""
    if len(statements) == 1:
        return floats([1])
    logits = meaning.answering(lead.asked, [f"{label(lead.hit)}. {statement.text}" for statement in statements])
    odds = np.exp(_SHARPNESS * (logits - logits.max()))
    for index, (before, statement) in enumerate(pairwise(statements), 1):
        if leans_back(statement.text):  # "It is cleared by..." is about frost, though it does not say so
            adds = (stems(lead.asked) & stems(statement.text)) - stems(before.text)
            odds[index] = max(odds[index], odds[index - 1] * (1 if adds else 0.1))
    odds += floats(0.5 * (not statement.place.sentence) for statement in statements)  # it says what the subject is
    odds += floats(0.5 * any(holds(statement.text, name) for name in bridges[:2]) for statement in statements)
    shares: Floats = odds / odds.sum()
    return shares


def _relevance(chance: float) -> float:
    return round(float(np.interp(chance, [0, 0.15, 1], [0.2, 0.5, 1])), 3)
