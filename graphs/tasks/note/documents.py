"""The documents that a plan shows for each concern, and what the user struck from those lists or added."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from domain.errors import NotFoundError
from domain.plan import Plan, Question
from domain.protocols import Journal, Library
from domain.records import Table
from domain.source import Document

_OFFERED = Table("plan", dict[str, dict[str, str]])["documents"]  # for each concern, origins by name


def offer_documents(
    questions: Sequence[Question], origins: Mapping[str, Sequence[str]], library: Library, journal: Journal
) -> list[Question]:
    """Return the questions with the documents that each would read, and store the lists to see later edits by."""
    offered = {text: {library.name_of(origin): origin for origin in own} for text, own in origins.items()}
    journal.save(_OFFERED, offered)
    return [question.model_copy(update={"documents": list(offered[question.text])}) for question in questions]


@dataclass(frozen=True)
class DocumentEdits:
    """The documents that the user struck from, or added to, each concern's list in the plan."""

    struck: Mapping[str, frozenset[str]] = field(default_factory=dict)  # origins
    added: Mapping[str, Sequence[Document]] = field(default_factory=dict)
    offered: Collection[str] = ()  # the concerns for which this run showed a list

    @classmethod
    def compare_with_offer(cls, plan: Plan, library: Library, journal: Journal) -> Self:
        """Return how the questions' lists of documents differ from those that the plan first showed."""
        questions, offered = plan.questions, journal.load(_OFFERED) or {}
        gone = {name: library.origin_of(name) or name for name in plan.struck}
        new = {q.text: [name for name in q.documents if name not in offered.get(q.text, {})] for q in questions}
        return cls(
            {q.text: frozenset(origin for name, origin in gone.items() if name not in q.documents) for q in questions},
            {text: _find_documents(names, library, journal) for text, names in new.items()},
            list(offered),
        )

    @property
    def key(self) -> frozenset[tuple[str, str]]:
        struck = {(concern, origin) for concern, origins in self.struck.items() for origin in origins}
        return frozenset(struck | {(concern, each.id) for concern, own in self.added.items() for each in own})

    @property
    def struck_from_all(self) -> frozenset[str]:
        return frozenset.intersection(*self.struck.values()) if self.struck else frozenset()

    def allow(self, concern: str, origin: str) -> bool:
        return origin not in self.struck.get(concern, ())

    def drop_known(self, quoted: Collection[str]) -> Self:
        """Return the edits without the additions that an earlier run's plan listed and that are `quoted` anyway."""
        added = {
            concern: [each for each in own if concern in self.offered or each.origin not in quoted]
            for concern, own in self.added.items()
        }
        return type(self)(self.struck, added)


def _find_documents(names: Sequence[str], library: Library, journal: Journal) -> list[Document]:
    """Return the documents with these names, and warn of each name that is no source of this run."""
    documents = []
    for name in names:
        try:
            documents.append(library.find(name))
        except NotFoundError:
            journal.warn(
                f"The plan lists {name}, which is no readable source of this run, so it was not read. "
                "Name a file by its path from the source folder, or add its folder as a source."
            )
    return documents
