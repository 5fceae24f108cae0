"""Reading a file or a download, within limits."""

import hashlib
import os
import re
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from domain.decoding import clean
from domain.errors import UnreadableError
from domain.settings import Settings
from domain.source import Document
from tools.reading.admission import refuse_private_note, require_regular
from tools.reading.content import Raw
from tools.reading.documents import WEB, build_document
from tools.reading.formats import HTML, IMAGE, MARKDOWN, PLAIN, describe_missing_ocr, detect_format, extract, has_ocr
from tools.reading.isolation import Limits, run_isolated
from tools.reading.masking import mask_document

READER_VERSION = 15
EMPTY = "it is empty"

_HAS_TREE_SITTER = find_spec("tree_sitter") is not None
_SMALL = 300_000  # bytes; a smaller page or note cannot unpack to more, so it is read without a worker process


def read_file(path: Path, settings: Settings, is_one_of_many: bool = False) -> Document:
    """Read a file as a document, or raise `UnreadableError` with the reason. It is safe across threads.

    With `is_one_of_many`, a small file too is read in a worker process, so that threads use all cores.
    """
    data = load_bytes(path, settings)
    refuse_private_note(path.name, data)
    return read_bytes(data, str(path.absolute()), None, settings, is_one_of_many)


def hash_file(path: Path, settings: Settings) -> str:
    """Return a checksum of the file's bytes, or raise `UnreadableError`."""
    return hashlib.sha256(load_bytes(path, settings)).hexdigest()


def load_bytes(path: Path, settings: Settings) -> bytes:
    try:
        status = path.stat()
        require_regular(status.st_mode)
        _check_size(status.st_size, settings)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"it cannot be opened ({error.strerror})") from error


def read_bytes(
    data: bytes, origin: str, content_type: str | None, settings: Settings, is_one_of_many: bool = False
) -> Document:
    """Read bytes as a document with its secrets masked. `content_type` is the HTTP header, if there was one."""
    _check_size(len(data), settings)
    if not data.strip():
        raise UnreadableError(EMPTY)
    path = PurePosixPath(unquote(urlsplit(origin).path)) if origin.startswith(WEB) else Path(origin)
    charset = re.search(r"""(?i)charset\s*=\s*["']?([\w-]+)""", content_type or "")
    raw = Raw(data, path.name, charset[1] if charset else None, int(settings.max_document_mb * 1e6), settings.too_large)
    form = detect_format(raw, (content_type or "").split(";")[0].strip().lower())
    if form is IMAGE and not has_ocr():
        raise UnreadableError(describe_missing_ocr())
    if form in (PLAIN, MARKDOWN, HTML) and len(data) < _SMALL and not is_one_of_many:
        content = extract(form, raw)
    else:
        content = run_isolated(choose_limits(settings), extract, form, raw)
    return mask_document(build_document(content, origin, clean(path.stem) or origin))


def choose_limits(settings: Settings) -> Limits:
    scale = max(1, settings.max_document_mb / 50)  # whoever allows larger files allows what they take
    return Limits(60 * scale, int(2000 * scale))


def make_stamp(status: os.stat_result, settings: Settings) -> str:
    """Return a string that changes whenever reading the file could give a different document."""
    marks = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, READER_VERSION, settings.max_document_mb)
    return " ".join([*map(str, marks), *_list_optional_readers()])


def _list_optional_readers() -> list[str]:
    """Return the installed extras that change what a file is read as."""
    return [extra for extra, is_installed in (("ocr", has_ocr()), ("code", _HAS_TREE_SITTER)) if is_installed]


def _check_size(size: int, settings: Settings) -> None:
    if size > settings.max_document_mb * 1_000_000:
        raise UnreadableError(settings.too_large)
