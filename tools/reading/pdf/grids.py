"""Where a page's rules cross to make the grid of a table."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tools.reading.pdf.printed import Line, Rules

_REACH = 2.5  # points by which a rule may stop short of one that it meets
_MOST_CROSSINGS = 250_000  # more are graph paper


class _Grid(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float
    walls: frozenset[int]  # where its inner upright rules stand


def find_grids(rules: Rules, lines: list[Line]) -> list[tuple[float, float, float, float]]:
    """Return the left, bottom, right and top of each grid, the smallest first."""
    if len(rules.level) < 2 or not rules.upright or len(rules.level) * len(rules.upright) > _MOST_CROSSINGS:
        return []
    grids: list[_Grid] = []
    for grid in sorted(_find_crossing_rules(rules), key=lambda grid: -grid.top):
        if above := next((other for other in grids if _goes_on(other, grid, lines)), None):
            grids[grids.index(above)] = above._replace(bottom=grid.bottom)
        else:
            grids.append(grid)
    return [grid[:4] for grid in sorted(grids, key=lambda grid: grid.top - grid.bottom)]


def _find_crossing_rules(rules: Rules) -> Iterator[_Grid]:
    y, left, right = np.array(rules.level).T[:, :, None]
    x, bottom, top = np.array(rules.upright).T
    crosses = (left - _REACH < x) & (x < right + _REACH) & (bottom - _REACH < y) & (y < top + _REACH)
    unseen = crosses.any(axis=1)
    while unseen.any():
        rows, count = np.arange(len(y)) == unseen.argmax(), 0
        while (reached := int(np.count_nonzero(rows))) > count:
            count, columns = reached, rows @ crosses
            rows = crosses @ columns
        unseen &= ~rows
        start, end, heights = float(left[rows].min()), float(right[rows].max()), y[rows].ravel().tolist()
        if walls := frozenset(round(at) for at in x[columns].tolist() if start + 5 < at < end - 5):
            yield _Grid(
                start, min(heights + bottom[columns].tolist()), end, max(heights + top[columns].tolist()), walls
            )


def _goes_on(above: _Grid, below: _Grid, lines: list[Line]) -> bool:
    """Return whether two grids are one table, parted by a double rule or by a row that is one centred cell."""
    gap, is_alike = above.bottom - below.top, above.walls <= below.walls or below.walls <= above.walls
    if not is_alike or abs(above.left - below.left) + abs(above.right - below.right) > 4 or not -1 < gap < 24:
        return False
    between = [
        line for line in lines if below.top < line.baseline < above.bottom and above.left < line.left < above.right
    ]
    return gap < 5 or (
        len(between) == 1 and gap < 2 * between[0].size and between[0].left > above.left + 2 * between[0].size
    )
