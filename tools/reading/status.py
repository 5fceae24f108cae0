"""What a document says of its own standing: that it is a draft, is out of date, or has been replaced."""

import re
from collections.abc import Mapping

from domain.text import squeeze

_FIELD = re.compile(r"(?:[-*] |:)?\**([A-Za-z][\w -]{0,30}?)\**:\**(?:[ \t]+(.*))?")
_FLAGS = ("outdated", "deprecated", "obsolete", "archived", "withdrawn", "draft")
_SUCCESSORS = ("superseded by", "replaced by", "obsoleted by")
_CURRENT = {"accepted", "active", "approved", "current", "final", "live", "published", "stable"}
_OPENING, _LONGEST = 3000, 120  # characters


def read_status(properties: Mapping[str, object], body: str) -> str:
    """Return a document's status, such as "superseded by 3333", or an empty string if it is current."""
    given = {**read_header(body), **properties}
    fields = {re.sub("[-_]", " ", str(name).lower()): _format_value(value) for name, value in given.items()}
    stated = fields.get("status", "")
    parts = [flag for flag in _FLAGS if fields.get(flag, "").lower() in ("true", "yes")]
    parts += [f"{name} {fields[name]}" for name in _SUCCESSORS if fields.get(name)]
    if stated.lower() not in _CURRENT and not any(stated.lower() in part for part in parts):
        parts.insert(0, stated)
    return "; ".join(filter(None, parts))[:_LONGEST]


def read_header(body: str) -> dict[str, str]:
    """Return the `Name: value` lines that open a text or follow its title, as in a PEP or a decision record."""
    header: dict[str, str] = {}
    for paragraph in re.split(r"\n\s*\n", body[:_OPENING].strip())[:2]:
        lines = [_FIELD.fullmatch(line.rstrip()) for line in paragraph.splitlines() if not line.startswith((" ", "\t"))]
        if all(lines):
            header |= {line[1]: line[2] or "" for line in lines if line}
    return header


def _format_value(value: object) -> str:
    items = value if isinstance(value, list) else [value]
    words = [str(item) for item in items if item and not isinstance(item, list | dict)]
    return squeeze(", ".join(words)).replace("[[", "").replace("]]", "")
