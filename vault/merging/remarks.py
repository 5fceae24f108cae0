"""The user's own text on a page, and where it stands."""

from collections.abc import Iterator
from typing import NamedTuple

from domain.text import squeeze
from vault.merging.base import Base, units_of
from vault.merging.parts import CITATION


class Remark(NamedTuple):
    text: str
    after: str  # our last sentence or heading before it; empty at the top of the page
    is_inline: bool  # it stands within one of our paragraphs, items or tables


def list_remarks(base: Base, markdown: str) -> Iterator[Remark]:
    """Yield what the user has added to the file or reworded in it, in order."""
    after = ""
    for unit in (each for each in units_of(markdown) if not each.is_our_footnote):
        if not base.knows(unit):
            yield Remark(_plain(unit.text), after, is_inline=False)
            continue
        for part in base.split_known(unit).parts:
            if base.wrote(unit) or base.own(part):
                after = _plain(part.text)
            else:
                yield Remark(_plain(part.text), after, is_inline=True)
        if unit.afterthought:
            yield Remark(unit.afterthought, after, is_inline=True)


def _plain(markdown: str) -> str:
    return squeeze(CITATION.sub("", markdown))
