"""What a line of Markdown says, however a formatter has spelled, escaped or wrapped it."""

import re
import unicodedata
from functools import cache, lru_cache

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll

from domain.text import CJK, squeeze

_MARKUP = re.compile(r"[\\`*_&]")
_WRAP = re.compile(r"\n[> \t]*")
_WIDE = f"[{CJK}\u3000-\u303f\uff00-\uffef]"
_SPACE_IN_CJK = re.compile(f"(?<={_WIDE}) (?={_WIDE})")  # these scripts are wrapped where they have no space
_SIGNS = {"em_open": "\1", "em_close": "\1", "strong_open": "\2", "strong_close": "\2", "code_inline": "\3"}


@cache
def _parser() -> MarkdownIt:
    """Return a parser for emphasis, code and escapes. Links and HTML stay as typed, so that adding one is an edit."""
    return MarkdownIt("zero").enable(["escape", "entity", "backticks", "emphasis", "newline"])


def normalize_text(text: str) -> str:
    """Return the text in the form in which it is compared: single spaces and composed Unicode."""
    text = squeeze(text)
    return text if text.isascii() else _SPACE_IN_CJK.sub("", unicodedata.normalize("NFC", text))


@lru_cache(maxsize=8192)
def plain(markdown: str, marked: bool = False) -> str:
    """Return the text that a reader sees, without markup. With `marked`, control characters mark emphasis and code."""
    markdown = _WRAP.sub("\n", markdown)
    if not _MARKUP.search(markdown):
        return normalize_text(markdown)
    text = ""
    for token in _parser().parseInline(markdown)[0].children or []:
        sign = _SIGNS.get(token.type, "") if marked else ""
        text += " " if token.type.endswith("break") else sign + token.content
    return normalize_text(text)


def unwrap_paragraph(markdown: str) -> str:
    """Return a paragraph as one line without escapes. Its other spaces and its stars stay as they are."""
    joined = re.sub(f"(?<={_WIDE})\n *(?={_WIDE})", "", markdown)
    return unescapeAll(re.sub(r" *\n *", " ", joined))
