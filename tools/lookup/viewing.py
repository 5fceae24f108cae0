"""A researcher looks at a PDF's page, and writes down what it sees there, so that a draft can cite it."""

import re
from pathlib import Path
from typing import NamedTuple

from domain.decoding import clean
from domain.errors import InputError, NotFoundError, UnreadableError
from domain.protocols import Journal, Library
from domain.records import Table
from domain.settings import Settings
from domain.source import Document, Passage
from domain.text import squeeze
from tools.lookup.sections import find_page
from tools.reading.files import hash_file
from tools.reading.masking import mask_document
from tools.reading.pictures import render_page

_VIEWED = Table("viewed_page", str)  # the file's checksum, by the document's id and the page's position
_LONGEST_SEEN = 8000


class Viewed(NamedTuple):
    """A page of a document."""

    document: Document
    position: int  # in the file
    number: str  # as it is printed

    @property
    def key(self) -> str:
        return f"{self.document.id}-{self.position}"


def choose_page(document: Document, page: str) -> Viewed:
    """Return the page that is cited as `page`, such as "4", "p. 4" or "iv"."""
    number = re.sub(r"(?i)^p(?:\.|age)? ?(?=\d)|^p\. ?", "", clean(page).strip())
    if not (position := find_page(document, number)):
        raise NotFoundError(f"“{document.title}” has no page “{number[:20]}”. Give the number that its passages show.")
    return Viewed(document, position, number)


def show_page(page: Viewed, library: Library, journal: Journal, settings: Settings) -> bytes:
    """Return the page as a PNG, and record that the run has seen it."""
    origin, name = page.document.origin, library.name_of(page.document.origin)
    try:
        checksum = "" if "://" in origin else hash_file(Path(origin), settings)
        if checksum and library.find(origin).id != page.document.id:
            raise UnreadableError("the file has changed since it was read")
        image = render_page(page.document.model_copy(update={"checksum": checksum}), page.position, settings)
    except UnreadableError as error:
        raise InputError(f"Page {page.number} of {name} cannot be shown: {error}. Read its text instead.") from error
    journal.save(_VIEWED[page.key], checksum)
    journal.emit("read", f"Looked at {name}, p. {page.number}", origin=origin, title=page.document.title, section="")
    return image


def record_seen(page: Viewed, seen: str, journal: Journal) -> Document:
    """Return what a researcher saw on the page as a document of its own, with a passage for each line."""
    if not (checksum := journal.load(_VIEWED[page.key])):
        raise InputError(f"Look at page {page.number} first: ask for it without saying what you see.")
    lines = [line for line in map(squeeze, clean(seen).splitlines()) if any(map(str.isalnum, line))]
    if not lines or len(seen) > _LONGEST_SEEN:
        raise InputError(f"Say what the page shows, one fact to a line, in up to {_LONGEST_SEEN:,} characters.")
    place = "" if page.number == str(page.position) else f"p. {page.number}"

    passages = [
        Passage(number=number, text=line, page=page.position, place=place, from_image=True)
        for number, line in enumerate(lines, 1)
    ]
    about = page.document.model_dump(include={"origin", "title", "published", "status", "paper"})
    return mask_document(Document(**about, passages=tuple(passages), checksum=checksum))
