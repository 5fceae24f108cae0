"""Recognising a heading or a table whose key has changed, because the user or a revision renamed it."""

from dataclasses import replace

from vault.merging.base import Base
from vault.merging.layout import find_sections
from vault.merging.parts import Unit


def follow_renamings(base: Base, new: list[Unit], theirs: list[Unit]) -> tuple[Base, list[Unit]]:
    """Return the base and the user's units, with each heading and table under the key that it has in `new`."""
    headings = {key for key in base.order if base.prefixes.get(key) == "#"}
    old = find_sections(base.order, headings)
    typed = _match_headings(old, theirs) | _match_tables(base, theirs)
    revised = {key: now for now, key in (_match_headings(old, new) | _match_tables(base, new)).items()}
    present = {unit.key for unit in theirs}
    revised = {key: now for key, now in revised.items() if now not in present or typed.get(now) == key}
    keys = (typed.get(unit.key, unit.key) for unit in theirs)
    units = [
        unit if (now := revised.get(key, key)) == unit.key else replace(unit, key=now)
        for unit, key in zip(theirs, keys, strict=True)
    ]
    return base.with_keys(revised), units


def _match_headings(old: dict[str, list[str]], units: list[Unit]) -> dict[str, str]:
    """Return for each new heading among the units the vanished one whose blocks it stands over."""
    now = find_sections([unit.key for unit in units], {unit.key for unit in units if unit.is_heading})
    matches: dict[str, str] = {}
    for heading, keys in now.items():
        vanished = (key for key in old if key not in now and key not in matches.values())
        if heading not in old and (match := next((key for key in vanished if {*old[key]} & {*keys}), None)):
            matches[heading] = match
    return matches


def _match_tables(base: Base, units: list[Unit]) -> dict[str, str]:
    """Return for each unknown table among the units the vanished one with which it shares its header or a row."""
    matches: dict[str, str] = {}
    present = {unit.key for unit in units}
    for unit in units:
        if unit.is_table and unit.has_statements and unit.key not in base.tables:
            vanished = (key for key in base.tables if key not in present and key not in matches.values())
            names = {row.name for row in unit.parts}
            if match := next((key for key in vanished if len(names.intersection(base.names(key))) > 1), None):
                matches[unit.key] = match
    return matches
