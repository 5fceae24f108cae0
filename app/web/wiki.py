"""Reading the wiki: its catalogue, a page as it is on disk, and what links to it."""

from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response

from app.http.dependencies import Shared
from app.web.evidence import build_exhibit, list_labels
from app.web.originals import describe_original
from app.web.properties import render_properties
from app.web.rendering import page_url, render, render_bare, tag_url, wikilink_url
from app.web.sentences import mark_sentences
from domain.errors import NotFoundError
from domain.experiment import PLOT, PLOTS
from domain.note import split_frontmatter
from domain.tags import tag_key
from features.exports.page import available_formats
from vault.browse import find, find_backlinks, find_tagged, load_resolver, obsidian_url
from vault.obsidian.html import Links, to_html
from vault.obsidian.notes import find_tags
from vault.pages.ledger import Entry, Ledger
from vault.storage.disk import mark_in, read_bytes
from vault.storage.names import stem
from vault.store import Vault
from vault.topics import find_topic_page

router = APIRouter()
PAGE_SIZE = 50
MAX_BACKLINKS = 100


@router.get("/wiki")
def catalogue(
    request: Request,
    shared: Shared,
    tag: str = "",
    order: Literal["updated", "title", "quality"] = "updated",
    start: Annotated[int, Query(ge=0)] = 0,
    first_note: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    entries, notes, others, tags = find_tagged(shared.vault, tag)
    if order == "title":
        entries.sort(key=lambda entry: entry.title.casefold())
    elif order == "quality":
        entries.sort(key=lambda entry: (entry.scores.overall is None, entry.scores.overall))
    return render(
        request,
        "wiki.html",
        entries=entries[start : start + PAGE_SIZE],
        total=len(entries),
        notes=notes,
        others=others,
        first_note=first_note,
        tags=[(each, count) for each, count in tags.most_common(24) if tag_key(each) != tag_key(tag)],
        tag=tag,
        topic=find_topic_page(shared.vault, tag) if tag else None,
        order=order,
        start=start,
        size=PAGE_SIZE,
    )


@router.get("/wiki/{ref:path}")
def read(request: Request, shared: Shared, ref: str, cite: str = "", block: str = "") -> Response:
    """Show a page or another Markdown file of the vault. With `cite`, show that footnote's quote beside it."""
    vault = shared.vault
    try:
        path, text, page = find(vault, ref)
    except NotFoundError:
        if not (paths := find_backlinks(vault, ref)):
            raise
        return render(request, "unwritten.html", 404, name=stem(ref), paths=paths[:MAX_BACKLINKS])
    common = {"path": path, "obsidian": obsidian_url(vault, path)}
    links = _build_links(vault, path, page)
    if page is None:
        properties, is_capture = split_frontmatter(text)[0], mark_in(text) == "capture"
        return render(
            request,
            "file.html",
            title=properties.get("title") or stem(path),
            origin=str(properties.get("origin")) if is_capture else "",
            tags=find_tags(properties.get("tags"), ""),
            properties={} if is_capture else render_properties(properties, links),
            body=to_html(text, links),
            **common,
        )
    return render(
        request,
        "page.html",
        page=page,
        body=to_html(mark_sentences(page, text), links),
        properties=render_properties(page.properties, links),
        formats=available_formats(has_table=any(block.kind == "table" for block in page.blocks())),
        related=_list_related(vault, page),
        is_outdated=any(c.is_outdated for c in page.claims()) and any(c.is_outdated for c in vault.shown(page)),
        **(_open_panel(shared, page, cite, block) if cite else {"exhibit": None}),
        **common,
    )


@router.get("/evidence/{ref}")
def evidence(request: Request, shared: Shared, ref: str, cite: str, block: str = "") -> Response:
    """Render only the evidence panel of a citation, for the page's script to insert."""
    page = shared.vault.page(ref)
    return render_bare(request, "evidence.html", page=page, **_open_panel(shared, page, cite, block))


def _open_panel(shared: Shared, page: Ledger, cite: str, block: str) -> dict[str, Any]:
    exhibit = build_exhibit(shared.vault, page, cite, block)
    return {"exhibit": exhibit, "original": describe_original(exhibit, page.id, cite, block, shared.settings)}


@router.get(f"/{PLOTS}/{{name}}")
def plot(shared: Shared, name: str) -> Response:
    file = shared.vault.root / (path := f"{PLOTS}/{name}")
    if not PLOT.fullmatch(path) or file.is_symlink() or (image := read_bytes(file)) is None:
        raise NotFoundError("The vault has no such plot. Restore it, for example with `git restore`.")
    return Response(image, media_type="image/png")


@router.get("/backlinks/{ref:path}")
def list_backlinks(request: Request, shared: Shared, ref: str) -> Response:
    """Show the files that link to a page. This is a request of its own, because it has to check every file."""
    path = find(shared.vault, ref)[0]
    paths = find_backlinks(shared.vault, path)
    more = max(0, len(paths) - MAX_BACKLINKS)
    return render(request, "backlinks.html", target=path, paths=paths[:MAX_BACKLINKS], more=more)


def _build_links(vault: Vault, path: str, page: Ledger | None) -> Links:
    known, resolver = list_labels(page) if page else set(), load_resolver(vault)

    def citation(label: str, block: str) -> str | None:
        query = urlencode({"cite": label, "block": block})
        return f"{page_url(page.id)}?{query}#quote" if page and label in known else None

    def address(target: str, anchor: str) -> str:
        unresolved = stem(target) if target.startswith((".", "/")) else target  # a browser would follow the dots
        return wikilink_url(resolver.resolve(target, path) or unresolved, anchor)

    return Links(page=address, tag=tag_url, citation=citation, plot=lambda path: f"/{path}")


def _list_related(vault: Vault, page: Ledger) -> list[Entry]:
    with vault.reading() as known:
        return [entry for page_id in page.related if (entry := known.entry(page_id))]
