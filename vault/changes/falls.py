"""Setting and clearing the falls of evidence across pages."""

from collections.abc import Collection, Iterable

from domain.claim import FallCause
from vault.changes.change import Change
from vault.pages.falls import FindFall, set_falls


def update_falls(change: Change, page_ids: Iterable[str], causes: Collection[FallCause], find: FindFall) -> list[str]:
    """Apply `set_falls` to these pages, save those that change, and return their ids. A damaged page is a warning."""
    changed = []
    for page_id in dict.fromkeys(page_ids):
        with change.skipping_damage():
            page = change.load(page_id)
            if not page.missing and (marked := set_falls(page, causes, find)).claims() != page.claims():
                change.save(marked)
                changed.append(page_id)
    return changed
