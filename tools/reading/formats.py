"""The formats that can be read, and which of them some bytes are in."""

import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from domain.errors import UnreadableError
from domain.extras import describe_missing
from domain.privacy import MARKDOWN_ENDINGS, TEXT_NAMES
from domain.text import squeeze
from tools.reading.admission import refuse_credential_file, refuse_credential_table
from tools.reading.content import Content, Raw
from tools.reading.languages import CODE_NAMES, CODE_SUFFIXES

_OFFICE, _OPEN = "application/vnd.openxmlformats-officedocument.", "application/vnd.oasis.opendocument."
_VAGUE_MEDIA_TYPES = ("", "text/plain", "application/octet-stream")


class Format(NamedTuple):
    module: str  # of this package, with a function `read`. It is imported on first use, to keep simple commands quick
    name: str
    suffixes: tuple[str, ...]
    media_types: tuple[str, ...] = ()


PLAIN = Format("plain", "text file", (".txt", ".text", ".adoc", ".org", ".tex", ".log"))
MARKDOWN = Format("markdown", "Markdown file", MARKDOWN_ENDINGS, ("text/markdown",))
HTML = Format("html", "web page", (".html", ".htm", ".xhtml"), ("text/html", "application/xhtml+xml"))
PDF = Format("pdf", "PDF", (".pdf",), ("application/pdf",))
CODE = Format("source_code", "source file", CODE_SUFFIXES)
IMAGE = Format("images", "image", (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp"))
_FORMATS = (
    *(PLAIN, MARKDOWN, HTML, PDF, CODE, IMAGE),
    Format("docx", "Word document", (".docx", ".docm"), (_OFFICE + "wordprocessingml.document",)),
    Format("slides", "presentation", (".pptx", ".pptm"), (_OFFICE + "presentationml.presentation",)),
    Format(
        "workbooks",
        "workbook",
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        (_OFFICE + "spreadsheetml.sheet", _OPEN + "spreadsheet"),
    ),
    Format("opendocument", "OpenDocument file", (".odt", ".odp"), (_OPEN + "text", _OPEN + "presentation")),
    Format("epub", "EPUB book", (".epub",), ("application/epub+zip",)),
    Format("delimited", "table", (".csv", ".tsv"), ("text/csv", "text/tab-separated-values")),
    Format("mail", "mail file", (".eml", ".mbox"), ("message/rfc822",)),
    Format("subtitles", "transcript", (".srt", ".vtt"), ("text/vtt", "application/x-subrip")),
    Format("rest", "reStructuredText file", (".rst", ".rest"), ("text/x-rst",)),
    Format("notebook", "notebook", (".ipynb",), ("application/x-ipynb+json",)),
)
_BY_SUFFIX = {suffix: form for form in _FORMATS for suffix in form.suffixes}
_BY_NAME = dict.fromkeys(CODE_NAMES, CODE) | dict.fromkeys(TEXT_NAMES, PLAIN)
_BY_MEDIA_TYPE = {media_type: form for form in _FORMATS for media_type in form.media_types}
READABLE_SUFFIXES = frozenset(_BY_SUFFIX)


@cache
def has_ocr() -> bool:
    return find_spec("rapidocr") is not None


def describe_missing_ocr() -> str:
    return f"reading images needs {describe_missing('ocr')}"


def get_format_by_name(name: str) -> Format | None:
    stem, dot, suffix = name.lower().rpartition(".")
    return _BY_SUFFIX.get(dot + suffix) or _BY_NAME.get(stem + dot + suffix)


def detect_format(raw: Raw, media_type: str, is_named: bool = False) -> Format:
    """Return the format of a file from its first bytes, media type and name, or raise `UnreadableError`.

    `is_named` trusts the file's name over its media type, which mail programs often get wrong.
    """
    if raw.data[:1024].lstrip().startswith(b"%PDF-"):
        return PDF
    named = get_format_by_name(raw.name)
    if named and (is_named or media_type in _VAGUE_MEDIA_TYPES):
        return named
    if media_type in _BY_MEDIA_TYPE:
        return _BY_MEDIA_TYPE[media_type]
    if media_type not in _VAGUE_MEDIA_TYPES:
        raise UnreadableError(f"its type, {media_type[:60]}, is not one that can be read")
    return HTML if re.match(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html)", raw.data[:200]) else PLAIN


def extract(form: Format, raw: Raw) -> Content:
    """Read the bytes with the format's reader. Raises `UnreadableError` for a damaged file or one of passwords."""
    refuse_credential_file(raw.name, raw.data)
    try:
        content: Content = import_module(f"tools.reading.{form.module}").read(raw)
    except (UnreadableError, MemoryError):
        raise
    except RecursionError as error:
        raise UnreadableError("its markup is nested too deeply") from error
    except ImportError as error:
        raise UnreadableError(f"its reader cannot be loaded ({error}); install Sourcebook again") from error
    except Exception as error:  # on a damaged file, the libraries raise errors of every kind
        cause = squeeze(f"{type(error).__name__}: {error}")[:100]
        raise UnreadableError(f"it is not a sound {form.name} ({cause})") from error
    raw.check_count(len(content.blocks))
    refuse_credential_table(content.blocks)
    return content
