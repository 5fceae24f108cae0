"""How a user says that something is private: a property, a tag, or a `%%comment%%`."""

import re

from domain.frontmatter import split
from domain.obsidian import CODE

NOTE_ENDINGS = (".md", ".markdown")

# Properties are read as lines, so that a slip elsewhere in the YAML cannot hide the mark.
_YES, _NO = "true|yes|on|1", "false|no|off|0"
_PROPERTY = r"""(?im)^[ \t{{]*["']?{name}["']?[ \t]*:[ \t]*["']?(?:{values})\b"""
_TAGS_PROPERTY = re.compile(r"""(?im)^["']?tags?["']?[ \t]*:(.*(?:\n[ \t-].*)*)""")
_LISTED_TAG = re.compile(r"(?i)(?<![\w/-])private(?![\w-])")
_INLINE_TAG = re.compile(r"(?i)(?<!\S)#private(?![\w-])")
_INDENTED_CODE = r"(?<=\n\n)(?: {4}(?! *(?:[-*+]|\d+[.)]) ).*\n?)+"
_COMMENT = re.compile(
    rf"(?P<code>{CODE.pattern}|{_INDENTED_CODE})"
    r"|(?<!\\)%%(?:(?!\n\n)(?s:.))*?%%"  # within a paragraph
    r"|(?<!\S)%%(?s:.*?)%%"
    r"|(?m:^%%\s(?s:.*))"  # never closed
)


def is_marked_private(markdown: str) -> bool:
    """Return whether it has `private: true` or the tag `private`, in its properties or its text."""
    properties, body = _split_properties(markdown)
    listed = " ".join(_TAGS_PROPERTY.findall(properties))
    in_text = _INLINE_TAG.search(body) and _INLINE_TAG.search(CODE.sub("", body))
    return bool(_has_property(properties, "private", _YES) or _LISTED_TAG.search(listed) or in_text)


def is_marked_not_private(markdown: str) -> bool:
    """Return whether it has `private: false`, with which the user ends the privacy that a page inherits."""
    return _has_property(_split_properties(markdown)[0], "private", _NO)


def read_publish_mark(markdown: str) -> bool | None:
    """Return the property `publish`, or None if it is not set."""
    properties = _split_properties(markdown)[0]
    if _has_property(properties, "publish", _NO):
        return False
    return _has_property(properties, "publish", _YES) or None


def remove_comments(markdown: str) -> str:
    """Return the text without its `%%comments%%`. Code stays, and so does a lone `%%` within a sentence."""
    return _COMMENT.sub(lambda found: found["code"] or "", markdown) if "%%" in markdown else markdown


def _split_properties(markdown: str) -> tuple[str, str]:
    """A template may have put a second block of properties under the first."""
    first, body = split(markdown.replace("\r\n", "\n"))
    return first + split(body)[0], body


def _has_property(properties: str, name: str, values: str) -> bool:
    return bool(re.search(_PROPERTY.format(name=name, values=values), properties))
