"""What in the vault is private. Every way out asks here: providers, assistants, the site, chat and notifications."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path

from domain.addresses import hide_credentials
from domain.claim import Evidence
from domain.errors import InputError, NotFoundError, VaultError
from domain.obsidian import remove_comments
from domain.privacy import is_marked_not_private, is_marked_private
from domain.tags import tag_key
from vault.browse import find, read_inside
from vault.note_files import find_obsidian_vault, is_note_path, is_private_note, list_private_notes, read_marks
from vault.note_words import NoteWords
from vault.obsidian import frontmatter
from vault.obsidian.notes import LinkResolver, linked_names
from vault.pages.ledger import Ledger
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
        text = "\n".join(line for line in text.split("\n") if not links_to_private_page(vault, line))
    return path, hide_credentials(text if mark == "capture" else remove_comments(text, strictly=True)), page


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
    if path.is_absolute() and find_obsidian_vault(path):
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
    quoted = _gather_quotes(vault, page).items()
    if any(is_private_note(origin, " ".join(quotes), [*sources, str(vault.root)]) for origin, quotes in quoted):
        yield "it quotes a private note"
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
        with suppress(NotFoundError):
            if _find_reason(vault, vault.page(other), visited):
                yield "it shows a statement from a private page, with which it was in conflict"


def _gather_quotes(vault: Vault, page: Ledger) -> dict[str, list[str]]:
    """Return the page's quotes by origin. A linked note is known by its name, which may no longer be a file's."""
    evidence = [each for claim in page.claims() for each in claim.evidence]
    has_linked = any(each.kind == "Note" and each.heading for each in evidence)
    resolver = LinkResolver(vault.notes() if has_linked else ())
    quotes: dict[str, list[str]] = {}
    for each in evidence:
        origin = each.origin
        if each.kind == "Note" and each.heading:
            origin = str(vault.root / (resolver.resolve(each.heading) or f"{name_key(each.heading)}.md"))
        quotes.setdefault(origin, []).append(each.quote)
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
        return _is_private_capture(vault, str(properties.get("origin")), str(properties.get("hash"))[:10])
    if mark and properties.get("type") == "concept":
        return is_marked_private(text) or any(is_private(vault, page_id) for page_id in _LISTED_PAGE.findall(text))
    return is_marked_private(text)


def _is_private_capture(vault: Vault, origin: str, source: str) -> bool:
    """Return whether a capture is private: it is of a run's note or a private file, or only private pages cite it."""
    if origin.startswith("note:") or read_marks(origin).private:
        return True
    with vault.reading() as catalogue:
        catalogue.refresh()
        pages = catalogue.owners("source", f"{hide_credentials(origin)}\n{source}")
    return bool(pages) and all(is_private(vault, page_id) for page_id in pages)
