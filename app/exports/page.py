"""One page or note as a file that needs nothing else: HTML, or Markdown without Obsidian's additions."""

import re
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from app.exports.references import with_references
from app.web.files import find
from app.web.markdown import to_html
from app.web.obsidian import without_comments
from app.web.styles import stylesheet
from domain.text import squeeze
from vault import frontmatter
from vault.markup import escape_heading
from vault.names import file_name, stem
from vault.store import Vault

Format = Literal["html", "markdown"]

_OBSIDIAN = re.compile(
    r"""(?P<code>^[ >]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)^[ >]*(?P=fence)[ \t]*$ | \\. | `[^`\n]+`)
    | !?\[\[(?P<target>[^\[\]|\n]*?)(?:\\?\|(?P<label>[^\[\]\n]*))?\]\]
    | ^(?P<quote>(?:>\ ?)+)\[!(?P<callout>[\w-]+)\][+-]?\ *(?P<title>.*)
    | ==(?P<marked>[^=\s][^=\n]*)==
    | (?:^|\ )\^[A-Za-z0-9-]+$""",
    re.MULTILINE | re.VERBOSE,
)


class Export(NamedTuple):
    name: str  # a fitting name for the file
    text: str


def export_page(vault: Vault, ref: str, form: Format) -> Export:
    """As the file reads today, the user's additions included, but without its properties and `%%comments%%`."""
    path, text, page = find(vault, ref)
    yaml, body = frontmatter.split(text)
    title = squeeze(page.title if page else str((frontmatter.load(yaml) or {}).get("title") or stem(path)))
    body = with_references(without_comments(body), page)
    if form == "markdown":
        return Export(f"{file_name(title)}.md", f"# {escape_heading(title)}\n\n{portable(body).strip()}\n")
    html = render("page.html", title=title, page=page, body=to_html("\n" + body), tags={}, related={}, home=None)
    return Export(f"{file_name(title)}.html", html)


def portable(markdown: str) -> str:
    """CommonMark with GitHub's tables and footnotes."""
    return _OBSIDIAN.sub(_plain, markdown)


def _plain(found: re.Match[str]) -> str:
    if found["callout"]:
        return f"{found['quote']}**{found['title'] or found['callout'].capitalize()}**\n{found['quote'].rstrip()}"
    if found["marked"]:
        return f"**{portable(found['marked'])}**"
    return found["code"] or found["label"] or (found["target"] or "").partition("#")[0]


def render(template: str, **context: object) -> str:
    return _templates().get_template(template).render(context)


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.globals["stylesheet"] = Markup(stylesheet())
    return templates
