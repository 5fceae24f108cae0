"""Giving a page another file name. Our own links follow it, and a signpost answers to those in the user's notes."""

from domain.claim import Claim
from domain.errors import InputError
from domain.text import digest
from vault.changes.change import Change
from vault.changes.revisions import Renaming
from vault.pages.ledger import RENAMED, Ledger, map_claims
from vault.storage.names import file_name, name_key, name_keys, stem


def rename_page(change: Change, page_id: str, title: str) -> None:
    """Save the page with this title, and under a file name to match."""
    change.save(change.load(page_id).model_copy(update={"title": title}), forced=["title"])
    move_page(change, page_id, file_name(title))


def move_page(change: Change, page_id: str, name: str) -> None:
    """Give the page this file name, and leave a signpost under its present one.

    If one of its signposts has that name, the two change places. Raises `InputError` if another file has it.
    """
    page = change.load(page_id)
    if page.missing or name_key(page.path) == name_key(name):  # links ignore case, and so do some disks
        return
    old, text, signpost = page.path, change.text(page), _find_signpost(change, page_id, name)
    if not signpost:
        if name_key(name) in name_keys(change.files):
            raise InputError(f"The vault already has a file called {name}. Choose another title, or merge the two.")
        signpost_id = "p-" + digest(change.transaction.steps.id, old, length=10)
        path = f"{old.rpartition('/')[0]}/{name}.md".lstrip("/")
        signpost = Ledger(id=signpost_id, path=path, title=name, created=change.now, updated=change.now)
    change.transaction.write(old, change.text(signpost))
    change.transaction.write(signpost.path, text)
    change.save(page.model_copy(update={"path": signpost.path}))
    change.save(signpost.model_copy(update={"path": old, "title": stem(old), "type": RENAMED, "moved_to": page_id}))
    change.renaming = Renaming(page=page_id, signpost=signpost.id, old=stem(old))
    redirect_links(change, old, signpost.path)
    for other in change.catalogue.owners("related", page_id):
        with change.skipping_damage():
            change.save(change.load(other))


def _find_signpost(change: Change, page_id: str, name: str) -> Ledger | None:
    for owner in change.catalogue.owners("name", name_key(name)):
        if (entry := change.catalogue.entry(owner)) and (entry.type, entry.moved_to) == (RENAMED, page_id):
            return change.load(owner)
    return None


def redirect_links(change: Change, old: str, new: str) -> None:
    """Point the links in our pages' prose from one path to another. Their words stay, and so do the user's links."""

    def redirect(claim: Claim) -> Claim:
        spans = [
            span.model_copy(update={"target": stem(new)})
            if span.kind == "page" and name_key(span.target) == name_key(old)
            else span
            for span in claim.spans
        ]
        return claim.model_copy(update={"spans": spans})

    for page_id in dict.fromkeys([*change.catalogue.owners("link", name_key(old)), *change.saved]):
        with change.skipping_damage():
            if change.path_of(page_id) and (page := map_claims(change.load(page_id), redirect)) != change.load(page_id):
                change.save(page)
