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
    latest, earlier = "", dict[object, str]()
    for commit in git.list_commits(page.path, MOST_COMMITS):
        text = to_text(git.show(commit, page.path) or b"")
        version = read_version(text)
        latest = latest or (text if version == current else "")
        if latest and version == wanted:
            # Two clones may each have such a version. Of its commits, the first has no edit that the save may lack.
            moment = _UPDATED.search(git.show(commit, ledger_path(page.id)) or b"")
            earlier[moment and moment[0]] = text
    if not earlier:
        rendering = render_page(prepare_for_rendering(page), path_of_page)
        latest = frontmatter.join("".join(page.base.properties.values()), frontmatter.split(rendering)[1])
        return merge(Base(), latest, saved, forced=["version"])
    seen = _list_contents(Base.of(saved))
    return merge(min(map(Base.of, earlier.values()), key=lambda base: len(_list_contents(base) ^ seen)), latest, saved)


def _list_contents(base: Base) -> set[str]:
    return {*base.properties.values(), *(each for written in base.written.values() for each in written)}
