"""Merging a table cell by cell, so that rows and columns may come, go and move on either side."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from vault.merging.base import Base, fingerprints
from vault.merging.cutting import split_sentences
from vault.merging.meaning import plain
from vault.merging.order import merge_order, number_repeats
from vault.merging.parts import Unit
from vault.merging.splice import Revised, splice
from vault.merging.units import split_units

EMPTY = "—"
_LABELS, _HEADER, _RULE = "\0labels", "\0header", "\0rule"  # the keys of the first column and the first two rows


@dataclass
class _Grid:
    rows: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    cells: dict[tuple[str, str], str] = field(default_factory=dict)  # Markdown, by row and column
    lines: dict[str, str] = field(default_factory=dict)  # each row as it was typed
    prefix: str = ""  # the signs of the quote that the table stands in

    def cell(self, row: str, column: str) -> str:
        return self.cells.get((row, column), "")


def merge_table(
    base: Base, key: str, new: Unit | None, theirs: Unit | None, reworded: Mapping[str, str]
) -> Unit | None:
    """Return the user's table with our changes, or None if no row is left. Either side may lack the table."""
    if theirs and base.wrote(theirs) and not (new and new.fingerprint == theirs.fingerprint):
        return new and replace(new, gap=theirs.gap)
    old = _parse_grid(base.tables.get(key) or _recall_table(base, key, new, theirs))
    ours = _parse_grid(new.text if new else "", old)
    mine = _parse_grid(theirs.text if theirs else "", old, ours)
    rows = merge_order(old.rows, ours.rows, mine.rows, base.recall_layout(mine.rows, key))
    columns = merge_order(old.columns, ours.columns, mine.columns)
    cells = {
        (row, column): _merge_cell(old.cell(row, column), ours.cell(row, column), mine.cell(row, column), reworded)
        for row in rows
        for column in columns
    }
    grids = old, ours, mine
    rows = [r for r in rows if any(cells[r, c] for c in columns) or _is_kept(grids, r, _LABELS)]
    columns = [c for c in columns if any(cells[r, c] for r in rows) or _is_kept(grids, _HEADER, c)]
    if not rows:
        return None
    for place in [(row, _LABELS) for row in (_HEADER, *rows)] + [(_HEADER, column) for column in columns]:
        is_ours = not mine.cell(*place) or plain(mine.cell(*place)) == plain(old.cell(*place))
        is_changed = plain(ours.cell(*place)) != plain(old.cell(*place)) or not mine.cell(*place)
        cells[place] = (is_ours and is_changed and ours.cell(*place)) or mine.cell(*place)
    cells |= {(_RULE, column): mine.cell(_RULE, column) or "---" for column in (_LABELS, *columns)}
    prefix = ours.prefix if new and (not theirs or mine.prefix == old.prefix) else mine.prefix
    lines = [prefix + _render_row(row, columns, cells, mine) for row in (_HEADER, _RULE, *rows)]
    if theirs and lines == [mine.prefix + line for line in mine.lines.values()] and f"^{key}" in theirs.suffix:
        return theirs
    text = "\n".join([*lines, prefix.rstrip(), f"{prefix}^{key}"])
    return replace(split_units(text)[0], gap=theirs.gap if theirs else None)


def _is_kept(grids: tuple[_Grid, _Grid, _Grid], row: str, column: str) -> bool:
    """Return whether a row or column with no content stays, given the place of its label.

    It does if one side added it, if both keep it, or if the user renamed it.
    """
    old, ours, mine = (grid.cells.get((row, column)) for grid in grids)
    if old is None or ours is None:
        return (old is None and ours is not None) or (mine is not None and (old is None or plain(mine) != plain(old)))
    return mine is not None


def _merge_cell(old: str, ours: str, theirs: str, reworded: Mapping[str, str]) -> str:
    before, after, typed = (plain(text, marked=True) for text in (old, ours, theirs))
    if after in (before, typed):
        return theirs
    if typed == before:
        return ours
    then, new, mine = (Unit("b-cell", text, parts=tuple(split_sentences(text))) for text in (old, ours, theirs))
    base = Base(written={then.key: fingerprints(then)})
    return splice(base, [new], [base.split_known(mine)], Revised([new.key], reworded))[0][0].text


def _render_row(row: str, columns: list[str], cells: Mapping[tuple[str, str], str], mine: _Grid) -> str:
    places = [(row, column) for column in (_LABELS, *columns)]
    if row in mine.lines and columns == mine.columns and all(cells[each] == mine.cell(*each) for each in places):
        return mine.lines[row]
    label, *others = (cells[place] for place in places)
    return "| " + " | ".join([label, *(cell or ("" if row == _HEADER else EMPTY) for cell in others)]) + " |"


def _parse_grid(table: str, *known: _Grid) -> _Grid:
    """Read a table. A row or column takes the key of a `known` one that has its label, or most of its cells."""
    typed = [line for line in table.split("\n") if line.lstrip("> \t").startswith("|")]
    if not typed:
        return _Grid()
    lines = [line.lstrip("> \t") for line in typed]
    split = [[cell.strip() for cell in re.split(r"(?<!\\)\|", re.sub(r"(?<!\\)\|\s*$", "", x))[1:]] for x in lines]
    width = max(1, *map(len, split))
    header, rule, *body = ([cell if cell != EMPTY else "" for cell in row] + [""] * (width - len(row)) for row in split)
    rows = _choose_keys(body, {r: [g.cell(r, c) for c in g.columns] for g in reversed(known) for r in g.rows})
    # A column is known by a cell only in that cell's row, or the user's cells would come under an unrelated header.
    across = [[header[n], *(x[n] and f"{r} {x[n]}" for r, x in zip(rows, body, strict=True))] for n in range(1, width)]
    earlier = {c: [f"{r} {g.cell(r, c)}" for r in g.rows] for g in reversed(known) for c in g.columns}
    columns = _choose_keys(across, earlier)
    keyed = dict(zip((_HEADER, _RULE, *rows), (header, rule, *body), strict=True))
    cells = {(r, c): cell for r, row in keyed.items() for c, cell in zip((_LABELS, *columns), row, strict=True)}
    return _Grid(rows, columns, cells, dict(zip(keyed, lines, strict=True)), typed[0].removesuffix(lines[0]))


def _choose_keys(lines: list[list[str]], known: Mapping[str, list[str]]) -> list[str]:
    """Return a key for each row or column, which starts with its label. `known` has the cells of each earlier key."""
    keys = number_repeats(plain(line[0]) for line in lines)
    for number, line in enumerate(lines):
        if keys[number] not in known:
            said = {plain(cell) for cell in line[1:] if cell}
            alike = (key for key, cells in known.items() if 2 * len(said.intersection(map(plain, cells))) > len(said))
            keys[number] = next((key for key in alike if key not in keys), keys[number])
    return keys


def _recall_table(base: Base, key: str, new: Unit | None, theirs: Unit | None) -> str:
    """Return the table as we last wrote it, as far as a base of an earlier release tells: it has only fingerprints."""
    if base.prefixes or not (key in base.written or key in base.units):
        return ""
    ours, mine = (list(unit.parts) if unit else [] for unit in (new, theirs))
    rows = {row.name: row for row in ours[1:] if row.name in base.names(key) or key in base.units}
    rows |= {row.name: row for row in mine[1:] if base.own(row)}
    header = mine[:1] if mine and (base.own(mine[0]) or not ours) else ours[:1]
    return "\n".join(row.text for row in (*header, *rows.values()))
