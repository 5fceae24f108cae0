"""Whether the sources are about a note's subject, or only about something that sounds like it.

Closeness alone cannot tell: a manual for git is close to pruning an apple tree. What gives such a note away is its
other words and names, which the sources do not have. Nor does distance show that there is nothing: one passage that
answers the note is evidence, however little else there is on its subject.
"""

import re
from collections.abc import Sequence

import numpy as np

from domain.protocols import Library
from domain.source import Hit
from domain.text import stems, terms, words
from tools.retrieval.excerpts import length, preview
from tools.retrieval.names import names
from tools.retrieval.scorer import Scorer

_BAR = {10: 0.47, 25: 0.27}  # by the note's words, since a short note is closer to anything that it meets
_UNKNOWN_WORDS, _UNKNOWN_NAME = 0.45, 0.08  # what they take off the similarity
_SMALL_LIBRARY = 300  # passages; there, one may be all that there is on a subject, and everyday words are missing
_IN_PASSING = 1 / 2000  # a word in a smaller share of the passages is not one of the library's subjects
_SCOPE = re.compile(r"^([A-Z][\w.+#]*)(?::| [-–—]) |\bin ([A-Z][\w+#]*)\W*$")  # "Excel: …" or "… in Excel?"
_SUBJECT = 0.3  # similarity of such a name to the note; "Oops: …" has less
_BEST = 10  # passages


def is_about(note: str, hits: Sequence[Hit], library: Library, scorer: Scorer, needed: int = 3) -> bool:
    """Return whether the sources cover the note's subject, judging by `hits`, which are best first.

    If no hit answers the note, the similarity of the `needed` closest ones decides.
    """
    if not hits:
        return False
    strange = unknown_names(note, hits, library)
    scopes = [name for name in _find_scopes(note) if name in strange]
    if scorer.embeds and scorer.similarity([note], scopes).max(initial=0) >= _SUBJECT:
        return False
    if _is_close(note, hits, library, scorer, needed, len(strange)):
        return True
    return not strange and _is_answered(note, hits[:_BEST], scorer)


def _is_answered(note: str, hits: Sequence[Hit], scorer: Scorer) -> bool:
    """Return whether one passage has every word of the note, or answers it in the reranker's view."""
    previews = [preview(hit, note) for hit in hits]
    if stems(note) and any(stems(note) <= stems(text) for text in previews):
        return True
    return bool(scorer.rerank(note, previews).max() > 0)


def _is_close(note: str, hits: Sequence[Hit], library: Library, scorer: Scorer, needed: int, strange: int) -> bool:
    """Return whether the closest hits are similar enough to the note, after a penalty for unknown words.

    `strange` counts the note's names that the sources lack.
    """
    is_small = library.size() <= _SMALL_LIBRARY
    closest = np.sort(scorer.similarity([note], list(map(preview, hits)))[0])[-1 if is_small else -needed :]
    score = float(closest.mean()) - _UNKNOWN_NAME * min(strange, 3)
    if not scorer.embeds:
        return score >= min(_BAR.values())
    unknown = set(_find_unknown([term for term in terms(note)[:120] if not term[0].isdigit()], hits, library))
    known = " ".join(token for token in note.split() if unknown.isdisjoint(words(token)))
    lost = 1 - float(scorer.similarity([note], [known])[0, 0])
    score -= _UNKNOWN_WORDS * lost / (2 if is_small else 1)
    return score >= float(np.interp(length(note), list(_BAR), list(_BAR.values())))


def unknown_names(note: str, hits: Sequence[Hit], library: Library) -> list[str]:
    """Return the note's names that the sources barely mention.

    Those with an underscore are skipped, being often the writer's own, such as a column's.
    """
    named = dict.fromkeys(word for name in (*_find_scopes(note), *names(note)) for word in name.split())
    proper = [word for word in named if len(word) > 3 and not word.islower() and "_" not in word]
    return _find_unknown(proper[:20], hits, library)


def _find_unknown(candidates: Sequence[str], hits: Sequence[Hit], library: Library) -> list[str]:
    """Return the words that the sources mention at most in passing, and that the best passages lack."""
    found = stems(" ".join(f"{preview(hit)} {hit.passage.text}" for hit in hits[:_BEST]))
    few = _IN_PASSING * library.size()
    return [word for word in candidates if not stems(word) <= found and library.mentions(word) <= few]


def _find_scopes(note: str) -> list[str]:
    return [match[1] or match[2] for match in _SCOPE.finditer(note)]
