"""Fitting search results into a reply. Passages stay whole unless together they are too long."""

import re

from domain.text import sentence_spans, stems
from tools.lookup.phrases import fold
from tools.lookup.replies import Excerpt

_ALWAYS_WHOLE = 600  # characters
_GAP = "[…]"


def fit(excerpts: list[Excerpt], characters: int) -> list[Excerpt]:
    """Shorten the longest passages to the sentences that match their query, until the reply has about that size."""
    lengths = sorted(len(excerpt.text) for excerpt in excerpts)
    for done, length in enumerate(lengths):
        share = characters // (len(lengths) - done)
        if length > share:
            return [_trim(excerpt, max(share, _ALWAYS_WHOLE)) for excerpt in excerpts]
        characters -= length
    return excerpts


def _trim(excerpt: Excerpt, characters: int) -> Excerpt:
    """Shorten an excerpt to about `characters`, keeping the sentences or lines of code that best match its query."""
    text, is_code = excerpt.text, excerpt.kind == "code"
    spans = [line.span() for line in re.finditer(r".+", text)] if is_code else sentence_spans(text)
    if len(text) <= characters or not spans:
        return excerpt
    parts = [text[start:end] for start, end in spans]
    phrase, wanted = fold(excerpt.query.strip('"')), stems(excerpt.query)
    scores = [(phrase in fold(part), len(wanted & stems(part))) for part in parts]
    best = scores.index(max(scores))
    order = sorted(
        range(len(parts)), key=lambda at: (at in (best, best + 1), scores[at], -abs(at - best)), reverse=True
    )
    kept: set[int] = set()
    for at in order:
        if not kept or len(parts[at]) <= characters:
            kept.add(at)
            characters -= len(parts[at])
    if len(kept) == len(parts):
        return excerpt
    shown = [part if at in kept else _GAP for at, part in enumerate(parts) if at in kept or at - 1 in kept or at == 0]
    return excerpt.model_copy(update={"text": ("\n" if is_code else " ").join(shown), "cut": True})
