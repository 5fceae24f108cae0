"""Which page each part of a dossier's draft goes to, and what its index then lists."""

from functools import partial

from domain.page import Draft
from domain.plan import Plan
from domain.text import digest
from vault.changes.change import Change
from vault.pages.ledger import Ledger, gather_dossier
from vault.pages.update import select_unanswered
from vault.storage.names import DOSSIERS, stem


def claim_index_path(change: Change, title: str) -> str:
    """Return a free path for a new dossier's index, in a folder of the same name."""
    name = stem(change.claim_path(DOSSIERS, title))
    return f"{DOSSIERS}/{name}/{name}.md"


def load_or_create_part(change: Change, index: Ledger, name: str, run_id: str) -> Ledger:
    """Return the dossier's current page of that name, or else a new, empty page beside the index."""
    if _is_current(change, page_id := index.contents.get(name, "")) and (page := change.load(page_id)).part == name:
        return page
    title = f"{index.title} - {name}"
    return Ledger(
        id="p-" + digest(run_id, name, length=10),
        path=change.claim_path(index.path.rpartition("/")[0], title),
        title=title,
        dossier=index.id,
        part=name,
        created=change.now,
        updated=change.now,
    )


def load_whole_dossier(change: Change, page: Ledger) -> list[Ledger]:
    """Return the current pages of the dossier that the page leads or belongs to, with the index first."""
    return gather_dossier(_load_current(change, page.dossier) or page, partial(_load_current, change))


def update_contents(change: Change, index: Ledger, pages: list[Ledger], drafts: list[Draft], plan: Plan) -> Ledger:
    """Return the index with these pages in its contents. A part without evidence adds its gaps instead of a page."""
    listed = {page.part: page.id if page.claims() or page.id in change.stored else "" for page in pages}
    unmet = [gap for draft in drafts if not listed[draft.title] for gap in draft.gaps]
    met = [question.text for question in plan.questions if listed.get(question.page)]
    gaps = select_unanswered(list(dict.fromkeys(index.gaps + unmet)), met)
    return index.model_copy(update={"contents": index.contents | listed, "gaps": gaps})


def redirect_contents(change: Change, merged: Ledger, page: Ledger) -> None:
    """Save the dossier's index so that the names of a page that is merged away stand for the page that took it in."""
    if index := _load_current(change, merged.dossier):
        contents = {name: page.id if listed == merged.id else listed for name, listed in index.contents.items()}
        change.save(index.model_copy(update={"contents": contents}))


def _load_current(change: Change, page_id: str) -> Ledger | None:
    with change.skipping_damage():
        return change.load(page_id) if _is_current(change, page_id) else None
    return None


def _is_current(change: Change, page_id: str) -> bool:
    """Return whether the page exists and is not retired, going by the properties that the user set."""
    entry = change.catalogue.entry(page_id)
    return entry is not None and not entry.is_retired
