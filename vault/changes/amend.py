"""Changing a page on the user's own command, as when they conclude, review or archive it."""

from collections.abc import Callable

from domain.errors import InputError, NotFoundError, VaultError
from domain.tags import normalize_tags
from vault.changes.change import Change
from vault.pages.ledger import Ledger
from vault.pages.update import with_block_ids
from vault.storage.names import is_inside, stem

_SHOWN = ("title", "type", "tags", "next_review")


def amend(change: Change, page_id: str, edit: Callable[[Ledger], object], folder: str | None) -> None:
    """Apply `edit` to a page's ledger and save it, moving the page to `folder` if one is given.

    `edit` sees the properties that the user set. Those that it changes override the user's; the rest stay theirs.
    """
    ours = change.load(page_id)
    if ours.missing:
        raise NotFoundError(f"The page {ours.title} was deleted. Restore its file first.")
    seen = ours.as_edited(change.text(ours))
    edit(page := seen.model_copy(deep=True))
    page.tags = normalize_tags(page.tags, known=seen.tags)
    forced = [name for name in _SHOWN if getattr(page, name) != getattr(seen, name)]
    set_now = {key: value for key, value in page.properties.items() if value != seen.properties.get(key)}
    kept = {key: value for key, value in ours.properties.items() if key in page.properties}
    untouched = {name: getattr(ours, name) for name in _SHOWN if name not in forced}
    page = with_block_ids(page.model_copy(update={**untouched, "properties": kept | set_now}))
    if folder is not None:
        _move(change, page, f"{folder.rstrip('/')}/{stem(page.path)}.md")
    change.save(page, forced=[*forced, *set_now])


def _move(change: Change, page: Ledger, target: str) -> None:
    if not is_inside(target):
        raise InputError(f"{target} is not a path inside the vault.")
    if target == page.path:
        return
    if (change.root / target).exists():
        raise VaultError(f"{target} already exists. Rename it or the page, then try again.")
    change.transaction.move(page.path, target)
    page.path = target
