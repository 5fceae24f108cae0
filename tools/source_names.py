"""The short names by which plans, researchers and pages call the files in a run's source folders."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from domain.source import PROVIDERS


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def list_roots(sources: Sequence[str]) -> list[Path]:
    """Return those of the sources that are folders or files."""
    return [Path(source) for source in dict.fromkeys(sources) if source not in PROVIDERS and not is_url(source)]


def shorten_origin(roots: Sequence[Path], origin: str) -> str:
    """Return a source's short name: its URL, or a file's path from its source folder."""
    root = next((root for root in roots if Path(origin).is_relative_to(root)), None)
    if root is None:
        return origin if is_url(origin) else Path(origin).name
    # With several folders, the folder's own name tells their files apart.
    is_alone = len(roots) == 1 and Path(origin) != root
    return Path(origin).relative_to(root if is_alone else root.parent).as_posix()


def list_places(roots: Sequence[Path], name: str) -> list[str]:
    """Return each origin that a short name may stand for, whether or not it exists."""
    return [name] if is_url(name) else [str(base / name) for root in roots for base in (root, root.parent)]


def find_origin(roots: Sequence[Path], paths: Collection[str], name: str) -> str | None:
    """Return the path that has this short name or ends with it, or None unless there is exactly one."""
    if exact := next((place for place in list_places(roots, name) if place in paths), None):
        return exact
    ending = os.sep + str(Path(name))
    matches = [path for path in paths if path.endswith(ending)]
    return matches[0] if len(matches) == 1 else None
