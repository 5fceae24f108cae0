"""A Markdown body cut into units, as a Markdown parser reads it, and joined again."""

import re
from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin

from domain.obsidian import BLOCK_ID
from vault.merging import parts
from vault.merging.cutting import split_sentences
from vault.merging.labels import CALCULATED, OUR_LABEL, passage_label, sum_label
from vault.merging.meaning import plain
from vault.merging.parts import CALLOUT_LINE, Unit, prefix_of

_OUR_ID = re.compile(r"(?:\A|[ \t]+|\n[> \t]*|(?<=[].*_]))\^(b-[0-9a-f]{6,})\b")
_ANY_ID = re.compile(rf"(?:\A|[ \t]+|\n[> \t]*){BLOCK_ID.pattern}\s*\Z")
_ID_LINE = re.compile(rf"[> ]*{BLOCK_ID.pattern}\s*$")
_TABLE_ROW = re.compile(r"[> ]*\|")
# A formatter that wraps lines draws the first sentence of a callout into its title.
_JOINED_TITLE = re.compile(
    r"(?im)^(> \[!(?:summary|note|info)\]) (?=.{25}|.*\n> (?-i:[a-z\d])|.*(?:\n> )?\^b-)"
    r"(?=(?:.+\n> (?!- |\d+[.)] ))*.*\^b-)"
)
_DEFINITION = re.compile(r"(?m)^\[\^([^\]\s]+)\]:(.*(?:\n +\S.*)*)")
_PASSAGE_LINK = re.compile(r"\[\[[^\[\]]* ([0-9a-f]{10})#\^p(\d+)\|passage\]\](?: · (?:summary|§)|(\) \| Evidence))")


@cache
def _parser() -> MarkdownIt:
    """Return a parser for blocks only. It does not take indented text for code, or underlined text for a heading."""
    parser = MarkdownIt().enable("table").disable(["code", "lheading", "reference", "inline", "text_join"])
    return parser.use(footnote_plugin, inline=False, move_to_end=False)


def split_units(body: str) -> list[Unit]:
    return list(map(copy, _split(body)))


@lru_cache(maxsize=64)
def _split(body: str) -> tuple[Unit, ...]:
    body = _JOINED_TITLE.sub(r"\1\n> ", _restore_labels(body))
    lines = body.split("\n")
    found = {start: (end, unit) for start, end, unit in _find_blocks(lines, _parser().parse(body.replace("\r", " ")))}
    units: list[Unit] = []
    seen: Counter[str] = Counter()
    start, gap = 0, ""
    while start < len(lines):
        if _is_blank(lines[start]):
            start, gap = start + 1, gap + lines[start] + "\n"
            continue
        start, unit = found.get(start) or (start + 1, _parse_paragraph(lines[start]))
        seen[key := unit.key or unit.fingerprint] += 1
        units.append(replace(unit, key=key if seen[key] == 1 else f"{key}#{seen[key]}", gap=gap))
        gap = ""
    return tuple(units)


def has_open_fence(body: str) -> bool:
    """Return whether a code fence is never closed, so that it swallows the rest of its list item, quote or page."""
    if "```" not in body and "~~~" not in body:
        return False
    fences = (token for token in _parser().parse(body.rstrip("\n") + "\n") if token.type == "fence" and token.map)
    return any(token.map and token.content.count("\n") + 2 > token.map[1] - token.map[0] for token in fences)


def _restore_labels(body: str) -> str:
    """Return the body with our footnote labels restored from their definitions, where a formatter renumbered them."""
    for label, text in _DEFINITION.findall(body):
        if not re.fullmatch(OUR_LABEL, label) and (found := _infer_label(plain(text))):
            ours = f"[^{found}]"
            body = body if f"{ours}:" in body else re.sub(rf"(?<!\\)\[\^{re.escape(label)}\]", ours, body)
    return body


def _infer_label(definition: str) -> str:
    if definition.startswith(CALCULATED):
        return sum_label(definition.removeprefix(CALCULATED).partition(" · ")[0])
    if not (link := _PASSAGE_LINK.search(definition)):
        return ""
    is_old_style = bool(link[3])
    return f"{link[1]}-{link[2]}" if is_old_style else passage_label(link[1], int(link[2]))


def _is_blank(line: str) -> bool:
    return not line.strip("> \t")


def _find_blocks(lines: list[str], tokens: list[Token]) -> Iterator[tuple[int, int, Unit]]:
    """Yield each unit with its first line and the line after its last. Nested units are yielded too."""
    for number, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "footnote_reference_open":
            end = _skip(lines, start + 1, end, re.compile(r"[ \t]+\S"))
            text = "\n".join(lines[start:end])
            yield (
                start,
                end,
                Unit(f"[^{token.meta['label']}]", text, parts=(parts.parse_sentence(text.partition(":")[2]),)),
            )
        elif token.type == "table_open" and _TABLE_ROW.match(lines[start]):
            yield start, *_parse_table(lines, start)
        elif token.type in ("fence", "html_block"):
            end = _trim_blank_lines(lines, end)
            part = parts.parse_attachment("\n".join(lines[start:end]), [token])
            yield start, end, Unit("", part.text, parts=(part,))
        elif token.type == "paragraph_open" and not _DEFINITION.match(lines[start]):
            *earlier, (start, _) = _split_paragraph(lines, start, end)
            yield from ((first, last, _parse_paragraph("\n".join(lines[first:last]))) for first, last in earlier)
            yield start, *_attach_below(_parse_paragraph("\n".join(lines[start:end])), lines, end, tokens, number + 3)


def _split_paragraph(lines: list[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the line ranges of a paragraph, split after each callout title and each block id."""
    ending = _OUR_ID if any(map(_OUR_ID.search, lines[start:end])) else _ANY_ID
    for line in range(start, end):
        if line == end - 1 or CALLOUT_LINE.match(lines[line]) or ending.search(lines[line]):
            yield start, line + 1
            start = line + 1


def _parse_paragraph(text: str) -> Unit:
    if CALLOUT_LINE.match(text):
        return Unit("", text, parts=(parts.parse_sentence(text.lower()),))
    prefix = prefix_of(text)
    line = text[len(prefix) :]
    found = _OUR_ID.search(line) or _ANY_ID.search(line)
    end = found.start() if found else len(line)
    return Unit(found[1] if found else "", text, None, tuple(split_sentences(line[:end])), prefix, line[end:])


def _attach_below(unit: Unit, lines: list[str], end: int, tokens: list[Token], at: int) -> tuple[int, Unit]:
    """Add the code and quotes that follow a block to its unit. Return the line after them, and the unit."""
    labels = unit.labels
    while (labels or unit.key.startswith("b-")) and at < len(tokens):
        token, after = tokens[at], at + 1
        start, stop = token.map or (0, 0)
        if token.type == "blockquote_open" and (unit.is_item or any(part.is_below for part in unit.parts)):
            after = 1 + next(n for n in range(after, len(tokens)) if tokens[n].level == token.level)
            stop = _skip(lines, start, stop, re.compile(r"\s*>"))
            if CALLOUT_LINE.match(lines[start]) or any(map(_OUR_ID.search, lines[start:stop])):
                break
        elif token.type != "fence" and not (token.type == "html_block" and token.content.lstrip().startswith("<pre>")):
            break
        stop = _trim_blank_lines(lines, stop)
        part = parts.parse_attachment("\n".join(lines[start:stop]), tokens[at:after], labels)
        part = replace(part, lead="\n".join(["", *lines[end:start], ""]))
        above = (parts.parse_sentence(unit.line, may_be_label=True),) if len(unit.parts) == 1 else unit.parts
        unit, end, at = replace(unit, text=unit.text + part.lead + part.text, parts=(*above, part)), stop, after
    return end, unit


def _parse_table(lines: list[str], start: int) -> tuple[int, Unit]:
    end = _skip(lines, start, len(lines), _TABLE_ROW)
    rows = (parts.parse_row("\n".join(lines[start : start + 2])), *map(parts.parse_row, lines[start + 2 : end]))
    last = end + (end + 1 < len(lines) and _is_blank(lines[end]))
    if last < len(lines) and (named := _ID_LINE.match(lines[last])):
        suffix = "\n".join(["", *lines[end : last + 1]])
        return last + 1, Unit(named[1], "\n".join(lines[start : last + 1]), parts=rows, suffix=suffix)
    return end, Unit("", "\n".join(lines[start:end]), parts=rows)


def _skip(lines: list[str], start: int, end: int, pattern: re.Pattern[str]) -> int:
    return next((line for line in range(start, end) if not pattern.match(lines[line])), end)


def _trim_blank_lines(lines: list[str], end: int) -> int:
    while _is_blank(lines[end - 1]):
        end -= 1
    return end


def join_units(units: list[Unit]) -> str:
    text = []
    for previous, unit in zip([None, *units], units, strict=False):
        text += [_gap_between(previous, unit) if unit.gap is None else unit.gap, unit.text, "\n"]
    return "".join(text)


def _gap_between(previous: Unit | None, unit: Unit) -> str:
    if previous is None:
        return ""
    quoted = previous.text.startswith(">"), unit.text.startswith(">") and not unit.text.startswith("> [!")
    if quoted[0] != quoted[1] or unit.is_heading:
        return "\n"
    under_heading = previous.text.startswith("#") and not unit.text.startswith("|")
    if under_heading or (previous.is_item and unit.is_item) or (previous.is_footnote and unit.is_footnote):
        return ""
    return ">\n" if all(quoted) else "\n"
