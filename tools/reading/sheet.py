"""What the readers of the several kinds of workbook have in common."""

from dataclasses import dataclass, field

from tools.reading.content import Block


@dataclass
class Sheet:
    """What the reader of each kind of workbook finds on a sheet. Rows and columns are counted from 0."""

    name: str
    is_hidden: bool = False
    cells: dict[int, dict[int, str]] = field(default_factory=dict)  # by row and column
    plain_rows: set[int] = field(default_factory=set)  # those with a cell that is not bold
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[range, range]] = field(default_factory=list)  # the rows and columns that a cell spans
    drawn: list[Block] = field(default_factory=list)  # text boxes and charts
    omissions: set[str] = field(default_factory=set)

    def put(self, row: int, column: int, text: str, is_bold: bool = False) -> None:
        if text.strip():
            self.cells.setdefault(row, {})[column] = text.strip()
            if not is_bold:
                self.plain_rows.add(row)
