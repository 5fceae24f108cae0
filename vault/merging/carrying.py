"""Taking the user's own text out of one file, and putting it into another. Pure functions of text."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import groupby
from textwrap import dedent, indent

from pydantic import BaseModel

from domain.obsidian import FOOTNOTE_REFERENCE
from domain.text import squeeze
from vault.merging.base import Base, units_of
from vault.merging.parts import TASK_BOX, Unit
from vault.merging.units import join_units
from vault.obsidian import frontmatter

TOP, END = "top", ""  # places that are below no block


class Carried(BaseModel):
    """A stretch of the user's text on its way from one page to another."""

    text: str
    footnotes: list[str] = []  # the definitions of those that it cites
    left: str  # the key of the block or heading of ours that it stood in or below
    is_section: bool = False  # it has a heading of the user's, and so goes with no statement
    joins: str = END  # the same on its new page

    def holds(self, place: str, text: str) -> bool:
        """Return whether the text is part of this one, wherever it stands now."""
        return squeeze(text) in squeeze(self.text)


def take_user_text(base: Base, markdown: str, is_wanted: Callable[[str, str], bool]) -> tuple[str, list[Carried]]:
    """Return the file without the user's text for which `is_wanted(place, text)` holds, and that text."""
    units = units_of(markdown)
    footnotes = {unit.key: unit.text for unit in units if unit.is_footnote}
    kept, taken, place = list[Unit](), list[tuple[tuple[str, bool], Unit]](), TOP
    is_section = False
    for unit in units:
        if unit.is_footnote:
            kept.append(unit)
            continue
        is_ours = base.knows(unit)
        place, is_section = (unit.key, False) if is_ours else (place, is_section or unit.is_heading)
        rest = base.remove_user_text(unit) if is_ours else None
        theirs = _extract_user_text(base, unit) if rest else unit.text.replace(unit.suffix if is_ours else "", "")
        if theirs and is_wanted(END if is_section else place, theirs):
            taken.append(((place, is_section), Unit("", theirs, None if is_ours else unit.gap)))
            kept += [rest] if rest else []
        else:
            kept.append(unit)
    runs = ((place, join_units([unit for _, unit in run])) for place, run in groupby(taken, lambda pair: pair[0]))
    carried = [
        Carried(text=dedent(text).strip("\n"), footnotes=_list_footnotes(text, footnotes), left=left, is_section=apart)
        for (left, apart), text in runs
    ]
    still_cited = _list_footnotes(join_units([unit for unit in kept if not unit.is_footnote]), footnotes)
    gone = {each for one in carried for each in one.footnotes}.difference(still_cited)
    kept = [unit for unit in kept if unit.text not in gone or base.knows(unit)]
    return (frontmatter.join(frontmatter.split(markdown)[0], join_units(kept)) if carried else markdown), carried


def _extract_user_text(base: Base, unit: Unit) -> str:
    """Return what the user wrote within a block of ours. Rows of a table come with its header."""
    if base.wrote(unit):
        return ""
    parts = [part for part in base.split_known(unit).parts if not base.own(part)]
    if unit.is_table and parts:
        return "\n".join(dict.fromkeys(part.text for part in (unit.parts[0], *parts)))
    afterthought = unit.suffix.partition(f"^{unit.key}")[2].strip()
    line = " ".join(filter(None, [*(part.text for part in parts if not part.is_below), afterthought]))
    return "\n\n".join(filter(None, [line, *(dedent(part.text) for part in parts if part.is_below)]))


def _list_footnotes(text: str, footnotes: dict[str, str]) -> list[str]:
    keys = dict.fromkeys(f"[^{label}]" for label in FOOTNOTE_REFERENCE.findall(text))
    return [footnotes[key] for key in keys if key in footnotes]


def avoid_labels(carried: Carried, markdown: str) -> Carried:
    """Return the text with other labels for the user's footnotes, where the file gives theirs another meaning."""
    defined = {unit.key: unit.text for unit in units_of(markdown) if unit.is_footnote and not unit.is_our_footnote}
    texts = [carried.text, *carried.footnotes]
    for footnote in carried.footnotes:
        label = free = footnote.partition(":")[0]
        while defined.get(free, footnote) != footnote:
            free = f"{free[:-1]}b]"
        texts = [text.replace(label, free) for text in texts]
    return carried.model_copy(update={"text": texts[0], "footnotes": texts[1:]})


def list_ticked(markdown: str) -> list[str]:
    """Return the keys of the tasks whose boxes are ticked."""
    return [unit.key for unit in units_of(markdown) if (box := TASK_BOX.search(unit.prefix)) and box[0][1] in "xX"]


def tick(markdown: str, keys: Collection[str]) -> str:
    """Return the file with these tasks' boxes ticked."""
    for unit in (each for each in units_of(markdown) if each.key in keys) if keys else ():
        markdown = markdown.replace(unit.text, TASK_BOX.sub("[x] ", unit.prefix) + unit.text[len(unit.prefix) :], 1)
    return markdown


def put_user_text(markdown: str, carried: Sequence[Carried]) -> str:
    """Return the file with each text below the block that it joins or, failing that, above the footnotes."""
    if not carried:
        return markdown
    units = units_of(markdown)
    end = max((number + 1 for number, unit in enumerate(units) if not unit.is_footnote), default=0)
    places = {unit.key: number + 1 for number, unit in enumerate(units[:end])} | {TOP: 0}
    known = {unit.key for unit in units}
    for footnote in dict.fromkeys(footnote for each in carried for footnote in each.footnotes):
        key = footnote.partition(":")[0]
        units += [] if key in known else [Unit(key, footnote)]
    for each in sorted(carried, key=lambda each: places.get(each.joins, end))[::-1]:
        at, margin = places.get(each.joins, end), ""
        is_beside = each.joins in places and at and not each.is_section
        if is_beside and units[at - 1].is_item and not units[at - 1].text.startswith(">"):
            margin = units[at - 1].indent
        while 0 < at < end and units[at].text.startswith(">") and (units[at].gap or "") != "\n":
            at += 1  # past the rest of a callout
        units[at : at + 1] = [
            Unit("", indent(each.text, margin), "\n" if at else ""),
            *(replace(unit, gap="\n") for unit in units[at : at + 1]),
        ]
    return frontmatter.join(frontmatter.split(markdown)[0], join_units(units))
