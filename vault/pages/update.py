"""Adding quotes to a reading list's ledger, and taking claims out of one. Pure functions of data."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from domain.claim import Claim, Evidence
from domain.page import Block, Conflict, Draft, Section
from domain.text import digest, squeeze, words
from vault.merging.parts import SELF_CONTAINED
from vault.pages.disputes import identify_dispute
from vault.pages.ledger import AnyDraft, Ledger, flat_map_claims, map_claims
from vault.pages.sentences import (
    cut_around,
    identify_grounds,
    identities,
    remove_sentences,
    sentences_in,
    split_claim,
)
from vault.pages.statements import is_set_off

MAX_SUMMARY_BLOCKS = 3
_RANKS = {"plausible": 1, "corroborated": 2, "verified": 3}


def with_block_ids(draft: AnyDraft, taken: Collection[str] = ()) -> AnyDraft:
    """Return the draft with a unique id on each block, and each quote that needs its own lines in its own block."""
    used, reserved = set(taken), {block.id for block in draft.blocks()}

    def assign_ids(blocks: list[Block]) -> Iterator[Block]:
        for block in (part for each in blocks for part in _split_block(each)):
            name = block.id or "b-" + digest(*(claim.id for claim in block.all_claims()), length=8)
            while name in used or (name in reserved and name != block.id):
                name = "b-" + digest(name, length=8)
            used.add(name)
            yield block.model_copy(update={"id": name})

    draft = map_claims(draft, lambda claim: claim if claim.evidence or claim.wording else None)
    draft.summary = list(assign_ids(draft.summary))
    draft.sections = [each.model_copy(update={"blocks": list(assign_ids(each.blocks))}) for each in draft.sections]
    return draft


def _split_block(block: Block) -> list[Block]:
    if not any(map(is_set_off, block.claims)):
        return [block]
    kind = "step" if block.kind == "step" else "item"
    names = [block.id, *[""] * len(block.claims)]
    pairs = zip(names, block.claims, strict=False)
    return [block.model_copy(update={"id": name, "kind": kind, "claims": [claim]}) for name, claim in pairs]


def remove_repeats(draft: AnyDraft, said: Collection[str] = (), repeated: Collection[str] | None = None) -> AnyDraft:
    """Return the draft without sentences that are in `said` or came earlier. Steps, code and cells may repeat.

    A draft may say the `repeated` sentences more than once. By default these are all that a writer has worded.
    """
    if repeated is None:
        repeated = identities(claim for claim in draft.claims() if claim.wording)
    seen = set(said)
    in_place = {
        claim.id
        for block in draft.blocks()
        for claim in block.all_claims()
        if claim.kind == "code" or block.kind == "table" or (block.kind == "step" and claim.wording) or _is_brief(claim)
    }

    def drop_seen(claim: Claim) -> list[Claim]:
        rest = [claim] if claim.id in in_place else remove_sentences(claim, seen)
        seen.update(identities(rest).difference(repeated))
        return rest

    return flat_map_claims(draft, drop_seen)


def _is_brief(claim: Claim) -> bool:
    """Return whether it is one of the writer's own sentences that mean something else in each place, such as "Yes."."""
    return claim.is_own and len(words(claim.statement)) < SELF_CONTAINED


def add_draft(page: Ledger, draft: Draft, barred: Collection[str] = ()) -> Ledger:
    """Return the page with the draft's new sentences and evidence, except for `barred` sentences in any wording."""
    known = {claim.id for claim in page.claims()}
    drafted = {claim.id: claim for claim in draft.claims()}
    page = map_claims(page, lambda claim: _merge_evidence(claim, drafted.get(claim.id)))
    fresh = map_claims(draft, lambda claim: None if claim.id in known or identify_grounds(claim) & {*barred} else claim)
    fresh = remove_repeats(
        flat_map_claims(fresh, lambda claim: remove_sentences(claim, barred)), identities(page.claims())
    )
    fresh = with_block_ids(fresh, taken=[block.id for block in page.blocks()])
    leads = {claim.supports for block in page.summary for claim in block.all_claims()}
    for block in fresh.summary:
        question = block.all_claims()[0].supports
        if not leads or (question in leads and len(page.summary) < MAX_SUMMARY_BLOCKS):
            page.summary.append(block)
        else:
            _find_section(page, Section(heading=question or draft.title)).blocks.append(block)
    for section in fresh.sections:
        _find_section(page, section).blocks += section.blocks
    return add_superseded(page, [])


def _merge_evidence(claim: Claim, again: Claim | None) -> Claim:
    if again is None:
        return claim
    added = [new for new in again.evidence if not any(_is_same_evidence(new, old) for old in claim.evidence)]
    rises = claim.confidence in _RANKS and _RANKS.get(again.confidence, 0) > _RANKS[claim.confidence]
    confidence = again.confidence if rises else claim.confidence
    return claim.model_copy(update={"evidence": claim.evidence + added, "confidence": confidence})


def _is_same_evidence(one: Evidence, other: Evidence) -> bool:
    """Return whether both cite the same passage, or the same words in a mirror or another version of the source."""
    if one.source == other.source and one.passage == other.passage:
        return True
    return squeeze(one.quote) == squeeze(other.quote) and (one.source == other.source or one.origin == other.origin)


def _find_section(page: Ledger, like: Section) -> Section:
    """Return the page's section of that name. A new one goes last."""
    heading, parent = _normalize_words(like.heading), _normalize_words(like.parent)
    for section in page.sections:
        if (_normalize_words(section.heading), _normalize_words(section.parent)) == (heading, parent):
            return section
    page.sections.append(Section(heading=like.heading, parent=like.parent))
    return page.sections[-1]


def _normalize_words(text: str) -> str:
    return f" {' '.join(words(text)) or text} "


def select_unanswered(gaps: Sequence[str], answered: Collection[str]) -> list[str]:
    """Return the gaps that name none of the answered questions."""
    questions = [_normalize_words(question) for question in answered if question]
    return [gap for gap in gaps if not any(_is_about(_normalize_words(gap), question) for question in questions)]


def _is_about(gap: str, question: str) -> bool:
    return gap == question or (len(question.split()) > 3 and question in gap)


def drop_fallen_quotes(page: Ledger) -> Ledger:
    """Return a reading list without the quotes that have left their sources, or whose documents are marked."""

    def drop(claim: Claim) -> Claim | None:
        kept = [each for each in claim.evidence if all(fall.cause == "conflict" for fall in each.falls)]
        if kept == claim.evidence:
            return claim
        return claim.model_copy(update={"evidence": kept, "confidence": "plausible"}) if kept else None

    revised = map_claims(page, drop)
    return add_superseded(revised, page.claims())


def retire_sentences(page: Ledger, successors: Mapping[str, Claim | None], spared: Collection[str] = ()) -> Ledger:
    """Cut sentences out of the quotes whose ids are not `spared`. A successor that the page lacks takes the place."""
    present = identities(page.claims()) - successors.keys()
    retired: list[Claim] = []

    def replace_sentences(claim: Claim) -> list[Claim]:
        claims = []
        for is_kept, stretch in split_claim(claim, lambda sentence: sentence.identity not in successors):
            if is_kept:
                claims.append(stretch)
                continue
            retired.append(stretch)
            for new in filter(None, (successors[sentence.identity] for sentence in sentences_in(stretch))):
                if not identities([new]) <= present:
                    present.update(identities([new]))
                    claims.append(new)
        return claims

    revised = flat_map_claims(page, lambda claim: [claim] if claim.id in spared else replace_sentences(claim))
    return with_block_ids(add_superseded(revised, retired)) if retired else revised


def add_superseded(page: Ledger, claims: list[Claim]) -> Ledger:
    shown = {claim.id for claim in page.claims()}
    retired = {claim.id: claim for claim in (*page.superseded, *claims)}
    return page.model_copy(update={"superseded": [claim for claim in retired.values() if claim.id not in shown]})


def prepare_for_rendering(page: Ledger, apart: Collection[str] = ()) -> Ledger:
    """Return the page without the sentences that the user deleted or reworded, and with quotes split around `apart`."""
    if not (struck := set(page.base.struck)) and not apart:
        return page
    page = flat_map_claims(page, lambda claim: remove_sentences(claim, struck))
    page = with_block_ids(flat_map_claims(page, lambda claim: cut_around(claim, apart)))
    page.disputes = [each for each in page.disputes if struck.isdisjoint(_identify_shown_sides(each))]
    return page


def _identify_shown_sides(conflict: Conflict) -> set[str]:
    """Return the identities of the disputed quotes, and of the writers' sentences that word them."""
    worded = (side.claim for side in (conflict.old, conflict.new) if side.claim and side.claim.wording)
    return identify_dispute(conflict) | identities(worded)
