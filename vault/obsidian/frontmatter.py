"""A file's properties, handled as text so that the user's layout and comments outlive our changes."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime

from domain.frontmatter import load as load
from domain.frontmatter import split as split
from domain.note import listed_tags

_KEY = re.compile(r"""(["']?)([^\s#-].*?)\1[ \t]*:(?:\s|$)""")
_PLAIN = re.compile(r"(?:[^\W\d_]|\d{4}-\d\d-\d\d-)[\w./-]*(?: [\w./-]+)*")
_KEYWORDS = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"}
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]|\\[(?=\\[[^\\]]*$)")


def join(yaml: str, body: str) -> str:
    return f"---\n{yaml}---\n{body}" if yaml else body


def render(properties: Mapping[str, object]) -> str:
    return (
        "---\n"
        + "".join(f"{_format_value(key)}: {_format_value(value)}\n" for key, value in properties.items())
        + "---\n"
    )


def _format_value(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_format_value, value)) + "]"
    if isinstance(value, str) and _PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS:
        return value
    text = json.dumps(value, ensure_ascii=False, default=str)
    return _UNSAFE.sub(lambda char: f"\\u{ord(char.group()):04x}", text)


def entries(yaml: str) -> dict[str, str]:
    """Return the raw YAML lines of each property, by its name. A comment is an entry of its own."""
    found: dict[str, str] = {}
    key = ""
    for number, line in enumerate(re.findall(".*\n", yaml)):
        if named := _KEY.match(line):
            key = named.group(2)
        elif not key or line.startswith("#"):
            key = f"#{number}"
        found[key] = found.get(key, "") + line
    return found


def parse_value(entry: str) -> object:
    """Return the parsed value of one YAML property, with dates as dates, and None if it is empty."""
    value = next(iter((load(entry) or {}).values()), None)
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value):
        with suppress(ValueError):
            value = date.fromisoformat(value) if len(value) == 10 else datetime.fromisoformat(value)
    if isinstance(value, datetime) and not value.tzinfo:
        return value.replace(tzinfo=UTC)
    return None if value in ("", []) else value


def find_edits(base: Mapping[str, str], yaml: str) -> dict[str, object]:
    """Return the properties that the user added or changed, with None for those that they removed."""
    theirs = entries(yaml)
    differing = (key for key in {**base, **theirs} if base.get(key) != theirs.get(key) and not key.startswith("#"))
    values = {key: parse_value(theirs.get(key, "")) for key in differing}
    return {key: value for key, value in values.items() if value != parse_value(base.get(key, ""))}


def merge(base: Mapping[str, str], ours: str, theirs: str, forced: Collection[str] = ()) -> str:
    """Return their YAML with our changes since `base`. Lists merge by item; otherwise theirs wins unless `forced`."""
    new, merged = entries(ours), entries(theirs)
    if merged == base:
        return ours
    changed = find_edits(base, theirs)
    for key in {**new, **base}:
        if new.get(key) == base.get(key) and key not in forced:
            continue
        if key in forced or key not in changed:
            entry = new.get(key, "")
        elif key in merged:
            entry = _merge_list(key, base.get(key, ""), new.get(key, ""), changed[key]) or merged[key]
        else:
            continue
        merged[key] = _keep_comments(merged.get(key, ""), entry)
    result = "".join(merged.values())
    return result if load(result) is not None else theirs


def _merge_list(key: str, base: str, ours: str, theirs: object) -> str | None:
    old, new = parse_value(base) or [], parse_value(ours) or []
    kept = listed_tags(theirs) if key == "tags" else theirs or []
    if not (isinstance(old, list) and isinstance(new, list) and isinstance(kept, list)):
        return None
    items = [item for item in kept if item in new or item not in old]
    items += [item for item in new if item not in old and item not in kept]
    return None if items == kept else f"{key}: {_format_value(items)}\n"


def _keep_comments(old: str, new: str) -> str:
    if new == old:
        return new
    unquoted = re.sub(r""""(?:\\.|[^"\\\n])*"|(?<!\w)'[^'\n]*\'""", "", old)
    return "".join(f"{comment}\n" for comment in re.findall(r"(?<=\s)#.*", unquoted)) + new
