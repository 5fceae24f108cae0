"""Where a document defines the abbreviations that its notes use."""

import re
from collections.abc import Iterable

from domain.source import Document
from domain.text import sentences
from graphs.tasks.reading.quotes import Place, Quote
from tools.retrieval.excerpts import length

_ABBREVIATION = r"[A-Z][A-Z\d]{1,7}"
_DEFINED = re.compile(rf"\w \(({_ABBREVIATION})s?\)")
_LEAD_IN = 6  # words; a shorter sentence only names what the next one explains


def find_definitions(document: Document) -> dict[str, Quote]:
    """Return, for each abbreviation, the first sentence that gives it in brackets after its full name."""
    found: dict[str, Quote] = {}
    for passage in document.passages:
        said = sentences(passage.text) if passage.kind in ("text", "item") and _DEFINED.search(passage.text) else []
        for at, sentence in enumerate(said):
            last = min(at + (length(sentence) < _LEAD_IN), len(said) - 1)
            for name in _DEFINED.findall(sentence):
                found.setdefault(name, Quote(document, Place(passage.number, at), Place(passage.number, last)))
    return found


def list_abbreviations(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for text in texts for name in re.findall(rf"\b({_ABBREVIATION})s?\b", text)))
