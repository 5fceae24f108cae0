"""Values taken from the wrong row or column of a source's table."""

from collections.abc import Sequence

from domain.text import stems, words
from tools.draft.citing import Cited, cells
from tools.draft.statements import Statement
from tools.verify.unsupported import missing_figures


def wrong_cell(statement: Statement, cited: Sequence[Cited]) -> str:
    """Return why the statement does not fit the rows that it cites, if it cites only rows."""
    sources = [each for each in cited if not each.is_note]
    if statement.marks.sums or not sources or not all(cells(each.passage) for each in sources):
        return ""
    return _wrong_row(statement, sources) or _wrong_column(statement, sources) or _borrowed(statement, sources)


def _named(key: str, text: str) -> bool:
    return bool(words(key)) and f" {' '.join(words(key))} " in f" {' '.join(words(text))} "


def _other_rows(cited: Sequence[Cited]) -> list[list[str]]:
    own = [each.passage for each in cited]
    rows = (row for each in cited for row in each.section if row.columns == each.passage.columns and row not in own)
    return [[cell for _, cell in cells(row)] for row in rows if cells(row) and not row.is_header]


def _borrowed(statement: Statement, cited: Sequence[Cited]) -> str:
    """Return an error if the cell fits another row of the source's table better than the row that it cites."""
    said, own = stems(statement.text), [cell for each in cited for _, cell in cells(each.passage)]
    if not statement.is_cell or any(words(cell) == words(statement.text) for cell in own):
        return ""
    held = len(said & stems(" ".join(own)))
    for key, *values in _other_rows(cited):
        is_same = words(statement.text) in map(words, values) and not _named(statement.text, " ".join(own))
        if is_same or len(said & stems(" ".join(values))) > max(2 * held, len(said) / 2, 1):
            return f"That is what the source says in the row “{key}”, not in the row that it cites."
    return ""


def _wrong_row(statement: Statement, cited: Sequence[Cited]) -> str:
    """Return an error if the statement names another row than it cites. A row's name is its first cell."""
    subject = f"{statement.row} ; {statement.column}" if statement.is_cell else statement.text
    own = [cells(each.passage)[0][1] for each in cited]
    others = [row[0] for row in _other_rows(cited) if _named(row[0], subject) and row[0] not in own]
    named = [key for key in own if _named(key, subject)]
    rivals = [key for key in others if all(_named(ours, key) for ours in named)]
    return f"It speaks of the row “{rivals[0]}”, but cites the row “{own[0]}”. Cite that row." if rivals else ""


def _wrong_column(statement: Statement, cited: Sequence[Cited]) -> str:
    """Return an error if the cell's headings name a column of the source, and its value is from another."""
    asked = stems(f"{statement.row} {statement.column}")
    pairs = [pair for each in cited for pair in cells(each.passage)[1:]]
    fits = [len(stems(column) & asked) / max(len(stems(column)), 1) for column, _ in pairs]
    if not statement.is_cell or max(fits, default=0) < 1:
        return ""
    meant = [pair for pair, fit in zip(pairs, fits, strict=True) if fit == 1]
    values = " ; ".join(f"{cell} ; {column}" for column, cell in meant)
    is_elsewhere = any(words(cell) == words(statement.text) for pair in pairs if pair not in meant for cell in pair[1:])
    if missing_figures(statement.attributed, values) or (is_elsewhere and not _named(statement.text, values)):
        return f"Under “{meant[0][0]}”, the source has “{meant[0][1]}”. Copy the cell of that column."
    return ""
