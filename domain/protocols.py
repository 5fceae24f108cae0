"""The interfaces through which the layers call each other."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, Unpack

from domain.claim import Judgement
from domain.errors import UnreadableError
from domain.records import EventKind, Record, Shown, T, Table
from domain.run import Json, Steering, Usage
from domain.source import Document, Gathered, Hit, Listed, Phase

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Cache(Protocol):
    """JSON that outlives a run: fetched pages, search results and model replies. Safe across threads."""

    def get(self, kind: str, key: str, max_age: float | None = None) -> Json | None:
        """Return the cached value, or None if there is none or it is older than `max_age` seconds."""

    def put(self, kind: str, key: str, value: Json) -> None: ...


class Journal(Protocol):
    """One run's durable record, outside the graph's state. Safe across threads."""

    @property
    def run_id(self) -> str: ...

    def emit(self, kind: EventKind, message: str, **data: Any) -> None:
        """Record an event. The message is a line of progress for a person."""

    def warn(self, message: str) -> None:
        """Add the message to the run's warnings, unless it is there already."""

    def count(self, **usage: float) -> None:
        """Add to the named fields of `Usage`."""

    def usage(self) -> Usage: ...

    def show(self, **fields: Unpack[Shown]) -> None: ...

    def save(self, record: Record[T], value: T) -> None: ...

    def load(self, record: Record[T]) -> T | None: ...

    def load_all(self, table: Table[T]) -> dict[str, T]:
        """Return all the table's records by key, in the order in which they were first saved."""

    def steering(self) -> list[Steering]:
        """Return all that the user has said so far, oldest first."""

    def check_cancelled(self) -> None:
        """Raise `CancelledError` if the user has cancelled the run."""


class Encoders(Protocol):
    """The local models, loaded on first use. Each method raises `EncoderError` when its model cannot be had."""

    @property
    def embedder_name(self) -> str: ...

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """Return one unit vector for each text."""

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        """Return one logit for each text. Above zero, the text probably answers the query."""

    def entail(self, pairs: Sequence[tuple[str, str]]) -> "NDArray[np.float32]":
        """Return the probabilities of entailment, neutrality and contradiction for each (premise, hypothesis)."""


class Library(Protocol):
    """The passages that one run may cite: its folders and files, and the web pages that it has read."""

    @property
    def online(self) -> bool:
        """Whether any of the run's sources is a search provider."""

    def count_unread(self) -> int:
        """Count the files that the last answer left out, because they were still to be read."""

    def gather(self, queries: Sequence[str], phase: Phase = "survey") -> Gathered:
        """Ask the search providers and read the best results. Raises `OutageError` when none of them works."""

    def read(self, origins: Sequence[str]) -> list[Document]:
        """Return today's version of these URLs, or of files among the run's sources. Unreadable ones are skipped."""

    def fetch(self, addresses: Sequence[str]) -> dict[str, Document | UnreadableError]:
        """Add these pages to the run's sources, and return each one's document or why it cannot be read."""

    def search(self, query: str, limit: int, within: Sequence[str] = ()) -> list[Hit]:
        """Return the passages that match the query's keywords, best first.

        `within` narrows it to those document ids.
        """

    def scan(self, matches: Callable[[str], bool], limit: int, within: Sequence[str] = ()) -> list[Hit]:
        """Return the passages whose text or nearest heading `matches`, in the order of their documents."""

    def catalog(self, within: Sequence[str] = ()) -> list[Listed]:
        """Return the documents that can be searched, by origin; `within` narrows it to those ids."""

    def history(self, prefix: str) -> list[tuple[str, str]]:
        """Return the id and origin of each document whose id has this prefix, from any run, and old versions too."""

    def rank_documents(self, query: str, limit: int) -> dict[str, float]:
        """Return the keyword scores of whole documents, by id and best first."""

    def mentions(self, phrase: str) -> int:
        """Return how many passages hold the phrase."""

    def size(self) -> int:
        """Return how many passages there are."""

    def document(self, source: str, origin: str | None = None) -> Document:
        """Return the document with this id as the run was shown it, even if its file has changed since."""

    def adopt(self, document: Document) -> None:
        """Let the run cite a document that it did not read itself: a capture, or the user's note."""

    def covers(self, origin: str) -> bool:
        """Return whether the file or page is among the run's sources. With a search provider, any page is."""

    def is_struck(self, origin: str) -> bool:
        """Return whether the user took this file or page, or a copy of it, out of the run's plan."""

    def name_of(self, origin: str) -> str:
        """Return a source's short name: its URL, or a file's path from its source folder."""

    def origin_of(self, name: str) -> str | None:
        """Return the path of the file that has this short name, or None unless there is exactly one."""

    def find(self, name: str) -> Document:
        """Return the document with this name or origin.

        Raises `NotFoundError` if the run has no such readable source.
        """

    def fingerprint(self) -> str:
        """Return a string that changes whenever a file among the run's sources does."""


class Judge(Protocol):
    """A language model's second opinion. `None` means that it could not give one."""

    def supports(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement | None]:
        """Return a verdict on whether the quote supports the statement, for each (statement, quote)."""

    def contradicts(self, a: str, b: str) -> bool | None: ...
