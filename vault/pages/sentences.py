"""Identifying a sentence in any quote that holds it, and cutting quotes between sentences."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from domain.claim import Claim
from domain.source import PassageKind
from domain.text import digest, sentence_spans, words
from vault.merging.meaning import normalize_text
from vault.merging.parts import SELF_CONTAINED

_POINTERS = frozenset({"it", "its", "this", "that", "these", "those", "they", "their", "he", "she", "his", "her"})


class Sentence(NamedTuple):
    identity: str
    text: str
    start: int = 0  # in the claim's statement
    step: int = 0  # how many passages into the quote


def sentences_in(claim: Claim) -> tuple[Sentence, ...]:
    """Return the sentences of a claim, each with its identity. A writer's sentence or a piece of code counts as one."""
    if claim.wording or claim.kind == "code":
        context = claim.evidence[0].label if claim.evidence else claim.context
        return (Sentence(_identify_sentence(claim.statement, context, claim.kind == "code"), claim.statement),)
    evidence = claim.evidence[0]
    return _split_quote(evidence.quote, tuple(evidence.shapes), evidence.label)


@lru_cache(maxsize=4096)
def _split_quote(quote: str, shapes: tuple[PassageKind, ...], label: str) -> tuple[Sentence, ...]:
    passages = quote.split("\n\n")
    if len(passages) != len(shapes):  # code has blank lines of its own
        return (Sentence(_identify_sentence(quote, label, is_code=True), quote),)
    found: list[Sentence] = []
    start = 0
    for step, (passage, shape) in enumerate(zip(passages, shapes, strict=True)):
        for first, last in [(0, len(passage))] if shape in ("code", "row") else sentence_spans(passage):
            context = label + (found[-1].text if found and shape == "code" else "")
            text = passage[first:last]
            found.append(Sentence(_identify_sentence(text, context, shape == "code"), text, start + first, step))
        start += len(passage) + 2
    return tuple(found)


def _identify_sentence(text: str, context: str, is_code: bool = False) -> str:
    """Return a digest that identifies the sentence. It includes the context for one like "It defaults to on."."""
    said = words(text)
    stands_alone = not is_code and len(said) >= SELF_CONTAINED and said[0] not in _POINTERS
    return digest(text if is_code else normalize_text(text), "" if stands_alone else context, length=12)


def identities(claims: Iterable[Claim]) -> set[str]:
    return {sentence.identity for claim in claims for sentence in sentences_in(claim)}


def identify_grounds(claim: Claim) -> set[str]:
    """Return the identity of the one source sentence that a written fact restates, or an empty set if there is none."""
    if not claim.wording or not claim.is_sourced_fact:
        return set()
    if any(each.source == claim.evidence[0].source for each in claim.evidence[1:]):
        return set()
    quoted = sentences_in(claim.model_copy(update={"wording": None}))
    return {quoted[0].identity} if len(quoted) == 1 else set()


def split_claim(claim: Claim, keep: Callable[[Sentence], bool]) -> Iterator[tuple[bool, Claim]]:
    """Yield the claim in runs of sentences on which `keep` agrees, each as (is kept, claim)."""
    runs = [(kept, list(run)) for kept, run in groupby(sentences_in(claim), keep)]
    for kept, run in runs:
        yield kept, claim if len(runs) == 1 else narrow_claim(claim, run[0], run[-1])


def remove_sentences(claim: Claim, gone: Collection[str]) -> list[Claim]:
    """Return the pieces of the claim that remain without the sentences whose identities are in `gone`."""
    return [part for kept, part in split_claim(claim, lambda sentence: sentence.identity not in gone) if kept]


def cut_around(claim: Claim, apart: Collection[str]) -> list[Claim]:
    """Split the claim so that each sentence whose identity is in `apart` becomes a claim of its own."""
    runs = [list(run) for _, run in groupby(sentences_in(claim), lambda each: each.identity in apart and each.identity)]
    return [claim] if len(runs) == 1 else [narrow_claim(claim, run[0], run[-1]) for run in runs]


def narrow_claim(claim: Claim, first: Sentence, last: Sentence) -> Claim:
    if len(sentences_in(claim)) == 1:
        return claim
    whole = claim.evidence[0]
    passage_start = whole.quote.rfind("\n\n", 0, first.start) + 2 if first.step else -whole.offset
    cut = {
        "quote": whole.quote[first.start : last.start + len(last.text)],
        "passage": whole.passage + first.step,
        "offset": first.start - passage_start,
        "shapes": whole.shapes[first.step : last.step + 1],
    }
    evidence = whole.model_copy(update=cut)
    return claim.model_copy(update={"id": Claim.quoting(evidence).id, "evidence": [evidence, *claim.evidence[1:]]})
