"""Memory in two tiers: the run stores every finding, and each prompt recalls the few that it has room for."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from domain.analyst import Focus
from domain.claim import Claim
from domain.text import squeeze
from graphs.analysts.encoder.meaning import Meaning
from tools.model.tokens import clip, fitting, size

T = TypeVar("T")

_GIST_TOKENS = 80
_RELATED = 0.5


def gists(claims: Sequence[Claim], tokens: int) -> list[str]:
    """The openings of the first quotes that fit. Only reminders: nothing is ever cited from them."""
    quotes = dict.fromkeys(claim.evidence[0].quote for claim in claims)
    shortened = (quote if size(quote) <= _GIST_TOKENS else clip(quote, _GIST_TOKENS) + "…" for quote in quotes)
    return fitting(shortened, tokens, str)


def recall(focus: Focus, meaning: Meaning, tokens: int) -> list[str]:
    """What this sub-question builds on, what it has found, and then what other sub-questions found about it."""
    question = focus.question
    linked = [claim for claim in focus.findings if claim.question in (question.id, *question.depends_on)]
    others = [claim for claim in focus.findings if claim not in linked]
    cosines = meaning.similarity([claim.text for claim in others], [question.text]).ravel().tolist()
    related = [others[i] for i in sorted(range(len(others)), key=lambda i: -cosines[i]) if cosines[i] >= _RELATED]
    return gists([*in_turns(linked), *related[:2]], tokens)


def in_turns(findings: Sequence[Claim]) -> list[Claim]:
    """Each sub-question's best finding, then each one's second: any first few cover as much as they can."""
    groups: dict[str, list[Claim]] = {claim.question: [] for claim in findings}
    for claim in sorted(findings, key=lambda claim: -claim.relevance):
        groups[claim.question].append(claim)
    return alternate(groups.values(), lambda claim: claim.id)


def alternate(rankings: Iterable[Sequence[T]], key: Callable[[T], object]) -> list[T]:
    """The first of each ranking, then the second of each, and so on, without repeats."""
    distinct: dict[object, T] = {}
    for item in chain.from_iterable(zip_longest(*rankings)):
        if item is not None:
            distinct.setdefault(key(item), item)
    return list(distinct.values())


def is_within(part: Claim, whole: Claim) -> bool:
    """In one source. The same words in another source corroborate."""
    inner, outer = part.evidence[0], whole.evidence[0]
    return inner.source == outer.source and squeeze(inner.quote) in squeeze(outer.quote)
