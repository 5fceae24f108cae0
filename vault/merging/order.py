"""The three-way merge of an order: of blocks, of sentences, or of rows and columns. Items are known by unique keys."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import takewhile


def number_repeats(names: Iterable[str]) -> list[str]:
    """Return the names as unique keys. The second "Yes." becomes "Yes.#2"."""
    seen: Counter[str] = Counter()
    keys = []
    for name in names:
        seen[name] += 1
        keys.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return keys


def find_moved(before: Sequence[str], after: Sequence[str]) -> set[str]:
    """Return the keys that must move to put those that both sequences have into the order of `after`."""
    common = set(before) & set(after)
    old, new = ([key for key in keys if key in common] for keys in (before, after))
    if old == new:
        return set()
    matches = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return common.difference(key for start, _, size in matches for key in old[start : start + size])


def merge_order(
    base: Sequence[str], ours: Sequence[str], theirs: Sequence[str], earlier: Sequence[str] = ()
) -> list[str]:
    """Return their keys with our moves and additions since `base`. What they moved stays where they put it.

    A key that returns takes the place that it had in the `earlier` order.
    """
    theirs_moved = find_moved(base, theirs)
    return apply_order(
        [key for key in ours if key not in theirs_moved],
        theirs,
        find_moved(base, ours),
        goes_before=lambda anchor, key, other: key not in theirs and is_in_order(earlier, anchor, key, other),
    )


def apply_order(
    ours: Sequence[str],
    theirs: Sequence[str],
    moved: Collection[str],
    goes_before: Callable[[str | None, str, str], bool],
    stays: Collection[str] = (),
) -> list[str]:
    """Return their keys, with each of ours that is new or `moved` put after its anchor, which is the one before it.

    Keys that only they have belong to the one of ours above them, up to the first that `stays`. They move with it, and
    nothing comes between unless `goes_before(anchor, key, other)` says so.
    """
    order, wanted = list(theirs), set(ours)
    groups = {key: [key] for key in wanted.difference(theirs)}
    for key in wanted.intersection(moved, theirs):
        after = theirs[theirs.index(key) + 1 :]
        groups[key] = [key, *takewhile(lambda other: other not in wanted and other not in stays, after)]
        order = [other for other in order if other not in groups[key]]
    for anchor, key in zip([None, *ours], ours, strict=False):
        if key in groups:
            place = 0 if anchor is None else order.index(anchor) + 1
            while place < len(order) and order[place] not in wanted and not goes_before(anchor, key, order[place]):
                place += 1
            order[place:place] = groups[key]
    return order


def is_in_order(order: Sequence[str], *keys: str | None) -> bool:
    """Return whether the sequence has these keys in this order. None stands for its start."""
    remaining = iter(order)
    return all(key in remaining for key in keys if key is not None)


def remember_order(earlier: Sequence[str], now: Sequence[str], ours: Collection[str]) -> list[str]:
    """Return the keys of `now`, with those of `ours` that have left since `earlier` in the places that they had.

    The user's text is keyed by its words, so a key that stands where one of theirs has vanished is taken for that one.
    """
    present = set(now)
    old = [key for key in earlier if key in present or key not in ours]
    edited: dict[str, str] = {}
    for action, start, end, first, last in SequenceMatcher(None, old, now, autojunk=False).get_opcodes():
        if action == "replace":
            vanished = (key for key in old[start:end] if key not in present)
            edited |= zip(vanished, (key for key in now[first:last] if key not in earlier), strict=False)
    order, place = list(now), 0
    for key in (edited.get(each, each) for each in earlier):
        if key in present:
            place = order.index(key) + 1
        elif key in ours:
            order.insert(place, key)
            place += 1
    return order
