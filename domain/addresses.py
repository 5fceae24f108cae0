"""Web addresses in text, and the credentials that they must lose before they are stored or shown."""

import re
from functools import lru_cache
from ipaddress import ip_address
from itertools import pairwise
from typing import Annotated
from urllib.parse import unquote_plus

from pydantic import AfterValidator

from domain.text import digest

URL = re.compile(r"(?i)https?://(?:[^\s<>\"'`()\[\]，。]|\([^\s()]*\))+")

_PUNCTUATION = ".,;:!?"
_PARTS = re.compile(r"(?is)(https?://)(?:[^/?#]*@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#(.*))?")
_HIDDEN = re.compile(r"#hidden-[0-9a-f]{6}$")
_SECRET_NAME = re.compile(
    r"(?i).*(?:token|secret|passw(?:or)?d|passcode|signature|credential|sess(?:ion)?[_-]?id|hmac)s?"
    r"|.*(?:api|access|auth|private|resource|share|subscription|rl)[_-]?key(?:[_-]?id)?"
    r"|pwd|pw|pass|sig|jwt|auth|authorization|bearer|otp"
)
# These also name harmless things, as in `code=US`, so their value must look generated.
_DOUBTFUL_NAME = re.compile(r"(?i).*(?:key|code|session|ticket|share|invite|access)|sid|sk|k")
_PLACEHOLDER = re.compile(r"(?i)$|[<{$*]|your[\W_]")
_EXAMPLE_LOGIN = re.compile(r"(?i)https?://(?:user(?:name)?|git|\$[^:@/]+)(?::(?:pass(?:word)?|token|\$[^@/]+))?@")
_SHARE_FOLDER = re.compile(r"(?i)s|sh|d|f|fi|fo|folders|shared?|sharing|invite|join|private|secret|token|key|webhooks?")
_SHARE_HOST = re.compile(
    r"(?i)(?:.*\.)?(?:gist\.github(?:usercontent)?\.com|notion\.(?:so|site)|1drv\.ms|sharepoint\.com|dropbox\.com"
    r"|figma\.com|hackmd\.io|pastebin\.com|we\.tl|wetransfer\.com|icloud\.com|hooks\.slack\.com|app\.goo\.gl)"
)
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_RANDOM_LENGTH = 25  # the public ids of videos, posts and channels are shorter


def find_addresses(text: str) -> list[str]:
    return list(dict.fromkeys(address.rstrip(_PUNCTUATION) for address in URL.findall(text)))


@lru_cache(maxsize=4096)
def strip_credentials(address: str) -> str:
    """Return a web address without its password, tokens and share key. Any other text comes back as it is.

    An address that lost a token or key ends in `#hidden-` and a short digest, which tells two such addresses apart.
    """
    if not (parts := _PARTS.fullmatch(address)):
        return address
    scheme, host, path, query, fragment = (part or "" for part in parts.groups())
    public_path = _cut_at_share_key(host, re.sub(r"(?i);\w*sessionid=[^/]*", "", path))
    pairs = query.split("&")
    kept = [pair for pair in pairs if not _is_secret_pair(pair)] if public_path == path else []
    has_secret_fragment = _looks_random(fragment) or any(map(_is_secret_pair, re.split("[&?]", fragment)))
    if kept == pairs and not has_secret_fragment:
        return scheme + address[parts.start(2) :]
    public_query = "?" + "&".join(kept) if any(kept) else ""
    secrets = [pair for pair in pairs if _is_secret_pair(pair)]
    return f"{scheme}{host}{public_path}{public_query}#hidden-{digest(path, *secrets, length=6)}"


def has_lost_credentials(address: str) -> bool:
    """Return whether the address is of no use for fetching, because `strip_credentials` took its token or key."""
    return bool(_HIDDEN.search(address))


def hide_credentials(text: str) -> str:
    """Return the text with every address in it stripped of its credentials. A manual's example login stays."""

    def strip(found: re.Match[str]) -> str:
        address = found[0].rstrip(_PUNCTUATION)
        is_example = _EXAMPLE_LOGIN.match(address) and not has_lost_credentials(strip_credentials(address))
        return found[0] if is_example else strip_credentials(address) + found[0][len(address) :]

    return URL.sub(strip, text)


Origin = Annotated[str, AfterValidator(strip_credentials)]  # a file's path, or an address that is safe to show


def _is_secret_pair(pair: str) -> bool:
    name, _, value = map(unquote_plus, pair.replace("\\", "").partition("="))  # Markdown may have escaped it
    if _PLACEHOLDER.match(value):
        return False
    if _SECRET_NAME.fullmatch(name) or _looks_random(value) or strip_credentials(value) != value:
        return True
    return bool(_DOUBTFUL_NAME.fullmatch(name)) and _looks_generated(value)


def _cut_at_share_key(host: str, path: str) -> str:
    """Return the URL path cut off before its share key, if it has one, since the key gives access to the file."""
    segments = path.split("/")
    for number, (folder, segment) in enumerate(pairwise(segments), 1):
        is_shared = _SHARE_FOLDER.fullmatch(folder) or (_SHARE_HOST.fullmatch(host) and len(segment) >= 8)
        if _looks_random(segment) or (is_shared and _looks_generated(segment)):
            return "/".join([*segments[:number], ""])
    return path


def _looks_generated(text: str) -> bool:
    """Return whether the text holds an id rather than words, a number or a version."""
    runs = re.findall(r"[A-Za-z0-9]{8,}", text)
    is_word = re.compile(r"[A-Z]?[a-z]{1,15}\d{0,4}|\d+|(?:[A-Z][a-z]{2,})+").fullmatch
    return bool(_UUID.search(text)) or not all(map(is_word, runs))


def _looks_random(text: str) -> bool:
    """Return whether the text is long, and mixes capitals, small letters and digits as a random key does."""
    if len(text) < _RANDOM_LENGTH or not re.fullmatch(r"[\w.=+~!-]+", text, re.ASCII):
        return False
    kinds = [(char.isupper(), char.isdigit()) for char in text if char.isalnum()]
    changes = sum(one != other for one, other in pairwise(kinds))
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{2,}(?=[_.-])", text)))
    return len(set(kinds)) == 3 and changes > 0.4 * len(kinds) and in_words < 0.45 * len(kinds)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
