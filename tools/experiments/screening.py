"""What a script sees of one file: the file itself, a copy with its secrets masked, or nothing."""

import bz2
import csv
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from io import StringIO
from pathlib import Path
from typing import IO, Any

from domain.decoding import decode_exactly
from domain.errors import UnreadableError
from domain.privacy import remove_file_comments
from domain.settings import Settings
from tools.reading import read_bytes
from tools.reading.admission import CREDENTIALS, refuse_credential_file, refuse_private_note
from tools.reading.formats import CODE, IMAGE, PLAIN, get_format_by_name
from tools.reading.masking import MASK, WAS_MASKED, mask_text
from tools.reading.passwords import classify_label, is_secret_value

_UNMASKABLE = "it holds keys or passwords that cannot be masked in place"
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_DAMAGE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error)
_STRINGS = re.compile(rb"[ -~]{8,}")
_DEEPEST_ARCHIVE = 3


def screen_file(path: Path, settings: Settings) -> bytes | None:
    """Return a masked copy, or None if the file holds no secret. Raise `UnreadableError` if it must be withheld."""
    try:
        with path.open("rb") as file:
            return _screen(path.name, file, settings, 0)
    except _DAMAGE as error:
        raise UnreadableError("it cannot be opened to look for keys and passwords") from error


def _screen(name: str, file: IO[bytes], settings: Settings, depth: int) -> bytes | None:
    limit, suffix = int(settings.max_document_mb * 1e6), Path(name).suffix.lower()
    refuse_credential_file(name, data := file.read(limit))
    refuse_private_note(name, data)
    if suffix in (".zip", ".tar", *_DECOMPRESSORS):
        file.seek(0)
        members = _iter_members(name, file)
        if depth == _DEEPEST_ARCHIVE or any(_screen(*member, settings, depth + 1) for member in members):
            raise UnreadableError(_UNMASKABLE)
        return None
    masked = _mask(name, data)
    if len(data) == limit:  # too large to copy, so it is only searched
        if masked or any(_mask(name, part) for part in iter(lambda: file.read(limit), b"")):
            raise UnreadableError(_UNMASKABLE)
    elif get_format_by_name(name) not in (None, PLAIN, CODE, IMAGE) and suffix not in (".csv", ".tsv"):
        _require_clean_document(name, masked or data, settings)
    return masked


def _iter_members(name: str, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    path = Path(name.lower())
    if path.suffix == ".zip":
        with zipfile.ZipFile(file) as archive:
            yield from ((Path(entry.filename).name, archive.open(entry)) for entry in archive.infolist())
    elif path.suffix == ".tar":
        with tarfile.open(fileobj=file) as tape:
            yield from (
                (Path(entry.name).name, part) for entry in tape if entry.isfile() and (part := tape.extractfile(entry))
            )
    else:
        yield path.stem + (".tar" if path.suffix == ".tgz" else ""), _DECOMPRESSORS[path.suffix](file)


def _mask(name: str, data: bytes) -> bytes | None:
    """Return a masked UTF-8 copy of the data, or None if nothing needs masking.

    A binary file cannot be edited, so a secret in its strings raises `UnreadableError`.
    """
    try:
        text = decode_exactly(data, None)
    except UnreadableError:
        strings = b"\n".join(_STRINGS.findall(data)).decode()
        if not get_format_by_name(name) and mask_text(strings) != strings:
            raise UnreadableError(_UNMASKABLE) from None
        return None
    shown = remove_file_comments(name, text)
    masked = mask_text(_mask_columns(text) if name.lower().endswith((".csv", ".tsv")) else shown)
    return None if masked == text else masked.encode()


def _mask_columns(table: str) -> str:
    delimiter = max("\t;,|", key=table[:5000].count)
    if not any(classify_label(name.strip('" \r')) for name in re.split(rf"[\n{delimiter}]", table[:5000])):
        return table
    csv.field_size_limit(max(len(table), csv.field_size_limit()))
    rows, kinds = list(csv.reader(StringIO(table, newline=""), delimiter=delimiter)), dict[int, str]()
    is_changed = False
    for row in rows:
        for column, kind in kinds.items():
            if column < len(row) and is_secret_value(row[column].strip(), kind):
                row[column], is_changed = MASK, True
        kinds = kinds or {column: kind for column, name in enumerate(row) if (kind := classify_label(name.strip()))}
    csv.writer(written := StringIO(), delimiter=delimiter, lineterminator="\n").writerows(rows)
    return written.getvalue() if is_changed else table


def _require_clean_document(name: str, data: bytes, settings: Settings) -> None:
    """Read a file such as a workbook or a PDF, and raise `UnreadableError` if its text holds secrets."""
    try:
        omissions = read_bytes(data, name, None, settings).omissions
    except UnreadableError as error:
        if str(error) == CREDENTIALS:
            raise
        return
    if any(WAS_MASKED in omission or CREDENTIALS in omission for omission in omissions):
        raise UnreadableError(_UNMASKABLE)
