"""Committing a change: the saved pages, and the links, concept pages, index, log and history that follow them."""

from collections.abc import Sequence

from domain.actors import Decision
from domain.tags import tag_key
from domain.text import squeeze
from vault.changes.change import Change
from vault.changes.conflicts import read_conflicts
from vault.changes.revisions import Record, Revision, RevisionKind, record_path
from vault.derived.concepts import update_concept
from vault.derived.listings import append_log, describe_page, update_index
from vault.derived.tag_file import record_tags
from vault.derived.tag_graph import MAX_RELATED, find_related_pages
from vault.pages.ledger import FORMAT, FORMAT_PATH, Format, Ledger, find_needed_format
from vault.pages.settling import apply_choices
from vault.storage.disk import signature
from vault.storage.names import ORPHANS, SYNTHESES, TOPICS


def commit(
    change: Change,
    summary: str,
    run: str | None = None,
    undoes: Sequence[str] = (),
    decisions: Sequence[Decision] = (),
    kind: RevisionKind = "other",
    subject: str | None = None,
) -> Revision:
    transaction, catalogue = change.transaction, change.catalogue
    revision = Revision(
        id=transaction.steps.id, time=change.now, summary=squeeze(summary), kind=kind, subject=subject, run=run
    )
    revision.proposal, revision.decisions = change.proposal, list(decisions)
    revision.undoes, revision.also_undoes = next(iter(undoes), None), list(undoes[1:])
    with catalogue.writing():  # the cache is updated before the disk, and is rolled back on failure
        joined = _follow_merges(change)
        _follow_moves(change)
        revision.pages = [version for page in list(change.saved.values()) if (version := change.write_page(page))]
        if transaction.is_empty and not undoes:
            return revision
        _update_derived(change, revised={*joined, *(page.id for page in revision.pages)})
        revision.warnings = change.kept
        record = Record(**dict(revision), changes=change.changes, conflicts=change.conflicts, diff=change.diff)
        record.file, record.moves, record.renaming = change.file, change.moves, change.renaming
        transaction.write(record_path(revision.id), record.model_dump_json(exclude_defaults=True) + "\n")
        append_log(transaction, revision)
        needed = FORMAT if change.conflicts else find_needed_format(change.root, change.saved.values())
        transaction.write(FORMAT_PATH, Format(format=needed).model_dump_json() + "\n")
        transaction.commit(revision.summary)
        catalogue.reread(change.saved, stamp=signature(change.root / "meta/pages"))
    return revision


def place_page(change: Change, page: Ledger) -> None:
    """Save a page, with the folder and the related pages that its tags call for, and link those pages back to it."""
    if not page.path:
        page.path = change.claim_path(TOPICS if page.topic else SYNTHESES if page.tags else ORPHANS, page.title)
    tags = page.as_edited(change.text(page)).tags
    target = page.path.replace(ORPHANS, SYNTHESES, 1)
    if tags and page.id in change.stored and page.path.startswith(ORPHANS) and not (change.root / target).exists():
        change.transaction.move(page.path, target)
        page.path = target
    page.related = find_related_pages(change.catalogue, page.id, tags)
    change.save(page)
    for other_id in page.related:
        with change.skipping_damage():
            other = change.load(other_id)
            if page.id not in other.related and len(other.related) < MAX_RELATED:
                other.related.append(page.id)
                change.save(other)


def _follow_merges(change: Change) -> list[str]:
    """Render the pages that git has merged or a stale save has set back, with all answers to conflicts."""
    joined = change.catalogue.owners("state", "merged")
    for page_id in joined:
        with change.skipping_damage():
            answers = read_conflicts(change.root) | {name: each.after for name, each in change.conflicts.items()}
            change.save(apply_choices(change.load(page_id), filter(None, answers.values())))
    return joined


def _follow_moves(change: Change) -> None:
    """Record the pages that were renamed, moved, deleted or restored, and mend the links to them."""
    moved = change.catalogue.column("SELECT id FROM pages WHERE path != recorded")
    moved += [page.id for page in change.saved.values() if page.missing]
    # Another clone may have linked to a page that this one removed.
    moved += change.catalogue.column(
        "SELECT id FROM keys JOIN pages ON kind = 'related' AND value = id WHERE path = ''"
    )
    for page_id in dict.fromkeys(moved):
        for affected in (page_id, *change.catalogue.owners("related", page_id)):
            with change.skipping_damage():
                change.save(change.load(affected))


def rebuild_derived(change: Change) -> None:
    """Rebuild the index's lines, the concept pages and the tag graph, which a merge of two clones can leave stale."""
    change.catalogue.refresh()
    if entries := change.catalogue.entries():
        update_index(change.transaction, change.catalogue, {entry.id: entry for entry in entries})
    _update_tags(change, change.catalogue.column("SELECT min(spelling) FROM keys WHERE kind = 'tag' GROUP BY value"))


def _update_derived(change: Change, revised: set[str]) -> None:
    tags: list[str] = []
    for page_id, old in change.listed.items():
        new = change.catalogue.entry(page_id)
        if page_id in revised or not (old and new) or (describe_page(old), old.tags) != (describe_page(new), new.tags):
            tags += [tag for entry in (new, old) if entry for tag in entry.tags]
    _update_tags(change, tags)
    update_index(change.transaction, change.catalogue, change.listed)


def _update_tags(change: Change, tags: list[str]) -> None:
    for tag in {tag_key(tag): tag for tag in reversed(tags)}.values():
        with change.skipping_damage():
            update_concept(change, tag)
    record_tags(change.transaction, change.catalogue, tags)
