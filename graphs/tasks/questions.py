"""Giving questions their ids, and checking a model's titles."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from domain.plan import Question
from prompts.planning import PagedQuestion, SubQuestion

ADDRESS = re.compile(r"\S*(?:://|www\.)\S*")
_VERDICT = re.compile(r"\b(?:no|not|never|cannot|always)\b(?!-)|n['’]t\b|\w{4}[.!]$", re.IGNORECASE)


def makes_claim(heading: str) -> bool:
    """Whether a title asserts something, which it may not since it has no citation. It may name a topic or ask."""
    length = len(heading.split())
    return length > 20 if heading.endswith("?") else length > 12 or bool(_VERDICT.search(heading))


def _generate_ids(taken: Collection[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"q{number}") not in taken)


def make_questions(texts: Sequence[str]) -> list[Question]:
    return [Question(id=f"q{number}", text=text[:2000]) for number, text in enumerate(texts, 1)]


def number_questions(proposed: Sequence[SubQuestion | Question], keep: Collection[str] = ()) -> list[Question]:
    """Return a model's questions with new ids, except those in `keep`, and with no link that dangles or loops."""
    free, names = _generate_ids(keep), dict[str, str]()
    questions = []
    for source in proposed:
        name = source.id if source.id in keep and source.id not in names else next(free)
        names.setdefault(source.id, name)
        questions.append(
            Question(id=name, text=source.text, page=source.page[:80] if isinstance(source, PagedQuestion) else "")
        )
    needs: dict[str, set[str]] = {question.id: {question.id} for question in questions}  # directly or not
    for question, source in zip(questions, proposed, strict=True):
        for other in dict.fromkeys(names[name] for name in source.depends_on if name in names):
            if question.id not in needs[other]:
                question.depends_on.append(other)
                for reached in needs.values():
                    if question.id in reached:
                        reached |= needs[other]
    return questions
