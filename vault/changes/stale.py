"""Stale saves: an editor or a sync tool has written an older version of a page over the current one."""

import re
from collections.abc import Callable

from vault.merging.base import Base
from vault.merging.merge import merge
from vault.obsidian import frontmatter
from vault.pages.ledger import Ledger, read_version
from vault.pages.render import render_page
from vault.pages.update import prepare_for_rendering
from vault.storage.disk import to_text
from vault.storage.git import Git
from vault.storage.names import ledger_path

MOST_COMMITS = 100
_UPDATED = re.compile(rb'(?m)^ "updated": ".*"')  # in a ledger; the page gives only whole seconds


def catch_up(git: Git, page: Ledger, saved: str, path_of_page: Callable[[str], str]) -> str:
    """Return the stale file with what has happened to the page since its version, as git remembers both.

    If git lacks either, nothing counts as deleted: the file gets all that the page says now.
    """
    wanted, current = read_version(saved), page.written_version
    latest, earlier = "", dict[str, str]()
    for commit in git.list_commits(page.path, MOST_COMMITS):
        text = to_text(git.show(commit, page.path) or b"")
        version = read_version(text)
        latest = latest or (text if version == current else "")
        if latest and version == wanted:
            earlier[commit] = text
    if earlier:
        return merge(_choose_base(git, page, earlier, saved), latest, saved)
    rendering = render_page(prepare_for_rendering(page), path_of_page)
    latest = frontmatter.join("".join(page.base.properties.values()), frontmatter.split(rendering)[1])
    return merge(Base(), latest, saved, forced=["version"])


def _choose_base(git: Git, page: Ledger, earlier: dict[str, str], saved: str) -> Base:
    """Return the text that the save most likely started from, out of the commits of its version, newest first.

    It is one that the save holds whole, or else the first of that version, so that no later edit counts as deleted.
    Two clones may each have a first.
    """
    seen = _list_contents(Base.of(saved))
    moments = (_UPDATED.findall(git.show(commit, ledger_path(page.id)) or b"") for commit in earlier)
    firsts = dict(zip(map(tuple, moments), earlier.values(), strict=True)).values()
    held = [text for text in earlier.values() if _list_contents(Base.of(text)) <= seen]
    return min(map(Base.of, [*firsts, *held]), key=lambda base: len(_list_contents(base) ^ seen))


def _list_contents(base: Base) -> set[str]:
    """Return the properties, and the fingerprint of each sentence or of a unit that has none."""
    return {*base.properties.values(), *(each for written in base.written.values() for each in written[1:] or written)}
