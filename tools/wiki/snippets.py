"""The stretch of a file that best shows why it was found."""

from domain.source import Document
from domain.text import sentence_spans, squeeze, stems


def make_snippet(document: Document, query: str, length: int) -> str:
    """Return up to `length` characters of the document, from where it has most of the query's words."""
    wanted = stems(query) - stems(document.title) or stems(query)
    passages = [squeeze(passage.text) for passage in document.passages]
    best = max(range(len(passages)), key=lambda number: len(wanted & stems(passages[number])))
    text = passages[best]
    if len(text) > length:
        start, end = max(sentence_spans(text), key=lambda span: len(wanted & stems(text[span[0] : span[1]])))
        text = text if end <= length else "…" + text[_find_snippet_start(text, start, end, wanted, length) :]
    elif len(text) < length / 2:
        text = " ".join(passages[best : best + 4])
    return text if len(text) <= length else _cut(text, length)


def _find_snippet_start(text: str, start: int, end: int, wanted: frozenset[str], length: int) -> int:
    """Return where a snippet of this sentence starts: at its start or, if it is too long, near the `wanted` words."""
    if end - start <= length:
        return start
    step = length // 2
    return max(range(start, end, step), key=lambda at: len(wanted & stems(text[at : at + step + 20])))


def _cut(text: str, length: int) -> str:
    space = text.rfind(" ", length - 30, length)
    return text[: space if space > 0 else length - 1] + "…"
