"""Replaces the keys, passwords and card numbers in a text or a document. All that is read passes through here."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from domain.source import Document, Passage, row_text
from tools.reading.keys import find_keys
from tools.reading.passwords import (
    Span,
    classify_label,
    find_passwords,
    is_placeholder,
    is_prose,
    is_secret_value,
    looks_like_password,
)

MASK = "[redacted]"
WAS_MASKED = "keys or passwords in it are masked"

# The body runs to the END line, or for as long as it looks like a key if that line is missing.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s*"
    r"((?=[^\0]{0,200}?[A-Za-z0-9+/]{40})(?:[^\0]{40,20000}?(?=\s*-----END)|(?:\s*[A-Za-z0-9+/=]{16,})+))"
)
_BAR = re.compile(r"(?<!\S)\|(?!\S)")
_MARKDOWN_TABLE = re.compile(r"(?m)^([^|\n]*\|.*)\n[ :|]*-[ :|-]*\r?$((?:\n[^|\n]*\|.*)+)")
_MARKDOWN_ROW = re.compile(r"(?m)^ *\|?(.+?)\|?[ \r]*$")
# A payment card's number, whole or in its usual groups, and not as part of a longer figure or a row of figures.
_CARD = re.compile(
    r"(?<![\w.,/=+-])(?<!\d{4} )(?=[3-6]|2[2-7])"
    r"(?:\d{4}([ -]?)\d{4}\1\d{4}\1\d{4}|3[47]\d\d([ -]?)\d{6}\2\d{5})(?![\w-]|[.,]\d| \d{4})"
)
_WEB_ADDRESS = re.compile(r"https?://\S+")


def mask_text(text: str) -> str:
    return _replace(text, _find_in_raw_text(text))


def mask_note(text: str) -> str:
    """Mask a user's note. Its web addresses stay whole, because a run must be able to fetch them."""
    addresses = [found.span() for found in _WEB_ADDRESS.finditer(text)]
    spans = _find_in_raw_text(text)
    return _replace(text, [span for span in spans if not any(start <= span[0] < end for start, end in addresses)])


def mask_document(document: Document) -> Document:
    """Return the document with its secrets masked, or the same object if it has none. Passages keep their numbers."""
    passages = document.passages
    others = dict.fromkeys([document.title, *(text for p in passages for text in (*p.headings, *p.columns, *p.links))])
    texts = [*(passage.text for passage in passages), *others]
    starts = [0, *accumulate(len(text) + 1 for text in texts)]
    whole = "\n".join(texts)  # searched as one, since a private key may run over several passages
    spans = _find_secrets(whole)
    for index, passage in enumerate(passages):
        label = _find_label_above(passage, passages[index - 1].text if index else "", document.title)
        found = _find_secret_cells(passage) if passage.kind == "row" else _find_listed_secrets(label, passage.text)
        spans += ((starts[index] + start, starts[index] + end) for start, end in found)
    if not spans:
        return document
    by_text = _split_spans(_add_repeats(whole, spans), starts)
    masked = [_replace(text, by_text[index]) for index, text in enumerate(texts)]
    renamed = dict(zip(others, masked[len(passages) :], strict=True))
    changes = {
        "title": renamed[document.title],
        "passages": tuple(_rewrite(passage, text, renamed) for passage, text in zip(passages, masked, strict=False)),
        "omissions": (*document.omissions, WAS_MASKED),
    }
    # A copy would keep the cached hash of the old words.
    return Document(**{name: getattr(document, name) for name in Document.model_fields} | changes)


def _rewrite(passage: Passage, text: str, renamed: dict[str, str]) -> Passage:
    names = {field: tuple(map(renamed.get, getattr(passage, field))) for field in ("headings", "columns", "links")}
    return passage.model_copy(update={"text": text, **names})


def _find_in_raw_text(text: str) -> list[Span]:
    """Return the spans of the secrets in unparsed text, including those in its Markdown tables."""
    spans = _find_secrets(text)
    for table in _MARKDOWN_TABLE.finditer(text):
        columns = tuple(name.strip(" *\r") for name in table[1].strip().strip("|").split("|"))
        for line in _MARKDOWN_ROW.finditer(text, *table.span(2)):
            cells = [cell.strip() for cell in line[1].split("|")]
            row = Passage(number=1, text=row_text(cells), kind="row", columns=columns)
            values = (row.text[start:end] for start, end in _find_secret_cells(row))
            spans += ((line.start(1) + start, line.start(1) + end) for start, end in _find_occurrences(values, line[1]))
    return _add_repeats(text, spans)


def _find_secrets(text: str) -> list[Span]:
    private_keys = (found.span(1) for found in _PRIVATE_KEY.finditer(text))
    keys = (key for key in find_keys(text) if not is_placeholder(key) and "PRIVATE KEY" not in key)
    cards = (found.span() for found in _CARD.finditer(text) if _has_check_digit(found[0]))
    return [*private_keys, *_find_occurrences(keys, text), *find_passwords(text), *cards]


def _has_check_digit(number: str) -> bool:
    """Return whether the number passes Luhn's test, as every card's number does, and one in ten others."""
    digits = [int(digit) for digit in reversed(number) if digit.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _find_occurrences(values: Iterable[str], text: str) -> Iterator[Span]:
    for value in values:
        yield from (found.span() for found in re.finditer(re.escape(value), text))


def _add_repeats(text: str, spans: list[Span]) -> list[Span]:
    """Return the spans plus each other place where a secret recurs. Plain words and short values are not sought."""
    values = {text[start:end] for start, end in spans[:1000]}
    distinct = (value for value in values if len(value) >= 7 and looks_like_password(value))
    return sorted({*spans, *_find_occurrences(distinct, text)})


def _find_secret_cells(row: Passage) -> Iterator[Span]:
    """Yield the spans of a row's cells that hold a secret: under a column such as "Password", or beside that word."""
    if row.is_header and len(row.columns) > 2:
        return
    cells = [cell.strip() for cell in _BAR.split(row.text)]
    kinds = [] if row.is_header else list(map(classify_label, row.columns))
    if len(cells) > len(kinds) and any(kinds):  # a cell holds a bar, so no column is certain
        kinds = [max(kinds)] * len(cells)
    start = 0
    for index, cell in enumerate(cells):
        start = row.text.index(cell, start)
        above = kinds[index] if index < len(kinds) else ""
        beside = classify_label(cells[index - 1]) if index else ""
        is_value = looks_like_password(cell) or (len(cells) == 2 and not row.is_header and " " not in cell)
        if (above and is_secret_value(cell, above)) or (beside and is_value and is_secret_value(cell, beside)):
            yield start, start + len(cell)
        start += len(cell)


def _find_label_above(passage: Passage, previous: str, title: str) -> str:
    """Return the kind of secret that the line, heading or title above a passage announces."""
    lead_in = (
        classify_label(re.sub(r".*?((?:\S+ )?\S+?)(?: is)?:$", r"\1", previous[-60:])) if previous.endswith(":") else ""
    )
    return lead_in or classify_label(passage.headings[-1] if passage.headings else title)


def _find_listed_secrets(kind: str, text: str) -> Iterator[Span]:
    """Yield the secrets in a list such as "Router: hunter22". Sentences and code about passwords are left."""
    if kind and not is_prose(text):
        for found in re.finditer(r"(?m)(?:^|(?<=[:/–—-] ))\S+(?=$| \S+:| [A-Z])", text):
            if looks_like_password(found[0]) and re.search(r"\d", found[0]) and is_secret_value(found[0], kind):
                yield found.span()


def _split_spans(spans: Sequence[Span], starts: Sequence[int]) -> dict[int, list[Span]]:
    """Turn places in the joined texts into places in each text, by its index."""
    by_text: dict[int, list[Span]] = defaultdict(list)
    for start, end in spans:
        for index in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            by_text[index].append((max(start - starts[index], 0), end - starts[index]))
    return by_text


def _replace(text: str, spans: Sequence[Span]) -> str:
    """Replace each span of the text with the mask. `spans` are sorted, and may overlap."""
    parts, done = [], 0
    for start, end in spans:
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join(parts) + text[done:]
