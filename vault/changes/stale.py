"""Stale saves: an editor or a sync tool has written an older version of a page over the current one."""

from collections.abc import Callable

from vault.merging.base import Base
from vault.merging.merge import merge
from vault.obsidian import frontmatter
from vault.pages.ledger import Ledger, read_version
from vault.pages.render import render_page
from vault.pages.update import prepare_for_rendering
from vault.storage.disk import to_text
from vault.storage.git import Git

MOST_COMMITS = 100


def catch_up(git: Git, page: Ledger, saved: str, path_of_page: Callable[[str], str]) -> str:
    """Return the stale file with what has happened to the page since its version, as git remembers both.

    If git lacks either, nothing counts as deleted: the file gets all that the page says now.
    """
    wanted, current = read_version(saved), page.written_version
    latest, earlier = "", list[str]()
    for commit in git.list_commits(page.path, MOST_COMMITS):
        text = to_text(git.show(commit, page.path) or b"")
        version = read_version(text)
        latest = latest or (text if version == current else "")
        if latest and version == wanted:
            earlier.append(text)
    if not earlier:
        rendering = render_page(prepare_for_rendering(page), path_of_page)
        latest = frontmatter.join("".join(page.base.properties.values()), frontmatter.split(rendering)[1])
        return merge(Base(), latest, saved, forced=["version"])
    # Two clones may have a version each. Of its commits, the first has none of the edits that the save may lack.
    time = _read_time(saved)
    return merge(Base.of(max(reversed(earlier), key=lambda text: _read_time(text) == time)), latest, saved)


def _read_time(markdown: str) -> object:
    return frontmatter.parse_value(frontmatter.entries(frontmatter.split(markdown)[0]).get("updated", ""))
