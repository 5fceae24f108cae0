"""PDFium's functions that are called for every character or shape.

They take plain addresses, so that results go straight into arrays. That is several times faster than pypdfium2's types.
"""

import ctypes
from ctypes import c_double, c_int, c_size_t
from typing import Any

import pypdfium2.raw as raw


def _bind(function: Any, result: Any, *arguments: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *arguments)(get_address(function))


def get_address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


get_char_box = _bind(raw.FPDFText_GetLooseCharBox, c_int, c_size_t, c_int, c_size_t)
get_char_code = _bind(raw.FPDFText_GetUnicode, ctypes.c_uint, c_size_t, c_int)
get_char_matrix = _bind(raw.FPDFText_GetMatrix, c_int, c_size_t, c_int, c_size_t)
get_char_object = _bind(raw.FPDFText_GetTextObject, c_size_t, c_size_t, c_int)
get_char_size = _bind(raw.FPDFText_GetFontSize, c_double, c_size_t, c_int)
is_generated = _bind(raw.FPDFText_IsGenerated, c_int, c_size_t, c_int)
is_unmapped = _bind(raw.FPDFText_HasUnicodeMapError, c_int, c_size_t, c_int)
get_font = _bind(raw.FPDFTextObj_GetFont, c_size_t, c_size_t)
get_render_mode = _bind(raw.FPDFTextObj_GetTextRenderMode, c_int, c_size_t)
get_object = _bind(raw.FPDFPage_GetObject, c_size_t, c_size_t, c_int)
get_form_object = _bind(raw.FPDFFormObj_GetObject, c_size_t, c_size_t, ctypes.c_ulong)
count_form_objects = _bind(raw.FPDFFormObj_CountObjects, c_int, c_size_t)
get_type = _bind(raw.FPDFPageObj_GetType, c_int, c_size_t)
get_matrix = _bind(raw.FPDFPageObj_GetMatrix, c_int, c_size_t, c_size_t)
get_bounds = _bind(raw.FPDFPageObj_GetBounds, c_int, *[c_size_t] * 5)
get_draw_mode = _bind(raw.FPDFPath_GetDrawMode, c_int, *[c_size_t] * 3)
count_segments = _bind(raw.FPDFPath_CountSegments, c_int, c_size_t)
get_segment = _bind(raw.FPDFPath_GetPathSegment, c_size_t, c_size_t, c_int)
get_segment_type = _bind(raw.FPDFPathSegment_GetType, c_int, c_size_t)
get_segment_point = _bind(raw.FPDFPathSegment_GetPoint, c_int, *[c_size_t] * 3)
