"""Keeps a folder's files up to date, touching only those that we made and that nobody has changed since."""

import hashlib
import os
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from domain.errors import InputError, SourcebookError

MANIFEST = ".sourcebook-site.json"


class Manifest(BaseModel):
    """The hashes that each file of ours may have: two while it is being replaced."""

    files: dict[Annotated[str, Field(pattern=r"^[a-z0-9-]+\.html$")], list[str]]


class Changes(BaseModel):
    written: list[str]
    removed: list[str]
    unchanged: list[str]


def update(folder: Path, files: dict[str, str], dry_run: bool) -> Changes:
    """Make the folder hold these files and drop our old ones, and return the changes.

    If someone else made or changed one of the files, nothing is written. After a kill, the next call completes the
    work.
    """
    try:
        return _update(folder, {name: text.encode(errors="replace") for name, text in files.items()}, dry_run)
    except OSError as error:
        cure = "Name a folder that can be written, on a disk with room"
        raise SourcebookError(f"Cannot use {error.filename or folder}: {error.strerror}. {cure}.") from error


def _update(folder: Path, files: dict[str, bytes], dry_run: bool) -> Changes:
    ours, wanted = _read_manifest(folder).files, {name: _hash(data) for name, data in files.items()}
    present = {name: _hash_file(folder / name) for name in sorted({*ours, *wanted}) if os.path.lexists(folder / name)}
    if foreign := [name for name, found in present.items() if found not in ours.get(name, ())]:
        raise InputError(
            f"{folder / foreign[0]} was made or changed by someone else, so nothing was written. "
            "Move it away, or name another folder."
        )
    changes = Changes(
        written=[name for name in wanted if present.get(name) != wanted[name]],
        removed=[name for name in present if name not in wanted],
        unchanged=[name for name in wanted if present.get(name) == wanted[name]],
    )
    if not dry_run:
        folder.mkdir(parents=True, exist_ok=True)
        _write_manifest(folder, present, wanted)
        for name in changes.written:
            _write(folder / name, files[name])
        for name in changes.removed:
            (folder / name).unlink()
        _write_manifest(folder, wanted)
    return changes


def _read_manifest(folder: Path) -> Manifest:
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except FileNotFoundError:
        return Manifest(files={})
    except ValidationError:
        raise InputError(f"{folder / MANIFEST} is damaged. Restore it, or publish to an empty folder.") from None


def _write_manifest(folder: Path, *states: dict[str, str]) -> None:
    files = {name: [state[name] for state in states if name in state] for each in states for name in each}
    _write(folder / MANIFEST, Manifest(files=files).model_dump_json(indent=1).encode())


def _write(path: Path, data: bytes) -> None:
    partial = path.with_name(f"{MANIFEST}.partial")
    partial.unlink(missing_ok=True)
    partial.write_bytes(data)
    partial.replace(path)


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _hash_file(path: Path) -> str:
    return _hash(path.read_bytes()) if path.is_file() and not path.is_symlink() else "not a file"
