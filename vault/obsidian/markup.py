"""Plain text to Markdown that shows exactly that text in Obsidian, and back."""

import html
import re

from domain.obsidian import CODE, WIKILINK

_INLINE = re.compile(
    r"""\\(?=[!-/:-@\[-`{-~\s]|$) | [`$]
    | (?<!\s)\* | \*(?!\s)                 # a star between spaces is no emphasis
    | (?<![^\W_])_ | _(?![^\W_])           # nor is an underscore inside a word
    | (?<![^\W_])(?<!&)\#(?=\S)            # tags
    | (?<!\S)\^(?=\S) | \^(?=[\w-]+$)      # block ids
    | %(?=%) | (?<=%)% | =(?==) | (?<==)= | ~(?=~) | (?<=~)~
    | <(?![\s=>]) | &(?=\#?\w+;) | :(?=//)""",
    re.VERBOSE,
)
_LINKING = re.compile(r"\[\[|\[\^|\^\[|!\[|\][(\[:]|^\[")
_OPENER = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[#>|]|[-+](?:[\s-]|$)))")
_FRAGILE_SPACE = re.compile(r"^\s|[\n\r]")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|&#(\d+);")
# Whatever scans Markdown for links, footnotes, block ids or merge markers would find these inside a fence too.
_MARKUP_IN_CODE = re.compile(r"\[\^|\[\[|\]\(|(?:^|\s)\^[\w-]+$|^```\w|^<{7}|\r", re.MULTILINE)


def escape(text: str) -> str:
    """Escape text so that Obsidian shows it literally inside a line."""
    escaped = _INLINE.sub(r"\\\g<0>", text)
    if _LINKING.search(text):
        escaped = re.sub(r"[\[\]]", r"\\\g<0>", escaped)
    return _FRAGILE_SPACE.sub(_to_entity, escaped)


def escape_line(text: str) -> str:
    """Escape text so that Obsidian shows it literally at the start of a line, where more signs are markup."""
    return _OPENER.sub(lambda opener: opener.group() + "\\", escape(text), count=1)


def escape_heading(text: str) -> str:
    return re.sub(r"(?<!\S)#+\s*$", r"\\\g<0>", escape(text))


def unescape(markdown: str) -> str:
    return _ESCAPED.sub(lambda found: found.group(1) or chr(int(found.group(2))), markdown)


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def code_block(code: str) -> str:
    if not _MARKUP_IN_CODE.search(code):
        return fenced(code)
    return "<pre>" + re.sub(r"[\[\]^`%$\n\r]", _to_entity, html.escape(code, quote=False)) + "</pre>"


def _to_entity(found: re.Match[str]) -> str:
    return f"&#{ord(found.group())};"


def without_code(markdown: str) -> str:
    return CODE.sub("", markdown)


def find_wikilinks(markdown: str) -> list[tuple[str, str]]:
    """Return the target of each link, and the heading or `^block` that it names."""
    return [(target.strip(), anchor) for target, anchor, _ in WIKILINK.findall(without_code(markdown))]
