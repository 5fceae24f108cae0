"""The order in which a person reads the boxes on a slide. The file lists them in the order they were drawn."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tools.reading.content import Block

_OVERLAP = 0.1  # the share of a box's size by which it may reach into its neighbour


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    blocks: list[Block]


def order_boxes(boxes: Sequence[Box]) -> list[Block]:
    """Return the boxes' blocks from the top down, but one column after another where boxes stand in columns."""
    boxes = [box for box in boxes if box.blocks]
    groups = _split_columns(boxes)
    if _are_labelled_values(groups):
        groups = _split_rows(boxes)
    elif len(groups) == 1:
        groups = []
        for row in _split_rows(boxes):
            if groups and len(_split_columns(groups[-1])) > 1 and len(_split_columns(groups[-1] + row)) > 1:
                groups[-1] += row
            else:
                groups.append(row)
    if len(groups) > 1:
        return [block for group in groups for block in order_boxes(group)]
    return [block for box in sorted(boxes, key=lambda box: (box.top, box.left)) for block in box.blocks]


def _are_labelled_values(columns: list[list[Box]]) -> bool:
    """Return whether two columns are a list of single lines, each with its value beside it."""
    boxes = [box for column in columns for box in column]
    is_paired = len(columns) == 2 and len(columns[0]) == len(columns[1]) == len(_split_rows(boxes)) > 2
    return is_paired and all(len(box.blocks) == 1 for box in boxes)


def _split_columns(boxes: Sequence[Box]) -> list[list[Box]]:
    return _split(boxes, lambda box: (box.left, box.width))


def _split_rows(boxes: Sequence[Box]) -> list[list[Box]]:
    return _split(boxes, lambda box: (box.top, box.height))


def _split(boxes: Sequence[Box], measure: Callable[[Box], tuple[float, float]]) -> list[list[Box]]:
    """Group the boxes between the gaps along one direction. `measure` gives a box's start and size in it."""
    groups: list[list[Box]] = []
    end = float("-inf")
    for box in sorted(boxes, key=measure):
        start, size = measure(box)
        if start + size * _OVERLAP > end:
            groups.append([])
        groups[-1].append(box)
        end = max(end, start + size * (1 - _OVERLAP))
    return groups
