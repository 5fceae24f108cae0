"""Whether the sources are about what the note is about, or only about something that sounds like it.

The nearest passage alone cannot tell: a manual for one database is close to any question about another. What gives
such a note away is that the words which carry its meaning are in no source.
"""

import math
import re
from collections.abc import Sequence

import numpy as np

from domain.protocols import Library
from domain.text import words
from graphs.analysts.encoder.meaning import Meaning
from graphs.analysts.encoder.phrases import content, holds, names

_ADDRESSED = 0.28
_UNKNOWN_NAME, _UNKNOWN_IDENTIFIER = 0.06, 0.03  # identifiers are often the writer's own, such as their column names
_IN_PASSING = 1 / 4000  # a name in a smaller share of the passages is not one of the library's subjects


def is_addressed(note: str, closeness: float, best: Sequence[str], library: Library, meaning: Meaning) -> bool:
    """`closeness` is the similarity of the best evidence, and `best` the passages that would be quoted."""
    # A small library lacks many everyday words, so there a missing one says less.
    surprise = float(np.interp(math.log10(max(library.size(), 1)), [1.5, 4], [0.35, 1]))
    doubt = _meaning_lost(note, library, meaning) + _unknown_names(note, " ".join(best), library)
    return closeness - surprise * doubt >= _ADDRESSED


def _meaning_lost(note: str, library: Library, meaning: Meaning) -> float:
    """How much the note changes without the words that no source has."""
    unknown = {term for term in content(note)[:120] if not library.mentions(term)}
    rest = " ".join(token for token in note.split() if unknown.isdisjoint(words(token)))
    return 1 - float(meaning.similarity([note], [rest])[0, 0]) if unknown and meaning.embeds else 0.0


def _unknown_names(note: str, best: str, library: Library) -> float:
    few = _IN_PASSING * library.size()
    named = {word for name in names(note) for word in name.split() if re.search("[A-Z_]", word) and len(word) > 3}
    unknown = [name for name in sorted(named)[:20] if library.mentions(name) <= few and not holds(best, name)]
    return min(3 * _UNKNOWN_NAME, sum(_UNKNOWN_IDENTIFIER if "_" in name else _UNKNOWN_NAME for name in unknown))
