"""Which sources a run may read: any that the machine's user names, but for a client only those on offer."""

import os
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from domain.addresses import strip_credentials
from domain.errors import InputError
from domain.source import PROVIDERS
from service.config import absolute


def named(sources: Sequence[str]) -> list[str]:
    """Return the sources as provider names, URLs and absolute paths. Raises `InputError` for an unreadable path."""
    return list(dict.fromkeys(_resolve_source(source.strip()) for source in sources))


def choose_offered(sources: Sequence[str], offered: Sequence[str]) -> list[str]:
    """Return the offered sources that a client asked for. Any other raises `InputError`, and no disk is read."""
    whole = {strip_credentials(source): source for source in offered}  # an assistant is not shown credentials
    sources = [whole.get(source, source) for source in sources]
    if unknown := [source for source in sources if source not in offered]:
        raise InputError(f"{unknown[0]!r} is not a source of this server. Choose among: {', '.join(whole)}.")
    return list(dict.fromkeys(sources))


def _resolve_source(source: str) -> str:
    if source.lower() in PROVIDERS:
        return source.lower()
    if source.lower().startswith(("http://", "https://")):
        return source
    if "://" in source or not source:
        raise InputError(f"{source!r} is not a source. Name a folder, a file, an http(s) address or a search provider.")
    path = Path(source).resolve() if os.path.exists(source) else absolute(source)  # noqa: PTH110 (Path's can raise)
    if not os.path.exists(path):  # noqa: PTH110
        close = get_close_matches(path.name.lower(), PROVIDERS, n=1, cutoff=0.75)
        raise InputError(
            f"The source {path} does not exist. " + (f"Did you mean {close[0]}?" if close else "Check the path.")
        )
    if not os.access(path, os.R_OK):
        raise InputError(f"The source {path} cannot be read. Check its permissions.")
    return str(path)
