"""One page or note as a file that needs nothing else: a document, or the list of its sources."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from domain.addresses import hide_credentials
from domain.errors import InputError
from domain.experiment import PLOT
from domain.obsidian import BLOCK_ID, CALLOUT, CODE, HIGHLIGHT, WIKILINK, remove_comments
from domain.text import squeeze
from features.exports.bibliography import write_bibtex, write_csl_json
from features.exports.dossier import join_dossier
from features.exports.formats import FORMATS, Format
from features.exports.layout import lay_out
from features.exports.pdf import can_write_pdf, write_pdf
from features.exports.plots import inline_plots
from features.exports.public import extract_public_part, public_page, why_not_public
from features.exports.references import collect_citations, labels_in, rewrite_footnotes
from features.exports.spreadsheet import write_csv
from vault.browse import find
from vault.merging.base import Base
from vault.obsidian import frontmatter
from vault.obsidian.html import Links, to_html
from vault.obsidian.markup import escape_heading
from vault.pages.ledger import Ledger, Tracked
from vault.storage.disk import mark_in, read_record
from vault.storage.names import file_name, record_path, stem
from vault.store import Vault

_FILE_ID = re.compile(r"f-[0-9a-f]+")
_PLOT = re.compile(rf"!\[\[({PLOT.pattern})\]\]")
_DEFINITION = re.compile(r"(?m)^\[\^[^\]\s]+\]:")
_OBSIDIAN = re.compile(
    rf"(?P<code>{CODE.pattern}|\\.)|{WIKILINK.pattern}|{HIGHLIGHT.pattern}|(?:^| ){BLOCK_ID.pattern}$"
    rf"|^(?P<quote>(?:> ?)+){CALLOUT.pattern} *(?P<title>.*)(?:\n>[ >]*$)?",
    re.MULTILINE,
)


class Export(NamedTuple):
    name: str  # a fitting name for the file
    data: bytes


def available_formats(has_table: bool = False) -> list[Format]:
    return [form for form in FORMATS if {"pdf": can_write_pdf(), "csv": has_table}.get(form, True)]


def export_page(vault: Vault, ref: str, form: Format, public: bool = False, alone: bool = False) -> Export:
    """Return a page as a file in this format, without its properties and `%%comments%%`.

    If `public`, it holds only what the static site shows. A dossier's index brings its pages along, unless `alone`.
    """
    path, text, page = find(vault, ref)
    yaml = frontmatter.split(text)[0]
    body = _prepare_body(vault, path, text, page, public)
    page = public_page(vault, page) if page and public else page
    title = squeeze(page.title if page else str((frontmatter.load(yaml) or {}).get("title") or stem(path)))
    chapters = list(_read_chapters(vault, page, public)) if page and not alone else []
    if form in ("bibtex", "csl-json"):
        if not page:
            raise InputError(f"{path} is not a research page, so it has no sources to export.")
        made: str | bytes = _write_sources(form, [(page, body), *chapters])
    else:
        made = _write_document(
            form, title, join_dossier(page, body, chapters) if page else body, page, inline_plots(vault)
        )
    data = made.encode(errors="replace") if isinstance(made, str) else made
    return Export(file_name(title) + FORMATS[form].suffix, data)


def _prepare_body(vault: Vault, path: str, text: str, page: Ledger | None, public: bool) -> str:
    if public:
        return _prepare_public_body(vault, path, text, page)
    body = remove_comments(frontmatter.split(text)[1], strictly=True)
    return hide_credentials(
        rewrite_footnotes(body, collect_citations(page), page.base if page else _read_base(vault, text))
    )


def _read_chapters(vault: Vault, index: Ledger, public: bool) -> Iterator[tuple[Ledger, str]]:
    for page in vault.dossier(index, with_retired=True)[1:]:
        with suppress(InputError):  # it has no public form
            body = _prepare_body(vault, *find(vault, page.id), public)
            yield public_page(vault, page) if public else page, body


def _read_base(vault: Vault, text: str) -> Base | None:
    """Return the record of what we last wrote to a file that is not a research page, such as a concept's."""
    record = read_record(vault.root, record_path(mark), Tracked) if _FILE_ID.fullmatch(mark := mark_in(text)) else None
    return record.base if record else None


def _prepare_public_body(vault: Vault, path: str, text: str, page: Ledger | None) -> str:
    reason = why_not_public(vault, page, text) if page else "it is not a research page"
    if page and not reason and ((body := extract_public_part(vault, page, text).markdown) or page.contents):
        return body
    raise InputError(f"{path} has no public form: {reason or 'none of its statements can be shown'}.")


def _write_sources(form: Format, pages: list[tuple[Ledger, str]]) -> str:
    cited = []
    for page, body in pages:
        known = collect_citations(page)
        cited += [each for label in labels_in(_DEFINITION.sub("", body)) for _, each in known.get(label, ())]
    return write_bibtex(cited) if form == "bibtex" else write_csl_json(cited)


def _write_document(form: Format, title: str, body: str, page: Ledger | None, links: Links) -> str | bytes:
    if form == "markdown":
        body = _PLOT.sub(lambda found: f"![A plot]({data})" if (data := links.plot(found[1])) else found[0], body)
        return f"# {escape_heading(title)}\n\n{convert_to_commonmark(body).strip()}\n"
    markup = to_html("\n" + body, links)
    if form == "html":
        return render("page.html", title=title, page=page, body=markup, tags={}, related={}, home=None)
    about = (
        [f"Updated {page.updated.date()}", f"version {page.version}", page.properties.get("conclusion")] if page else []
    )
    layout = lay_out(title, " · ".join(map(str, filter(None, about))), markup)
    if form == "csv":
        return write_csv(layout)
    if form == "pdf":
        return write_pdf(layout)
    from features.exports.word import write_word  # imported late, to keep the other formats quick

    return write_word(layout)


def convert_to_commonmark(markdown: str) -> str:
    """Convert Obsidian's Markdown to CommonMark with GitHub's tables and footnotes."""
    return _OBSIDIAN.sub(_convert_markup, markdown)


def _convert_markup(found: re.Match[str]) -> str:
    if found["callout"]:
        return f"{found['quote']}**{found['title'] or found['callout'].capitalize()}**\n{found['quote'].rstrip()}"
    if found["marked"]:
        return f"**{convert_to_commonmark(found['marked'])}**"
    return found["code"] or found["label"] or found["target"] or ""


def render(template: str, **context: object) -> str:
    return load_templates().get_template(template).render(context)


@cache
def load_templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    styles = (Path(__file__).with_name("styles") / name for name in ("base.css", "prose.css"))
    templates.globals["stylesheet"] = Markup("\n".join(file.read_text(encoding="utf-8") for file in styles))
    return templates
