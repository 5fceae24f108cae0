"""Short references to passages, such as `3f9a1c-12`: the start of a document's id, and the passage's number."""

import re
from dataclasses import dataclass

from domain.errors import InputError, NotFoundError
from domain.protocols import Journal, Library
from domain.records import Table
from domain.source import Document, Passage

_SHORT = 6
_REFERENCE = re.compile(r"([0-9a-f]{6,10})-(\d{1,9})")
_RANGE = re.compile(rf"{_REFERENCE.pattern}\.\.(?:([0-9a-f]{{6,10}})-)?(\d{{1,9}})")


@dataclass(frozen=True)
class _Given:
    source: str
    origin: str


_GIVEN = Table("reference", _Given)  # by label: the part of a reference before its dash


def is_reference(text: str) -> bool:
    return bool(_REFERENCE.fullmatch(text))


def parse_range(text: str) -> tuple[str, int] | None:
    """Return the first reference and the last number of `3f9a1c-5..7` or `3f9a1c-5..3f9a1c-7`, if it is a range."""
    if not (parts := _RANGE.fullmatch(text)):
        return None
    label, first, last_label, last = parts.groups()
    if last_label not in (None, label) or int(last) < int(first):
        raise InputError(f"{text} is no range. A range runs forward in one document, as in {label}-5..7.")
    return f"{label}-{first}", int(last)


class References:
    """Makes and resolves references. A document's id is a hash of its words, so they hold across runs."""

    def __init__(self, library: Library, journal: Journal) -> None:
        self._library, self._journal = library, journal
        self._labels: dict[str, str] = {}  # by the document's id

    def to(self, source: str, origin: str, number: int) -> str:
        """Return the reference to a passage, and record that the run was shown its document."""
        if source not in self._labels:
            self._labels[source] = self._choose_label(source, origin)
        return f"{self._labels[source]}-{number}"

    def given(self) -> dict[str, str]:
        """Return the origin of each document that the run's researcher was shown, by its id."""
        return {each.source: each.origin for each in self._journal.load_all(_GIVEN).values()}

    def resolve(self, reference: str) -> tuple[Document, Passage]:
        """Return a reference's document and passage. Raises `NotFoundError` unless it is in this run's sources."""
        if not (parts := _REFERENCE.fullmatch(reference)):
            raise NotFoundError(f"{reference} is no reference. Copy one that search or read gave.")
        label, number = parts[1], int(parts[2])
        if not (given := self._journal.load(_GIVEN[label])):
            given = self._find_current(label, reference)
            self._journal.save(_GIVEN[label], given)
        document = self._library.document(given.source, given.origin)
        if not 1 <= number <= len(document.passages):
            raise NotFoundError(f"{reference} is past the end of its document. Copy one that search or read gave.")
        return document, document.passage(number)

    def _choose_label(self, source: str, origin: str) -> str:
        """Return and record a document's label: the start of its id, or all of it if another's starts the same."""
        label = source[:_SHORT]
        given = self._journal.load(_GIVEN[label])
        if given and given.source == source:
            return label
        if given or any(other != source for other, _ in self._library.history(label)):
            label = source
        self._journal.save(_GIVEN[label], _Given(source, origin))
        return label

    def _find_current(self, label: str, reference: str) -> _Given:
        """Find the source of a reference from another run, or raise `NotFoundError` if none has those words now."""
        current = {each.source: each.origin for each in self._library.catalog() if each.source.startswith(label)}
        history = self._library.history(label)
        if len({source for source, _ in history}) > 1:
            raise NotFoundError(f"{reference} fits several documents. Search for the passage again, and cite that.")
        if current:
            return _Given(*current.popitem())
        origins = [origin for _, origin in history if self._library.covers(origin)]
        for page in self._library.read([origin for origin in origins if "://" in origin]):
            if page.id.startswith(label):
                return _Given(page.id, page.origin)
        if origins:
            name = self._library.name_of(origins[0])
            raise NotFoundError(f"{reference} is from {name}, which has changed or gone since. Read it again.")
        if history:
            raise NotFoundError(f"{reference} is from a document outside the sources that are named here.")
        raise NotFoundError(f"{reference} is no reference of this run's sources. Copy one that search or read gave.")
