"""Listing a run's documents, and finding one by what a researcher calls it."""

from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from domain.errors import InputError, NotFoundError
from domain.protocols import Library
from domain.source import Document, Listed
from tools.lookup.replies import Call, Catalog, DocumentEntry
from vault.statuses import Statuses

DOCUMENTS = 100  # on one page of the list


def list_documents(library: Library, statuses: Statuses, match: str, offset: int) -> Catalog:
    if offset < 0:
        raise InputError("The offset cannot be negative.")
    listed = filter_documents(library, match, statuses)
    entries = [
        DocumentEntry(source=name, title=each.title, words=each.words, date=each.published, status=each.status)
        for name, each in listed[offset : offset + DOCUMENTS]
    ]
    more = Call(tool="documents", arguments={"match": match, "offset": offset + DOCUMENTS})
    return Catalog(
        documents=entries, total=len(listed), offset=offset, more=more if listed[offset + DOCUMENTS :] else None
    )


def filter_documents(library: Library, match: str, statuses: Statuses | None = None) -> list[tuple[str, Listed]]:
    """Return each document, with its name, that fits a pattern such as `hr/*.md` or has all the words."""
    named = [(library.name_of(each.origin), each) for each in library.catalog()]
    for _, each in named:
        each.status = statuses.describe(each.origin, each.source, each.status) if statuses else each.status
    match = match.strip().casefold()
    if is_pattern(match):
        pattern = f"{match}*" if match.endswith("/") else match
        return [(name, each) for name, each in named if fnmatchcase(f"/{name.casefold()}", f"*/{pattern}")]
    return [
        (name, each)
        for name, each in named
        if all(word in f"{name} {each.title} {each.status}".casefold() for word in match.split())
    ]


def is_pattern(name: str) -> bool:
    return "://" not in name and ("*" in name or name.endswith("/"))


def find_document(library: Library, name: str) -> Document:
    """Return a document by its name or address, or else by its title or its file's name without the ending."""
    try:
        return library.find(name)
    except NotFoundError as error:
        if "://" in name:
            raise
        named = dict(filter_documents(library, ""))
        fitting = [
            other
            for other, each in named.items()
            if name.casefold() in map(str.casefold, (each.title, PurePosixPath(other).stem, PurePosixPath(other).name))
        ]
        if len(fitting) == 1:
            return library.find(named[fitting[0]].origin)
        if nearest := fitting[:5] or get_close_matches(name[:200], named, cutoff=0.7):
            raise NotFoundError(f"{error} The nearest names: {', '.join(nearest)}") from error
        raise
