"""PDFium's functions that are called for every character or shape, bound anew so that a call costs a third as much.

Objects go by their addresses. A function that is bound without its arguments' types is the quickest, but takes only
small whole numbers, and pointers that come from `point_to` or `ctypes.byref`.
"""

import ctypes
from ctypes import c_double, c_int, c_size_t
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as raw
from numpy.typing import NDArray

Array = NDArray[Any]

_BATCH, _WIDEST = 2048, 6
_RESULTS = (ctypes.c_float * _WIDEST * _BATCH)()  # shared, since PDFium serves one thread
_SLOTS = [ctypes.byref(result) for result in _RESULTS]


def _bind(function: Any, result: Any, *arguments: Any) -> Any:
    bound: Any = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    bound.argtypes = arguments or None
    return bound


def point_to(helper: Any) -> Any:
    """Return a pointer to what one of pypdfium2's objects, such as a page, wraps."""
    return ctypes.byref(helper.raw.contents)


def ask_each(function: Any, owner: Any, indexes: Array, kind: type) -> Array:
    """Return what the function returns for each index."""
    return np.fromiter(map(function, repeat(owner), indexes.tolist()), kind, len(indexes))


def measure_each(function: Any, owner: Any, indexes: Array, width: int) -> Array:
    """Return the `width` numbers that the function writes for each index."""
    found, results = np.empty((len(indexes), width)), np.asarray(_RESULTS)
    for start in range(0, len(indexes), _BATCH):
        batch = indexes[start : start + _BATCH].tolist()
        list(map(function, repeat(owner), batch, _SLOTS))
        found[start : start + _BATCH] = results[: len(batch), :width]
    return found


get_char_box = _bind(raw.FPDFText_GetLooseCharBox, c_int)
get_char_code = _bind(raw.FPDFText_GetUnicode, ctypes.c_uint)
get_char_font = _bind(raw.FPDFText_GetFontInfo, ctypes.c_ulong)
get_char_matrix = _bind(raw.FPDFText_GetMatrix, c_int)
get_char_object = _bind(raw.FPDFText_GetTextObject, c_size_t)
get_char_size = _bind(raw.FPDFText_GetFontSize, c_double)
is_generated = _bind(raw.FPDFText_IsGenerated, c_int)
is_unmapped = _bind(raw.FPDFText_HasUnicodeMapError, c_int)
get_object = _bind(raw.FPDFPage_GetObject, c_size_t)
get_bounds = _bind(raw.FPDFPageObj_GetBounds, c_int)

get_font = _bind(raw.FPDFTextObj_GetFont, c_size_t, c_size_t)
get_render_mode = _bind(raw.FPDFTextObj_GetTextRenderMode, c_int, c_size_t)
get_form_object = _bind(raw.FPDFFormObj_GetObject, c_size_t, c_size_t, ctypes.c_ulong)
count_form_objects = _bind(raw.FPDFFormObj_CountObjects, c_int, c_size_t)
get_type = _bind(raw.FPDFPageObj_GetType, c_int, c_size_t)
get_matrix = _bind(raw.FPDFPageObj_GetMatrix, c_int, c_size_t, c_size_t)
get_draw_mode = _bind(raw.FPDFPath_GetDrawMode, c_int, *[c_size_t] * 3)
count_segments = _bind(raw.FPDFPath_CountSegments, c_int, c_size_t)
get_segment = _bind(raw.FPDFPath_GetPathSegment, c_size_t, c_size_t, c_int)
get_segment_type = _bind(raw.FPDFPathSegment_GetType, c_int, c_size_t)
get_segment_point = _bind(raw.FPDFPathSegment_GetPoint, c_int, *[c_size_t] * 3)
