"""Bytes to clean text, however the file was saved."""

import codecs
import re
import unicodedata

from domain.errors import UnreadableError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


def clean(text: str) -> str:
    """Unix line ends, composed characters, and no control characters or lone surrogates."""
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", re.sub("\r\n?|\f", "\n", text)))


def decode(data: bytes, declared: str | None = None) -> str:
    """The clean text of a file. Raises `UnreadableError` when it is not text."""
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    for encoding in filter(None, (marked, "utf-8", declared, "cp1252")):
        try:
            return clean(data.decode(encoding))
        except (UnicodeDecodeError, LookupError):
            continue
    raise UnreadableError("it is not text")
