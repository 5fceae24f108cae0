"""Reading the vault's files, and telling ours from the user's."""

import codecs
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from domain.errors import VaultError

Record = TypeVar("Record", bound=BaseModel)

PAGE_ID = re.compile(r"p-[0-9a-f]{10}")
_MARK = re.compile(rf"""(?m)^(?:id: *["']?({PAGE_ID.pattern})|sourcebook: *["']?([\w-]+))["']?\s*(?:#.*)?$""")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_BULKY = ("raw/sources", "raw/notes", "meta/pages", "meta/plans", "meta/history")


@contextmanager
def reporting(root: Path) -> Iterator[None]:
    """Turn a full disk, a read-only folder and the like into one clear line."""
    try:
        yield
    except OSError as error:
        raise VaultError(
            f"Cannot use {error.filename or root}: {error.strerror or error}. "
            "Free some space or make it writable, then try again; nothing was lost."
        ) from error


def read_bytes(path: Path) -> bytes | None:
    try:
        return None if path.is_fifo() else path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def read_text(path: Path) -> str | None:
    data = read_bytes(path)
    return None if data is None else to_text(data)


def to_text(data: bytes) -> str:
    """Decode a vault file, with Unix line ends. No character is dropped or normalised, as the text is written back."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = _STRAY_BYTE.sub(_decode_windows_1252, data.decode("utf-8-sig", "surrogateescape"))
    if "\r" not in text:
        return text
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def _decode_windows_1252(stray: re.Match[str]) -> str:
    return bytes([ord(stray.group()) - 0xDC00]).decode("cp1252", "replace")


def to_bytes(text: str, like: bytes | None = None) -> bytes:
    """Encode text as UTF-8, with the line ends and byte order mark of `like`, the file that it replaces."""
    if like and like[: like.find(b"\n") + 1].endswith((b"\r\n", b"\r\0\n")):
        text = text.replace("\n", "\r\n")
    return (codecs.BOM_UTF8 if like and like.startswith(codecs.BOM_UTF8) else b"") + text.encode(errors="replace")


def read_record(root: Path, path: str, kind: type[Record]) -> Record | None:
    text = read_text(root / path)
    try:
        return None if text is None else kind.model_validate_json(text)
    except ValidationError:
        raise damaged(path) from None


def damaged(path: str) -> VaultError:
    return VaultError(f"{path} is damaged and is left as it is. Restore it, for example with `git restore`.")


def mark_in(text: str) -> str:
    """Return the page id or `sourcebook` property that marks the text as ours, or "". Broken YAML does not hide it."""
    if not re.match(r"\s*(?:---|<{7}|id: )", text):
        return ""
    found = _MARK.search(text[:16_384].lstrip().partition("\n---")[0])
    return found.group(1) or found.group(2) if found else ""


def mark_of(path: Path) -> str:
    try:
        if not path.is_file():  # opening a pipe would hang
            return ""
        with path.open("rb") as file:
            return mark_in(to_text(file.read(16_384)))
    except OSError:
        return ""


def signature(path: str | Path) -> str:
    """Return a string that changes whenever the file does, or "" if there is no such file."""
    try:
        status = os.stat(path)  # noqa: PTH116 (pathlib triples the cost of a scan)
    except OSError:
        return ""
    return f"{status.st_ctime_ns}:{status.st_mtime_ns}:{status.st_size}"


def parse_modified_time(seen: str) -> int:
    """Return the time of a file's last write, in nanoseconds, from its signature. A rename does not change it."""
    return int(seen.split(":")[1]) if seen else 0


def list_files(root: Path, suffix: str = ".md", skip: Collection[str] = _BULKY, folder: str = "") -> list[str]:
    """Return the relative paths of the files with this suffix, outside hidden folders and those in `skip`."""
    try:
        entries = list(os.scandir(root / folder))
    except OSError:
        return []
    found = []
    for entry in entries:
        path = folder + entry.name
        if entry.name[0] == "." or (not path.isascii() and _STRAY_BYTE.search(path)):
            continue
        if entry.is_dir(follow_symlinks=False):
            found += [] if path in skip else list_files(root, suffix, skip, path + "/")
        elif path.endswith(suffix):
            found.append(path)
    return found
