"""The vault's Markdown files as documents to search."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from domain.addresses import find_addresses, hide_credentials
from domain.decoding import clean
from domain.errors import UnreadableError
from domain.obsidian import remove_comments
from domain.settings import Settings
from domain.source import Document, Passage
from domain.text import squeeze
from tools.reading import READER_VERSION, read_bytes
from tools.reading.masking import mask_text
from tools.wiki.days import find_days
from vault.obsidian import frontmatter
from vault.obsidian.notes import find_tags, key_tags, load_exclusions
from vault.pages.ledger import MERGED, RENAMED
from vault.pages.prose import extract_prose
from vault.storage.disk import list_files, mark_in, read_text, signature
from vault.storage.names import stem

Kind = Literal["page", "concept", "other", "note"]  # `other` is ours, such as an inquiry; a `note` is the user's

_VERSION = 7  # raise it when `read` gives something new, so that every file is read again
_NEVER_SEARCHED = ("capture", "note", "index", "log")  # the marks of captured sources and notes, and of listings


class File(NamedTuple):
    path: str
    stamp: str
    document: Document | None = None  # none for a file that is not searched
    kind: Kind = "note"
    tags: frozenset[str] = frozenset()  # their keys
    days: frozenset[str] = frozenset()  # those that a note is about, by its name or its `date`
    problem: str = ""


def read_stamps(root: Path) -> dict[str, str]:
    """Return a stamp that changes with each Markdown file, by its path. Files that Obsidian excludes are left out."""
    is_excluded = load_exclusions(root)
    paths = (path for path in list_files(root) if not is_excluded(path))
    return {path: f"{signature(f'{root}/{path}')}:{READER_VERSION}:{_VERSION}" for path in paths}


def read(root: Path, path: str, stamp: str, settings: Settings) -> File:
    try:
        if not ((root / path).is_file() and (root / path).resolve().is_relative_to(root)):
            return File(path, stamp)
        if (root / path).stat().st_size > settings.max_document_mb * 1_000_000:
            return File(path, stamp, problem=settings.too_large)
        text = clean(read_text(root / path) or "")
    except OSError as error:  # with no stamp it is tried again, as a synced file may not be on disk yet
        return File(path, "", problem=f"it cannot be opened ({error.strerror})")
    if (mark := mark_in(text)) in _NEVER_SEARCHED:
        return File(path, stamp)
    yaml, body = frontmatter.split(hide_credentials(remove_comments(text, strictly=True)))
    entries = frontmatter.entries(yaml)
    if mark and _read_property(entries, "type") in (MERGED, RENAMED):
        return File(path, stamp)
    tags = frozenset(key_tags(find_tags(_read_property(entries, "tags"), body)))
    days = frozenset(
        () if mark else (str(each.day) for each in find_days(f"{path}; {_read_property(entries, 'date')}"))
    )
    title = squeeze(clean(str(_read_property(entries, "title") or ""))) or stem(path)
    passages = _read_passages(extract_prose(body) if mark else body, settings)
    kind = _classify_file(mark, entries)
    # A kept reference is looked for by its address, which holds its DOI or arXiv id.
    lines = _list_property_lines(entries) if kind == "note" else find_addresses(body) if kind == "other" else []
    passages += [Passage(number=number, text=mask_text(line)) for number, line in enumerate(lines, len(passages) + 1)]
    document = Document(origin=path, title=title, passages=tuple(passages) or (Passage(number=1, text=title),))
    return File(path, stamp, document, kind, tags, days)


def _read_property(entries: dict[str, str], name: str) -> object:
    """Return the value of one property, or None. Only that one is parsed, so broken YAML elsewhere does no harm."""
    return frontmatter.parse_value(entries[name]) if name in entries else None


def _classify_file(mark: str, entries: dict[str, str]) -> Kind:
    if not mark:
        return "note"
    if mark.startswith("p-"):
        return "page"
    return "concept" if _read_property(entries, "type") == "concept" else "other"


def _read_passages(body: str, settings: Settings) -> list[Passage]:
    try:
        document = read_bytes(body.encode(), "body.md", "text/markdown; charset=utf-8", settings)
    except UnreadableError:
        return []  # the file is still found by its name and properties
    top = () if document.title == "body" else (document.title,)
    return [passage.model_copy(update={"headings": top + passage.headings}) for passage in document.passages]


def _list_property_lines(entries: dict[str, str]) -> list[str]:
    """Return a note's properties as plain lines to search, without its tags, title, URLs and empty values."""
    lines = (entry for name, entry in entries.items() if name not in ("tags", "title") and name[0] != "#")
    plain = (squeeze(re.sub(r"""[\[\]"]|(?<=\n)\s*- """, "", line)) for line in lines)
    return [line for line in plain if not line.endswith(":") and "://" not in line]
