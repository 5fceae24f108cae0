"""One cited file as it is now, and what it has lost of each quote.

Whether it changed is judged by its bytes, so that a release which reads it differently outdates nothing.
"""

import os
from datetime import datetime
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from domain.claim import Evidence
from domain.errors import UnreadableError
from domain.settings import Settings
from domain.source import Document
from domain.text import digest, sentences
from tools.reading import make_stamp, read_file
from tools.reading.documents import NO_TEXT
from tools.reading.files import EMPTY, hash_file
from tools.reading.formats import has_ocr
from vault.changes.sources import open_capture
from vault.pages.versions import Loss, Version, find_loss
from vault.storage.disk import parse_modified_time, signature

MISSING = "it is missing"


class FileCheck(BaseModel):
    """What is known of a file while its bytes stay the same."""

    stamp: str = ""
    checksum: str = ""
    first: str = ""  # the checksum that it had when it was first checked
    losses: dict[str, Loss] = {}  # by a digest of the quote's sentences
    statuses: dict[str, str] = {}  # by the id of a cited version, the status that the file declares now


def stamp_file(origin: str, settings: Settings) -> str:
    """Return the file's stamp at the cost of one stat, or "" if it is not there."""
    try:
        return make_stamp(os.stat(origin), settings)  # noqa: PTH116 (pathlib triples the cost)
    except (OSError, ValueError):
        return ""


class CitedFile:
    """A file that is hashed only if its stamp has changed, and read only for a quote that was not yet looked up."""

    def __init__(self, origin: str, stamp: str, known: FileCheck | None, vault: Path, settings: Settings) -> None:
        self.path, self._vault, self._settings = Path(origin), vault, settings
        self.known = known or FileCheck()
        self.problem = "" if stamp else MISSING  # why it cannot be held against its quotes
        self.may_pass = False  # the problem may end while the stamp stays the same
        self._captures: dict[str, Version | None] = {}
        if stamp and stamp != self.known.stamp:
            self._hash(stamp)

    def _hash(self, stamp: str) -> None:
        try:
            checksum = hash_file(self.path, self._settings)
        except UnreadableError as error:
            self._refuse(error)
            return
        if checksum != self.known.checksum:
            self.known = FileCheck(checksum=checksum, first=self.known.first or checksum)
        self.known.stamp = stamp

    def _refuse(self, error: UnreadableError) -> None:
        self.problem, self.may_pass = str(error).rstrip("."), isinstance(error.__cause__, OSError)

    def find_loss(self, evidence: Evidence, cited: datetime) -> Loss | None:
        """Return what the file has lost of the quote, or None if that cannot be told. It was `cited` no earlier."""
        key = digest(evidence.source, str(evidence.passage), *sentences(evidence.quote), length=12)
        if not self.problem and key not in self.known.losses and (loss := self._compare(evidence, cited)):
            self.known.losses[key] = loss
        return None if self.problem else self.known.losses.get(key)

    def _compare(self, evidence: Evidence, cited: datetime) -> Loss | None:
        if evidence.source not in self._captures:
            self._captures[evidence.source] = open_capture(self._vault, evidence)
        old = self._captures[evidence.source]
        if self._is_as_captured(old, cited):
            self.known.statuses[evidence.source] = old.document.status if old else evidence.status
            return Loss()
        if not self._current or (evidence.ocr and not has_ocr()):
            return None
        self.known.statuses[evidence.source] = self._current.document.status
        return find_loss(evidence, old, self._current)

    def _is_as_captured(self, old: Version | None, cited: datetime) -> bool:
        if old and old.document.checksum is not None:
            return old.document.checksum == self.known.checksum
        # Earlier releases kept no checksum, so the time of the last write has to serve.
        return (
            self.known.checksum == self.known.first
            and parse_modified_time(signature(self.path)) / 1e9 < cited.timestamp()
        )

    @cached_property
    def _current(self) -> Version | None:
        try:
            return Version(read_file(self.path, self._settings))
        except UnreadableError as error:
            if str(error) in (EMPTY, NO_TEXT):
                return Version(Document(origin=str(self.path), title="", passages=()))
            self._refuse(error)
            return None
