"""The three-way merge of what we last wrote, what we would write now, and what the user made of the file."""

import re
from collections.abc import Collection
from itertools import pairwise
from typing import Self

from pydantic import BaseModel

from domain.errors import VaultError
from vault import frontmatter
from vault.markup import FOOTNOTE_REFERENCE, without_code
from vault.units import Unit, join_units, split_units

_MERGE_MARKER = re.compile(r"^(?:<{7}|>{7}) \S", re.MULTILINE)


class Base(BaseModel):
    """What we last wrote. It is stored, so that a change in how pages look is never taken for the user's edit."""

    properties: dict[str, str] = {}
    units: dict[str, str] = {}  # key to fingerprint

    @classmethod
    def of(cls, markdown: str) -> Self:
        yaml, body = frontmatter.split(markdown)
        return cls(properties=frontmatter.entries(yaml), units={u.key: u.fingerprint for u in split_units(body)})

    def succeeded_by(self, ours: str, theirs: str) -> "Base":
        """A block that the user deleted is remembered after we drop it too, lest an undo bring it back."""
        new = Base.of(ours)
        deleted = {key: seen for key, seen in self.units.items() if key[:2] == "b-" and f"^{key}" not in theirs}
        return Base(properties=new.properties, units=deleted | new.units)

    def wrote(self, unit: Unit) -> bool:
        return self.units.get(unit.key) == unit.fingerprint

    def intact(self, markdown: str) -> list[str]:
        """The keys of the units that still read as we wrote them, in the file's order."""
        return [unit.key for unit in split_units(frontmatter.split(markdown)[1]) if self.wrote(unit)]

    def has_user_text(self, markdown: str) -> bool:
        yaml, body = frontmatter.split(markdown)
        if any(value is not None for value in frontmatter.edited(self.properties, yaml).values()):
            return True
        return bool(re.search(r"(?m)(^|\s)#", yaml)) or not all(map(self.wrote, split_units(body)))


def require_mergeable(path: str, markdown: str, base: Base) -> None:
    if _MERGE_MARKER.search(markdown) and _MERGE_MARKER.search(without_code(markdown)):
        raise VaultError(f"{path} has merge markers (<<<<<<<). Resolve them; until then the file is left as it is.")
    yaml, body = frontmatter.split(markdown)
    unclosed = not yaml and re.match(r"(?:---[ \t]*\n)?[\w-]+:.*\n(?:.+\n)*?[\w-]+: ", body)
    if unclosed or (yaml != "".join(base.properties.values()) and frontmatter.load(yaml) is None):
        raise VaultError(f"{path} has broken frontmatter. Mend its YAML; until then the file is left as it is.")


def merge(base: Base, ours: str, theirs: str, forced: Collection[str] = ()) -> str:
    """What they added stays, what they deleted stays deleted, what they reworded is theirs; the rest follows ours."""
    our_yaml, our_body = frontmatter.split(ours)
    their_yaml, their_body = frontmatter.split(theirs)
    yaml = frontmatter.merge(base.properties, our_yaml, their_yaml, forced)
    new = split_units(our_body)
    units = _update(base, new, split_units(their_body))
    _insert(base, new, units)
    body = join_units(_prune(base, new, units))
    return f"---\n{yaml}---\n{body}" if yaml else body


def _update(base: Base, new: list[Unit], theirs: list[Unit]) -> list[Unit]:
    wanted = {unit.key: unit for unit in new}
    for unit in theirs:
        if unit.key in wanted and base.wrote(unit) and not base.wrote(wanted[unit.key]):
            unit.text = wanted[unit.key].text
    return theirs


def _insert(base: Base, new: list[Unit], units: list[Unit]) -> None:
    present = {unit.key for unit in units}
    known = base.units.keys() | {unit.key for unit in new}
    anchor = None
    for number, unit in enumerate(new):
        if unit.key not in present:
            is_new = unit.key not in base.units
            if not (is_new or unit.is_footnote or _heads_only_new(base, new[number:], present)):
                continue
            place = _place_after(anchor, unit, units, known)
            units.insert(place, Unit(unit.key, unit.text))
            if place + 1 < len(units):
                units[place + 1].gap = None
        anchor = unit.key


def _heads_only_new(base: Base, rest: list[Unit], present: set[str]) -> bool:
    """A deleted section's heading comes back when there is something new to put under it."""
    if not rest[0].is_heading:
        return False
    end = next((n for n, unit in enumerate(rest) if n and (unit.is_heading or unit.is_footnote)), len(rest))
    keys = [unit.key for unit in rest[1:end]]
    return present.isdisjoint(keys) and any(key not in base.units for key in keys)


def _place_after(anchor: str | None, unit: Unit, units: list[Unit], known: set[str]) -> int:
    """After the anchor and whatever the user attached to it; a new section also leaves their paragraphs above it."""
    if anchor is None:
        return next((place for place, other in enumerate(units) if other.key in known), len(units))
    place = 1 + next(place for place, other in enumerate(units) if other.key == anchor)
    closes_section = unit.is_heading or (unit.is_footnote and not units[place - 1].is_footnote)
    while place < len(units) and (other := units[place]).key not in known and not other.is_footnote:
        if not (closes_section or other.text[0].isspace() or (other.gap == "" and not other.is_heading)):
            break
        place += 1
    return place


def _prune(base: Base, new: list[Unit], units: list[Unit]) -> list[Unit]:
    """Drop our units that are no longer wanted. A heading stays over the user's text, a footnote while it is cited."""
    wanted = {unit.key for unit in new}
    units = _without(
        units, {u.key for u in units if _is_spent(u, base, wanted) and not (u.is_heading or u.is_footnote)}
    )
    empty = {
        unit.key
        for unit, following in zip(units, [*units[1:], None], strict=False)
        if unit.is_heading and _is_spent(unit, base, wanted) and not _belongs_under(unit, following)
    }
    texts = (unit.text.partition(":")[2] if unit.is_footnote else unit.text for unit in units)
    cited = {f"[^{label}]" for text in texts for label in FOOTNOTE_REFERENCE.findall(text)}
    fresh = {unit.text for unit in new}
    uncited = {u.key for u in units if u.is_footnote and u.key not in cited and (base.wrote(u) or u.text in fresh)}
    return _without(units, empty | uncited)


def _is_spent(unit: Unit, base: Base, wanted: set[str]) -> bool:
    return unit.key not in wanted and base.wrote(unit)


def _belongs_under(heading: Unit, unit: Unit | None) -> bool:
    if unit is None or unit.is_heading or unit.is_footnote:
        return False
    return unit.text.startswith(">") or not heading.text.startswith(">")


def _without(units: list[Unit], keys: set[str]) -> list[Unit]:
    for unit, following in pairwise(units):
        if unit.key in keys:
            following.gap = None
    return [unit for unit in units if unit.key not in keys]
