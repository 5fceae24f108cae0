"""How a user says that something is private: by a property, a tag or a comment, and in which files."""

import re

from domain.frontmatter import split
from domain.obsidian import CODE, remove_comments, remove_text_comments

MARKDOWN_ENDINGS = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
TEXT_NAMES = ("readme", "changelog", "changes", "news", "install", "notes", "todo")
_PROSE_ENDINGS = (".txt", ".text", ".adoc", ".org", ".rst", ".rest")
_OTHER_TEXT_ENDINGS = (".tex", ".log")  # they can be marked, but their `%%` is no comment

# Properties are read as lines, so that a slip elsewhere in the YAML cannot hide the mark.
_YES, _NO = "true|yes|on|1", "false|no|off|0"
_PROPERTY = r"""(?im)^[ \t{{]*["']?{name}["']?[ \t]*:[ \t]*["']?(?:{values})\b"""
_TAGS_PROPERTY = re.compile(r"""(?im)^["']?tags?["']?[ \t]*:(.*(?:\n[ \t-].*)*)""")
_LISTED_TAG = re.compile(r"(?i)(?<![\w/-])private(?![\w-])")
_INLINE_TAG = re.compile(r"(?i)(?<!\S)#private(?![\w-])")


def is_note_name(name: str) -> bool:
    """Return whether a file of this name is text that the user can mark as private."""
    return name.lower().endswith((*MARKDOWN_ENDINGS, *_OTHER_TEXT_ENDINGS)) or _is_prose_name(name)


def remove_file_comments(name: str, text: str) -> str:
    """Return a file's text without its `%%comments%%`, if it is of a kind that has them."""
    if name.lower().endswith(MARKDOWN_ENDINGS):
        return remove_comments(text)
    return remove_text_comments(text) if _is_prose_name(name) else text


def is_marked_private(markdown: str) -> bool:
    """Return whether a note has `private: true` or the tag `private`, in its properties or its text."""
    properties, body = _split_properties(markdown)
    listed = " ".join(_TAGS_PROPERTY.findall(properties))
    in_text = _INLINE_TAG.search(body) and _INLINE_TAG.search(CODE.sub("", body))
    return bool(_has_property(properties, "private", _YES) or _LISTED_TAG.search(listed) or in_text)


def is_marked_not_private(markdown: str) -> bool:
    """Return whether a page has `private: false`, with which the user ends the privacy that it inherits."""
    return _has_property(_split_properties(markdown)[0], "private", _NO)


def read_publish_mark(markdown: str) -> bool | None:
    """Return the property `publish`, or None if it is not set."""
    properties = _split_properties(markdown)[0]
    if _has_property(properties, "publish", _NO):
        return False
    return _has_property(properties, "publish", _YES) or None


def _is_prose_name(name: str) -> bool:
    return name.lower().endswith(_PROSE_ENDINGS) or name.lower() in TEXT_NAMES


def _split_properties(markdown: str) -> tuple[str, str]:
    """Return a note's YAML properties and its body. A second block of properties, as templates leave, is included."""
    first, body = split(markdown.replace("\r\n", "\n"))
    return first + split(body)[0], body


def _has_property(properties: str, name: str, values: str) -> bool:
    return bool(re.search(_PROPERTY.format(name=name, values=values), properties))
