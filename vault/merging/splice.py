"""Merging inside blocks: each sentence or piece of code follows our changes unless the user changed it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from vault.merging.base import Base
from vault.merging.meaning import normalize_text
from vault.merging.order import merge_order, number_repeats
from vault.merging.parts import TASK_BOX, Part, Unit, reindent


class Revised(NamedTuple):
    """What a page's ledger tells the merge beyond its rendering."""

    blocks: Sequence[str] = ()  # the ids of all blocks in order, also of those that the user reworded
    reworded: Mapping[str, str] = {}  # the name of each sentence that we now put in other words, and its new name
    is_git_merge: bool = False  # the file follows a ledger of its own, which may have moved sentences too


def splice(
    base: Base, new: list[Unit], theirs: list[Unit], revised: Revised
) -> tuple[list[Unit], dict[str, Unit | None]]:
    """Return the user's units with our changes applied, and by key what to add of each block of ours that they lack."""
    splicer = _Splicer(base, new, theirs, revised)
    kept = [splicer.keep_parts(unit, after) for unit, after in zip(theirs, [*theirs[1:], None], strict=False)]
    units = [splicer.reshape(splicer.add_missing_parts(unit, parts)) for unit, parts in zip(theirs, kept, strict=True)]
    present = {unit.key for unit in theirs}
    return units, {
        unit.key: splicer.select_new_parts(unit) for unit in new if unit.has_statements and unit.key not in present
    }


class _Splicer:
    def __init__(self, base: Base, new: list[Unit], theirs: list[Unit], revised: Revised) -> None:
        self.base, self.wanted = base, {unit.key: unit for unit in new}
        self.blocks, self.reworded = revised.blocks, revised.reworded
        self.anywhere = {part.name: part for unit in new if unit.has_statements for part in unit.parts if part.words}
        self.counts = Counter(part.name for unit in theirs if unit.has_statements for part in unit.parts)
        self.removed: list[Part] = []
        self.strays: list[Part] = []  # what stays on the page where our rendering does not have it

    def _is_notice(self, unit: Unit) -> bool:
        """Return whether the unit holds our own words about the page, and no writer's or source's."""
        return not unit.labels and unit.key not in self.blocks

    def _is_ours(self, unit: Unit, part: Part) -> bool:
        """Return whether we wrote the part. A sentence that the user moved is still ours, but a copy is theirs."""
        if self.base.wrote(unit) or part.fingerprint in self.base.written.get(unit.key, ()):
            return True
        return bool(part.words) and self.base.own(part) and self.counts[part.name] == 1

    def keep_parts(self, unit: Unit, after: Unit | None) -> list[Part]:
        if not unit.has_statements:
            return list(unit.parts)
        wanted = self.wanted.get(unit.key, unit.with_parts([]))
        here = {part.name: reindent(part, wanted.indent, unit.indent) for part in wanted.parts}
        unchanged = {part.fingerprint for part in wanted.parts}
        kept = []
        for number, part in enumerate(unit.parts):
            if part.fingerprint in unchanged:
                kept.append(part)
                continue
            was_moved = not (part.is_below or self.base.wrote(unit) or part.name in self.base.names(unit.key))
            new = here.get(part.name) or (self.anywhere.get(part.name) if was_moved else None)
            successor = "" if self.counts[name := self.reworded.get(part.name, "")] else name
            new = new or here.get(successor)
            if self._is_ours(unit, part):
                if new is None and (pieces := _find_pieces(part, wanted)):
                    kept += [replace(pieces[0], lead=part.lead), *pieces[1:]]
                    continue
                if new is None and not self._is_annotated(unit, number, after):
                    self.removed.append(part)
                    continue
                new = new or self.anywhere.get(successor) or self._find_twin(part)
                # Away from its block, a sentence cannot share the footnote of the one that follows it there.
                needs_footnote = new and new.name not in here and part.labels and not new.labels
                if new and new.fingerprint != part.fingerprint and not needs_footnote:
                    part = replace(new, lead=part.lead)
            kept.append(part)
            if part.name not in here or part.fingerprint != here[part.name].fingerprint:
                self.strays.append(part)
        return kept

    def _find_twin(self, part: Part) -> Part | None:
        """Return the sentence as we now write it in another block, so that one held in place gets its new marks."""
        twin = self.anywhere.get(part.name)
        return twin if twin and not (part.is_below or twin.is_below) and part.says(part.words, twin.labels) else None

    def _is_annotated(self, unit: Unit, number: int, after: Unit | None) -> bool:
        """Return whether the user's own words follow the part, other than in place of our next sentence."""
        part, rest = unit.parts[number], unit.parts[number + 1 :]
        if not rest:
            return bool(unit.afterthought) or (after is not None and self._hangs_on(unit, after))
        if self._is_ours(unit, rest[0]) or rest[0].name in self.anywhere:
            return rest[0].is_below and self._is_annotated(unit, number + 1, after)
        if rest[0].is_below or rest[0].labels:
            return rest[0].is_below
        order = self.base.names(unit.key)
        following = order[order.index(part.name) + 1 :][:1] if part.name in order else []
        return all(self.counts[name] for name in following)

    def _hangs_on(self, unit: Unit, after: Unit) -> bool:
        is_theirs = not (self.base.knows(after) or after.has_statements or after.key in self.wanted)
        return is_theirs and unit.is_item and after.text.startswith(unit.indent)

    def _is_missing(self, unit: Unit, part: Part) -> bool:
        """Return whether the part should be added to the file. One that the user deleted should not."""
        if _is_said_in(self.strays, part):
            return False
        return part.name not in self.base.names(unit.key) or _is_said_in(self.removed, part)

    def add_missing_parts(self, unit: Unit, parts: list[Part]) -> Unit:
        wanted = self.wanted.get(unit.key)
        if wanted is None or not wanted.has_statements:
            return unit if tuple(parts) == unit.parts else unit.with_parts(parts)
        if self._is_notice(wanted) and unit.parts and not any(self._is_ours(unit, part) for part in unit.parts):
            return unit  # a notice that the user has rewritten does not get our new words
        parts = self._reorder(wanted, parts)
        place, order = 0, {part.name for part in wanted.parts}
        for part in wanted.parts:
            names = [each.name for each in parts]
            if part.name in names:
                place = names.index(part.name) + 1
            elif self._is_missing(wanted, part) if part.words else all(each.is_below for each in parts):
                while place < len(parts) and names[place] not in order and parts[place].is_below <= part.is_below:
                    if not (part.labels or part.is_below) and parts[place].labels and self.base.own(parts[place]):
                        break  # it may be a remark from another copy of the file, and belongs behind its own sentence
                    place += 1
                parts.insert(place, reindent(part, wanted.indent, unit.indent))
                place += 1
        parts.sort(key=lambda part: part.is_below)
        if not any(part.words for part in parts) and self.base.wrote(unit):
            return unit.with_parts([])
        if self.base.wrote(unit) and {part.name for part in parts} == order and unit.fingerprint != wanted.fingerprint:
            return _copy_tick(wanted, unit) if unit.shape != wanted.shape else _copy_indentation(wanted, unit)
        return unit if tuple(parts) == unit.parts else unit.with_parts(parts)

    def _reorder(self, wanted: Unit, parts: list[Part]) -> list[Part]:
        """Return the parts with those moved that we have moved. A remark stays behind its sentence."""
        keyed = dict(zip(number_repeats(part.name for part in parts), parts, strict=True))
        old = (self.reworded.get(name, name) for name in self.base.names(wanted.key)[1:])
        ours = [key for key in number_repeats(part.name for part in wanted.parts) if key in keyed]
        return [keyed[key] for key in merge_order(number_repeats(old), ours, list(keyed))]

    def reshape(self, unit: Unit) -> Unit:
        """Return the unit as the kind of block that we have made of it since, such as a step or part of the summary."""
        wanted, old = self.wanted.get(unit.key), self.base.prefixes.get(unit.key)
        if not (wanted and unit.has_statements and self.base.prefixes):
            return unit
        if _kind_of(unit.prefix if old is None else old) == _kind_of(wanted.prefix):
            return unit
        return unit.with_prefix(_copy_tick(wanted, unit).prefix)

    def select_new_parts(self, unit: Unit) -> Unit | None:
        if unit.key in self.base.units:
            return None  # format 1 does not tell which of its parts are new
        if not self.base.knows(unit) and not unit.labels:
            return unit
        # A block that the user deleted comes back only for new statements.
        missing = [part for part in unit.parts if part.words and self._is_missing(unit, part)]
        if not missing or (self._is_notice(unit) and self.base.knows(unit)):
            return None
        keeps_first = missing[0].is_below  # code needs the line above it
        parts = [
            part
            for number, part in enumerate(unit.parts)
            if part in missing or (not number and keeps_first) or (not part.labels and self._is_missing(unit, part))
        ]
        return unit if tuple(parts) == unit.parts else unit.with_parts(parts)


def _kind_of(prefix: str) -> str:
    """Return a block's signs without its number and its tick."""
    return re.sub(r"\d+", "1", TASK_BOX.sub("[ ] ", prefix))


def _is_said_in(parts: Iterable[Part], part: Part) -> bool:
    wanted = (part.words, part.words.strip('"…'))
    return any(other.says(words, part.labels) for other in parts for words in wanted)


def _find_pieces(part: Part, wanted: Unit) -> list[Part]:
    """Return the sentences that we now write for what was one part. Earlier releases cut only at footnotes."""
    whole = normalize_text(part.wording)
    pieces = [each for each in wanted.parts if not each.is_below and normalize_text(each.wording) in whole]
    return pieces if len(pieces) > 1 and normalize_text(" ".join(each.wording for each in pieces)) == whole else []


def _copy_tick(wanted: Unit, unit: Unit) -> Unit:
    """Return the `wanted` unit with the state of the task box that `unit` has in the file."""
    box = TASK_BOX.search(unit.prefix)
    prefix = TASK_BOX.sub(box[0], wanted.prefix) if box else wanted.prefix
    return replace(wanted, gap=unit.gap, prefix=prefix).with_parts(wanted.parts)


def _copy_indentation(wanted: Unit, unit: Unit) -> Unit:
    """Return the `wanted` unit with the bullet and indentation that `unit` has in the file."""
    parts = [reindent(part, wanted.indent, unit.indent) for part in wanted.parts]
    return replace(wanted, gap=unit.gap, prefix=unit.prefix).with_parts(parts)
