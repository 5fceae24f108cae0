"""reStructuredText, also as Sphinx extends it. Docutils renders it to HTML, which is then read as any page is."""

import re
from collections import defaultdict
from typing import Any

from docutils import nodes
from docutils.core import publish_parts
from docutils.parsers.rst import Directive, directives, roles
from docutils.parsers.rst.languages import en

from domain.decoding import decode
from domain.frontmatter import split_frontmatter
from domain.obsidian import remove_text_comments
from tools.reading.content import Content, Raw
from tools.reading.html import parse
from tools.reading.markdown import apply_properties, read_rendered

_SETTINGS = {
    "_disable_config": True,  # a docutils.conf in the current folder must not turn the next two on
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "initial_header_level": 1,
    "math_output": "MathML",
    "embed_stylesheet": False,
    "line_length_limit": 10**8,
}
_CODE = re.compile(r"code|doctest|test(?:output|setup)|console|ipython|productionlist")


class _AnyOption(defaultdict[str, Any]):
    def __bool__(self) -> bool:
        return True


class _Extension(Directive):  # type: ignore[misc]
    """Keeps the text of a directive that Docutils does not know, and would otherwise drop."""

    optional_arguments, final_argument_whitespace, has_content = 1, True, True
    option_spec = _AnyOption(lambda: directives.unchanged)

    def run(self) -> list[nodes.Node]:
        if self.name in ("toctree", "index", "highlight", "currentmodule", "autosummary"):
            return []
        if _CODE.search(self.name):
            return [nodes.literal_block(text="\n".join(self.content))]
        body = nodes.definition()
        self.state.nested_parse(self.content, self.content_offset, body)
        term = " ".join(self.arguments)
        if self.name.startswith(("version", "deprecated", "seealso")):  # the name is part of what it says
            return [nodes.paragraph(text=f"{self.name} {term}".strip() + ":"), *body.children]
        return [nodes.definition_list("", nodes.definition_list_item("", nodes.term(text=term), body))]


def _render_unknown_role(name: str, source: str, text: str, *_: Any, **__: Any) -> tuple[list[nodes.Node], list[Any]]:
    return [nodes.inline(text=re.sub(r"^[~!]|\s*<[^<>]+>$", "", nodes.unescape(text)) or text)], []


def read(raw: Raw) -> Content:
    properties, text = split_frontmatter(decode(raw.data, raw.charset))
    text = remove_text_comments(text)
    for name in set(re.findall(r"\.\. +([\w:+.-]+?) ?::", text)):
        if name.lower() not in en.directives or _CODE.search(name):
            directives.register_directive(name.lower(), _Extension)
    for name in set(re.findall(r":([\w:+.-]{1,40}):`", text)):
        if name.lower() not in en.roles:
            roles.register_local_role(name, _render_unknown_role)
    body = publish_parts(text, writer="html5", settings_overrides=_SETTINGS)["body"]
    return apply_properties(read_rendered(parse("<body>" + body)), properties, text)
