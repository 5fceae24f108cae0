"""Bytes to clean text."""

import re
import threading
import unicodedata

from domain.errors import UnreadableError

# The encodings that are still in use. Detection is limited to these, since a short text fits too many others.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r", "iso8859-2"),
    *("gb18030", "big5", "cp932", "euc-jp", "iso2022_jp_2", "cp949"),
)
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_detecting = threading.Lock()  # or each thread that fetches a page loads its own 25 MB of models


def clean(text: str) -> str:
    """Return the text with Unix line ends and composed characters, and no control characters or lone surrogates."""
    text = re.sub("\r\n?|[\f\v\x85]", "\n", _TERMINAL_COLOUR.sub("", text))
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text))


def decode(data: bytes, declared: str | None = None) -> str:
    """Return the clean text of a file, given the charset that it declares.

    Raises `UnreadableError` when it is not text.
    """
    return clean(decode_exactly(data, declared))


def decode_exactly(data: bytes, declared: str | None = None) -> str:
    import chardet  # imported late, to keep `--help` quick
    import webencodings

    data = re.sub(_TERMINAL_COLOUR.pattern.encode(), b"", data)  # they are no part of the text
    if known := webencodings.lookup(clean(declared or "")):
        return str(webencodings.decode(data, known)[0])
    sample = data[:1].lower() + data[1:]  # or chardet takes a text that starts with "BMW" for a bitmap
    with _detecting:
        found = chardet.detect(sample, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, prefer_superset=True)
    if found["encoding"] is None:
        raise UnreadableError("it is not text")
    return data.decode(found["encoding"], "replace")
