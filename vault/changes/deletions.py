"""Remembering the sentences that the user deleted in one clone, after git has merged it with another."""

from vault.changes.change import Change
from vault.changes.records import read_from_commit
from vault.merging.shown import update_struck
from vault.pages.ledger import Ledger
from vault.pages.sentences import identities
from vault.storage.disk import to_text


def remember_deletions(change: Change) -> None:
    """Record the sentences that the user deleted on either side of the latest git merge, so that they stay out."""
    git = change.transaction.git
    sides, paths = git.find_latest_merge("meta/pages")
    for side, path in ((side, path) for path in paths for side in sides):
        with change.skipping_damage():
            then = read_from_commit(git, side, path, Ledger)
            if then and not then.merged and change.path_of(then.id) and (text := git.show(side, then.path)):
                page, is_stale = change.load(then.id), then.is_stale(to_text(text))
                struck = set() if is_stale else set(update_struck([], then.claims(), to_text(text)))
                # Once the merged page is rendered, its file says what is deleted: a sentence may have been put back.
                judged = set() if page.merged else identities(page.claims())
                if unseen := (struck & identities(then.claims())) - judged - {*page.base.struck}:
                    page.base.struck = sorted({*page.base.struck, *unseen})
                    change.save(page)
