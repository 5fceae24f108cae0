"""Where things live in the vault, and file names that work in Obsidian on every system."""

import re
import unicodedata
from collections.abc import Container, Iterable
from itertools import chain, count
from pathlib import PurePosixPath

INDEX = "wiki/index.md"
LOG = "log.md"
SYNTHESES = "wiki/syntheses"
DOSSIERS = "wiki/dossiers"
TOPICS = "wiki/topics"
ORPHANS = "wiki/orphans"
RESEARCHER = "researcher"  # the user's guidance and skills
MAX_NAME_BYTES = 120  # leaves room for a suffix and, on Windows, for the folders above

_FORBIDDEN = re.compile(r"""[#|^:%\[\]*"\\/<>?`$\x00-\x1f\x7f\ud800-\udfff]|==+""")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?= *\.|$)", re.IGNORECASE)


def file_name(title: str) -> str:
    """Return a portable file name for the title, without a suffix. Different titles can give the same name."""
    name = re.sub(r"(?<=\w)#", "♯", unicodedata.normalize("NFC", title))
    name = " ".join(_FORBIDDEN.sub(" ", name).split())
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(". ") or "Untitled"
    return _DEVICE.sub(r"\1_", name, count=1) if _DEVICE.match(name) else name


def name_key(path: str) -> str:
    """Return a file's name in the form that is equal for files which a wikilink or a file system would confuse."""
    return unicodedata.normalize("NFC", stem(path)).casefold()


def name_keys(paths: Iterable[str]) -> set[str]:
    """Return the `name_key` of each path. It is quicker than one call for each."""
    folded = unicodedata.normalize("NFC", "\0".join(paths)).casefold()
    return {path.rpartition("/")[2].removesuffix(".md") for path in folded.split("\0")}


def stem(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".md")


def capture_path(title: str, source_id: str) -> str:
    return f"raw/sources/{file_name(title)} {source_id}.md"


def note_path(run_id: str) -> str:
    return f"raw/notes/{file_name(run_id)}.md"


def plan_path(run_id: str) -> str:
    return f"meta/plans/{file_name(run_id)}.json"


def ledger_path(page_id: str) -> str:
    return f"meta/pages/{page_id}.json"


def is_inside(path: str) -> bool:
    """Return whether a relative path stays in the vault and out of its hidden folders."""
    parts = PurePosixPath(path).parts
    return bool(parts) and "\\" not in path and not any(part.startswith((".", "/")) for part in parts)


def link(path: str) -> str:
    return f"[[{stem(path)}]]"


def free_path(folder: str, title: str, taken: Container[str]) -> str:
    """Return a path whose name no other note has, so that it draws none of the user's links to itself."""
    name = file_name(title)
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(path for each in names if name_key(path := f"{folder}/{each}.md") not in taken).lstrip("/")


def record_path(file_id: str) -> str:
    return f"meta/files/{file_id}.json"
