"""The three-way merge of what we last wrote, what we would write now, and what the user made of the file."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from domain.errors import VaultError
from domain.obsidian import FOOTNOTE_REFERENCE
from vault.merging.base import Base, units_of
from vault.merging.layout import arrange, mend_gaps, renumber_steps
from vault.merging.lifting import lift_remarks, put_remarks
from vault.merging.parts import Unit
from vault.merging.renaming import follow_renamings
from vault.merging.splice import Revised, splice
from vault.merging.tables import merge_table
from vault.merging.units import has_open_fence, join_units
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
    if has_open_fence(body):
        raise VaultError(
            f"{path} has a code fence that is never closed. Close it; until then the file is left as it is."
        )
    if unclosed or (yaml != "".join(base.properties.values()) and frontmatter.load(yaml) is None):
        raise VaultError(f"{path} has broken frontmatter. Mend its YAML; until then the file is left as it is.")


def merge(base: Base, ours: str, theirs: str, forced: Collection[str] = (), revised: Revised | None = None) -> str:
    """Return the user's file (`theirs`) updated to our new rendering (`ours`).

    What the user added, deleted, moved or reworded since `base` stays that way, except for the `forced` properties.
    """
    yaml = frontmatter.merge(base.properties, frontmatter.split(ours)[0], frontmatter.split(theirs)[0], forced)
    new, old = ([base.split_known(unit) for unit in units_of(text)] for text in (ours, theirs))
    base, old = follow_renamings(base, new, old)
    revised = revised or Revised()
    lifted, remarks = lift_remarks(base, new, old, revised)
    units = put_remarks(_merge_units(base, new, lifted, revised), remarks) or _merge_units(base, new, old, revised)
    return frontmatter.join(yaml, join_units(mend_gaps(renumber_steps(units, old, new), old)))


def _merge_units(base: Base, new: list[Unit], old: list[Unit], revised: Revised) -> list[Unit]:
    units, added = _merge_contents(base, new, old, revised)
    # A block goes when nothing but its id is left, whoever took the last sentence.
    going = {unit.key for unit in units if not (unit.parts or unit.afterthought) and base.knows(unit)}
    units = _update_plain_units(base, new, units)
    wanted = _select_wanted(base, new, {unit.key for unit in units} - going, added)
    units = arrange(base, wanted, units, going, revised.blocks)
    return _prune(base, new, [unit for unit in units if unit.key not in going])


def _merge_contents(
    base: Base, new: list[Unit], old: list[Unit], revised: Revised
) -> tuple[list[Unit], dict[str, Unit | None]]:
    """Return the user's units with our changes applied, and by key what to add of each block of ours that they lack."""
    ours, theirs = ({unit.key: unit for unit in units if unit.is_our_table} for units in (new, old))
    tables = {key: merge_table(base, key, ours.get(key), theirs.get(key), revised.reworded) for key in ours | theirs}
    prose, added = splice(base, [u for u in new if not u.is_table], [u for u in old if not u.is_table], revised)
    merged = {unit.key: unit for unit in prose} | {key: tables[key] or theirs[key].with_parts([]) for key in theirs}
    return [merged.get(unit.key, unit) for unit in old], added | tables


def _update_plain_units(base: Base, new: list[Unit], units: list[Unit]) -> list[Unit]:
    """Return the units, with each unedited one that has no statements replaced by its new version."""
    wanted = {unit.key: unit for unit in new if not unit.has_statements}
    return [
        replace(wanted[unit.key], gap=unit.gap)
        if unit.key in wanted and base.wrote(unit) and unit.fingerprint != wanted[unit.key].fingerprint
        else unit
        for unit in units
    ]


def _select_wanted(base: Base, new: list[Unit], present: set[str], added: Mapping[str, Unit | None]) -> list[Unit]:
    """Return our units that the file has or is to get, so without those that the user deleted."""
    fresh = {unit.key: added.get(unit.key, None if base.knows(unit) else unit) for unit in new}
    return [
        fresh[unit.key] or unit
        for number, unit in enumerate(new)
        if unit.key in present
        or unit.is_footnote
        or fresh[unit.key]
        or _is_heading_needed(new[number:], present, fresh)
    ]


def _is_heading_needed(rest: list[Unit], present: set[str], fresh: Mapping[str, Unit | None]) -> bool:
    """Return whether `rest` starts with the heading of a deleted section that has new content, and so must return."""
    if not rest[0].is_heading:
        return False
    end = next((n for n, unit in enumerate(rest) if n and (unit.is_heading or unit.is_footnote)), len(rest))
    keys = [unit.key for unit in rest[1:end]]
    return present.isdisjoint(keys) and any(fresh[key] for key in keys)


def _prune(base: Base, new: list[Unit], units: list[Unit]) -> list[Unit]:
    """Drop our units that are no longer wanted. A heading stays over the user's text, a footnote while it is cited."""
    wanted = {unit.key for unit in new}
    spent = {unit.key for unit in units if unit.key not in wanted and base.wrote(unit) and not unit.has_statements}
    units = [unit for unit in units if unit.key not in spent or unit.is_heading or unit.is_footnote]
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
    return [unit for unit in units if unit.key not in empty | uncited]


def belongs_under(heading: Unit, unit: Unit | None) -> bool:
    if unit is None or unit.is_footnote:
        return False
    if unit.is_heading:
        return heading.text.startswith("## ") and unit.text.startswith("###")
    return unit.text.startswith(">") or not heading.text.startswith(">")
