"""Source files: their lines as they are, under the names of the definitions that hold them."""

import re
from collections.abc import Iterator
from importlib import import_module
from itertools import groupby
from typing import TYPE_CHECKING

from domain.decoding import decode_exactly
from domain.errors import UnreadableError
from tools.reading.content import Block, Content, Raw
from tools.reading.languages import GRAMMARS

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_FUNCTIONS = frozenset(
    """function_definition function_declaration generator_function_declaration function_item method_definition
    method_declaration constructor_declaration method singleton_method macro_definition type_spec type_alias_declaration
    enum_item struct_item""".split()  # noqa: SIM905
)
_CONTAINERS = frozenset(
    """class_definition class_declaration abstract_class_declaration interface_declaration enum_declaration
    record_declaration struct_declaration trait_declaration class_specifier struct_specifier enum_specifier impl_item
    trait_item mod_item class module""".split()  # noqa: SIM905
)
_BINDINGS = ("variable_declarator", "public_field_definition", "pair", "assignment_expression")
_WRAPPERS = (
    "decorated_definition",
    "export_statement",
    "template_declaration",
    "lexical_declaration",
    "type_declaration",
)
_MOST_LINES, _MOST_CHARACTERS = 60, 3000
_MINIFIED = 1000  # characters a line, on average


def read(raw: Raw) -> Content:
    text = re.sub(r"\r\n?", "\n", decode_exactly(raw.data, raw.charset))
    lines = text.split("\n")
    if len(text) > _MINIFIED * len(lines) + _MOST_CHARACTERS:
        raise UnreadableError("it is minified or generated")
    owners = _find_enclosing_names(text, len(lines), raw.suffix)
    blocks: list[Block] = []
    for names, group in groupby(range(len(lines)), owners.__getitem__):
        rows = list(group)
        for code, first, last in split_code(lines[rows[0] : rows[-1] + 1], rows[0] + 1):
            place = f"lines {first}-{last}" if last > first else f"line {first}"
            if any(map(str.isalnum, code)):  # rather than the brace that closes a class
                blocks.append(Block(code, "code", names, place=place))
    return Content(blocks, raw.name)


def split_code(lines: list[str], number: int = 1) -> Iterator[tuple[str, int, int]]:
    """Yield pieces of code short enough to quote, each with its first and last line number.

    It cuts at blank lines where it can. `number` is that of the first line.
    """
    start = 0
    while start < len(lines):
        if not lines[start].strip():
            start += 1
            continue
        end, size = start, 0
        while end < len(lines) and end - start < _MOST_LINES and size < _MOST_CHARACTERS:
            end, size = end + 1, size + len(lines[end])
        if end < len(lines):
            end = next((row for row in range(end, start + (end - start) // 3, -1) if not lines[row].strip()), end)
        while not lines[end - 1].strip():
            end -= 1
        yield "\n".join(lines[start:end]), number + start, number + end - 1
        start = end


def _load_parser(suffix: str) -> "Parser | None":
    """Return the Tree-sitter parser for a suffix, or None if it has no grammar or the `code` extra is missing."""
    if suffix not in GRAMMARS:
        return None
    module, function = GRAMMARS[suffix]
    try:
        from tree_sitter import Language, Parser

        return Parser(Language(getattr(import_module(module), function)()))
    except ImportError:
        return None


def _find_enclosing_names(text: str, count: int, suffix: str) -> list[tuple[str, ...]]:
    """Return, for each line, the names of the definitions that enclose it."""
    owners: list[tuple[str, ...]] = [()] * count
    if not (parser := _load_parser(suffix)):
        return owners
    tree = parser.parse(text.encode())
    pending: list[tuple[Node, tuple[str, ...]]] = [(node, ()) for node in reversed(tree.root_node.named_children)]
    while pending:
        node, names = pending.pop()
        if name := _get_definition_name(node):
            names = (*names, name)
            first, last = _find_first_row(node), node.end_point[0]
            owners[first : last + 1] = [names] * (last + 1 - first)
        if not name or node.type in _CONTAINERS:
            pending += ((child, names) for child in reversed(node.named_children))
    return owners


def _get_definition_name(node: "Node") -> str:
    """Return the name that the node defines, or an empty string if it is no definition."""
    field = node.child_by_field_name
    if node.type in _BINDINGS:
        value = field("value") or field("right")
        is_function = value is not None and value.type in ("arrow_function", "function_expression")
        name = (field("name") or field("key") or field("left")) if is_function else None
    elif node.type in _FUNCTIONS or (node.type in _CONTAINERS and field("body")):
        name = field("name") or field("declarator") or field("type")
    else:
        return ""
    while name and (inner := name.child_by_field_name("declarator")):  # C wraps the name in its pointers and parameters
        name = inner
    return name.text.decode() if name and name.text else ""


def _find_first_row(node: "Node") -> int:
    """Return the row where a definition starts, counting the decorators and comments directly above it."""
    while node.parent and node.parent.type in _WRAPPERS and node.parent.end_point[0] == node.end_point[0]:
        node = node.parent
    while (above := node.prev_named_sibling) and re.search("comment|attribute_item|decorator", above.type):
        before = above.prev_named_sibling
        trails = before is not None and before.end_point[0] == above.start_point[0] and "comment" not in before.type
        if trails or above.end_point[0] < node.start_point[0] - 1:
            break
        node = above
    return node.start_point[0]
