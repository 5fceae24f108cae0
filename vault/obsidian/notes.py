"""How Obsidian reads a vault: a note's tags, where its links lead, and the files that its settings exclude."""

import json
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import accumulate, chain
from pathlib import Path
from urllib.parse import unquote

from domain.note import listed_tags
from domain.obsidian import TAG, WIKILINK, remove_comments
from domain.tags import legal_tag, tag_key
from vault.obsidian.markup import find_wikilinks, without_code
from vault.storage.disk import read_text
from vault.storage.names import name_key

_MARKDOWN_LINK = re.compile(r"(?<!\\)\]\((?!<?[a-zA-Z][\w+.-]*:)(?:<([^<>#\n]+)|((?:[^\s()#]|\([^\s()]*\))+))")


def find_tags(listed: object, body: str) -> list[str]:
    """Return the tags in a file's `tags` property and in its body, outside code, comments and wikilinks."""
    shown = WIKILINK.sub("[[]]", without_code(remove_comments(body, strictly=True)))
    tags = [tag.removeprefix("#") for tag in listed_tags(listed)] + TAG.findall(shown)
    return [tag for tag in tags if "{" not in tag]  # a template's `{{date}}` is no tag yet


def key_tags(tags: Iterable[str]) -> dict[str, str]:
    """Return the tags under which a file with these is found, by their keys. A nested tag counts as its parents too."""
    spellings = (legal_tag(parent) for tag in tags for parent in accumulate(tag.split("/"), "{}/{}".format))
    return {tag_key(tag): tag for tag in spellings if tag}


def find_links(markdown: str) -> list[str]:
    """Return the target of each wikilink, embed and Markdown link that names a file."""
    paths = (unquote(angled or bare) for angled, bare in _MARKDOWN_LINK.findall(without_code(markdown)))
    return [*(target for target, _ in find_wikilinks(markdown)), *paths]


def linked_names(markdown: str) -> list[str]:
    return [name_key(target) for target in find_links(markdown)]


class LinkResolver:
    """Finds the file that a link leads to, among the files at these paths."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._named: dict[str, list[str]] = {}
        for path in sorted(paths, key=lambda path: (len(path), path)):
            self._named.setdefault(name_key(path), []).append(path)

    def resolve(self, target: str, source: str = "") -> str | None:
        """Return the path that `target` names in the file at `source`, or None if no file has it.

        A whole path wins. Of the paths that end in the target, the shortest in or under the source's folder is next.
        """
        named, wanted = self._named.get(name_key(target), []), _fold(target)
        folder = _fold(source).rpartition("/")[0]
        whole = posixpath.join(folder, wanted) if wanted.startswith(("./", "../")) else wanted
        exact = (path for path in named if _fold(path) == posixpath.normpath(whole).lstrip("/"))
        ending = [path for path in named if _fold(path).endswith(f"/{wanted}")]
        near = (path for path in ending if _fold(path).startswith(f"{folder}/"))
        return next(chain(exact, near, ending), None)


def _fold(path: str) -> str:
    return unicodedata.normalize("NFC", path.removesuffix(".md")).casefold()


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
