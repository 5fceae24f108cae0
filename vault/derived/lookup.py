"""Finding a page's id from its title, path or id as a user types it."""

import unicodedata
from pathlib import Path

from domain.errors import InputError, NotFoundError
from vault.derived.catalogue import Catalogue
from vault.pages.ledger import RENAMED
from vault.storage.disk import PAGE_ID, mark_of
from vault.storage.names import is_inside, ledger_path


def find_page(catalogue: Catalogue, ref: str) -> str:
    """Return the id of the page that `ref` names, and refresh its cache entry. The page may be deleted or damaged.

    An earlier name or path of a page that was renamed still names it.
    """
    page_id = _find_named(catalogue, ref)
    if page_id != ref and (entry := catalogue.entry(page_id)) and entry.type == RENAMED and entry.moved_to:
        catalogue.refresh_page(page_id := entry.moved_to)
    return page_id


def _find_named(catalogue: Catalogue, ref: str) -> str:
    ref = ref.strip().removeprefix("[[").removesuffix("]]").encode(errors="replace").decode()
    if page_id := _read_page_id(catalogue.root, ref):
        catalogue.refresh_page(page_id)
        return page_id
    catalogue.refresh()
    found = (
        catalogue.column("SELECT id FROM pages WHERE ? IN (path, recorded) AND ? != ''", ref, ref)
        or catalogue.owners("name", _fold_name(ref.removesuffix(".md")))
        or catalogue.column("SELECT id FROM pages WHERE path = '' AND instr(entry, ?)", f'"title":"{ref}"')[:1]
    )
    if len(found) > 1:
        exact = [page_id for page_id in found if Path(catalogue.path(page_id)).stem == ref]
        if len(exact) != 1:
            raise InputError(f"Several pages are called {ref}. Name one: {', '.join(map(catalogue.path, found))}.")
        return exact[0]
    if not found:
        raise NotFoundError(f"There is no page {ref} in the vault. Give its title, path or id.")
    return found[0]


def _fold_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _read_page_id(root: Path, ref: str) -> str:
    """Return the page id if `ref` is one, or is the path of a file that carries one. Otherwise return ""."""
    path = Path(ref)
    if path.is_absolute() and path.is_relative_to(root):
        ref = path.relative_to(root).as_posix()
    if ref.endswith(".md") and is_inside(ref) and "\0" not in ref:
        ref = mark_of(root / ref)
    return ref if PAGE_ID.fullmatch(ref) and (root / ledger_path(ref)).exists() else ""
