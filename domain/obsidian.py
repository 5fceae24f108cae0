"""Obsidian's syntax. Notes, sources, pages and the web view read it by these patterns, so that they agree."""

import re

# The anchor is a heading or a `^block`. In a table the bar before the label is escaped.
WIKILINK = re.compile(
    r"(?<!\\)!?\[\[(?P<target>[^\[\]|#\n]*?)(?:#(?P<anchor>[^\[\]|\n]*?))?(?:\\?\|(?P<label>[^\[\]\n]*))?\]\]"
)
# A tag takes `_-/`, letters with their marks, and emoji. It ends at a space or at any other punctuation.
_PUNCTUATION = r"\x80-\xbf\u2000-\u200b\u200e-\u206f\u2e00-\u2e7f\u3001-\u3003\u3008-\u301f\uff01-\uff0f\uff1a-\uff1f"
_IN_TAG = rf"(?:[A-Za-z0-9_/-]|[^\x00-\x7f\s{_PUNCTUATION}])"
TAG = re.compile(rf"(?<!\S)#(?!\d*+(?!{_IN_TAG}))({_IN_TAG}+)")  # a number alone is no tag
BLOCK_ID = re.compile(r"\^([A-Za-z0-9-]+)")
CALLOUT = re.compile(r"\\?\[!(?P<callout>[\w-]+)\\?\][+-]?")  # a formatter may escape its brackets
HIGHLIGHT = re.compile(r"==(?=\S)(?P<marked>[^=\n]+)==")
FOOTNOTE_REFERENCE = re.compile(r"(?<!(?<!\\)\\)\[\^([^\]\s]+)\]")
CODE = re.compile(r"(?ms:^[ >]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?^[ >]*(?P=fence)[ \t]*$)|(?<!\\)`[^`\n]+`")
_INDENTED_CODE = r"(?<=\n\n)(?: {4}(?! *(?:[-*+]|\d+[.)]) ).*\n?)+"
_COMMENT = re.compile(rf"(?P<code>{CODE.pattern})|(?<!\\)%%(?s:.*?)(?:%%|\Z)")
_CERTAIN_COMMENT = re.compile(
    rf"(?P<code>{CODE.pattern}|{_INDENTED_CODE})"
    r"|(?<!\\)%%(?:(?!\n\n)(?s:.))*?%%"  # within a paragraph
    r"|(?<!\S)%%(?s:.*?)%%"
    r"|(?m:^%%\s(?s:.*))"  # never closed
)
# Plain text seldom fences its code, where `%%` clings to a word: `%%i` in a batch file, `%d%%`, `${name%%.*}`.
_TEXT_COMMENT = re.compile(
    rf"(?P<code>{CODE.pattern}|(?<=:\n\n)(?:[ \t]+(?![ \t]*[-*+] )\S.*\n*)+)"
    r"|(?<![A-Za-z0-9\\%])%%(?!%)(?:(?!%%)(?s:.))+%%(?![A-Za-z0-9~])"
    r"|(?m:^%%\s(?!(?s:.*)%%)(?s:.*))"  # never closed
)


def remove_text_comments(text: str) -> str:
    """Return plain text without its `%%comments%%`. Code stays: in backticks, or indented below a line with a colon."""
    return _TEXT_COMMENT.sub(lambda found: found["code"] or "", text) if "%%" in text else text


def remove_comments(markdown: str, strictly: bool = False) -> str:
    """Return the text without its `%%comments%%`. Code stays.

    A lone `%%` within a sentence stays too, since a source may not be from Obsidian. With `strictly`, which is for
    showing the vault's own files, it hides all that follows.
    """
    if "%%" not in markdown:
        return markdown
    return (_COMMENT if strictly else _CERTAIN_COMMENT).sub(lambda found: found["code"] or "", markdown)
