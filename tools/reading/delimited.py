"""CSV and TSV files."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import BytesIO, StringIO
from itertools import islice

from domain.decoding import decode
from tools.reading.content import Content, Raw
from tools.reading.grids import read_sheet

_DELIMITERS = "\t;,|"  # on a tie the first wins: commas also stand in prose and in numbers
_SAMPLE_ROWS = 100


def read(raw: Raw) -> Content:
    if raw.data.count(b"\n") > raw.max_blocks + 1:  # its start may be enough to refuse it, without decoding the rest
        _parse_table(raw._replace(data=b"".join(islice(BytesIO(raw.data), raw.max_blocks + 2))))
    rows = enumerate(_parse_table(raw), 1)
    grid = {number: {at: text for at, text in enumerate(row) if text.strip()} for number, row in rows}
    return Content([block._replace(place=f"row {number}") for number, block in read_sheet(grid)])


def _parse_table(raw: Raw) -> list[list[str]]:
    text = decode(raw.data, raw.charset)
    csv.field_size_limit(raw.max_bytes)
    if stated := re.match(r'"?sep=(.)"?\n', text):  # Excel's way to name the delimiter
        text, delimiter = text[stated.end() :], stated[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda delimiter: _count_even_rows(text, delimiter))
    rows = list(islice(_split_rows(text, delimiter), raw.max_blocks + 1))
    raw.check_count(len(rows))
    return rows


def _split_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _count_even_rows(text: str, delimiter: str) -> int:
    """Count the rows that this delimiter cuts into the most common number of cells.

    `csv.Sniffer` is not used, because a title above the header misleads it.
    """
    widths = Counter(len(row) for row in islice(_split_rows(text[:100_000], delimiter), _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)
