"""The YAML properties at the top of a note, a source or a page."""

import re
from functools import cache
from typing import Any

_BLOCK = re.compile(r"\A\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_PROPERTY = re.compile(r"(?:#.*\n)*(?:[a-z_][\w-]*|Title):\s")


def split(text: str) -> tuple[str, str]:
    """Return a text's frontmatter as raw YAML ("" if it has none), and its body."""
    found = _BLOCK.match(text)
    return (found.group(1), text[found.end() :]) if found else ("", text)


def load(yaml: str) -> dict[str, object] | None:
    """Parse YAML properties. Return None if the YAML is broken or is not a mapping."""
    from ruamel.yaml import YAML  # imported late: most notes have no frontmatter
    from ruamel.yaml.error import YAMLError

    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _build_lenient_constructor()
    try:
        properties = reader.load(yaml)
    except (YAMLError, ValueError, TypeError, RecursionError):
        return None
    return {} if properties is None else properties if isinstance(properties, dict) else None


def split_frontmatter(text: str) -> tuple[dict[str, object], str]:
    """Return a text's parsed properties and its body. Prose between rules stays; broken properties are dropped.

    Exporters and templates may put a stub before the real block, so blocks that follow each other are one.
    """
    merged: dict[str, object] = {}
    body = text
    while found := _BLOCK.match(body):
        properties = load(found[1])
        is_first = body is text and (properties or not found[1].strip())
        if not (is_first or _PROPERTY.match(found[1])):
            break
        merged |= properties or {}
        body = body[found.end() :]
    return merged, body


@cache
def _build_lenient_constructor() -> Any:
    from ruamel.yaml.constructor import SafeConstructor
    from ruamel.yaml.nodes import ScalarNode

    class Lenient(SafeConstructor):
        def construct_day(self, node: ScalarNode) -> object:
            """Parse a date, or keep it as text if it is impossible, so that 2027-02-30 does not break the rest."""
            try:
                return self.construct_yaml_timestamp(node)
            except ValueError:
                return node.value

        def construct_mapping(self, node: Any, deep: bool = False) -> Any:
            """Build a mapping in which `title` stays text as it was typed, even `1.10`."""
            mapping = super().construct_mapping(node, deep)
            for key, value in node.value:
                if key.value == "title" and isinstance(value, ScalarNode) and mapping.get("title") is not None:
                    mapping["title"] = value.value
            return mapping

    Lenient.add_constructor("tag:yaml.org,2002:timestamp", Lenient.construct_day)
    return Lenient
