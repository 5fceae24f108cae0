"""What in the vault is private. Every way out asks here: providers, assistants, the site, chat and notifications."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path

from domain.addresses import hide_credentials
from domain.claim import Evidence
from domain.errors import InputError, NotFoundError, VaultError
from domain.obsidian import remove_comments
from domain.page import Conflict
from domain.privacy import is_marked_not_private, is_marked_private
from domain.tags import tag_key
from vault.browse import find, read_inside
from vault.merging.units import join_units, split_units
from vault.note_files import (
    find_obsidian_vault,
    is_commented_out,
    is_note_path,
    is_private_note,
    list_private_notes,
    read_marks,
)
from vault.note_words import NoteWords
from vault.obsidian import frontmatter
from vault.obsidian.notes import LinkResolver, linked_names
from vault.pages.ledger import Ledger
from vault.pages.prose import find_decided_conflict
from vault.storage.disk import PAGE_ID, mark_in, read_text, signature
from vault.storage.names import name_key, note_path
from vault.store import Vault

_FENCED = re.compile(r"(?ms)^(`{3,})\n(.*?)\n\1$")
_LISTED_PAGE = re.compile(rf"(?m) \^({PAGE_ID.pattern})$")
_MOST_TAGS = 200


def why_private(vault: Vault, page: Ledger) -> str | None:
    """Return why the page is private, or None. It is private by its own mark, or by what it was made from."""
    return _find_reason(vault, page, frozenset())


def is_private(vault: Vault, ref: str) -> bool:
    """Return whether a page, a note or another file in the vault is private. One that cannot be read counts as such."""
    try:
        return _is_private_file(vault, *find(vault, ref))
    except (InputError, NotFoundError, VaultError):
        return True


def is_private_conflict(vault: Vault, conflict: Conflict) -> bool:
    """Return whether a side of the conflict is on a private page, or on one that is gone and may have been."""
    return any(is_private(vault, side.page) for side in (conflict.old, conflict.new) if side.page)


def why_quotes_are_private(vault: Vault, evidence: Iterable[Evidence], sources: list[str]) -> str | None:
    """Return how the user has made one of these quotes private since it was taken, or None."""
    for origin, quotes in _gather_quotes(vault, list(evidence)).items():
        if is_private_note(origin, " ".join(each.quote for each in quotes), [*sources, str(vault.root)]):
            return "it quotes a private note"
        if any(_quotes_comment(origin, each) for each in quotes):
            return "it quotes words that have since been put in a comment"
    return None


def is_withdrawn(origin: str, text: str) -> bool:
    """Return whether the file has been marked private since this text was read from it, or has it in a comment."""
    return read_marks(origin).private or is_commented_out(origin, text)


def read_shareable(vault: Vault, ref: str) -> tuple[str, str, Ledger | None]:
    """Return a file's path, text and ledger, without comments, credentials and links to private pages.

    Raises `InputError` if the file itself is private.
    """
    path, text, page = find(vault, ref)
    if _is_private_file(vault, path, text, page):
        raise InputError(f"“{ref}” is private, so only the user can open it.")
    mark = mark_in(text)
    if mark == "note":
        text = _FENCED.sub(lambda found: f"{found[1]}\n{remove_comments(found[2], strictly=True)}\n{found[1]}", text)
    if mark and mark != "capture":
        vault.catalogue()  # notices pages that were renamed
        text = _remove_private_lines(vault, text, page)
    return path, hide_credentials(text if mark == "capture" else remove_comments(text, strictly=True)), page


def _remove_private_lines(vault: Vault, text: str, page: Ledger | None) -> str:
    """Return the text without the lines that name a private page, or the source of its side in a settled conflict."""
    decided = {decision.id for decision in page.decisions} if page else set()
    conflicts = [each for each in vault.conflicts() if each.id in decided] if decided else []
    closed = [each.id for each in conflicts if is_private_conflict(vault, each)]
    yaml, body = frontmatter.split(text)
    if closed:
        body = join_units([unit for unit in split_units(body) if find_decided_conflict(unit) not in closed])
    if page and any(is_private(vault, other) for other in page.related):  # by id, as a deleted page has no name
        yaml = yaml.replace(frontmatter.entries(yaml).get("related", ""), "")
    lines = frontmatter.join(yaml, body).split("\n")
    return "\n".join(line for line in lines if not links_to_private_page(vault, line))


def links_to_private_page(vault: Vault, markdown: str) -> bool:
    """Return whether the Markdown links to a private page, whose title the link would reveal."""
    listed = _LISTED_PAGE.findall(markdown) if linked_names(markdown) else []
    return any(is_private(vault, page_id) for page_id in find_linked_pages(vault, markdown).union(listed))


def find_linked_pages(vault: Vault, markdown: str) -> set[str]:
    """Return the ids of the pages that the Markdown links to."""
    if not (names := linked_names(markdown)):
        return set()
    with vault.reading() as catalogue:
        catalogue.refresh_places()
        return {page_id for name in names for page_id in catalogue.owners("name", name)}


def is_personal(vault: Vault, sources: list[str], evidence: Evidence) -> bool:
    """Return whether a quote is not for strangers: it is from the user's own notes, or names a private one."""
    path, marks = Path(evidence.origin), read_marks(evidence.origin)
    if evidence.kind == "Note" or marks.unpublished or path.is_relative_to(vault.root):
        return True
    if _quotes_comment(evidence.origin, evidence) or (path.is_absolute() and find_obsidian_vault(path)):
        return True
    if is_note_path(evidence.origin) and not signature(path):  # it left its folder, so its marks cannot be read
        return any(str(folder) in sources and signature(folder) for folder in path.parents)
    named = {name for name in marks.links if name in evidence.quote.casefold()}
    return bool(named) and any(name_key(note.as_posix()) in named for note in list_private_notes(path, sources))


def read_note_words(vault: Vault, page: Ledger) -> NoteWords:
    notes = [read_run_note(vault, run) for each in (page, *list_drawn_pages(vault, page)) for run in each.runs]
    return NoteWords(vault, page, notes, partial(is_personal, vault, list_sources(vault, page)))


def list_drawn_pages(vault: Vault, page: Ledger) -> Iterator[Ledger]:
    """Yield the pages that a topic page was written from, as far as they still exist."""
    for page_id in page.drawn_from:
        with suppress(NotFoundError):
            yield vault.page(page_id)


def list_sources(vault: Vault, page: Ledger) -> list[str]:
    """Return the sources that the page's runs were given."""
    return [source for receipt in filter(None, map(vault.receipt, page.runs)) for source in receipt.plan.sources]


def list_shareable_tags(vault: Vault) -> list[str]:
    """Return the most used tags, without those that only private files have, or that a page has only from its note."""
    tags, is_shared = vault.tags(), cache(lambda ref: not is_private(vault, ref))
    own_words = cache(lambda page_id: read_note_words(vault, vault.page(page_id)))
    with vault.reading() as catalogue:

        def is_shareable(tag: str) -> bool:
            notes, pages = (catalogue.owners(kind, tag_key(tag)) for kind in ("note-tag", "tag"))
            return any(map(is_shared, notes)) or any(is_shared(ref) and not own_words(ref).are_in(tag) for ref in pages)

        return list(islice(filter(is_shareable, tags), _MOST_TAGS))


def read_run_note(vault: Vault, run_id: str) -> str:
    """Return the note of a run that wrote to the vault, or nothing if the user has deleted it."""
    kept = _FENCED.search(frontmatter.split(read_text(vault.root / note_path(run_id)) or "")[1])
    return kept[2] if kept else ""


def _find_reason(vault: Vault, page: Ledger, visited: frozenset[str]) -> str | None:
    text = read_inside(vault, page.path) or ""
    if is_marked_private(text):
        return "it is marked private"
    if is_marked_not_private(text):
        return None
    reason = next(_find_inherited_reasons(vault, page, visited | {page.id}), None)
    return reason and f"{reason}. If it is not private, give it the property `private: false`"


def _find_inherited_reasons(vault: Vault, page: Ledger, visited: frozenset[str]) -> Iterator[str]:
    if any(is_marked_private(read_run_note(vault, run)) for run in page.runs):
        yield "it was made from a private note"
    sources = list_sources(vault, page)
    for receipt in filter(None, map(vault.receipt, page.runs)):
        if is_private_note(receipt.note_file, read_run_note(vault, receipt.run), sources):
            yield "its note has since been marked private"
    sides = [side.claim for each in page.disputes for side in (each.old, each.new) if side.claim]
    quoted = (each for claim in (*page.claims(), *sides) for each in claim.evidence)
    if reason := why_quotes_are_private(vault, quoted, sources):
        yield reason
    yield from _find_reasons_in_other_pages(vault, page, visited)


def _find_reasons_in_other_pages(vault: Vault, page: Ledger, visited: frozenset[str]) -> Iterator[str]:
    if page.dossier and page.dossier not in visited:
        try:
            if _find_reason(vault, vault.page(page.dossier), visited):
                yield "its dossier's index is private"
        except NotFoundError:
            yield "its dossier's index was deleted, and may have been private"
    for other in {*page.drawn_from, *filter(None, [page.moved_to])} - visited:
        try:
            if _find_reason(vault, vault.page(other), visited):
                yield "it draws on a private page" if page.topic else "it points to a private page"
        except NotFoundError:
            yield "it stems from a page that was deleted, and may have been private"
    for other in _find_pages_in_conflict(vault, page) - visited:
        try:
            if _find_reason(vault, vault.page(other), visited):
                yield "it shows a statement from a private page, with which it was in conflict"
        except NotFoundError:
            yield "it shows a statement from a page that was deleted, and may have been private"


def _quotes_comment(origin: str, evidence: Evidence) -> bool:
    return any(is_commented_out(origin, text) for text in (evidence.quote, evidence.heading))


def _gather_quotes(vault: Vault, evidence: list[Evidence]) -> dict[str, list[Evidence]]:
    """Return the quotes by origin. A linked note is known by its name, which may no longer be a file's."""
    has_linked = any(each.kind == "Note" and each.heading for each in evidence)
    resolver = LinkResolver(vault.notes() if has_linked else ())
    quotes: dict[str, list[Evidence]] = {}
    for each in evidence:
        origin = each.origin
        if each.kind == "Note" and each.heading:
            origin = str(vault.root / (resolver.resolve(each.heading) or f"{name_key(each.heading)}.md"))
        quotes.setdefault(origin, []).append(each)
    return quotes


def _find_pages_in_conflict(vault: Vault, page: Ledger) -> set[str]:
    """Return the pages whose statements this one shows, as the other side of a conflict or as its winner."""
    sides = [side for conflict in page.disputes for side in (conflict.old, conflict.new)]
    for conflict in vault.conflicts() if page.decisions else ():
        if any(decision.id == conflict.id for decision in page.decisions):
            sides.append(conflict.new if conflict.choice == "keep_new" else conflict.old)
    return {side.page for side in sides if side.page}


def _is_private_file(vault: Vault, path: str, text: str, page: Ledger | None) -> bool:
    if page:
        return bool(why_private(vault, page))
    mark, properties = mark_in(text), frontmatter.load(frontmatter.split(text)[0]) or {}
    if mark == "log" or PAGE_ID.fullmatch(mark):  # the log names every page, and a page's copy has no record
        return True
    if mark == "note":
        receipt = vault.receipt(str(properties.get("run")))
        return not receipt or not receipt.page or is_private(vault, receipt.page)
    if mark == "capture":
        origin, source = str(properties.get("origin")), str(properties.get("hash"))[:10]
        return is_withdrawn(origin, text) or _is_private_capture(vault, origin, source)
    if mark and properties.get("type") == "concept":
        return is_marked_private(text) or any(is_private(vault, page_id) for page_id in _LISTED_PAGE.findall(text))
    return is_marked_private(text)


def _is_private_capture(vault: Vault, origin: str, source: str) -> bool:
    """Return whether a capture is private: it is of a run's note, or no shared page cites it."""
    if origin.startswith("note:"):
        return True
    with vault.reading() as catalogue:
        catalogue.refresh()
        pages = catalogue.owners("source", f"{hide_credentials(origin)}\n{source}")
    return all(is_private(vault, page_id) for page_id in pages)
