"""Publishing a run: its page, the captures that it cites, its note and plan, and its effects on other pages."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from domain.claim import Claim
from domain.errors import VaultError
from domain.page import Conflict, Draft, Scores
from domain.plan import Plan
from domain.privacy import is_marked_private
from domain.publication import Publication, Published
from domain.tags import normalize_tags
from domain.text import digest, squeeze
from vault.changes.change import Change
from vault.changes.commit import commit, place_page
from vault.changes.conflicts import claims_of, find_affected_pages, read_conflicts, record_choice, write_conflicts
from vault.changes.dossiers import claim_index_path, load_or_create_part, load_whole_dossier, update_contents
from vault.changes.reshaping import create_offshoot, redirect_merged_links, reshape_pages, summarize_reshaping
from vault.changes.sources import follow_moves, has_vanished
from vault.derived.tag_graph import find_known_spellings
from vault.obsidian import frontmatter
from vault.obsidian.markup import fenced
from vault.pages.captures import decode_plots, path_of, read_capture, render_capture
from vault.pages.disputes import find_disputed_quotes, identify_dispute, identify_quotes, is_same_dispute
from vault.pages.ledger import Ledger, map_claims
from vault.pages.patches import Patch, make_patch
from vault.pages.revising import revise_page
from vault.pages.sentences import identities
from vault.pages.settling import apply_choices, find_losing_sentences
from vault.pages.update import add_draft, drop_fallen_quotes, remove_repeats, select_unanswered
from vault.storage.disk import read_record
from vault.storage.names import note_path, plan_path


class Receipt(BaseModel):
    """A run's approved plan and what came of it. It is written with the page, so a run is never published twice."""

    run: str
    page: str | None
    outcome: Literal["created", "updated", "unchanged"]
    plan: Plan
    note_file: str = ""  # where its note was read from, if it was a file
    patch: Patch = []  # on the ledger of an updated page


def read_receipt(change: Change, run_id: str) -> Receipt | None:
    return read_record(change.root, plan_path(run_id), Receipt)


def publish(change: Change, publication: Publication, target: str | None) -> Receipt:
    """Write a run's pages, captures and conflicts in one commit, and return its receipt.

    `target` is the id of the page to update, or None for a new page.
    """
    target = target or _find_page_of_same_note(change, publication)
    old = (
        follow_moves(change.load(target), publication.documents) if target else _create_empty_page(change, publication)
    )
    drafts = [publication.draft.alone(), *publication.draft.pages]
    open_part = create_offshoot if publication.plan.offshoot else load_or_create_part
    parts = (open_part(change, old, each.title, publication.run_id) for each in drafts[1:])
    olds = [old, *(follow_moves(part, publication.documents) for part in parts)]
    homes = {claim.id: page.id for page, draft in zip(olds, drafts, strict=True) for claim in draft.claims()}
    conflicts, changed = _gather_conflicts(change, publication, defaultdict(lambda: old.id, homes))
    pages = reshape_pages(change, publication, olds, _revise_pages(change, olds, drafts, publication, conflicts))
    if publication.title and not pages[0].contents:  # a dossier's title is part of each page's name
        pages[0] = pages[0].model_copy(update={"title": publication.title})
    _apply_choices_elsewhere(change, [each.id for each in pages], conflicts, changed)
    receipt = Receipt(run=publication.run_id, page=target, outcome="unchanged", plan=publication.plan)
    receipt.note_file = publication.note_file
    for before, page, draft in reversed(list(zip(olds, pages, drafts, strict=True))):
        exists, change.said[page.id] = page.id in change.stored, identities(draft.claims())
        # The index comes last, and gets a version whenever one of its pages does, so that it knows the latest plan.
        leads_a_change = page.id == old.id and receipt.outcome != "unchanged"
        if leads_a_change or (page.content() != before.content() and (exists or page.claims())):
            page = _update_metadata(change, page, publication, draft)
            receipt.page, receipt.outcome = old.id, "updated" if target else "created"
            place_page(change, page)
        elif exists and page.claims() != change.stored[page.id].claims():  # its sources have only moved
            change.save(page)
        if exists and publication.next_review and _is_due(change, before):
            page = page.model_copy(update={"next_review": publication.next_review})
            change.save(page, forced=["next_review"])
        if publication.private and (exists or page.id in change.saved):
            _make_private(change, page)
    redirect_merged_links(change)
    if target and page.id in change.saved:
        receipt.patch = make_patch(change.stored[target].content(), page.content())
    if changed:
        write_conflicts(change, conflicts)
    if change.saved or changed:
        _write_captures(change, publication, changed)
        _write_note_and_receipt(change, publication.note, receipt)
        verb = {"created": "Create", "updated": "Update", "unchanged": "Research"}[receipt.outcome]
        summary = summarize_reshaping(change, publication, page) or f"{verb} {page.title}"
        commit(change, summary, run=publication.run_id, decisions=publication.decisions)
    return receipt


def _digest_note(publication: Publication) -> str:
    return digest(publication.type, squeeze(publication.note), length=12)


def _find_page_of_same_note(change: Change, publication: Publication) -> str | None:
    """Return the id of a reading list that another run of the same note has made since this one was planned, or None.

    A written page is not joined, since this run's writer has not seen it.
    """
    if not publication.joins_since:
        return None
    for page_id in change.catalogue.owners("note", _digest_note(publication)):
        if (entry := change.catalogue.entry(page_id)) and not entry.is_retired:
            page = change.load(page_id)
            if page.created >= publication.joins_since and not page.is_written:
                return page_id
    return None


def _is_due(change: Change, page: Ledger) -> bool:
    """Return whether the page's review date, which the user may have set, is today or earlier."""
    day = page.as_edited(change.text(page)).next_review
    return day is not None and day <= change.now.astimezone().date()


def _create_empty_page(change: Change, publication: Publication) -> Ledger:
    page_id, title = "p-" + digest(publication.run_id, length=10), publication.draft.title
    page = Ledger(id=page_id, path="", title=title, type=publication.type, created=change.now, updated=change.now)
    path = claim_index_path(change, title) if publication.draft.pages and not publication.plan.offshoot else ""
    return page.model_copy(update={"note": _digest_note(publication), "path": path})


def _gather_conflicts(
    change: Change, publication: Publication, homes: Mapping[str, str]
) -> tuple[dict[str, Conflict], list[Conflict]]:
    """Return all conflicts as they will be stored, and those that this run changes.

    `homes` maps each claim's id to the id of its page.
    """
    stored: dict[str, Conflict] = {}
    if publication.conflicts:
        stored = read_conflicts(change.root)  # choices cannot be recorded in a damaged file
    else:
        with change.skipping_damage():
            stored = read_conflicts(change.root)
    conflicts = dict(stored)
    for conflict in publication.conflicts:
        known = next((each for each in conflicts.values() if is_same_dispute(each, conflict)), None)
        if known is None or (known.status == "resolved" and known.choice is None):
            conflicts[known.id if known else conflict.id] = _prepare_conflict(conflict, homes, known)
        elif known.status != "resolved" and conflict.choice not in (None, "later"):
            conflicts[known.id] = _prepare_conflict(conflict, homes, known)
    for name, conflict in conflicts.items():
        if name in publication.private_conflicts or (publication.private and name not in stored):
            conflicts[name] = conflict = conflict.model_copy(update={"private": True})
        sides = filter(None, find_disputed_quotes(conflict))
        if any(has_vanished(change.root, claim, publication.documents) for claim in sides):
            conflicts[name] = conflict.model_copy(update={"status": "resolved", "choice": None})
    return conflicts, [conflict for name, conflict in conflicts.items() if conflict != stored.get(name)]


def _prepare_conflict(conflict: Conflict, homes: Mapping[str, str], known: Conflict | None) -> Conflict:
    conflict = record_choice(conflict, conflict.choice).model_copy(update={"id": (known or conflict).id}, deep=True)
    for side in (conflict.old, conflict.new):
        if side.claim:
            side.claim, side.page = _add_capture_paths(side.claim), side.page or homes[side.claim.id]
    return conflict


def _add_capture_paths(claim: Claim) -> Claim:
    evidence = [each.model_copy(update={"capture": path_of(each)}) for each in claim.evidence]
    return claim.model_copy(update={"evidence": evidence})


def _revise_pages(
    change: Change,
    olds: list[Ledger],
    drafts: list[Draft],
    publication: Publication,
    conflicts: dict[str, Conflict],
) -> list[Ledger]:
    """Return each page updated with its draft, the index first.

    A page that is new or a reading list leaves out the sentences that another page of the dossier has.
    """
    pairs = list(zip(olds, drafts, strict=True))
    merged = publication.plan.merged_page
    pages = {page.id: page for page in load_whole_dossier(change, olds[0])}
    bodies = {name: _list_body_claims(page) for name, page in pages.items() if name != merged}
    for old, draft in pairs:
        if publication.draft.is_written and draft.claims():  # what it says now is about to be replaced
            bodies[old.id] = _list_body_claims(draft) if old.is_written else []
    for old, draft in pairs:
        said = identities(claim for name, claims in bodies.items() if name != old.id for claim in claims)
        said -= identities(claim for block in draft.summary for claim in block.all_claims() if claim.wording)
        own = remove_repeats(draft, said) if said and not old.is_written else draft
        own = own if old is olds[0] else own.model_copy(update={"title": old.title})
        pages[old.id] = _revise_page(change, old, own, publication, conflicts)
        bodies[old.id] = _list_body_claims(pages[old.id])
    index, *parts = (pages[old.id] for old in olds)
    is_dossier = parts and not publication.plan.offshoot
    return [update_contents(change, index, parts, drafts[1:], publication.plan) if is_dossier else index, *parts]


def _list_body_claims(page: Draft) -> list[Claim]:
    """Return the page's claims without the writer's summary, which may repeat what other pages say."""
    body = [claim for section in page.sections for block in section.blocks for claim in block.all_claims()]
    return [*body, *(claim for claim in page.claims() if not claim.wording)]


def _revise_page(
    change: Change,
    old: Ledger,
    draft: Draft,
    publication: Publication,
    conflicts: dict[str, Conflict],
) -> Ledger:
    """Return the page with a writer's draft in place of its prose or, if it is a reading list, with more quotes."""
    disputed = set[str]().union(*map(identify_dispute, conflicts.values()))

    def prepare_claim(claim: Claim) -> Claim:
        """Add the capture paths, and drop the `contested` grade if a conflict already accounts for it."""
        is_marked = claim.confidence == "contested" and disputed & identify_quotes([claim])
        return _add_capture_paths(claim).model_copy(update={"confidence": "plausible"} if is_marked else {})

    draft = map_claims(draft, prepare_claim)
    barred = {*old.base.struck, *find_losing_sentences(old, draft, conflicts.values())}
    if publication.draft.is_written:
        page = revise_page(old, draft, publication.given.get(old.id, Draft(title=draft.title)), barred)
        page.assertions = list(dict.fromkeys(page.assertions + draft.assertions))
        return apply_choices(page, conflicts.values())
    if old.is_written:
        if draft.claims():
            change.warnings.append(f"{old.path} is a written page, which search alone never changes.")
        return apply_choices(old.model_copy(deep=True), conflicts.values())
    page = apply_choices(add_draft(drop_fallen_quotes(old), draft, barred), conflicts.values())
    asked = {question.id: question.text for question in publication.plan.questions}
    answered = {text for claim in draft.claims() for text in (claim.supports, asked.get(claim.question, ""))}
    remaining = select_unanswered(page.gaps, answered)
    page.gaps = [gap for gap in page.gaps if gap in remaining or gap in draft.gaps]
    if page.content() | {"superseded": []} == old.content() | {"superseded": []}:
        return old
    page.assertions = list(dict.fromkeys(page.assertions + draft.assertions))
    page.gaps = list(
        dict.fromkeys(page.gaps + select_unanswered(draft.gaps, {claim.supports for claim in old.claims()}))
    )
    return apply_choices(page, conflicts.values())


def _update_metadata(change: Change, page: Ledger, publication: Publication, own: Draft) -> Ledger:
    """Return the page with the run's tags, subjects, scores, notices and review date."""
    draft = publication.draft
    change.catalogue.refresh_notes(change.files)
    tags = page.tags + (draft.tags or publication.plan.tags)
    researcher = page.researcher if page.runs and not draft.is_written else draft.researcher
    earlier = change.stored[page.id].claims() if page.id in change.stored else []
    earlier += [claim for given in publication.given.values() for claim in given.claims()]
    needed_reader = draft.is_written and any(claim not in earlier for claim in page.claims())
    scores = publication.scores if publication.scores.measured() else page.scores
    described = {
        "tags": normalize_tags(tags, page.tags + find_known_spellings(change.catalogue, tags)),
        "subjects": list(dict.fromkeys(page.subjects + publication.plan.subjects)),
        "runs": [*page.runs, publication.run_id],
        "notices": draft.notices,
        "retirement": "",
        "researcher": researcher,
        "checked_by": list(dict.fromkeys(page.checked_by + draft.checked_by)),
        "read_by": draft.read_by if needed_reader else page.read_by,
        "further_reading": own.further_reading or page.further_reading,
        "scores": Scores() if researcher == "encoders" else scores,  # an earlier release scored reading lists
        "next_review": publication.next_review or page.next_review,
    }
    return page.model_copy(update=described)


def _make_private(change: Change, page: Ledger) -> None:
    """Give the page the property `private: true`, so that it stays private even if its note is deleted."""
    if is_marked_private(change.text(page) if page.id in change.stored else ""):
        return
    if page.id in change.stored:
        change.warnings.append(f"{page.path} is now private, as this run's note is.")
    page = change.saved.get(page.id, page)
    change.save(page.model_copy(update={"properties": page.properties | {"private": True}}), forced=["private"])


def _apply_choices_elsewhere(
    change: Change, own: list[str], conflicts: dict[str, Conflict], changed: list[Conflict]
) -> None:
    """Apply the changed conflicts to the pages that hold a side of one, except the run's `own` pages."""
    for page_id in find_affected_pages(change, changed):
        if page_id not in own:
            with change.skipping_damage():
                page = change.load(page_id)
                if (revised := apply_choices(page.model_copy(deep=True), conflicts.values())) != page:
                    change.save(revised)


def _write_captures(change: Change, publication: Publication, conflicts: list[Conflict]) -> None:
    """Store the newly cited sources. Raises `VaultError` if a quote is not in its source."""
    documents = {document.id: document for document in publication.documents}
    shown = [claim for page in change.saved.values() for claim in page.claims()]
    drafted = {each.source for claim in publication.draft.claims() for each in claim.evidence}
    before = {claim.id: claim for page in change.stored.values() for claim in page.claims()}
    claims = [c for c in shown if c != before.get(c.id) and any(each.source in drafted for each in c.evidence)]
    claims += [claim for each in conflicts if each.choice or each.status != "resolved" for claim in claims_of(each)]
    for evidence in (each for claim in claims for each in claim.evidence):
        path = path_of(evidence)
        if evidence.source not in documents:
            documents[evidence.source] = read_capture(change.root, evidence)
        elif change.transaction.read(path) is None:
            change.transaction.write(path, render_capture(documents[evidence.source]))
            for plot, image in decode_plots(documents[evidence.source]).items():
                change.transaction.add(plot, image)
        if not documents[evidence.source].holds(evidence.quote, evidence.passage):
            raise VaultError(f"A quote is not in passage {evidence.passage} of {evidence.origin}. Research again.")


def _write_note_and_receipt(change: Change, note: str, receipt: Receipt) -> None:
    properties = frontmatter.render({"sourcebook": "note", "run": receipt.run, "created": change.now})
    if change.transaction.read(path := note_path(receipt.run)) is None:
        change.transaction.write(path, properties + fenced(note) + "\n")
    change.transaction.write(plan_path(receipt.run), receipt.model_dump_json(indent=1) + "\n")


def report_publication(
    receipt: Receipt, draft: Draft, pages: list[Ledger], shown: list[Claim], warnings: list[str]
) -> Published:
    """Return the outcome of publishing, with its paths, its warnings and the draft's claims as the pages show them."""
    drafted, names = identities(draft.claims()), {claim.id for claim in draft.claims()}
    is_new = receipt.outcome == "created"
    claims = list({c.id: c for c in shown if is_new or c.id in names or drafted & identities([c])}.values())
    if not pages:
        warnings = [*warnings, "There is no page: it was deleted, or every finding was set aside in a conflict."]
    unseen = drafted - identities(shown)
    for page in pages:
        if withheld := len(unseen & {*page.base.struck, *identities(page.claims())}):
            warnings = [*warnings, f"{withheld} of the findings were reworded or deleted in {page.path}, and stay so."]
    paths = [page.path for page in pages]
    return Published(outcome=receipt.outcome, page=next(iter(paths), ""), pages=paths, claims=claims, warnings=warnings)
