"""A page's tables as CSV, in which no cell runs as a formula or turns into a date."""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from domain.errors import InputError
from domain.text import squeeze
from features.exports.layout import Block, Items, Layout, Quote, Span, Table

# Where a formula could start: in a cell, or after a semicolon, at which Excel splits cells in many countries.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=\"*[=+\-@＝＋－＠])")
# Digits that a spreadsheet would rewrite: a range or ratio (as a date), leading zeros, an exponent, a long number.
_REWRITTEN = re.compile(r"\d+(?: ?[-/:] ?\d+)+|0\d+|[\d.]+[eE][+-]?\d+|\d{12,}")


def write_csv(layout: Layout) -> str:
    """Return the tables, parted by an empty line. Each cited column gets another, at the right, with its footnotes.

    The text opens with a byte order mark, without which Excel does not read UTF-8.
    """
    if not (tables := list(_find_tables(layout.blocks))):
        raise InputError(f"{layout.title} has no table, so there is nothing to save as CSV. Choose another format.")
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    for number, table in enumerate(tables):
        writer.writerows([[]] if number else [])
        writer.writerows(map(_keep_as_text, row) for row in _list_rows(table, layout.footnotes))
    return "\ufeff" + file.getvalue()


def _find_tables(blocks: Sequence[Block]) -> Iterator[Table]:
    for block in blocks:
        if isinstance(block, Table):
            yield block
        elif isinstance(block, Quote):
            yield from _find_tables(block.blocks)
        elif isinstance(block, Items):
            yield from _find_tables([inner for item in block.items for inner in item])


def _list_rows(table: Table, footnotes: list[list[Span]]) -> Iterator[list[str]]:
    header, *rows = table.rows
    cited = [n for n in range(len(header)) if any(span.footnote for row in rows for span in row[n])]
    yield [*map(_join_text, header), *(f"{_join_text(header[n])}: source" for n in cited)]
    for row in rows:
        numbers = (dict.fromkeys(span.footnote for span in row[n] if span.footnote) for n in cited)
        yield [*map(_join_text, row), *(" ".join(_join_text(footnotes[n - 1]) for n in each) for each in numbers)]


def _join_text(spans: list[Span]) -> str:
    return squeeze("".join(span.text for span in spans if not span.raised))


def _keep_as_text(cell: str) -> str:
    return f"'{cell}" if _REWRITTEN.fullmatch(cell) else _FORMULA.sub("'", cell)
