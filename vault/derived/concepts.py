"""For each tag that two or more pages share, a list of those pages and their summaries."""

from domain.tags import tag_key
from vault.changes.change import Change
from vault.derived.listings import describe_page
from vault.derived.tag_graph import list_tagged_pages
from vault.obsidian import frontmatter
from vault.pages.ledger import Entry

MAX_LINKED_PAGES = 100


def update_concept(change: Change, tag: str) -> None:
    key = f"concept:{tag_key(tag)}"
    pages = list_tagged_pages(change.catalogue, tag)
    if len(pages) < 2:
        record = change.find_file(key)
        if not record or record.missing:
            return
        if not record.base.has_user_text(change.text(record)):
            change.remove_file(record)
            return
    change.write_file(key, "wiki/concepts", f"{tag} (concept)", _render(change, tag, pages))


def _render(change: Change, tag: str, pages: list[str]) -> str:
    topics = change.catalogue.owners("topic", tag_key(tag))
    others = [page_id for page_id in pages if page_id not in topics]
    overview, listed = (_list_pages(change, each) for each in (topics, others[:MAX_LINKED_PAGES]))
    if len(others) > MAX_LINKED_PAGES:
        listed.append(f"- These are the latest of {len(others)} pages; the index has them all. ^more")
    sections = {"## Overview": overview, "## Pages": listed}
    body = "\n\n".join("\n".join([heading, *lines]) for heading, lines in sections.items() if lines)
    return frontmatter.render({"title": tag, "tags": [tag], "type": "concept"}) + body + "\n"


def _list_pages(change: Change, pages: list[str]) -> list[str]:
    entries: list[Entry] = list(filter(None, map(change.catalogue.entry, pages)))
    return sorted(f"- {describe_page(entry)} ^{entry.id}" for entry in entries)
