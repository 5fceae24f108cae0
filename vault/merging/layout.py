"""Where the units of a merged page stand. They follow our order, and take the user's text beside them along."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from vault.merging.base import Base
from vault.merging.order import apply_order, find_moved, is_in_order
from vault.merging.parts import Unit

_STEP = re.compile(r"([> \t]*)(\d+)(?=[.)][ \t])")


def find_sections(keys: Sequence[str], headings: Collection[str]) -> dict[str, list[str]]:
    """Return the keys under each of these headings. Those above the first heading are under ""."""
    sections: dict[str, list[str]] = {"": []}
    current = sections[""]
    for key in keys:
        if key in headings:
            current = sections[key] = []
        elif not key.startswith("[^"):
            current.append(key)
    return sections


def arrange(
    base: Base, new: list[Unit], units: list[Unit], going: Collection[str], blocks: Sequence[str]
) -> list[Unit]:
    """Return the user's units together with those of `new` that they lack, in the merged order.

    A new block takes the place of one that is `going`. `blocks` has the ledger's order, with those the user reworded.
    """
    by_key = {unit.key: unit for unit in (*new, *units)}
    ours, theirs = [unit.key for unit in new], [unit.key for unit in units]
    headings = {key for key, unit in by_key.items() if unit.is_heading}
    old, mine = find_sections(base.order, headings), find_sections(ours, headings)
    kept = _find_moved_units(old, find_sections(theirs, headings & {*base.order}))
    # What stayed only for the user's sake, and is ours again, goes where we now have it.
    returning = {key for key in {*ours} & {*theirs} if key not in base.order and not by_key[key].is_footnote}
    moved = (_find_moved_units(old, mine) - kept) | returning
    moved |= {key for heading in moved & headings for key in mine[heading]}
    earlier, taken = base.recall_layout(theirs), set[str]()

    def goes_before(anchor: str | None, key: str, other: str) -> bool:
        unit, follower = by_key[key], by_key[other]
        if key not in theirs or key in returning:
            for order in (blocks, earlier):
                if key in order and other in order and is_in_order(order, anchor if anchor in order else None, key):
                    return is_in_order(order, key, other)
            if other in going and other not in taken and not (unit.is_heading or unit.is_footnote):
                taken.add(other)
                return True
        if anchor is None and not unit.is_footnote:
            # A block that was moved to the top stays under the heading that it has there.
            return base.knows(follower) and not (unit.is_heading and other in kept and not follower.is_heading)
        return not _is_passed(by_key.get(anchor or ""), unit, follower, is_new=key not in theirs)

    stays = headings | {key for key in theirs if by_key[key].is_footnote}
    order = apply_order([key for key in ours if key in headings or key not in kept], theirs, moved, goes_before, stays)
    for heading, keys in find_sections(order, headings).items():
        placed = [number for number, key in enumerate(keys, 1) if key in ours]
        is_changed = any(key in moved or key not in theirs for key in keys)
        if heading and by_key[heading].text.startswith(">") and is_changed and placed:  # a callout stays in one piece
            start = order.index(heading) + 1
            places = slice(start, start + placed[-1])
            order[places] = sorted(order[places], key=lambda key: not by_key[key].text.startswith(">"))
    return [by_key[key] for key in order]


def _find_moved_units(before: Mapping[str, list[str]], after: Mapping[str, list[str]]) -> set[str]:
    """Return the headings that changed places, and the units that changed sections or places within one."""
    known = {key for keys in before.values() for key in keys}
    moved = find_moved(list(before), list(after))
    for heading, keys in after.items():
        moved |= find_moved(before.get(heading, []), keys) | known.intersection(keys).difference(
            before.get(heading, [])
        )
    return moved


def _is_passed(anchor: Unit | None, unit: Unit, follower: Unit, is_new: bool) -> bool:
    """Return whether our unit goes after the `follower`, which is not in our rendering and stands below the anchor."""
    if follower.is_footnote or (anchor and anchor.is_footnote):
        return False
    if unit.is_heading or unit.is_footnote:  # the callouts at the top stay above the first heading
        return not (follower.is_heading and anchor and anchor.text.startswith(">") and unit.text.startswith(">"))
    if follower.is_heading:
        return False
    is_attached = follower.has_statements or follower.is_item or follower.text[0].isspace() or follower.gap == ""
    return is_attached or not (is_new and unit.is_item and anchor and anchor.is_item)  # a new item joins its list


def renumber_steps(units: list[Unit], before: list[Unit], new: list[Unit]) -> list[Unit]:
    """Return the units with each list whose steps we have changed numbered again, with the user's steps in it."""
    unchanged = [[unit.key for unit in steps] for steps in _list_procedures(before)]
    starts = {unit.key: _read_number(steps[0]) for steps in _list_procedures(new) for unit in steps}
    numbered: dict[str, Unit] = {}
    for steps in _list_procedures(units):
        if [unit.key for unit in steps] not in unchanged and (ours := [u.key for u in steps if u.key in starts]):
            for number, unit in enumerate(steps, starts[ours[0]]):
                numbered[unit.key] = unit.with_prefix(_STEP.sub(rf"\g<1>{number}", unit.prefix, count=1))
    return [numbered.get(unit.key, unit) for unit in units]


def _read_number(step: Unit) -> int:
    return int(found[2]) if (found := _STEP.match(step.prefix)) else 1


def _list_procedures(units: list[Unit]) -> list[list[Unit]]:
    """Return the steps of each outermost numbered list. Only a heading or a block of ours ends one."""
    procedures: list[list[Unit]] = [[]]
    for unit in units:
        if unit.is_nested:
            continue
        if _STEP.match(unit.prefix):
            procedures[-1].append(unit)
        elif procedures[-1] and (unit.is_heading or unit.has_statements):
            procedures.append([])
    return [steps for steps in procedures if steps]


def mend_gaps(units: list[Unit], before: list[Unit]) -> list[Unit]:
    """Return the units, with the blank lines before each one left open where it or its neighbour has changed."""

    def describe(unit: Unit | None) -> object:
        return unit and (unit.key, unit.shape, unit.text.startswith(">"))

    pairs = {(describe(above), describe(unit)) for above, unit in zip([None, *before], before, strict=False)}
    return [
        unit if (describe(above), describe(unit)) in pairs else replace(unit, gap=None)
        for above, unit in zip([None, *units], units, strict=False)
    ]
