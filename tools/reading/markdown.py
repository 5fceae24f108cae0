"""Markdown, with Obsidian's additions. It is rendered to HTML and then read as any page is."""

import re
from collections.abc import Callable
from html import escape, unescape
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin

from domain.decoding import decode
from domain.frontmatter import split_frontmatter
from domain.obsidian import WIKILINK, remove_comments
from domain.text import squeeze
from tools.reading.boilerplate import strip_invisible, strip_navigation
from tools.reading.content import Content, Raw, parse_date
from tools.reading.elements import Element
from tools.reading.html import parse
from tools.reading.inline import extract_text
from tools.reading.runs import TICKED, UNTICKED
from tools.reading.status import read_header, read_status
from tools.reading.walk import extract_blocks

_TAGS = (
    "a|abbr|b|blockquote|br|center|code|dd|del|details|div|dl|dt|em|figcaption|figure|font|h[1-6]|hr|i|iframe|img|kbd"
    "|math|semantics|annotation|m(?:[ino]|row|frac|sqrt|root|su[bp]|subsup|text|over|under|underover|table|t[rd])"
    "|button|svg"
    "|aside|li|mark|ol|p|picture|pre|s|script|small|source|span|strong|style|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul"
)
_NOT_A_TAG = re.compile(rf"<(?!!--|/?(?:{_TAGS})(?:\s*/?>|\s+[\w-]+\s*=|\s+open>))")
_ANY_TAG = re.compile(r"</?([A-Za-z][\w.-]*)(?:\s[^<>]*)?/?>")
_LAYOUT_TAGS = ("article", "footer", "header", "label", "main", "nav", "path", "section", "video")
_OBSIDIAN: tuple[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]], ...] = (
    (re.compile(r"(?:^|\s)\^[A-Za-z0-9-]+$|^\[(?:TOC|toc)\]$"), ""),
    (re.compile(r"^\[([ xX])\] "), lambda box: f"{UNTICKED if box[1] == ' ' else TICKED} "),
    (re.compile(r"^\[!([\w-]+)\][+-]?"), lambda callout: callout[1].capitalize() + ":"),
    (re.compile(r"==(?=\S)([^=]+)(?<=\S)=="), r"\1"),
)
# Liquid, Jinja and Markdoc tags, and Hugo's shortcodes. A value such as `{{ version }}` stays, as it stands for words.
_TEMPLATE_TAG = re.compile(
    r"(?P<code>^[ \t]*(?P<fence>```+|~~~+).*?^[ \t]*(?P=fence)|(?P<ticks>`+)[^\n]+?(?P=ticks))"
    r"|\{%-?\s*comment\s*-?%\}.{0,5000}?\{%-?\s*endcomment\s*-?%\}"
    r"|\{\{[<%].{0,500}?[>%]\}\}|\{%.{0,500}?%\}",
    re.DOTALL | re.MULTILINE,
)
_HIGHLIGHT = re.compile(r"(?m)^\{[%{][<%-]?\s*(?:end|/)?highlight\b.*\}[ \t]*$")
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(deflist_plugin)


def read(raw: Raw) -> Content:
    properties, body = split_frontmatter(decode(raw.data, raw.charset))
    return apply_properties(read_rendered(render_markdown(body)), properties, body)


def render_markdown(markdown: str) -> Element:
    tokens = _PARSER.parse(_remove_template_tags(remove_comments(markdown)))
    closed = set(re.findall(r"</([\w.-]+)>", markdown))
    _keep_leading_numbers(tokens)
    for token in tokens:
        for part in token.children or [token]:
            _simplify(part, closed)
    root = parse("<body>" + _PARSER.renderer.render(tokens, _PARSER.options, {}))
    strip_invisible(root)
    return root


def _remove_template_tags(markdown: str) -> str:
    """Remove the tags that a site generator acts on, and keep the words between them. Code is left as it is."""
    if "{%" not in markdown and "{{" not in markdown:
        return markdown
    return _TEMPLATE_TAG.sub(lambda found: found["code"] or "", _HIGHLIGHT.sub("```", markdown))


def read_rendered(root: Element) -> Content:
    """Return the blocks and title of HTML that was rendered from Markdown or reStructuredText."""
    strip_navigation(root)
    top = root.findall(".//h1")
    opens_with_title = len(top) == 1 or (top and top[0].getprevious() is None)
    heading = squeeze(extract_text(top[0])) if opens_with_title else ""
    return Content(extract_blocks(root), heading)


def apply_properties(content: Content, properties: dict[str, object], body: str) -> Content:
    """Return the content with the title, date and status that its frontmatter or opening lines state."""
    header = {name.lower(): value for name, value in read_header(body).items()}
    title = properties.get("title") or (header.get("title") if len(header) > 1 else None)
    published = parse_date(properties.get("published")) or parse_date(properties.get("date"))
    title = squeeze(title) if isinstance(title, str) and title else content.title
    return Content(content.blocks, title, published, status=read_status(properties, body))


def _simplify(token: Token, closed: set[str]) -> None:
    if token.type in ("html_inline", "html_block"):
        token.content = _ANY_TAG.sub(lambda tag: "" if _is_component(tag, closed) else tag[0], token.content)
    if token.type in ("html_inline", "html_block") and _NOT_A_TAG.search(token.content):
        # `List<String>` and `<Title of a play>` are words, though a browser would hide them.
        whole = token.type == "html_inline" and not token.content.startswith("<!--")
        token.content = escape(token.content) if whole else _NOT_A_TAG.sub("&lt;", token.content)
    elif token.type == "html_inline" and re.fullmatch(r"<br\s*/?>", token.content):
        token.content *= 2  # ends the passage, which is thus still found in the file as it is written
    elif token.type == "text":
        for pattern, replacement in _OBSIDIAN:
            token.content = pattern.sub(replacement, token.content)
        if "[[" in token.content:
            token.type, token.content = (
                "html_inline",
                WIKILINK.sub(_render_wikilink, escape(token.content, quote=False)),
            )


def _is_component(tag: re.Match[str], closed: set[str]) -> bool:
    """Return whether a tag is a site's own, such as `<Tabs>`. Unlike words in brackets, it has settings or an end."""
    is_markup = tag[1] in closed or "=" in tag[0] or tag[0].endswith("/>")
    return is_markup and not re.fullmatch(_TAGS, tag[1]) and (tag[1][0].isupper() or tag[1] in _LAYOUT_TAGS)


def _render_wikilink(link: re.Match[str]) -> str:
    """Return a wikilink as HTML that keeps both its target and its label. An embed is dropped."""
    if link[0].startswith("!"):
        return ""
    name = link["target"] if link["anchor"] is None else f"{link['target']}#{link['anchor']}"
    if not name:
        return link[0]
    page, mark, section = unescape(name).partition("#")
    if page and not page.endswith((".md", ".pdf")):
        page += ".md"
    shown = f"{name} ({link['label']})" if link["label"] else name
    return f'<a href="{quote(page)}{mark}{quote(section)}">{shown}</a>'


def _keep_leading_numbers(tokens: list[Token]) -> None:
    """Put long list numbers back into their items' text, since "1905. The kiln was built" parses as a list."""
    for item, inline in zip(tokens, tokens[2:], strict=False):
        if item.type == "list_item_open" and len(item.info) > 2 and inline.children:
            inline.children.insert(0, Token("text", "", 0, content=f"{item.info}{item.markup} "))
