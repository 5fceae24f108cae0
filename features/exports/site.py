"""The wiki as a static site: a page for each subject, one for each shared tag, and an index."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from pydantic import BaseModel

from domain.errors import InputError, NotFoundError, VaultError
from domain.tags import tag_key
from domain.text import digest
from features.exports import folder
from features.exports.page import render
from features.exports.plots import inline_plots
from features.exports.public import extract_public_part, find_notes_folder, public_page, why_not_public
from vault.browse import read_inside
from vault.obsidian.html import Links, to_html
from vault.pages.ledger import Ledger
from vault.store import Vault


class PublishedPage(BaseModel):
    page: str
    file: str
    withheld: int  # paragraphs and list items that come from the user, or quote their notes


class Report(folder.Changes):
    folder: str
    dry_run: bool
    pages: list[PublishedPage]
    left_out: dict[str, str]  # the reason, by page


class Article(NamedTuple):
    page: Ledger
    markdown: str
    withheld: int
    lead: str

    @property
    def file(self) -> str:
        return _name_file(self.page.title, self.page.id[2:])


def publish_site(vault: Vault, target: Path, title: str = "Sourcebook", dry_run: bool = False) -> Report:
    target = target.expanduser().resolve()
    if target.is_relative_to(find_notes_folder(vault.root)):
        raise InputError(f"{target} is inside the vault, where the site could be taken for a source. Name another.")
    if not vault.root.is_dir():  # or a mistyped vault would empty the site
        raise InputError(f"There is no vault at {vault.root}. Set SOURCEBOOK_VAULT, or research a first note.")
    articles, left_out = _collect_articles(vault)
    changes = folder.update(target, _render_files(articles, title, inline_plots(vault)), dry_run)
    pages = [PublishedPage(page=each.page.path, file=each.file, withheld=each.withheld) for each in articles]
    return Report(**dict(changes), folder=str(target), dry_run=dry_run, pages=pages, left_out=left_out)


def _collect_articles(vault: Vault) -> tuple[list[Article], dict[str, str]]:
    entries = vault.catalogue()
    with vault.reading() as catalogue:
        left_out = catalogue.problems()
    articles = []
    for entry in entries:
        try:
            outcome = _build_article(vault, vault.page(entry.id))
        except (NotFoundError, VaultError) as error:
            outcome = str(error)
        if isinstance(outcome, str):
            left_out[entry.path] = outcome
        else:
            articles.append(outcome)
    return sorted(articles, key=lambda each: (each.page.title.casefold(), each.page.id)), left_out


def _build_article(vault: Vault, page: Ledger) -> Article | str:
    """Return the page as a public article, or else the reason why it is left out."""
    text = read_inside(vault, page.path) or ""
    if reason := why_not_public(vault, page, text):
        return reason
    markdown, withheld = extract_public_part(vault, page, text)
    if not (markdown or page.contents):
        return "none of its statements can be shown"
    lead = next((claim.statement for claim in page.vouched(markdown)), "")
    return Article(public_page(vault, page), markdown, withheld, shorten(lead, 220, placeholder="…"))


def _name_file(name: str, key: str) -> str:
    """Return an HTML file name in ASCII, which every host serves. The key tells equal names apart."""
    words = re.findall(r"[a-z0-9]+", unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower())
    return "-".join([*words[:8], key])[-100:].lstrip("-") + ".html"


def _render_files(articles: list[Article], title: str, plots: Links) -> dict[str, str]:
    by_id = {article.page.id: article for article in articles}
    tagged: defaultdict[str, list[Article]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for article in articles:
        for key, tag in {tag_key(tag): tag for tag in article.page.tags}.items():
            tagged[spellings.setdefault(key, tag)].append(article)
    tags = {
        tag: _name_file(f"tag {tag}", digest(tag_key(tag), length=6)) for tag in sorted(tagged) if len(tagged[tag]) > 1
    }
    files = {"index.html": render("list.html", title=title, articles=articles, tags=tags, home=None)}
    for tag, file in tags.items():
        files[file] = render("list.html", title=f"#{tag}", articles=tagged[tag], tags={}, home=title)
    for article in articles:
        page = article.page
        links = {tag: tags[shared] for tag in page.tags if (shared := spellings[tag_key(tag)]) in tags}
        linked = [page.dossier, *page.contents.values(), *page.related]
        related = {by_id[other].file: by_id[other].page.title for other in linked if other in by_id}
        body = to_html(article.markdown, plots)
        files[article.file] = render(
            "page.html", title=page.title, page=page, body=body, tags=links, related=related, home=title
        )
    return files
