"""What publishing does besides writing prose, when a run merges two pages, splits one or writes a topic page."""

from domain.publication import Publication
from domain.tags import normalize_tags
from domain.text import digest
from vault.changes.carrying import carry_user_text
from vault.changes.change import Change
from vault.changes.dossiers import redirect_contents
from vault.changes.renaming import redirect_links
from vault.pages.ledger import MERGED, Ledger
from vault.pages.sentences import identities
from vault.pages.update import add_draft

_INHERITED = ("private", "publish")  # properties; `private: false` is said of one page only


def name_offshoot(run_id: str) -> str:
    """Return the id of the page that a run splits off."""
    return "p-" + digest(run_id, "split", length=10)


def create_offshoot(change: Change, origin: Ledger, title: str, run_id: str) -> Ledger:
    """Return an empty page beside the one that is split, which descends from the same runs."""
    page = Ledger(
        id=name_offshoot(run_id),
        path=change.claim_path(origin.path.rpartition("/")[0], title),
        title=title,
        type=origin.type,
        read_by=origin.read_by,
        scores=origin.scores,
        created=change.now,
        updated=change.now,
    )
    page.base.struck = origin.base.struck
    return _inherit(change, page, origin)


def reshape_pages(change: Change, publication: Publication, olds: list[Ledger], pages: list[Ledger]) -> list[Ledger]:
    """Return the run's revised pages, with what they take over from others. A page that is merged away is saved."""
    reshape, page = publication.plan.reshape, pages[0]
    if not reshape or not publication.draft.is_written:
        return pages
    if reshape.kind == "topic":
        return [page.model_copy(update={"topic": reshape.subject, "drawn_from": publication.drawn_from})]
    if reshape.kind == "merge":
        return [_absorb(change, olds[0], page, change.load(reshape.subject), publication)]
    if page.id in change.stored and pages[-1] is not page and pages[-1].claims():
        carry_user_text(change, olds[0], page, pages[-1])
    return pages


def _absorb(change: Change, old: Ledger, page: Ledger, other: Ledger, publication: Publication) -> Ledger:
    """Return the page with what the other has besides the prose that the writer got, and make that a signpost."""
    if other.missing or other.moved_to or page.id not in change.stored:
        change.warnings.append(f"One of the two pages has gone meanwhile, so {other.title} was left as it is.")
        return page
    seen = identities(publication.given[other.id].claims())
    page = _inherit(change, add_draft(page, other, barred={*seen, *other.base.struck}), other)
    page.assertions = list(dict.fromkeys(page.assertions + other.assertions))
    page.base.struck = sorted({*page.base.struck} | ({*other.base.struck} - identities(old.claims())))
    kept = other.model_dump(include={"id", "title", "tags", "created", "runs", "properties"}) | other.bookkeeping()
    signpost = Ledger.model_validate(kept | {"type": MERGED, "moved_to": page.id, "related": []})
    carry_user_text(change, other, signpost, page)
    change.save(signpost, forced=["type"])
    redirect_contents(change, other, page)
    for related in change.catalogue.owners("related", other.id):
        with change.skipping_damage():
            if related != page.id:
                change.save(change.load(related))
    return page


def _inherit(change: Change, page: Ledger, other: Ledger) -> Ledger:
    """Return the page with the other's tags, runs and marks of privacy. The runs bring their notes and sources."""
    other = other.as_edited(change.text(other))
    marks = {name: other.properties[name] for name in _INHERITED if name in other.properties}
    marks = {name: value for name, value in marks.items() if bool(value) == (name == "private")}
    inherited = {
        "tags": normalize_tags(page.tags + other.tags, page.tags),
        "subjects": list(dict.fromkeys(page.subjects + other.subjects)),
        "runs": list(dict.fromkeys(other.runs + page.runs)),
        "properties": page.properties | marks,
    }
    change.forced[page.id] = {*marks, *change.forced.get(page.id, ())}
    return page.model_copy(update=inherited)


def summarize_reshaping(change: Change, publication: Publication, page: Ledger) -> str:
    """Return the commit's summary for a merge or a split, or nothing for any other run."""
    if merged := [each.title for each in change.saved.values() if each.type == MERGED and each.id in publication.given]:
        return f"Merge {merged[0]} into {page.title}"
    is_split = name_offshoot(publication.run_id) in change.saved
    return f"Split {publication.plan.offshoot} from {page.title}" if is_split else ""


def redirect_merged_links(change: Change) -> None:
    """Point our links away from each page that this change has merged into another."""
    for page in [each for each in change.saved.values() if each.type == MERGED]:
        redirect_links(change, page.path, change.path_of(page.moved_to))
