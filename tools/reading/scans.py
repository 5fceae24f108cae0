"""Tells scans from other files, so that the slow work of OCR can come last."""

from pathlib import Path

from domain.errors import UnreadableError
from tools.reading.formats import IMAGE, PDF, get_format_by_name, has_ocr
from tools.reading.isolation import Limits, run_isolated

_SAMPLED_PAGES = 5
_FEWEST_CHARACTERS = 20


def is_scan(path: Path) -> bool:
    """Return whether reading the file will take OCR. A PDF is judged by a few of its pages."""
    form = get_format_by_name(path.name)
    if not has_ocr() or form is not PDF:
        return has_ocr() and form is IMAGE
    try:
        return run_isolated(Limits(10, 2000), _has_pages_without_text, path)
    except UnreadableError:  # reading it will say why
        return False


def _has_pages_without_text(path: Path) -> bool:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(path) as document:
            numbers = range(0, len(document), max(len(document) // _SAMPLED_PAGES, 1))
            empty = sum(document[number].get_textpage().count_chars() < _FEWEST_CHARACTERS for number in numbers)
    except (pypdfium2.PdfiumError, OSError) as error:
        raise UnreadableError(str(error)) from error
    return empty > len(numbers) / 3
