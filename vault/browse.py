"""Finding files by address, wikilink, backlink or tag, and reading them. Nothing outside the vault is ever read."""

import os
import posixpath
from collections import Counter
from contextlib import suppress
from urllib.parse import quote

from domain.errors import NotFoundError
from domain.tags import tag_key
from vault.obsidian.notes import load_exclusions
from vault.pages.ledger import Ledger
from vault.storage.disk import PAGE_ID, list_files, mark_in, read_text
from vault.storage.names import is_inside, name_key, stem
from vault.store import Vault

_OWN = "SELECT path FROM notes WHERE mark = ''"
_TAGS = "SELECT owner, spelling FROM keys WHERE kind = 'note-tag'"


def read_inside(vault: Vault, path: str) -> str | None:
    """Return the text of a Markdown file in the vault, or None if the path leads elsewhere or to a hidden folder.

    Obsidian's "Excluded files" hide the user's notes. Ours stay readable, as pages need their captures.
    """
    if not is_inside(path):
        return None
    try:
        real = (vault.root / path).resolve()
        inside = real.relative_to(vault.root).as_posix()
        text = read_text(real) if is_inside(inside) and real.suffix == ".md" and real.is_file() else None
    except (OSError, ValueError, RuntimeError):  # too long, outside or with a NUL, a loop of links
        return None
    return None if text is None or (not mark_in(text) and load_exclusions(vault.root)(inside)) else text


def find(vault: Vault, ref: str) -> tuple[str, str, Ledger | None]:
    """Return the path and text of the file that `ref` names, and its ledger if it is a page."""
    if PAGE_ID.fullmatch(ref):
        page = vault.page(ref)
        return page.path, _require_text(read_inside(vault, page.path), ref), page
    path = _guess_path(vault, ref) or _search_path(vault, ref)
    text = _require_text(read_inside(vault, path), ref)
    with suppress(NotFoundError):
        if PAGE_ID.fullmatch(mark_in(text)) and (page := vault.page(path)).path == path:
            return path, text, page
        if PAGE_ID.fullmatch(mark_in(text)) and page.id != mark_in(text):  # it has been renamed
            return find(vault, page.id)
    return path, text, None


def link_name(vault: Vault, ref: str) -> str:
    """Return the name by which a `[[link]]` reaches the page or note, or nothing if there is none."""
    try:
        return stem(find(vault, ref.partition("#")[0])[0])
    except NotFoundError:
        return ""


def resolve_link(vault: Vault, path: str, target: str) -> str:
    """Return what a link in the file at `path` points to: a path relative to that file, or else a bare name."""
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), target)).lstrip("/")
    is_path = target.startswith(("./", "../", "/"))
    if is_inside(beside) and (is_path or os.path.isfile(f"{vault.root}/{beside}.md")):  # noqa: PTH113 (Path's can raise)
        return beside
    return stem(target) if is_path else target


def list_tagged_notes(vault: Vault, tag: str) -> tuple[list[str], Counter[str]]:
    """Return the paths of the notes with this tag (all, if it is empty), and how many of them have each tag."""
    is_excluded = load_exclusions(vault.root)
    with vault.reading() as catalogue:
        catalogue.refresh()
        catalogue.refresh_notes()
        paths = catalogue.owners("note-tag", tag_key(tag)) if tag else catalogue.column(_OWN)
        listed = {path for path in paths if not is_excluded(path)}
        tags = Counter(spelling for path, spelling in catalogue.database.execute(_TAGS) if path in listed)
    return sorted(listed, key=name_key), tags


def find_backlinks(vault: Vault, path: str) -> list[str]:
    """Return the paths of the pages and notes that link to this file, in their text or their properties."""
    is_excluded = load_exclusions(vault.root)
    with vault.reading() as catalogue:
        catalogue.refresh()
        catalogue.refresh_notes()
        paths = {catalogue.path(owner) or owner for owner in catalogue.owners("link", name_key(path))}
    return sorted((each for each in paths - {path} if not is_excluded(each)), key=name_key)


def obsidian_url(vault: Vault, path: str) -> str:
    return "obsidian://open?path=" + quote(str(vault.root / path), safe="", errors="replace")


def _require_text(text: str | None, ref: str) -> str:
    if text is None:
        raise NotFoundError(f"The vault has no page or note called “{ref}”. Search for it, or research it.")
    return text


def _guess_path(vault: Vault, ref: str) -> str:
    """Return the path that a link names if it is in one of the usual places, or "". It does not scan the vault."""
    name = ref.removesuffix(".md")
    with vault.reading() as catalogue:
        pages = [catalogue.path(page_id) for page_id in catalogue.owners("name", name.casefold())]
    named = [path for path in pages if name_key(path) == name_key(name)]
    candidates = (f"{name}.md", *named, f"raw/sources/{name}.md", f"raw/notes/{name}.md")
    return next((path for path in candidates if read_inside(vault, path) is not None), "")


def _search_path(vault: Vault, ref: str) -> str:
    """Search the vault for the file that a link names, preferring the shortest path. Fall back on a page's title."""
    folder = "/" + ref.rpartition("/")[0].casefold() if "/" in ref else ""
    paths = [
        path
        for path in list_files(vault.root, skip=("meta/pages", "meta/plans"))
        if name_key(path) == name_key(ref) and f"/{path}".rpartition("/")[0].casefold().endswith(folder)
    ]
    with suppress(NotFoundError):
        if not paths and stem(ref) == ref:
            return vault.page(ref).path
    return min(paths, key=len, default="")
