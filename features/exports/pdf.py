"""A page as a PDF with footnotes at the foot of each sheet, set by Typst."""

from importlib.util import find_spec
from pathlib import Path

from domain.errors import InputError
from domain.extras import describe_missing
from features.exports.layout import Layout

_TEMPLATE = Path(__file__).with_name("templates") / "page.typ"


def can_write_pdf() -> bool:
    return find_spec("typst") is not None


def write_pdf(layout: Layout) -> bytes:
    if not can_write_pdf():
        raise InputError(f"PDF export needs {describe_missing('pdf')}. Or export as docx, and save that as a PDF.")
    import typst

    return typst.compile(str(_TEMPLATE), sys_inputs={"layout": layout.model_dump_json()})
