"""How Obsidian reads a vault: a note's tags and links, and the files that its settings exclude."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

from domain.note import listed_tags
from domain.obsidian import TAG
from vault.obsidian.markup import find_wikilinks, without_code
from vault.storage.disk import read_text
from vault.storage.names import name_key

_MARKDOWN_LINK = re.compile(r"(?<!\\)\]\((?!<?[a-zA-Z][\w+.-]*:)(?:<([^<>#\n]+)|((?:[^\s()#]|\([^\s()]*\))+))")


def find_tags(listed: object, body: str) -> list[str]:
    """Return the tags in a note's `tags` property and in its body. A nested tag counts as its parents too."""
    tags = listed_tags(listed) + TAG.findall(without_code(body))
    placed = (tag for tag in tags if "{" not in tag)  # a template's `{{date}}` is no tag yet
    return [parent for tag in placed for parent in accumulate(tag.split("/"), "{}/{}".format)]


def linked_names(markdown: str) -> list[str]:
    """Return the `name_key` of each file that a wikilink, an embed or a Markdown link names."""
    paths = (unquote(angled or bare) for angled, bare in _MARKDOWN_LINK.findall(without_code(markdown)))
    return [name_key(target) for target in (*(target for target, _ in find_wikilinks(markdown)), *paths)]


def load_exclusions(root: Path) -> Callable[[str], bool]:
    """Return a function that tells whether a path is hidden by Obsidian's "Excluded files" setting."""
    patterns = []
    for entry in _read_ignore_filters(root):
        is_regex = len(entry) > 2 and entry[0] == entry[-1] == "/"
        with suppress(re.error):  # a broken entry excludes nothing
            patterns.append(re.compile(entry[1:-1] if is_regex else "^" + re.escape(entry), re.IGNORECASE))
    return lambda path: any(pattern.search(path) for pattern in patterns)


def _read_ignore_filters(root: Path) -> list[str]:
    try:
        settings = json.loads(read_text(root / ".obsidian/app.json") or "{}")
    except ValueError:
        return []
    entries = settings.get("userIgnoreFilters") if isinstance(settings, dict) else None
    return [entry.strip() for entry in entries or [] if isinstance(entry, str) and entry.strip()]
