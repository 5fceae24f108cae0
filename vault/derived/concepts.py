"""A page for each tag that two or more pages share: a cited definition, key claims and links."""

import re

from domain.claim import Claim
from domain.page import Block, Draft, Section
from domain.tags import tag_key
from domain.text import digest
from vault.changes.change import Change
from vault.derived.tag_graph import list_tagged_pages
from vault.obsidian import frontmatter
from vault.pages.ledger import read_ledger
from vault.pages.render import render_body
from vault.storage.names import link

MAX_QUOTED_PAGES = 6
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
    claims = [_load_sourced_facts(change, page_id) for page_id in pages[:MAX_QUOTED_PAGES]]
    definition = next((claim for each in claims for claim in each if _is_definition(claim, tag)), None)
    leads = {each[0].id: each[0] for each in claims if each and not (definition and each[0].id == definition.id)}
    draft = Draft(
        title=tag,
        summary=[_make_block(definition, "definition")] if definition else [],
        sections=[Section(heading="Key claims", blocks=[_make_block(claim, "key") for claim in leads.values()])],
    )
    links = sorted(f"- {link(change.path_of(page_id))} ^{page_id}" for page_id in pages[:MAX_LINKED_PAGES])
    if len(pages) > MAX_LINKED_PAGES:
        links.append(f"- These are the latest of {len(pages)} pages; the index has them all. ^more")
    body = render_body(draft, closing="\n".join(["## Pages", *links]) if links else "")
    return frontmatter.render({"title": tag, "tags": [tag], "type": "concept"}) + body


def _load_sourced_facts(change: Change, page_id: str) -> list[Claim]:
    with change.skipping_damage():
        if ledger := change.saved.get(page_id) or read_ledger(change.root, page_id):
            text = change.transaction.read(change.path_of(page_id)) or ""
            return [claim for claim in ledger.contested().vouched(text) if claim.is_sourced_fact]
    return []


def _is_definition(claim: Claim, tag: str) -> bool:
    """Return whether the statement opens by saying what the tag's subject is."""
    found = re.match(
        r"(?i)(?:an? |the )?([^,(]+?)(?: ?\(.*?\))? (?:is an?|is the|are|refers to|means) ", claim.statement
    )
    return found is not None and tag_key(found.group(1)) == tag_key(tag.rpartition("/")[2])


def _make_block(claim: Claim, role: str) -> Block:
    return Block(id="b-" + digest(role, claim.id, length=8), claims=[claim])
