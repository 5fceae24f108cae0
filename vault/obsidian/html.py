"""Obsidian's Markdown as safe HTML. Raw HTML stays text, and the caller says where links and plots lead."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict
from markupsafe import Markup, escape
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from domain.experiment import PLOT
from domain.obsidian import remove_comments
from vault.obsidian import frontmatter
from vault.obsidian.rules import fragment, obsidian_plugin

_OUTSIDE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_SCHEME = re.compile(r"[^/?#]*:")
# The other files that Obsidian opens or embeds. Only plots are served.
_ATTACHMENT = re.compile(
    r"\.(?:base|canvas|pdf|avif|bmp|gif|jpe?g|png|svg|webp|flac|m4a|mp3|ogg|wav|webm|3gp|mkv|mov|mp4|ogv)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Links:
    """The functions that say where each kind of link leads. Each returns an address, or None for no link."""

    page: Callable[[str, str], str | None] = lambda target, anchor: None  # anchor: a heading, `^block` or nothing
    tag: Callable[[str], str | None] = lambda tag: None
    citation: Callable[[str, str], str | None] = lambda label, block: None  # None leads to the footnote
    plot: Callable[[str], str | None] = lambda path: None  # no other image is ever loaded


def to_html(markdown: str, links: Links | None = None) -> Markup:
    """Render Markdown as safe HTML, without frontmatter and `%%comments%%`. Put it in an element of class `prose`."""
    body = remove_comments(frontmatter.split(markdown)[1], strictly=True)
    return Markup(_parser().render(body, {"links": links or Links()}))


def inline_html(markdown: str, links: Links) -> Markup:
    """Render one line of Markdown, such as the value of a property, as safe HTML."""
    return Markup(_parser().renderInline(markdown, {"links": links}))


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_OUTSIDE.match(url)) or not _SCHEME.match(url)


class _Renderer(RendererHTML):
    """Renders tokens as HTML. markdown-it calls the method that is named after a token's type."""

    def link_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        address = str(tokens[idx].attrs["href"])
        if _OUTSIDE.match(address):
            return f'<a href="{escape(address)}" rel="noreferrer nofollow">'
        target, _, anchor = address.partition("#")
        return _open_link(_resolve_internal_link(unquote(target).removesuffix(".md"), unquote(anchor), env), "wikilink")

    def wikilink(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        token = tokens[idx]
        if PLOT.fullmatch(token.meta["target"]) and (source := env["links"].plot(token.meta["target"])):
            return f'<img class="plot" src="{escape(source)}" alt="A plot that an experiment saved">'
        if _ATTACHMENT.search(token.meta["target"]):
            return f'<span class="image">Attachment: {escape(token.meta["target"])}</span>'
        address = _resolve_internal_link(token.meta["target"], token.meta["anchor"], env)
        return f"{_open_link(address, 'wikilink')}{escape(token.content)}</a>"

    def hashtag(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        tag = tokens[idx].content
        return f"{_open_link(env['links'].tag(tag), 'tag')}#{escape(tag)}</a>"

    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return f'<span class="image">Image: {escape(tokens[idx].content or tokens[idx].attrs["src"])}</span>'

    def footnote_ref(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        meta = tokens[idx].meta
        number = meta["id"] + 1
        address = env["links"].citation(meta.get("label", ""), meta.get("block", ""))
        kind = f'class="cite" aria-label="Evidence {number}"' if address else 'class="footnote"'
        return f'<sup><a {kind} href="{escape(address or f"#fn{number}")}">{number}</a></sup>'

    def sentence_end(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        meta = tokens[idx].meta
        address = meta["label"] and env["links"].citation(meta["label"], meta.get("block", ""))
        link = f'<a class="cite" href="{escape(address)}" tabindex="-1" aria-label="About this sentence"></a>'
        return link if address else ""

    def footnote_block_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return '<section class="footnotes">\n<h2>References</h2>\n<ol>\n'

    def footnote_anchor(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return ""

    def html_inline(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        """Name a task's box for screen readers. It is the only HTML that the parser passes on."""
        return tokens[idx].content.replace("<input", '<input aria-label="Done"')

    def table_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return '<div class="scroll" tabindex="0">' + self.renderToken(tokens, idx, options, env)

    def table_close(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        return "</table></div>\n"

    def th_open(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        """Open a table cell, aligned by a class, since the content security policy forbids `style` attributes."""
        if style := tokens[idx].attrs.pop("style", None):
            tokens[idx].attrSet("class", str(style).removeprefix("text-align:"))
        return self.renderToken(tokens, idx, options, env)

    td_open = th_open


def _resolve_internal_link(target: str, anchor: str, env: EnvType) -> str | None:
    links: Links = env["links"]
    if _ATTACHMENT.search(target):
        return None
    return links.page(target, anchor) if target else fragment(anchor)


def _open_link(address: str | None, kind: str) -> str:
    return f'<a class="{kind}" href="{escape(address)}">' if address else f'<a class="{kind}">'


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("js-default", {"html": False, "breaks": True}, renderer_cls=_Renderer)
    parser.use(footnote_plugin).use(tasklists_plugin).use(obsidian_plugin)
    for name in ("footnote_ref", "footnote_block_open", "footnote_anchor"):  # the plugin has put its own there
        parser.add_render_rule(name, getattr(_Renderer, name))
    return parser
