"""A table across documents: its limits, and the cell that says that a document is silent."""

from domain.text import squeeze

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 50, 12, 300
CORNER = "Document"
NOT_STATED = "not stated"


def is_not_stated(text: str) -> bool:
    return squeeze(text).strip(" .()").casefold() == NOT_STATED
