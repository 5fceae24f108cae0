"""The level and upright lines that a page draws, such as the borders of tables and the bars of fractions."""

import ctypes
import math
from collections.abc import Iterable, Iterator
from itertools import repeat

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tools.reading.pdf import calls
from tools.reading.pdf.printed import Rule, Rules

_Stroke = tuple[float, float, float, float]  # left, bottom, right, top

_THICKEST = 3.2  # points; many programs draw a line as a thin, filled box
_SAME_PLACE = 1.6
_MOST_SHAPES = 5000  # more are a map or a plot
_MOST_SEGMENTS = 2000


def list_objects(page: pdfium.PdfPage) -> list[int]:
    """Return the addresses of what the page draws itself, without the contents of its embedded drawings."""
    return list(map(calls.get_object, repeat(calls.point_to(page)), range(raw.FPDFPage_CountObjects(page))))


def read_rules(objects: list[int], embedded: bool) -> Rules:
    """Return the rules among the objects. `embedded` also opens drawings, for a page that is wrapped in one."""
    level, upright = [], []
    for left, bottom, right, top in _find_strokes(objects, embedded):
        if right - left > top - bottom:
            level.append(((top + bottom) / 2, left, right))
        else:
            upright.append(((left + right) / 2, bottom, top))
    return Rules(_join_rules(level), _join_rules(upright))


def turn_rules(rules: Rules, turns: int) -> Rules:
    """Return the rules as they lie for text that is turned by so many quarters, anticlockwise."""
    for _ in range(turns):
        rules = Rules(
            sorted(Rule(-rule.at, rule.start, rule.end) for rule in rules.upright),
            sorted(Rule(rule.at, -rule.end, -rule.start) for rule in rules.level),
        )
    return rules


def _find_strokes(objects: list[int], embedded: bool) -> Iterator[_Stroke]:
    kinds = list(map(calls.get_type, objects))
    paths = [shape for shape, kind in zip(objects, kinds, strict=True) if kind == raw.FPDF_PAGEOBJ_PATH]
    box = (ctypes.c_float * 4)()
    a, b, c, d = (ctypes.byref(box, offset) for offset in range(0, 16, 4))
    for path in paths[:_MOST_SHAPES]:
        calls.get_bounds(ctypes.c_void_p(path), a, b, c, d)
        left, bottom, right, top = box[:]
        if (right - left <= _THICKEST) != (top - bottom <= _THICKEST):
            yield left, bottom, right, top
        elif right - left > 12 and top - bottom > 6:
            yield from _trace_outline(path)
    for form, kind in zip(objects if embedded else (), kinds, strict=False):
        if kind == raw.FPDF_PAGEOBJ_FORM:
            inside = [calls.get_form_object(form, index) for index in range(calls.count_form_objects(form))]
            yield from _place_strokes(_find_strokes(inside, embedded), form)


def _trace_outline(path: int) -> Iterable[_Stroke]:
    """Return the sides of a box or grid that is drawn as one shape. Shading has none, nor has any other shape."""
    modes, point, count = (ctypes.c_int * 2)(), (ctypes.c_float * 2)(), calls.count_segments(path)
    calls.get_draw_mode(path, ctypes.addressof(modes), ctypes.addressof(modes) + 4)
    if (count <= 5 and not modes[1]) or count > _MOST_SEGMENTS:
        return []
    strokes, x, y, address = [], 0.0, 0.0, ctypes.addressof(point)
    for index in range(count):
        segment = calls.get_segment(path, index)
        if (kind := calls.get_segment_type(segment)) == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        calls.get_segment_point(segment, address, address + 4)
        to_x, to_y = point[:]
        if kind == raw.FPDF_SEGMENT_LINETO:
            if min(abs(to_x - x), abs(to_y - y)) > 0.01 * max(abs(to_x - x), abs(to_y - y)):
                return []
            strokes.append((x, y, to_x, to_y))
        x, y = to_x, to_y
    return _place_strokes(strokes, path)


def _place_strokes(strokes: Iterable[_Stroke], holder: int) -> Iterator[_Stroke]:
    """Yield the strokes, moved from the holder's own coordinates to those around it."""
    matrix = (ctypes.c_float * 6)()
    calls.get_matrix(holder, ctypes.addressof(matrix))
    a, b, c, d, e, f = matrix[:]
    for x, y, to_x, to_y in strokes:
        left, right = sorted((a * x + c * y + e, a * to_x + c * to_y + e))
        bottom, top = sorted((b * x + d * y + f, b * to_x + d * to_y + f))
        if (right - left <= _THICKEST) != (top - bottom <= _THICKEST):
            yield left, bottom, right, top


def _join_rules(strokes: list[tuple[float, float, float]]) -> list[Rule]:
    """Join the strokes that continue each other, since a table's border is often drawn cell by cell."""
    lanes, lane = [], -math.inf
    for at, start, end in sorted(strokes):
        lane = lane if at - lane < _SAME_PLACE else at
        lanes.append((lane, start, end, at))
    joined: list[list[float]] = []
    last = None
    for lane, start, end, at in sorted(lanes):
        if lane != last or start > joined[-1][2] + _SAME_PLACE:
            joined.append([at, start, end])
        elif end > joined[-1][2]:
            joined[-1][2] = end
        last = lane
    return sorted(map(Rule._make, joined))
