"""The user's note files as they are today, wherever they lie: their marks, and where a renamed one has gone."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from domain.privacy import is_marked_private, is_note_name, read_publish_mark, remove_file_comments
from domain.text import words
from vault.obsidian.notes import linked_names
from vault.storage.disk import list_files, read_text, signature

_SAME_NOTE = 0.8  # the share of the known words that a renamed note must still have
_PHRASE = 3  # words in a row by which a quote is known in a comment, whatever markup the note has


class Marks(NamedTuple):
    private: bool = False
    unpublished: bool = False  # `publish: false`
    links: frozenset[str] = frozenset()  # the `name_key` of each note that it links to
    hidden: frozenset[str] = frozenset()  # the phrases that it has only in, or running into, its comments


def is_note_path(origin: str) -> bool:
    return Path(origin).is_absolute() and is_note_name(Path(origin).name)


def read_marks(origin: str) -> Marks:
    """Return a note file's privacy marks and links. They are empty for a URL, another kind of file or a missing one."""
    return _read_marks(Path(origin), signature(origin)) if is_note_path(origin) else Marks()


def find_obsidian_vault(path: Path) -> Path | None:
    return next((folder for folder in path.parents if os.path.isdir(folder / ".obsidian")), None)  # noqa: PTH112


def is_private_note(origin: str, known_text: str, sources: Sequence[str] = ()) -> bool:
    """Return whether the note is marked private. One that has left its path is found again by its words."""
    if not is_note_path(origin) or signature(origin):
        return read_marks(origin).private
    known = set(words(known_text))
    return bool(known) and any(
        len(known.intersection(words(read_text(path) or ""))) >= _SAME_NOTE * len(known)
        for path in list_private_notes(Path(origin), sources)
    )


def is_commented_out(origin: str, text: str) -> bool:
    """Return whether some of the text, once read from this file, now stands only in its `%%comments%%`."""
    hidden = read_marks(origin).hidden
    return bool(hidden) and not hidden.isdisjoint(_list_phrases(said := words(text), min(len(said), _PHRASE)))


def list_private_notes(near: Path, sources: Sequence[str]) -> Iterator[Path]:
    """Yield the private notes in the Obsidian vault or source folder that holds `near`, or else in its own folder."""
    folder = find_obsidian_vault(near) or next((each for each in near.parents if str(each) in sources), None)
    paths = [folder / name for name in list_files(folder, "", skip=())] if folder else list(near.parent.glob("*"))
    return (path for path in paths if read_marks(str(path)).private)


@lru_cache(maxsize=16_384)
def _read_marks(path: Path, stamp: str) -> Marks:
    """Read a note's privacy marks and links from disk. `stamp` is only a cache key, which changes with the file."""
    try:
        text = (read_text(path) or "") if path.is_file() else ""
    except OSError:
        return Marks()
    hidden = _find_hidden_phrases(text, remove_file_comments(path.name, text))
    return Marks(is_marked_private(text), read_publish_mark(text) is False, frozenset(linked_names(text)), hidden)


def _find_hidden_phrases(text: str, shown: str) -> frozenset[str]:
    if text == shown:
        return frozenset()
    whole, visible = words(text), words(shown)
    return frozenset[str]().union(*(_list_phrases(whole, n) - _list_phrases(visible, n) for n in range(1, _PHRASE + 1)))


def _list_phrases(said: list[str], length: int) -> set[str]:
    return {" ".join(said[at : at + length]) for at in range(len(said) - length + 1)}
