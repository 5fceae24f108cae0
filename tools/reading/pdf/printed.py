"""What is printed on a page. Places are in points, and heights grow up the page as its text is read."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

BREAK = "\u200c"  # in a cell, after a hyphen that ends a line, until it is known whether the hyphen stays
WORD_GAP, CELL_GAP = 0.17, 0.95  # the least, as shares of the type size
SLANTED = 4  # the direction of a watermark; the others are quarter turns, from 0 to 3


class Rule(NamedTuple):
    """A straight line, level or upright, from `start` to `end`. `at` is its other coordinate."""

    at: float
    start: float
    end: float


class Rules(NamedTuple):
    level: list[Rule]  # both are sorted
    upright: list[Rule]


class Style(NamedTuple):
    bold: bool = False
    fixed_width: bool = False
    direction: int = 0
    in_figure: bool = False
    ocr: bool = False
    hangs: bool = False  # TeX's large signs hang from their baseline


class Span(NamedTuple):
    """Characters of one font and size that follow each other on one baseline."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    style: Style
    parted: int  # from the span before: 0 not at all, 1 by a space, 2 as cells are


class Piece(NamedTuple):
    """A stretch of a line between wide gaps."""

    text: str
    left: float
    right: float


@dataclass(slots=True, eq=False)
class Line:
    pieces: list[Piece]
    page: int
    baseline: float
    size: float
    style: Style
    # A field is a label with its value, alone on its line. An aside is a figure's label, a stamp or a watermark.
    role: Literal["text", "row", "field", "aside"] = "text"
    columns: tuple[str, ...] = ()  # of a row: its table's header
    width: int = 0  # of a row: how many cells it has
    text: str = ""
    left: float = 0
    right: float = 0

    def __post_init__(self) -> None:
        pieces = self.pieces
        self.text = pieces[0].text if len(pieces) == 1 else " ".join([piece.text for piece in pieces])
        self.left, self.right = pieces[0].left, pieces[-1].right
