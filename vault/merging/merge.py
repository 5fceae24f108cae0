"""The three-way merge of what we last wrote, what we would write now, and what the user made of the file."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from domain.errors import VaultError
from domain.obsidian import FOOTNOTE_REFERENCE
from vault.merging.base import Base, units_of
from vault.merging.parts import Unit
from vault.merging.splice import splice
from vault.merging.units import join_units
from vault.obsidian import frontmatter
from vault.obsidian.markup import without_code

_MERGE_MARKER = re.compile(r"^(?:<{7}|>{7}) \S", re.MULTILINE)
_FLATTENED = re.compile(r"_{10,}\s+## (?:id|sourcebook): ")


def require_mergeable(path: str, markdown: str, base: Base) -> None:
    if _MERGE_MARKER.search(markdown) and _MERGE_MARKER.search(without_code(markdown)):
        raise VaultError(f"{path} has merge markers (<<<<<<<). Resolve them; until then the file is left as it is.")
    if _FLATTENED.match(markdown):
        raise VaultError(
            f"A formatter has turned the properties of {path} into a heading. Restore the file, for example with "
            "`git restore`, and give the formatter its plugins for front matter and footnotes."
        )
    yaml, body = frontmatter.split(markdown)
    unclosed = not yaml and re.match(r"(?:---[ \t]*\n)?[\w-]+:.*\n(?:.+\n)*?[\w-]+: ", body)
    if unclosed or (yaml != "".join(base.properties.values()) and frontmatter.load(yaml) is None):
        raise VaultError(f"{path} has broken frontmatter. Mend its YAML; until then the file is left as it is.")


def merge(base: Base, ours: str, theirs: str, forced: Collection[str] = ()) -> str:
    """Return the user's file (`theirs`) updated to our new rendering (`ours`).

    What the user added, deleted or reworded since `base` stays that way, except for the `forced` properties.
    """
    yaml = frontmatter.merge(base.properties, frontmatter.split(ours)[0], frontmatter.split(theirs)[0], forced)
    new, old = ([base.split_known(unit) for unit in units_of(text)] for text in (ours, theirs))
    units, added = splice(base, new, old)
    # A block goes when nothing but its id is left, whoever took the last sentence.
    units = _remove_units(units, {u.key for u in units if not (u.parts or u.afterthought) and base.knows(u)})
    units = _update_plain_units(base, new, units)
    _insert(base, new, units, added)
    body = join_units(_prune(base, new, units))
    return frontmatter.join(yaml, body)


def _update_plain_units(base: Base, new: list[Unit], units: list[Unit]) -> list[Unit]:
    """Return the units, with each unedited one that has no statements replaced by its new version."""
    wanted = {unit.key: unit for unit in new if not unit.has_statements}
    return [
        replace(wanted[unit.key], gap=unit.gap)
        if unit.key in wanted and base.wrote(unit) and unit.fingerprint != wanted[unit.key].fingerprint
        else unit
        for unit in units
    ]


def _insert(base: Base, new: list[Unit], units: list[Unit], added: Mapping[str, Unit | None]) -> None:
    present = {unit.key for unit in units}
    known = {unit.key for unit in units if base.knows(unit)} | {unit.key for unit in new}
    fresh = {unit.key: added.get(unit.key, None if base.knows(unit) else unit) for unit in new}
    anchor = None
    for number, unit in enumerate(new):
        if unit.key not in present:
            is_needed = unit.is_footnote or _is_heading_needed(new[number:], present, fresh)
            if not (insertion := fresh[unit.key] or (unit if is_needed else None)):
                continue
            place = _find_insert_position(anchor, unit, units, known)
            units.insert(place, replace(insertion, gap=None))
            if place + 1 < len(units):
                units[place + 1] = replace(units[place + 1], gap=None)
        anchor = unit.key


def _is_heading_needed(rest: list[Unit], present: set[str], fresh: Mapping[str, Unit | None]) -> bool:
    """Return whether `rest` starts with the heading of a deleted section that has new content, and so must return."""
    if not rest[0].is_heading:
        return False
    end = next((n for n, unit in enumerate(rest) if n and (unit.is_heading or unit.is_footnote)), len(rest))
    keys = [unit.key for unit in rest[1:end]]
    return present.isdisjoint(keys) and any(fresh[key] for key in keys)


def _find_insert_position(anchor: str | None, unit: Unit, units: list[Unit], known: set[str]) -> int:
    """Return the index at which to insert the unit: after the anchor and any text that the user attached to it."""
    if anchor is None:
        return next((place for place, other in enumerate(units) if other.key in known), len(units))
    place = 1 + next(place for place, other in enumerate(units) if other.key == anchor)
    closes_section = unit.is_heading or (unit.is_footnote and not units[place - 1].is_footnote)
    while place < len(units) and (other := units[place]).key not in known and not other.is_footnote:
        if not (
            closes_section
            or other.has_statements
            or other.text[0].isspace()
            or (other.gap == "" and not other.is_heading)
        ):
            break
        place += 1
    return place


def _prune(base: Base, new: list[Unit], units: list[Unit]) -> list[Unit]:
    """Drop our units that are no longer wanted. A heading stays over the user's text, a footnote while it is cited."""
    wanted = {unit.key for unit in new}
    spent = {unit.key for unit in units if unit.key not in wanted and base.wrote(unit) and not unit.has_statements}
    units = _remove_units(units, {u.key for u in units if u.key in spent and not (u.is_heading or u.is_footnote)})
    empty, following = set(), None
    for unit in reversed(units):
        if unit.is_heading and unit.key in spent and not belongs_under(unit, following):
            empty.add(unit.key)
        else:
            following = unit
    texts = (unit.text.partition(":")[2] if unit.is_footnote else unit.text for unit in units)
    cited = {f"[^{label}]" for text in texts for label in FOOTNOTE_REFERENCE.findall(text)}
    fresh = {unit.text for unit in new if unit.is_our_footnote}
    uncited = {u.key for u in units if u.is_our_footnote and u.key not in cited and (base.wrote(u) or u.text in fresh)}
    return _remove_units(units, empty | uncited)


def belongs_under(heading: Unit, unit: Unit | None) -> bool:
    if unit is None or unit.is_footnote:
        return False
    if unit.is_heading:
        return heading.text.startswith("## ") and unit.text.startswith("###")
    return unit.text.startswith(">") or not heading.text.startswith(">")


def _remove_units(units: list[Unit], keys: set[str]) -> list[Unit]:
    return [
        replace(unit, gap=None) if previous and previous.key in keys else unit
        for previous, unit in zip([None, *units], units, strict=False)
        if unit.key not in keys
    ]
