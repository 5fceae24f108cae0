"""A page in one line of plain text, for the index and other lists."""

from collections.abc import Collection
from textwrap import shorten

from domain.claim import Claim
from domain.page import Draft
from domain.text import squeeze

_ENOUGH, _LONGEST = 100, 240  # characters


def describe(page: Draft, claims: Collection[Claim]) -> str:
    """Return the opening of a written page, unless it is outdated, or else the sources of a reading list.

    `claims` are those that the user has left on the page.
    """
    if not page.is_written:
        titles = ", ".join(dict.fromkeys(each.title for claim in claims for each in claim.citations))
        return shorten(f"Passages from {titles}", _LONGEST, placeholder="…") if titles else ""
    lead = next((block for block in page.blocks() if block.claims), None)
    opening = [claim for claim in claims if lead and claim in lead.claims and claim.kind != "code"]
    if any(claim.is_outdated for claim in opening):
        return "Its summary is outdated."
    line = ""
    for claim in opening:
        if len(line) >= _ENOUGH or (line and len(line) + len(claim.statement) >= _LONGEST):
            break
        line = squeeze(f"{line} {claim.statement}")
    return shorten(line, _LONGEST, placeholder="…")
