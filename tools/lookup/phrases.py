"""Exact search: every passage that holds a phrase."""

import re
from collections.abc import Sequence

from domain.protocols import Library
from domain.source import Hit

_MOST = 2000  # passages
_PLAIN_MARKS = dict(zip("‘’“”‐‑–—−", "''\"\"-----", strict=True))


def fold(text: str) -> str:
    """Return the text in lower case, with single spaces and plain quotes and dashes, for exact matching."""
    for mark, plain in _PLAIN_MARKS.items():  # much quicker than `translate`, and this runs on every passage
        text = text.replace(mark, plain)
    return " ".join(text.casefold().split())


def _holds(text: str, phrase: str, folded: str) -> bool:
    """Return whether the text has the phrase: in any case where a word starts, and inside one only as it was typed.

    So "TLS" is in "mTLS", but "SMS" is not in "mechanisms".
    """
    if folded not in (whole := fold(text)):
        return False
    if not folded[:1].isalpha() or phrase.split()[0] in text:
        return True
    return re.search(rf"(?<![a-z]){re.escape(folded)}", whole) is not None


def unquote(query: str) -> str | None:
    """Return the phrase, if the whole query stands in double quotes."""
    is_quoted = len(query) > 2 and query[0] in '"“' and query[-1] in '"”' and '"' not in query[1:-1]
    return query[1:-1] if is_quoted else None


def find_phrase(library: Library, phrase: str, within: Sequence[str]) -> tuple[list[Hit], bool]:
    """Return the passages that hold the phrase, and whether that is all of them.

    A heading that matches is shown by its first passage.
    """
    wanted = fold(phrase)
    found, sections = [], set()
    hits = library.scan(lambda text: _holds(text, phrase, wanted), _MOST, within)
    for hit in hits:
        section = (hit.source, hit.passage.headings)
        if section not in sections or _holds(hit.passage.text, phrase, wanted):
            found.append(hit)
        sections.add(section)
    return found, len(hits) < _MOST
