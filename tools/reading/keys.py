"""Finds API keys and tokens by their form, with Kingfisher's rules. Nothing is ever checked with a provider."""

import re
import threading
from functools import cache
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_LONG_TOKEN = re.compile(r"[A-Za-z0-9+/_-]{16,}")
# Kingfisher wants a vendor's exact length, so it misses a key that is cut short, or is of a newer or private kind.
_PREFIXED = re.compile(
    r"(?!sha\d)[a-z]{2,10}[-_](?:[a-z0-9]{1,8}[-_]){0,3}([\w-]{20,})|(?:sk-|AKIA|AIza)([\w-]{16,})", re.ASCII
)
_CHANGE_OF_KIND = re.compile(r"(?=[a-z][A-Z0-9]|[A-Z][0-9]|[0-9][A-Za-z])")
_loading = threading.Lock()


def find_keys(text: str) -> set[str]:
    """Return the keys in the text. Loading the rules takes time, so text with no long random token is not scanned."""
    tokens = {token for token in _LONG_TOKEN.findall(text) if not token.islower() or re.search(r"\d", token)}
    if not any(re.search(r"\d|[A-Z]{16}", token) or _is_random(token) for token in tokens):
        return set()
    with _loading:
        scanner = _load_scanner()
    data = text.encode(errors="replace")
    places = (finding.to_dict()["location"] for finding in scanner.scan(data) if finding.visible)
    keys = {data[place["start_offset"] : place["end_offset"]].decode(errors="ignore") for place in places}
    return {key for key in keys if _LONG_TOKEN.search(key)} | set(filter(_is_prefixed_key, tokens))


def _is_prefixed_key(token: str) -> bool:
    if not (found := _PREFIXED.fullmatch(token)):
        return False
    if found[2]:
        return bool(re.search(r"\d", found[2]))
    return _is_random(found[1]) and len(re.findall(r"[a-z]\d*[A-Z]", found[1])) > 2 and bool(re.search(r"\d", token))


def _is_random(token: str) -> bool:
    """Return whether capitals, small letters and digits alternate more often than they do in names."""
    return len(_CHANGE_OF_KIND.findall(token)) >= len(token) / 4


@cache
def _load_scanner() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(cache_dir=user_cache_path("sourcebook") / "secret-rules"))
