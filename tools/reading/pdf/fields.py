"""What was filled into a form, or typed onto a page. It is no part of the page's own text."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from domain.text import squeeze
from tools.reading.pdf.printed import Line, Piece, Style
from tools.reading.runs import TICKED, UNTICKED

_PASSWORD = 1 << 13  # the flag of a field that shows only dots
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_SIZE = 10.0


def read_fields(page: pdfium.PdfPage) -> Iterator[tuple[str, raw.FS_RECTF]]:
    """Yield the text and the box of each filled field, check box and typed remark."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page.raw, index)
        if (kind := raw.FPDFAnnot_GetSubtype(annotation)) in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_WIDGET):
            text, box = _read_value(page, annotation, kind), raw.FS_RECTF()
            if text and not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN and raw.FPDFAnnot_GetRect(annotation, box):
                yield text, box
        raw.FPDFPage_CloseAnnot(annotation)


def _read_value(page: pdfium.PdfPage, annotation: object, kind: int) -> str:
    form = page.pdf.formenv
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _read_string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if not form:
        return ""
    field = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if field in _BOXES:
        return TICKED if raw.FPDFAnnot_IsChecked(form, annotation) else UNTICKED
    if field in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        if chosen := [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)]:
            return ", ".join(_read_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index) for index in chosen)
    elif field != raw.FPDF_FORMFIELD_TEXTFIELD or raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        return ""
    return _read_string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _read_string(function: Callable[..., int], *arguments: object) -> str:
    length = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(length)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), length)
    return squeeze(buffer.raw[:-2].decode("utf-16-le", "replace"))


def insert_fields(lines: list[Line], page: pdfium.PdfPage, number: int) -> list[Line]:
    """Return the lines with each field's value in the line beside it, or else below the line above it."""
    lines = list(lines)
    for text, box in read_fields(page):
        bottom, top = sorted((box.bottom, box.top))
        piece = Piece(text, *sorted((box.left, box.right)))
        beside = [line for line in lines if bottom - 2 < line.baseline + 0.3 * line.size < top + 2]
        if beside:
            line = min(beside, key=lambda line: max(line.left - piece.right, piece.left - line.right, 0))
            pieces = sorted([*line.pieces, piece], key=lambda piece: piece.left)
            lines[lines.index(line)] = replace(line, pieces=pieces, role="field")
        else:
            above = [line for line in lines if line.baseline > bottom]
            nearest = min(above, key=lambda line: line.baseline - top + abs(line.left - piece.left) / 4, default=None)
            place = lines.index(nearest) + 1 if nearest else 0
            lines.insert(place, Line([piece], number, top - _SIZE, _SIZE, Style(), "field"))
    return lines
