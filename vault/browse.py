"""Finding files by address, wikilink, backlink or tag, and reading them. Nothing outside the vault is ever read."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from domain.errors import NotFoundError
from domain.tags import tag_key
from vault.obsidian.notes import LinkResolver, load_exclusions
from vault.pages.ledger import Entry, Ledger
from vault.storage.disk import PAGE_ID, list_files, mark_in, mark_of, read_text
from vault.storage.names import is_inside, name_key, stem
from vault.store import Vault

_RECORDS = ("meta/pages", "meta/plans", "meta/history")
_TAGS = "SELECT owner, value, spelling FROM keys WHERE kind IN ('under', 'note-tag') ORDER BY kind, spelling"


class Tagged(NamedTuple):
    pages: list[Entry]  # the latest first
    notes: list[str]  # the paths of the user's own
    others: list[str]  # the paths of our other files, such as concepts
    tags: Counter[str]  # how many of these pages and notes have each tag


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


def load_resolver(vault: Vault, skip: Collection[str] = ("raw/sources", "raw/notes", *_RECORDS)) -> LinkResolver:
    """Return a resolver for links to the files that may be read. Captures are many, so by default it lacks them."""
    is_excluded = load_exclusions(vault.root)
    paths = list_files(vault.root, skip=skip)
    return LinkResolver(path for path in paths if not is_excluded(path) or mark_of(vault.root / path))


def find_tagged(vault: Vault, tag: str) -> Tagged:
    """Return the files that have this tag or one under it, or all pages and notes if it is empty."""
    is_excluded = load_exclusions(vault.root)
    with vault.reading() as catalogue:
        catalogue.refresh()
        catalogue.refresh_notes()
        entries, marks = catalogue.entries(), dict(catalogue.database.execute("SELECT path, mark FROM notes"))
        rows = catalogue.database.execute(_TAGS).fetchall()
    owners = {owner for owner, key, _ in rows if key == tag_key(tag)}
    pages = [entry for entry in entries if entry.id in owners or not tag]
    paths = sorted((path for path in marks if (path in owners or not tag) and not is_excluded(path)), key=name_key)
    notes = [path for path in paths if not marks[path]]
    counted, spellings = {*notes, *(entry.id for entry in pages)}, dict[str, str]()
    tags = Counter(spellings.setdefault(key, spelling) for owner, key, spelling in rows if owner in counted)
    return Tagged(pages, notes, [path for path in paths if marks[path] and path in owners], tags)


def find_backlinks(vault: Vault, path: str) -> list[str]:
    """Return the paths of the pages and notes that link to this file, in their text or their properties.

    If there is no such file, return those whose links to its name lead nowhere.
    """
    is_excluded = load_exclusions(vault.root)
    with vault.reading() as catalogue:
        catalogue.refresh()
        catalogue.refresh_notes()
        links = catalogue.list_links(name_key(path))
    resolver = load_resolver(vault, _RECORDS)
    wanted = resolver.resolve(f"/{path}")
    paths = {source for source, target in links if resolver.resolve(target, source) == wanted}
    return sorted((each for each in paths - {path} if not is_excluded(each)), key=lambda each: (name_key(each), each))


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
    """Search the vault for the file that a link names. Fall back on a page's title."""
    path = load_resolver(vault, _RECORDS).resolve(ref)
    with suppress(NotFoundError):
        if not path and stem(ref) == ref:
            return vault.page(ref).path
    return path or ""
