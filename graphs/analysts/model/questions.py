"""Making a model's queries and sub-questions fit for use."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from domain.plan import Question
from domain.text import terms
from prompts.planning import SubQuestion

ADDRESS = re.compile(r"\S*(?:://|www\.)\S*")


def short_queries(texts: Sequence[str]) -> list[str]:
    """A model may paste the whole note, or an address that a source planted."""
    queries = (" ".join(ADDRESS.sub("", text).split()[:12])[:120] for text in texts)
    return list(dict.fromkeys(query for query in queries if terms(query)))


def free_ids(taken: Collection[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"q{number}") not in taken)


def numbered(proposed: list[SubQuestion], keep: Collection[str] = ()) -> list[Question]:
    """With ids of our own, but for those in `keep`. Links that lead nowhere or close a cycle are left out."""
    free, names = free_ids(keep), dict[str, str]()
    questions = []
    for question in proposed:
        name = question.id if question.id in keep and question.id not in names else next(free)
        names.setdefault(question.id, name)
        questions.append(Question(id=name, text=question.text))
    needs: dict[str, set[str]] = {question.id: {question.id} for question in questions}  # directly or not
    for question, source in zip(questions, proposed, strict=True):
        for other in dict.fromkeys(names[name] for name in source.depends_on if name in names):
            if question.id not in needs[other]:
                question.depends_on.append(other)
                for reached in needs.values():
                    if question.id in reached:
                        reached |= needs[other]
    return questions
