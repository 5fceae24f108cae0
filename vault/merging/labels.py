"""The labels of our footnotes. Each follows from what it cites, so it never changes and two clones agree on it."""

import re

from domain.text import digest
from vault.merging.meaning import normalize_text

_LONG_LABEL = re.compile(r"([0-9a-f]{10})-(\d+)")  # of earlier releases; it stays on a sentence that the user edited
OUR_LABEL = r"(?:s[0-9a-f]{4}-\d+|sum-[0-9a-f]{4}|[0-9a-f]{10}-\d+)"
CALCULATED = "Calculated: "  # opens the footnote of a sum


def passage_label(source: str, passage: int) -> str:
    return f"s{source[:4]}-{passage}"


def sum_label(working: str) -> str:
    return f"sum-{digest(normalize_text(working), length=4)}"


def shorten_label(label: str) -> str:
    """Return today's form of one of our labels."""
    return passage_label(long[1], int(long[2])) if (long := _LONG_LABEL.fullmatch(label)) else label
