"""What a page of ours says, without the citations and notices that are much the same on every page.

The mark of an outdated statement stays, so that a search result shows it.
"""

import re

from domain.obsidian import CALLOUT, FOOTNOTE_REFERENCE
from vault.merging.parts import CITATION, MARKS, Unit
from vault.merging.units import join_units, split_units

_NOTICES = ("note", "info")  # the callouts in which a page speaks of itself
_NOT_PROSE = re.compile(rf"{CITATION.pattern}|{FOOTNOTE_REFERENCE.pattern}| [*_]{MARKS.pattern}[*_]")
_DECISION = re.compile(r"\(conflict\s+(x-\w+)\)\.")


def find_decided_conflict(unit: Unit) -> str | None:
    """Return the conflict's id if the block is our line on how it was settled, which may name a private source."""
    return found[1] if unit.key.startswith("b-") and (found := _DECISION.search(unit.text)) else None


def extract_prose(body: str) -> str:
    kept, callout = [], ""
    for unit in split_units(body):
        if unit.is_heading and (title := CALLOUT.search(unit.text)) and unit.text.startswith(">"):
            callout = title[1].lower()
            continue
        if not (
            unit.is_our_footnote or find_decided_conflict(unit) or (callout in _NOTICES and unit.key.startswith("b-"))
        ):
            kept.append(unit)
        callout = ""
    return _NOT_PROSE.sub(lambda found: " (outdated)" if "outdated)" in found[0] else "", join_units(kept))
