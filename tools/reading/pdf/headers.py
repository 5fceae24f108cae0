"""A table's header: how far down it goes, and which headings stand over several columns."""

from bisect import bisect_left

from tools.reading.pdf.cells import Column, Entry, Tier
from tools.reading.pdf.printed import Rule
from tools.reading.tables import is_header_row

_LONGEST_HEADER = 8  # in printed lines


def count_header_tiers(tiers: list[Tier], between: list[list[Rule]], columns: list[Column]) -> int:
    """Return how many tiers are headings: those above the first rule across the table, or else above the figures."""
    worded = 0
    for tier in tiers[: min(_LONGEST_HEADER, len(tiers) - 1)]:
        figures = [entry.text for entry in tier if entry.is_figure and entry.first]
        if figures and tier[0].first == 0 and not is_header_row(["name", *figures]):
            break
        worded += 1
    for index in range(1, min(_LONGEST_HEADER, len(tiers) - 1, worded + 1) + 1):
        is_grouped = len(tiers[index - 1]) < len(tiers[index]) and tiers[index][0].first > 0 and index < worded
        if not is_grouped and any(rule.start < columns[0][1] and rule.end > columns[-1][0] for rule in between[index]):
            return index
    has_figures = worded < min(_LONGEST_HEADER, len(tiers) - 1)
    if not has_figures:
        is_marked = tiers[0][-1].line.style.bold and not tiers[-1][-1].line.style.bold
        return int(is_marked or len(columns) > 2 or all(entry.text.istitle() for entry in tiers[0]))
    while worded and len(tiers[worded - 1]) == 1 and tiers[worded - 1][0].first == 0:
        worded -= 1  # the name of the first group of rows
    return worded


def group_header(
    tiers: list[Tier], between: list[list[Rule]], columns: list[Column], upright: list[Rule]
) -> list[Tier]:
    """Return the header's rows. A heading over several columns is in a row above theirs."""
    for index, tier in enumerate(tiers[:-1]):
        lower = [entry for below in tiers[index + 1 :] for entry in below]
        walls = [rule.at for rule in upright if rule.start < tier[0].line.baseline + 2 < rule.end]
        under = [rule for rules in between[index + 1 : len(tiers)] for rule in rules]
        for place, entry in enumerate(tier):
            floor = tier[place - 1].last + 1 if place else min(1, entry.first)
            free = range(floor, tier[place + 1].first if place + 1 < len(tier) else len(columns))
            first, last = (
                _find_box(entry, columns, free, walls, under)
                or _extend_right(entry, tier, free, lower)
                or _centre(entry, columns, free, lower)
            )
            if len({other.first for other in lower if first <= other.first <= last}) > 1:
                entry.first, entry.last = first, last
    rows: list[Tier] = []
    depths: dict[Entry, int] = {}
    rules = [rule for found in between[: len(tiers)] for rule in found]
    for entry in (entry for tier in tiers for entry in tier):
        above = [other for other in depths if other.first <= entry.last and entry.first <= other.last]
        depths[entry] = max((depths[other] + _is_above(other, entry, rules) for other in above), default=0)
        rows += [[] for _ in range(depths[entry] + 1 - len(rows))]
        rows[depths[entry]].append(entry)
    return rows


def _is_above(upper: Entry, lower: Entry, rules: list[Rule]) -> bool:
    """Return whether the upper heading is in a row of its own, and not the first line of the lower."""
    return upper.last - upper.first > lower.last - lower.first or any(
        lower.line.baseline < rule.at < upper.line.baseline and rule.start < (lower.left + lower.right) / 2 < rule.end
        for rule in rules
    )


def _find_box(
    entry: Entry, columns: list[Column], free: range, walls: list[float], under: list[Rule]
) -> tuple[int, int] | None:
    """Return the first and last column of the heading's ruled box, or of the nearest rule under it."""
    middles, at = [(left + right) / 2 for left, right in columns], bisect_left(walls, entry.left + 1)
    boxes = [(rule.start, rule.end) for rule in sorted(under, reverse=True) if rule.start - 2 < entry.left < rule.end]
    if walls:
        boxes.insert(0, (walls[at - 1] if at else middles[0] - 1, walls[at] if at < len(walls) else middles[-1] + 1))
    for left, right in boxes[:2]:
        first, last = bisect_left(middles, left), bisect_left(middles, right) - 1
        if first in free and last in free and first <= entry.last and entry.first <= last:
            return first, last
    return None


def _extend_right(entry: Entry, tier: Tier, free: range, lower: list[Entry]) -> tuple[int, int] | None:
    """Return the free columns from a flush-left heading on. Where headings start at the top, it alone can head them."""
    starts_at_top = tier[0].first == 0 and all(other.first for other in lower)
    is_flush = any(abs(other.left - entry.left) < 1 and abs(other.right - entry.right) > 1 for other in lower)
    return (entry.first, free.stop - 1) if entry.first and starts_at_top and is_flush else None


def _centre(entry: Entry, columns: list[Column], free: range, lower: list[Entry]) -> tuple[int, int]:
    """Return the widest run of free columns on which the heading is centred, unless it goes on in the next line."""
    own = [other for other in lower if (other.first, other.last) == (entry.first, entry.last)]
    size, middle = entry.line.size, entry.left + entry.right
    for other in own[:1]:
        is_aligned = (
            min(
                abs(other.left - entry.left), abs(other.right - entry.right), abs(other.left + other.right - middle) / 2
            )
            < 2
        )
        if is_aligned and not other.is_figure and entry.line.baseline - other.line.baseline < 1.35 * size:
            return entry.first, entry.last
    runs = [
        (first, last)
        for first in range(free.start, entry.first + 1)
        for last in range(entry.last, free.stop)
        if entry.first and abs(columns[first][0] + columns[last][1] - middle) < 2.5 * size
    ]
    return max(runs, key=lambda run: run[1] - run[0], default=(entry.first, entry.last))
