"""Putting a writer's draft in place of a page's prose. Pure functions of data."""

from collections.abc import Collection

from domain.claim import Claim
from domain.page import Block, Draft
from domain.text import stems
from vault.merging.combine import merge_ledgers
from vault.pages.ledger import Ledger, flat_map_claims, map_claims
from vault.pages.sentences import identify_grounds, remove_sentences
from vault.pages.update import add_superseded, remove_repeats, with_block_ids

_ALIKE = 0.3  # of the smaller block's statements, passages and words, from which one block continues another


def revise_page(page: Ledger, draft: Draft, given: Draft, barred: Collection[str] = ()) -> Ledger:
    """Return the page with the draft in place of what its writer was `given`, except for `barred` sentences.

    What the page has gained or lost since then stays so. A reading list gives way altogether.
    """
    if page.claims() and not draft.claims():
        return page
    if not page.is_written:
        emptied: dict[str, object] = {
            "summary": [],
            "sections": [],
            "gaps": [],
            "assertions": [],
            "further_reading": [],
        }
        page, given = add_superseded(page.model_copy(update=emptied), page.claims()), Draft(title=draft.title)
    held = {claim.id: claim for claim in page.claims()}

    def admit(claim: Claim) -> list[Claim]:
        if claim.id in held and _describe_claim(claim) == _describe_claim(held[claim.id]):
            return remove_sentences(held[claim.id], barred)
        return [] if identify_grounds(claim) & {*barred} else remove_sentences(claim, barred)

    draft = _inherit_block_ids(flat_map_claims(draft, admit), given if given.claims() else page)
    draft = remove_repeats(draft)
    draft = with_block_ids(draft, taken={*page.base.block_ids(), *_list_ids(page)} - {*_list_ids(draft)})
    revised = _replace_prose(page, draft)
    if _describe_layout(given) != _describe_layout(page):
        revised = merge_ledgers(_replace_prose(page, map_claims(given, lambda c: held.get(c.id, c))), revised, page)
    revised.title = draft.title if draft.title != given.title else page.title
    return add_superseded(revised, [claim for claim in held.values() if claim.citations])


def _replace_prose(page: Ledger, draft: Draft) -> Ledger:
    return page.model_copy(update={"summary": draft.summary, "sections": draft.sections, "gaps": draft.gaps})


def _list_ids(draft: Draft) -> list[str]:
    return [block.id for block in draft.blocks() if block.id]


def _describe_claim(claim: Claim) -> object:
    """Return what a writer decides of a claim: its words, markup and quotes, and not its grade or marks."""
    quotes = [(each.source, each.passage, each.quote) for each in claim.evidence]
    return claim.kind, claim.wording, claim.spans, claim.literals, claim.language, claim.calculations, quotes


def _describe_layout(draft: Draft) -> object:
    return [(block.id, list(map(_describe_claim, block.all_claims()))) for block in draft.blocks()], draft.gaps


def _inherit_block_ids(draft: Draft, old: Draft) -> Draft:
    """Return the draft with each block named after the old one that it continues, so that remarks and links hold."""
    draft = draft.model_copy(deep=True)
    news, olds = ([(block, _list_traits(block)) for block in each.blocks()] for each in (draft, old))
    pairs = [
        (len(ours & theirs) / len(ours | theirs), new, earlier)
        for new, ours in news
        for earlier, theirs in olds
        if (new.kind == "table") == (earlier.kind == "table")
        and len(ours & theirs) >= _ALIKE * min(len(ours), len(theirs))
    ]
    taken = set(_list_ids(draft))
    for _, new, earlier in sorted(pairs, key=lambda pair: -pair[0]):
        if not new.id and earlier.id not in taken:
            new.id, new.label = earlier.id, earlier.label
            taken.add(earlier.id)
    return draft


def find_successor(block: Block, candidates: list[Block]) -> Block | None:
    """Return the candidate that best continues the block, if any does."""
    ours = _list_traits(block)
    traits = [(each, _list_traits(each)) for each in candidates]
    alike = [(each, theirs) for each, theirs in traits if len(ours & theirs) >= _ALIKE * min(len(ours), len(theirs))]
    return max(alike, key=lambda pair: len(ours & pair[1]) / len(ours | pair[1]), default=(None,))[0]


def _list_traits(block: Block) -> set[str]:
    claims = block.all_claims()
    passages = {f"{each.source}-{each.passage}" for claim in claims for each in claim.citations}
    return {*(claim.id for claim in claims), *passages, *stems(" ".join(claim.text for claim in claims))}
