"""A revision that is handed in as edits: blocks that each replace one stretch of the page's draft."""

import re
from textwrap import shorten

from domain.errors import InputError

_OPENING = re.compile(r"(?m)^<{5,9} ?SEARCH\b")
_EDIT = re.compile(r"(?ms)^<{5,9} ?SEARCH[ \t]*\n(.*?)^={5,9}[ \t]*\n(.*?)^>{5,9} ?REPLACE[ \t]*$")


def read_edits(text: str) -> list[tuple[str, str]]:
    """Return each edit's old and new text, or none if this is a whole draft. Raises `InputError` for a broken one."""
    if not (count := len(_OPENING.findall(text))):
        return []
    text = text.replace("\r\n", "\n")
    edits = [(old.strip(), new.strip()) for old, new in _EDIT.findall(text)]
    if len(edits) != count or not all(old for old, _ in edits):
        raise InputError(
            "An edit is not whole. Each has the line `<<<<<<< SEARCH`, words of the page, the line `=======`, "
            "what takes their place, and the line `>>>>>>> REPLACE`."
        )
    if stray := re.sub(r"(?m)^```\w*$", "", _EDIT.sub("", text)).strip():
        raise InputError(f"“{shorten(stray, 60)}” stands outside the edits, and would be lost. Put it inside one.")
    return edits


def apply_edits(text: str, page: str) -> str:
    """Return the draft that the text means: the page with these edits made in turn, or else the text itself."""
    if not (edits := read_edits(text)):
        return text
    if not page:
        raise InputError("This run revises no written page, so there is nothing to edit. Submit the whole draft.")
    for old, new in edits:
        found = list(re.finditer(r"\s+".join(map(re.escape, old.split())), page))
        if len(found) != 1:
            cure = (
                "Add the words around it." if found else "Copy it, marks and all, from the page as you were given it."
            )
            raise InputError(f"The page has “{shorten(old, 80)}” {len(found)} times, and an edit needs it once. {cure}")
        start, end = found[0].span()
        line = page.rfind("\n", 0, start) + 1
        if not new and not page[line:start].strip() and page[end : end + 1] == "\n":  # a blank line would end a table
            start, end = line, end + 1
        page = page[:start] + new + page[end:]
    return page
