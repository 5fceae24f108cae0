"""Tags that Obsidian accepts, with one spelling for each."""

import re
import unicodedata
from collections.abc import Iterable

MAX_TAG_LENGTH = 60
# Dropping these signs would turn C, C++ and C# into one tag.
_SPELLED = ((r"(?<=\w)\+\+", "-plus-plus"), (r"(?<=\w)#", "-sharp"), (r"['’]", ""))


def legal_tag(text: str) -> str:
    """Return the text as a tag, in its own case and without `#`; empty when nothing usable is left."""
    text = unicodedata.normalize("NFC", text)
    for sign, spelling in _SPELLED:
        text = re.sub(sign, spelling, text)
    text = "".join(char if _is_allowed(char) else "-" for char in text)[:MAX_TAG_LENGTH]
    levels = (re.sub("-+", "-", level).strip("-") for level in text.split("/"))
    tag = "/".join(filter(None, levels))
    return f"n{tag}" if tag.isdigit() else tag  # Obsidian wants one character that is no digit


def _is_allowed(char: str) -> bool:
    category = unicodedata.category(char)
    return char in "_/" or category[0] in "LMN" or category == "So"


def tag_key(tag: str) -> str:
    """Return a key that is the same for all spellings of a tag. Case, separators and plural endings do not count."""
    key = re.sub(r"(?<!\d)[-_/]|[-_/](?!\d)", "", legal_tag(tag).casefold())
    key = re.sub(r"(?<=[a-z]{3})ies?$", "y", key)
    return re.sub(r"(?<=[a-z]{2}[a-hj-rtv-z])(?<!new)(?<!window)s$", "", key)


def normalize_tags(tags: Iterable[str], known: Iterable[str] = ()) -> list[str]:
    """Return the tags made legal and distinct, in order.

    Each takes its spelling from `known`, or else is lower case.
    """
    spellings: dict[str, str] = {}
    for tag in known:
        spellings.setdefault(tag_key(tag), legal_tag(tag))
    return list(
        dict.fromkeys(spellings.setdefault(key, legal_tag(tag).lower()) for tag in tags if (key := tag_key(tag)))
    )
