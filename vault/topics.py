"""Which pages a topic page draws on."""

from itertools import islice

from domain.tags import tag_key
from vault.pages.ledger import Entry
from vault.privacy import is_private
from vault.store import Vault

MOST_PAGES = 30  # that one topic page draws on: the latest


def list_members(vault: Vault, tag: str) -> list[Entry]:
    """Return the pages in use under the tag, the latest first, without topic pages and private ones."""
    with vault.reading() as catalogue:
        catalogue.refresh()
        entries = [catalogue.entry(page_id) for page_id in vault.tagged(tag)]
    usable = (entry for entry in entries if entry and not (entry.is_retired or entry.topic))
    return list(islice((entry for entry in usable if not is_private(vault, entry.id)), MOST_PAGES))


def find_topic_page(vault: Vault, tag: str) -> Entry | None:
    with vault.reading() as catalogue:
        catalogue.refresh()
        entries = map(catalogue.entry, catalogue.owners("topic", tag_key(tag)))
        return next((entry for entry in entries if entry and not entry.is_retired), None)
