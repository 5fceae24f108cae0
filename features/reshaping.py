"""Writing a topic page, and merging, splitting and renaming pages. All but renaming are runs, like any revision."""

from collections.abc import Sequence

from domain.actors import Actor
from domain.addresses import find_addresses
from domain.decoding import clean
from domain.errors import InputError
from domain.plan import Plan, Question, Reshape
from domain.run import Request
from domain.tags import normalize_tags
from domain.text import squeeze
from features.upkeep.updating import start_on_pages
from prompts.reshaping import NOTES
from service.runs.view import Run
from service.services import Services
from vault.pages.ledger import Ledger
from vault.storage.disk import list_files
from vault.storage.names import file_name, name_key, name_keys
from vault.topics import find_topic_page, list_members

_LONGEST_TITLE = 300


def start_topic(services: Services, tag: str, note: str = "", by: Actor = "user") -> Run:
    """Start a run that writes the tag's topic page from the pages under it, or revises the one that there is."""
    vault, typed = services.vault, tag.strip().removeprefix("#")
    tag = next(iter(normalize_tags([typed], vault.tags())), "")
    members = [vault.page(entry.id) for entry in list_members(vault, tag)]
    if len(members) < 2:
        raise InputError(
            f"A topic page needs two pages with the tag “{typed}” that are neither private nor retired, and there "
            f"{'is one' if members else 'are none'}. Tag some more, or choose another tag."
        )
    written = find_topic_page(vault, tag)
    name = tag.replace("-", " ").replace("_", " ").replace("/", ": ")
    plan = Plan(
        title=written.title if written else name[0].upper() + name[1:],
        tags=[tag],
        questions=[Question(id="q1", text=f"What do we know about {name}?")],
        reshape=Reshape(kind="topic", subject=tag),
    )
    return _start(services, Request(note=note, updates=written and written.path, proposal=plan), members, by)


def start_merge(services: Services, ref: str, into: str, note: str = "", by: Actor = "user") -> Run:
    """Start a run that merges a page into another, which keeps its name."""
    other, page = (_open_single_page(services, each, by) for each in (ref, into))
    if other.id == page.id:
        raise InputError(f"{page.title} cannot be merged into itself. Name two different pages.")
    if other.dossier != page.dossier:
        raise InputError("A page of a dossier is merged only with another page of the same dossier. Name two of them.")
    request = _build_request(page, Reshape(kind="merge", subject=other.id), note)
    request.private = services.runs.intake.require_shareable(other.path, by)
    return _start(services, request, [page, other], by)


def start_split(services: Services, ref: str, title: str, note: str = "", by: Actor = "user") -> Run:
    """Start a run that moves part of a written page to a new one with this title."""
    page, title = _open_single_page(services, ref, by), _read_title(title)
    if page.dossier:
        raise InputError(f"{page.title} is part of a dossier, and is not split. Use `sourcebook revise`.")
    if not page.is_written:
        raise InputError(f"{page.title} is a reading list. Have it written up first, with `sourcebook revise`.")
    if name_key(file_name(title)) in name_keys(list_files(services.vault.root)):
        raise InputError(f"The vault already has a file called {file_name(title)}. Choose another title.")
    return _start(services, _build_request(page, Reshape(kind="split", subject=title), note), [page], by)


def rename(services: Services, ref: str, title: str, by: Actor = "user") -> Ledger:
    """Give a page a new title and file name, and return it."""
    page = _open_page(services, ref, by)
    services.vault.rename(page, _read_title(title))
    return services.vault.page(page.id)


def _read_title(title: str) -> str:
    if not 0 < len(title := squeeze(clean(title))) <= _LONGEST_TITLE:
        raise InputError(f"Give a title of 1 to {_LONGEST_TITLE} characters.")
    return title


def _open_page(services: Services, ref: str, by: Actor) -> Ledger:
    page = services.vault.page(ref)
    services.runs.intake.require_shareable(page.path, by)
    if page.moved_to:
        raise InputError(f"{page.title} only points to another page now. Name that one.")
    return page


def _open_single_page(services: Services, ref: str, by: Actor) -> Ledger:
    page = _open_page(services, ref, by)
    if page.is_retired:
        raise InputError(f"{page.title} is marked as {page.conclusion}. Adopt it again first.")
    if page.contents or page.topic:
        kind = "a topic page" if page.topic else "a dossier's index"
        raise InputError(f"{page.title} is {kind}, which is neither merged nor split. Use `sourcebook revise`.")
    return page


def _build_request(page: Ledger, reshape: Reshape, note: str) -> Request:
    plan = Plan(title=page.title, tags=page.tags, questions=[Question(id="q1", text=page.title)], reshape=reshape)
    return Request(note=note, updates=page.path, proposal=plan)


def _start(services: Services, request: Request, pages: Sequence[Ledger], by: Actor) -> Run:
    """Start the run over the pages' own sources, unless it is under way.

    Their plans were approved before, so it waits for approval only if an assistant wants more of the web read.
    """
    assert request.proposal and request.proposal.reshape
    reads_more = by == "assistant" and bool(find_addresses(request.note))
    request.note = f"{NOTES[request.proposal.reshape.kind]} {request.note.strip()}".strip()
    if by == "assistant" or not services.settings.model:
        request.researcher = "agent"
    for row in services.store.list_under_way():
        earlier = Request.model_validate(row.request)
        if all(
            getattr(earlier, name) == getattr(request, name) for name in ("proposal", "updates", "note", "researcher")
        ):
            return services.runs.get(row.id)
    is_private = request.private or services.runs.intake.require_shareable(request.updates, by)
    if is_private and request.researcher == "agent":
        raise InputError("That takes a writer, and no assistant gets a private page. Name a model in SOURCEBOOK_MODEL.")
    request.new_page, request.auto_approve, request.started_by = not request.updates, not reads_more, by
    request.approved_by = "assistant" if by == "assistant" else request.approved_by
    return start_on_pages(services, request, pages)
