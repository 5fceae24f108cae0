"""What we last wrote into a file. It is stored, so that a change in how pages look is never taken for an edit."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Self

from pydantic import BaseModel

from domain.text import digest, squeeze
from vault.merging.cutting import split_around_known
from vault.merging.meaning import normalize_text
from vault.merging.order import number_repeats, remember_order
from vault.merging.parts import NAME_LENGTH, Part, Unit
from vault.merging.units import split_units
from vault.obsidian import frontmatter


def units_of(markdown: str) -> list[Unit]:
    return split_units(frontmatter.split(markdown)[1])


def fingerprints(unit: Unit) -> list[str]:
    return [unit.fingerprint, *(part.fingerprint for part in unit.parts if unit.has_statements)]


class Base(BaseModel):
    properties: dict[str, str] = {}
    written: dict[str, list[str]] = {}  # by key, the fingerprints of each unit and of its parts
    prefixes: dict[str, str] = {}  # by key, in the order of our last rendering: a block's signs, or "#" for a heading
    tables: dict[str, str] = {}  # by key, the Markdown of each table in that rendering
    layouts: dict[str, list[str]] = {}  # the order of the file's units, and of each table's rows, with ours that left
    struck: list[str] = []  # the identities of the sentences that the user deleted or reworded
    units: dict[str, str] = {}  # in place of `written`, until a file of format 1 is next written

    @classmethod
    def of(cls, markdown: str) -> Self:
        properties = frontmatter.entries(frontmatter.split(markdown)[0])
        units = units_of(markdown)
        return cls(
            properties=properties,
            written={unit.key: fingerprints(unit) for unit in units},
            prefixes={unit.key: "#" if unit.is_heading else unit.prefix for unit in units if not unit.is_footnote},
            tables={unit.key: unit.text for unit in units if unit.is_our_table},
        )

    @property
    def order(self) -> list[str]:
        """The keys of the units that we last wrote, in our order."""
        return list(self.prefixes or self.written)

    def with_keys(self, renamed: Mapping[str, str]) -> "Base":
        """Return a copy in which these units have their new keys."""
        fields = {name: getattr(self, name) for name in ("written", "prefixes", "tables", "layouts")}
        update = {name: {renamed.get(key, key): each for key, each in old.items()} for name, old in fields.items()}
        return self.model_copy(update=update)

    def recall_layout(self, now: Sequence[str], table: str = "") -> list[str]:
        """Return the keys of the file's units or of a table's rows, with ours that have left in their old places."""
        earlier = self.layouts.get(table, [])
        ours = {key for key in earlier if table or key.startswith("b-") or self.prefixes.get(key) == "#"}
        return remember_order(earlier, now, ours)

    def succeeded_by(self, ours: str, theirs: str, merged: str) -> "Base":
        """Return the base to store after `ours` was merged with `theirs` into `merged`.

        It still remembers the blocks that the user deleted, and our old text that stayed because of their edits.
        """
        new = Base.of(ours)
        deleted = {key: self.written.get(key, []) for key in self.block_ids() if f"^{key}" not in theirs}
        known = {each for written in self.written.values() for each in written}
        for unit in units_of(merged):
            current = new.written.get(unit.key, [])
            seen = fingerprints(self.split_known(unit))
            if left := [each for each in seen if each not in current and (each in known or self.wrote(unit))]:
                new.written[unit.key] = current + left
        new.layouts = self._extend_layouts(theirs)._extend_layouts(merged).layouts
        return new.model_copy(update={"written": deleted | new.written, "struck": self.struck})

    def _extend_layouts(self, markdown: str) -> "Base":
        """Return a copy that also remembers the order of this file's units, and of the rows of our tables in it."""
        units = [unit for unit in units_of(markdown) if not unit.is_footnote]
        orders = {unit.key: number_repeats(row.label for row in unit.parts[1:]) for unit in units if unit.is_our_table}
        orders[""] = [unit.key for unit in units]
        layouts = {key: self.recall_layout(order, key) for key, order in orders.items()}
        return self.model_copy(update={"layouts": self.layouts | layouts})

    def block_ids(self) -> list[str]:
        return [key for key in (*self.written, *self.units) if key.startswith("b-")]

    def knows(self, unit: Unit) -> bool:
        """Return whether we ever wrote a unit with this key, even if the user has edited it since."""
        return unit.key in self.written or unit.key in self.units or self.wrote(unit)

    def wrote(self, unit: Unit) -> bool:
        """Return whether the unit is still as we wrote it, apart from formatting."""
        return unit.fingerprint in self.written.get(unit.key, ()) or bool(self.units and _wrote_lines(self.units, unit))

    def own(self, part: Part) -> bool:
        """Return whether we wrote this sentence, row or code, wherever it stands now."""
        return any(part.fingerprint in written for written in self.written.values())

    def names(self, key: str) -> list[str]:
        """Return the names of the parts that we wrote in the unit with this key, in order."""
        return [each[:NAME_LENGTH] for each in self.written.get(key, [])]

    def split_known(self, unit: Unit) -> Unit:
        """Return the unit cut into the sentences that we remember writing, and those around them."""
        if not unit.has_statements or unit.is_table or self.wrote(unit) or all(map(self.own, unit.parts)):
            return unit
        parts = (*split_around_known(unit.line, self.own), *(part for part in unit.parts if part.is_below))
        return replace(unit, parts=parts)

    def forget_reworded(self, markdown: str, wordings: Collection[str]) -> None:
        """Forget that we wrote the remaining pieces of these reworded sentences, so that they count as the user's."""
        edited = [self.split_known(unit) for unit in units_of(markdown) if unit.has_statements and not self.wrote(unit)]
        for unit in edited:
            pieces = {
                part.fingerprint
                for part in unit.parts
                if any(normalize_text(part.wording) in each for each in wordings)
            }
            if unit.key in self.written:
                self.written[unit.key] = [each for each in self.written[unit.key] if each not in pieces]

    def remove_user_text(self, unit: Unit) -> Unit | None:
        """Return the unit without what the user wrote or changed in it, or None if no statement of ours is left."""
        if self.wrote(unit):
            return unit
        parts = [part for part in self.split_known(unit).parts if unit.has_statements and self.own(part)]
        statements = [part for part in parts if part.words and not (unit.is_table and part is unit.parts[0])]
        if not statements or parts[0].is_below:
            return None
        return replace(unit, suffix=re.sub(r"(?s)(\^\S+).*", r"\1", unit.suffix)).with_parts(parts)

    def has_user_text(self, markdown: str) -> bool:
        yaml = frontmatter.split(markdown)[0]
        if any(value is not None for value in frontmatter.find_edits(self.properties, yaml).values()):
            return True
        is_ours = ((own := self.remove_user_text(unit)) and own.text == unit.text for unit in units_of(markdown))
        return bool(re.search(r"(?m)(^|\s)#", yaml)) or not all(is_ours)


def _wrote_lines(known: dict[str, str], unit: Unit) -> bool:
    """Return whether the unit matches the line digests that format 1 stored, ignoring a formatter's usual changes."""
    line, _, below = unit.text.partition(unit.suffix) if unit.suffix else (unit.text, "", "")
    if not line.lstrip("> ").startswith("|"):
        line = re.sub(r"\n[> ]*", " ", line)
    line = re.sub(r"(?<![\w\\])_([a-z, ]+)_(?!\w)", r"*\1*", line).replace("\\[[", "[[").replace("]\\]", "]]")
    suffix = unit.suffix if "\n\n" in unit.suffix or "|" in line[:3] else re.sub(r"\n[> ]*", " ", unit.suffix)
    unwrapped = re.sub(r"\n *>  +(?=\S)", " ", below)
    texts = (unit.text, line + suffix + below, line + suffix + unwrapped, unit.text.lower())
    digests = list(map(_digest_lines, texts))
    if unit.key in known:
        return known[unit.key] in digests
    lines = map(_digest_lines, unit.text.split("\n"))
    return any(each in known for each in digests) or all(each in known for each in lines)


def _digest_lines(text: str) -> str:
    text = re.sub(r"^([>\s]*)(?:[-*+]|\d+[.)])\s", r"\1- ", unicodedata.normalize("NFC", text))
    if re.match(r"[> ]*\|", text):
        text = re.sub(r" *\| *", "|", re.sub("-{2,}", "-", text))
    return digest(str(len(text) - len(text.lstrip())), squeeze(text), length=12)
