"""Plain text: paragraphs, underlined headings, lists, and code or tables that are laid out with spaces."""

import re
from collections.abc import Iterator

from domain.decoding import decode
from domain.frontmatter import split_frontmatter
from domain.privacy import remove_file_comments
from domain.text import squeeze
from tools.reading.content import Block, Content, Outline, Raw, strip_blank_lines
from tools.reading.markdown import apply_properties

_UNDERLINED = re.compile(r"(?:[=~^*#-]{3,}\n)?(.{1,120})\n([=~^*#-])\2{2,}[ \t]*(?:\n|$)")
# AsciiDoc puts lines of dashes around code. Unlike an overlined heading, such code has several lines or a prompt.
_FENCED = re.compile(
    r"(?m)^```[\w+-]*\n((?:(?!```).*\n)*+)```[ \t]*$"
    r"|(?:\A|(?<=\n\n)|(?<=\n\+\n)|(?<=\]\n))(-{4,})\n(?=[$%>] |.+\n(?!-{4}))((?s:.{0,20000}?))\n\2[ \t]*$"
)
_PARAGRAPH = re.compile(r"(?m)(?:^[^\S\n]*\S.*(?:\n|\Z))+")
_BULLET = re.compile(r"\s*[-*•]\s+")
_NUMBERED = re.compile(r"\s*\d{1,2}[.)]\s")
_WORD = re.compile(r"""[("'“‘`*_]*[^\W_]+(?:['’.,-][^\W_]+)*[)"'”’`*_.,;:!?%]*""")
_PROMPT = re.compile(r"\s*(?:\$ [a-z./]|>>> |#!/)")
_CODE_LINE = re.compile(r"[{}]\s*$|[=()].*;\s*$|^\s*(?:def|class|if|for|while) .*[(=].*:$|\S {3,}\S.* {2,}\S|\S\t+\S")
_WRAP_WIDTH = 130


def read(raw: Raw) -> Content:
    properties, written = split_frontmatter(decode(raw.data, raw.charset))
    body = remove_file_comments(raw.name, written)
    blocks = parse_plain_text(body)
    opening = _UNDERLINED.match(body.lstrip())
    content = apply_properties(Content(blocks, squeeze(opening[1]) if opening else ""), properties, body)
    if body != written:  # a file of data may use `%%` to part its records
        content.omissions.append("what stands between %% and %% was left out, as a comment")
    return content


def parse_plain_text(text: str) -> list[Block]:
    blocks, outline, levels = list[Block](), Outline(), dict[str, int]()
    for paragraph, is_code in _split_parts(text):
        if is_code:
            blocks.append(Block(strip_blank_lines(paragraph), "code", outline.path))
            continue
        if heading := _UNDERLINED.match(paragraph):
            outline.enter(levels.setdefault(heading[2], len(levels)), squeeze(heading[1]))
            paragraph = paragraph[heading.end() :]
        blocks += (_make_block(lines, outline.path) for lines in _unwrap_lines(paragraph.rstrip().split("\n")))
    return blocks


def _split_parts(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each paragraph or piece of code, and whether it is code."""
    start = 0
    for fenced in _FENCED.finditer(text):
        yield from _split_unfenced(text[start : fenced.start()])
        yield fenced[1] or fenced[3] or "", True
        start = fenced.end()
    yield from _split_unfenced(text[start:])


def _split_unfenced(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each paragraph or piece of code in text without fences, and whether it is code.

    Code runs on over blank lines for as long as it is indented further than the prose before it.
    """
    margin, opened = 0, None
    for found in _PARAGRAPH.finditer(text):
        lead, paragraph = _split_lead_in(found[0], margin)
        is_indented = _measure_indent(paragraph) >= (_measure_indent(lead) if lead else margin) + 2
        if opened is not None and is_indented and not lead and not _is_prose(paragraph, 8):
            continue
        if opened is not None:
            yield text[opened : found.start()], True
        if lead:
            yield lead, False
        opened = found.end() - len(paragraph) if _is_code(paragraph, is_indented) else None
        if opened is None:
            margin = _measure_indent(paragraph)
            yield paragraph, False
    if opened is not None:
        yield text[opened:], True


def _split_lead_in(paragraph: str, margin: int) -> tuple[str, str]:
    """Return an opening line such as "Run this:" and the code below it, or else "" and the whole paragraph."""
    first, _, rest = paragraph.partition("\n")
    opens = (
        first.endswith(":")
        and rest.strip()
        and _measure_indent(first) <= margin
        and _measure_indent(rest) > _measure_indent(first)
    )
    is_sentence = opens and first.lstrip()[0].isupper() and _is_prose(first, 1)
    return (first, rest) if is_sentence and not _is_prose(rest) else ("", paragraph)


def _measure_indent(text: str) -> int:
    return min(len(line) - len(line.lstrip()) for line in text.expandtabs().split("\n") if line.strip())


def _is_prose(text: str, fewest_words: int = 3) -> bool:
    tokens = text.split()
    share = sum(_WORD.fullmatch(token) is not None for token in tokens) / len(tokens)
    ends = text.rstrip().endswith((".", "?", "!", ":", '"', "”", ","))
    return text.rstrip().endswith(("。", "！", "？")) or (
        len(tokens) >= fewest_words and (share >= 0.7 if ends else share >= 0.9 and len(tokens) >= 8)
    )


def _is_code(paragraph: str, is_indented: bool) -> bool:
    if _BULLET.match(paragraph) or _NUMBERED.match(paragraph) or _UNDERLINED.match(paragraph):
        return False
    lines = paragraph.rstrip().split("\n")
    if _PROMPT.match(paragraph):
        return True
    marked = sum(len(line) < 2 * _WRAP_WIDTH and _CODE_LINE.search(line) is not None for line in lines)
    return (is_indented or (len(lines) > 1 and 2 * marked >= len(lines))) and not _is_prose(paragraph)


def _unwrap_lines(lines: list[str]) -> Iterator[str]:
    """Join wrapped lines into pieces of text. A new piece starts at a list item, or after a very long line."""
    start = 0
    for index, line in enumerate(lines[1:], 1):
        if _BULLET.match(line) or _NUMBERED.match(line) or len(lines[index - 1]) > _WRAP_WIDTH:
            yield " ".join(lines[start:index])
            start = index
    yield " ".join(lines[start:])


def _make_block(text: str, headings: tuple[str, ...]) -> Block:
    if bullet := _BULLET.match(text):
        return Block(squeeze(text[bullet.end() :]), "item", headings)
    return Block(squeeze(text), "item" if _NUMBERED.match(text) else "text", headings)
