"""The documents that the user has marked as superseded or retracted. Each has a file, so that two clones merge."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from domain.addresses import Origin
from domain.claim import Claim, Evidence, Fall, FallCause
from domain.text import digest
from vault.storage.disk import list_files, read_record

FOLDER = "meta/sources"
Status = Literal["superseded", "retracted", "current"]
MARKED: tuple[FallCause, ...] = ("superseded", "retracted")


class Mark(BaseModel):
    origin: Origin
    source: str  # the document's id, by which its copies are known too
    status: Literal["superseded", "retracted"]
    by: str = ""  # the name of the document that takes its place

    @property
    def path(self) -> str:
        return f"{FOLDER}/{digest(self.origin, length=12)}.json"

    @property
    def fall(self) -> Fall:
        return Fall(cause=self.status, by=self.by)


class Statuses:
    """All of a vault's marks. Reading a damaged one raises `VaultError`."""

    def __init__(self, root: Path) -> None:
        root = root.expanduser()
        records = (read_record(root, path, Mark) for path in sorted(list_files(root, ".json", folder=f"{FOLDER}/")))
        self.marks = [mark for mark in records if mark]

    def find_all(self, origin: str, source: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.origin == origin or mark.source == source]

    def find_fall(self, _: Claim, evidence: Evidence) -> Fall | None:
        return next((mark.fall for mark in self.find_all(evidence.origin, evidence.source)), None)

    def describe(self, origin: str, source: str, declared: str) -> str:
        """Return a document's status in words: the user's mark, and then what the document declares itself."""
        return "; ".join(
            dict.fromkeys(filter(None, [*(m.fall.status for m in self.find_all(origin, source)), declared]))
        )
