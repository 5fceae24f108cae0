"""Carrying a remark along when we move its sentence to another block, or into a table or out of one."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from vault.merging.base import Base
from vault.merging.cutting import list_sentences, split_sentences
from vault.merging.meaning import plain
from vault.merging.parts import CITATION, Part, Unit, parse_sentence
from vault.merging.units import split_units

Edit = Callable[[Sequence[Part]], list[Part]]


def lift_remarks(
    base: Base, new: list[Unit], theirs: list[Unit], reworded: Mapping[str, str]
) -> tuple[list[Unit], dict[tuple[str, str], str]]:
    """Return the user's units without the remarked sentences that we have moved, and their remarks.

    A remark is keyed by the block that its sentence goes to, and by the sentence's name there.
    """
    wanted = {unit.key: {part.name: part for part in list_sentences(unit)} for unit in new if unit.has_statements}
    written = {key: {part.name for part in list_sentences(split_units(text)[0])} for key, text in base.tables.items()}
    written |= {key: set(base.names(key)) for key in base.written if key not in written}
    arrivals = {name: key for key, parts in wanted.items() for name in parts if name not in written.get(key, ())}
    ours = {name for names in (*wanted.values(), *written.values()) for name in names}
    remarks: dict[tuple[str, str], str] = {}

    def is_remark(part: Part) -> bool:
        return not (part.name in ours or part.labels or part.is_below)

    def lift(unit: Unit, parts: Sequence[Part]) -> list[Part]:
        for number, part in enumerate(parts):
            name = reworded.get(part.name, part.name)
            key, remark = arrivals.get(name), list(takewhile(is_remark, parts[number + 1 :]))
            if not (key and remark and part.words) or name in wanted.get(unit.key, ()) or (key, name) in remarks:
                continue
            if name != part.name or _strip_marks(part) == _strip_marks(wanted[key][name]):
                remarks[key, name] = re.sub(r"\s*\n[> \t]*", " ", " ".join(each.text for each in remark))
                return [*parts[:number], *lift(unit, parts[number + 1 + len(remark) :])]
        return list(parts)

    edited = (unit.key for unit in theirs if unit.key.startswith("b-") and not base.wrote(unit))
    keys = set(edited) if arrivals else set()
    return [_edit_sentences(unit, partial(lift, unit)) if unit.key in keys else unit for unit in theirs], remarks


def put_remarks(units: list[Unit], remarks: Mapping[tuple[str, str], str]) -> list[Unit] | None:
    """Return the units with each remark behind its sentence, or None if one of those sentences has not arrived."""
    left = dict(remarks)

    def put(unit: Unit, parts: Sequence[Part]) -> list[Part]:
        result = []
        for part in parts:
            result.append(part)
            if remark := left.pop((unit.key, part.name), ""):
                result.append(parse_sentence(re.sub(r"(?<!\\)\|", r"\\|", remark) if unit.is_table else remark))
        return result

    keys = {key for key, _ in remarks}
    units = [_edit_sentences(unit, partial(put, unit)) if unit.key in keys else unit for unit in units]
    return None if left else units


def _strip_marks(part: Part) -> str:
    return plain(CITATION.sub("", part.text), marked=True)


def _edit_sentences(unit: Unit, edit: Edit) -> Unit:
    """Return the unit with `edit` applied to its sentences or, in a table, to those of each cell."""
    if not unit.is_table:
        return unit if tuple(parts := edit(unit.parts)) == unit.parts else unit.with_parts(parts)

    def edit_cell(cell: re.Match[str]) -> str:
        parts = split_sentences(cell[0].strip())
        return cell[0] if (edited := edit(parts)) == parts else f" {' '.join(part.text for part in edited)} "

    text = re.sub(r"(?<=\|)(?:\\.|[^|\\\n])+(?=\|)", edit_cell, unit.text)
    return replace(unit, text=text, parts=split_units(text)[0].parts)
