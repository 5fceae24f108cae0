"""Reads the small files that users write themselves: notes, plans, drafts and settings."""

import re
from pathlib import Path

from domain.decoding import decode
from domain.errors import InputError, UnreadableError


def read_text(path: Path, what: str, limit: int = 1_000_000) -> str:
    """Return the text of a small file in any common encoding. Errors call the file `what`."""
    try:
        with path.open("rb") as file:
            return decode_text(file.read(limit + 1), f"{what} {path}", limit)
    except OSError as error:
        raise InputError(f"Cannot read {what} {path}: {error.strerror}. Check the path.") from None


def decode_text(data: bytes, what: str, limit: int) -> str:
    if len(data) > limit:
        raise InputError(f"Cannot read {what}: it is over {limit // 1000:,} kB. Shorten it.")
    try:
        return decode(data)
    except UnreadableError as error:
        raise InputError(f"Cannot read {what}: {error}. Save it as plain text.") from None


def parse_yaml(text: str, what: str, as_text: bool = False) -> object:
    """Parse YAML or JSON, forgiving tabs as indentation, and the code fence and no-break spaces of pasted text.

    With `as_text`, numbers, dates and booleans stay as they were typed, so that a title `1.10` is not `1.1`.
    """
    from ruamel.yaml import YAML
    from ruamel.yaml.constructor import SafeConstructor
    from ruamel.yaml.error import YAMLError

    class AsText(SafeConstructor):
        pass

    for kind in ("int", "float", "bool", "timestamp"):
        AsText.add_constructor(f"tag:yaml.org,2002:{kind}", AsText.construct_scalar)
    text = re.sub(r"(?m)^```\w*[ \t]*$", "", re.sub(r"([:-])[\t\xa0]", r"\1 ", text))
    for tab in (2, 4):
        reader = YAML(typ="safe", pure=True)
        reader.Constructor = AsText if as_text else SafeConstructor
        try:
            return reader.load(_indent_with_spaces(text, tab))
        except (YAMLError, ValueError, RecursionError) as error:
            mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
    cause = str(problem or "it is not YAML").split(" with value")[0]
    place = f", line {mark.line + 1}" if mark else ""
    raise InputError(f"Cannot read {what}{place}: {cause}. Check the indentation, and quote text that holds a colon.")


def _indent_with_spaces(text: str, tab: int) -> str:
    return re.sub(r"(?m)^[ \t\xa0]+", lambda indent: indent.group().replace("\xa0", " ").expandtabs(tab), text)
