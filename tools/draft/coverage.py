"""Which of the plan's questions a draft answers. Its writer may say so; otherwise each statement counts for one."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from domain.claim import Claim
from domain.plan import Question
from domain.problem import Coverage
from tools.draft.statements import Gap, Part

Similarity = Callable[[Sequence[str], Sequence[str]], NDArray[np.float32]]

# Cosines of the default embedder.
_UNRELATED = 0.1  # not even the writer's word makes this an answer
_BEARS = 0.3
_TIE = 0.03
_ABOUT, _RESTATES = 0.5, 0.8  # an open question that concerns a planned one, or is that very question


class Covered(NamedTuple):
    coverage: list[Coverage]
    gaps: list[str]  # the writer's, then the planned questions that nothing addresses


def cover(
    questions: Sequence[Question], placed: Sequence[tuple[Part, Claim]], gaps: Sequence[Gap], similarity: Similarity
) -> Covered:
    """Return how far each question is answered, and the open questions to print. Also set each claim's `question`."""
    asked, ids = [question.text for question in questions], [question.id for question in questions]
    texts = [f"{part.path}: {claim.text}" if part.heading else claim.text for part, claim in placed]
    answered: set[str] = set()
    for (part, claim), cosines in zip(placed, similarity(texts, asked), strict=True):
        near = dict(zip(ids, cosines.tolist(), strict=True))
        found = [name for name in part.questions if near[name] > _UNRELATED]
        found = found or [name for name in ids if near[name] >= max(_BEARS, max(cosines) - _TIE)]
        claim.question = max(found, key=near.__getitem__, default="")
        # One statement may well serve two questions.
        answered.update(found, (name for name in ids if near[name] >= _ABOUT))
    admitted, restated = set(), set()
    for gap, cosines in zip(gaps, similarity([gap.text for gap in gaps], asked), strict=True):
        nearest = ids[int(cosines.argmax())]
        admitted.update(gap.questions or ([nearest] if cosines.max() >= _ABOUT else []))
        if cosines.max() >= _RESTATES:
            restated.add(nearest)
    answered -= restated - {name for part, _ in placed for name in part.questions}
    coverage = [Coverage(question=name, status=_status(name in answered, name in admitted)) for name in ids]
    ignored = [question.text for question in questions if question.id not in answered | admitted]
    return Covered(coverage, list(dict.fromkeys([*(gap.text for gap in gaps), *ignored])))


def _status(is_answered: bool, has_gap: bool) -> Literal["answered", "partial", "open"]:
    if not is_answered:
        return "open"
    return "partial" if has_gap else "answered"
