"""Finds the quote that speaks against something that a note asserts in its own, informal words."""

import re
from collections.abc import Sequence

from domain.protocols import Encoders
from domain.text import stems
from tools.verify.analysis import Sentence
from tools.verify.figures import describe_differing_figure

RELATED = 0.45  # cosine
CANDIDATES = 6
_FRAME = re.compile(r"^(?:I|we) (?:\w+ ){1,2}?that |^(?:I|we) (?:think|believe|know|read|heard) |^apparently,? ", re.I)
_CONSEQUENCE = re.compile(r",? (?:so|which means|therefore) (?:that )?(?:we|I|it|there|no)\b.*", re.IGNORECASE)
_UNIVERSAL = re.compile(r"\b(?:every\w*|all|always|any)\b", re.IGNORECASE)
_EXCEPTION = re.compile(
    r"\b(?:bypass|exempt|exclud|(?:are|is) ignored|an exception"
    r"|not (?:always|all|every|subject|appl|affected|covered))"
)
_CONDITIONAL = re.compile(r"^\W*(?:if|when|unless)\b|\bwhether\b", re.IGNORECASE)


def find_rebuttal(
    assertion: str, found: Sequence[Sentence], encoders: Encoders, threshold: float
) -> tuple[int, str] | None:
    """Return the index of the sentence that most plainly contradicts the assertion, with the reason, or None."""
    belief = Sentence(_CONSEQUENCE.sub("", _FRAME.sub("", assertion)))
    sharing = [index for index, sentence in enumerate(found) if len(belief.words & sentence.words) >= 2]
    if not sharing:
        return None
    vectors = encoders.embed([assertion, *(found[index].text for index in sharing)])
    ranked = sorted(zip(vectors[1:] @ vectors[0], sharing, strict=True), reverse=True)
    related = [index for similarity, index in ranked[:CANDIDATES] if similarity >= RELATED]
    exceptions = [index for index in related if makes_exception(found[index], belief)]
    if exceptions:
        return exceptions[0], "the note states a rule without exceptions, and the source names one"
    for index in related:
        if reason := _find_contradiction(found[index], belief, encoders, threshold):
            return index, reason
    return None


def makes_exception(sentence: Sentence, belief: Sentence) -> bool:
    """Return whether the sentence names an exception to a belief about all cases, which the entailer would miss."""
    exception = _EXCEPTION.search(sentence.text)
    if not exception or not _UNIVERSAL.search(belief.text) or belief.negated or _EXCEPTION.search(belief.text):
        return False
    excepted = stems(sentence.text[: exception.start()])
    return len(excepted & belief.words) > len(excepted) / 3 and not _CONDITIONAL.search(sentence.text)


def _find_contradiction(sentence: Sentence, belief: Sentence, encoders: Encoders, threshold: float) -> str | None:
    """Return why the sentence contradicts the belief, or None. Shared words or figures must back the entailer."""
    shared = len(belief.words & sentence.words) / len(belief.words)
    figure = describe_differing_figure(belief, sentence) if shared >= 0.5 else None
    if belief.subject and sentence.subject and not set(belief.subject) & sentence.names:
        return None
    if not (figure or shared >= 0.75 or (belief.negated != sentence.negated and shared >= 1 / 3)):
        return None
    forward, backward = encoders.entail([(sentence.text, belief.text), (belief.text, sentence.text)])[:, 2]
    if forward >= 0.5 and max(forward, backward) >= threshold and (figure or backward >= 0.5):
        return figure or "the source says otherwise"
    return None
