"""The pages of a document's own PDF, as pictures, while its file is the one that was read."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from domain.errors import UnreadableError
from domain.settings import Settings
from domain.source import Document
from tools.reading.content import Raw
from tools.reading.documents import WEB
from tools.reading.files import choose_limits, load_bytes
from tools.reading.isolation import run_isolated
from tools.reading.masking import MASK


def load_pdf(document: Document, settings: Settings) -> bytes:
    """Return the bytes of the document's file. Raises `UnreadableError` unless it is a PDF with the same checksum."""
    if document.origin.startswith(WEB):
        raise UnreadableError("it is on the web; save it in a source folder")
    data = load_bytes(Path(document.origin), settings)
    if hashlib.sha256(data).hexdigest() != document.checksum:
        raise UnreadableError("the file has changed since it was read")
    if b"%PDF-" not in data[:1024]:
        raise UnreadableError("it is not a PDF")
    return data


def has_masks(document: Document) -> bool:
    texts = (text for each in document.passages for text in (each.text, *each.headings, *each.columns))
    return MASK in document.title or any(MASK in text for text in texts)


def render_page(
    document: Document, page: int, settings: Settings, quotes: Sequence[str] = (), is_close: bool = False
) -> bytes:
    """Return a PNG of the page at this position in the file, with the quotes highlighted, or `is_close` to them.

    Raises `UnreadableError` if the file cannot be shown, or if the page would give away a masked secret.
    """
    from tools.reading.pdf.drawing import draw_page  # PDFium takes a while to load

    limit = int(settings.max_document_mb * 1e6)
    raw = Raw(load_pdf(document, settings), Path(document.origin).name, None, limit, settings.too_large)
    return run_isolated(choose_limits(settings), draw_page, raw, page, has_masks(document), list(quotes), is_close)
