"""Carrying a remark along when we move its sentence to another block or cell, or into a table or out."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile

from vault.merging.base import Base
from vault.merging.cutting import list_sentences, split_sentences
from vault.merging.meaning import normalize_text, plain
from vault.merging.parts import CITATION, Part, Unit, parse_sentence, split_cells
from vault.merging.splice import Revised
from vault.merging.units import split_units

Edit = Callable[[Sequence[Part]], list[Part]]


def lift_remarks(
    base: Base, new: list[Unit], theirs: list[Unit], revised: Revised
) -> tuple[list[Unit], dict[tuple[str, str], str]]:
    """Return the user's units without the remarked sentences that we have moved, and their remarks.

    A remark is keyed by the block that its sentence goes to, and by the sentence's name there.
    """
    wanted = {unit.key: {part.name: part for part in list_sentences(unit)} for unit in new if unit.has_statements}
    written = {key: _place_sentences(split_units(text)[0]) for key, text in base.tables.items()}
    written |= {key: {name: [] for name in base.names(key)} for key in base.written if key not in written}
    # A footnote in mid-sentence changes a sentence's name, and not its words.
    spelled = {normalize_text(part.words): name for parts in wanted.values() for name, part in parts.items()}
    # After a git merge we may have written a sentence in two places. It then moves from one into the other.
    leaving = {
        spelled.get(normalize_text(part.words))
        for unit in theirs
        for part in list_sentences(unit)
        if part.name in written.get(unit.key, ()) and part.name not in wanted.get(unit.key, ())
    }
    arrivals = {
        name: unit
        for unit in new
        if unit.has_statements
        for name, cells in _place_sentences(unit).items()
        if len(cells) < 2 and (name in leaving or cells != written.get(unit.key, {}).get(name))
    }
    ours = set[str]().union(*wanted.values(), *written.values())
    remarks: dict[tuple[str, str], str] = {}

    def is_remark(part: Part) -> bool:
        return not (part.name in ours or part.labels or part.is_below)

    def lift(unit: Unit, parts: Sequence[Part]) -> list[Part]:
        for number, part in enumerate(parts):
            name = revised.reworded.get(part.name) or spelled.get(normalize_text(part.words), part.name)
            remark = list(takewhile(is_remark, parts[number + 1 :]))
            if not (part.words and (home := arrivals.get(name))) or (home.key, name) in remarks:
                continue
            if revised.is_git_merge and part.name not in written.get(unit.key, ()):
                continue  # each side has given it a new place, and the merged ledger will choose
            is_inside = home.key == unit.key
            if name in wanted.get(unit.key, ()) and not (is_inside and unit.is_table):
                continue
            # A short sentence, such as "Yes.", may be another one. Prose sees to a sentence with no remark itself.
            twin = wanted[home.key][name]
            is_same = part.says(part.words, twin.labels) and _strip_marks(part) == _strip_marks(twin)
            if (is_same or part.name in revised.reworded) and (remark or (home.is_table and not unit.is_table)):
                remarks[home.key, name] = re.sub(r"\s*\n[> \t]*", " ", " ".join(each.text for each in remark))
                stays = is_inside and part.name in written.get(unit.key, ())  # the table's own merge moves it
                return [*parts[: number + stays], *lift(unit, parts[number + 1 + len(remark) :])]
        return list(parts)

    keys = {unit.key for unit in theirs if arrivals and unit.key.startswith("b-")}
    return [_edit_sentences(unit, partial(lift, unit)) if unit.key in keys else unit for unit in theirs], remarks


def _place_sentences(unit: Unit) -> dict[str, list[tuple[str, str]]]:
    """Return the names of the unit's sentences, each with the row and column of the cells that hold it."""
    if not unit.is_table:
        return {part.name: [] for part in unit.parts}
    places = defaultdict(list)
    for row in unit.parts[1:]:
        for column, cell in zip(split_cells(unit.parts[0].text)[1:], split_cells(row.text)[1:], strict=False):
            for part in split_sentences(cell):
                places[part.name].append((row.label, column))
    return dict(places)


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
