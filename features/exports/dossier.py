"""The pages of a dossier as one document."""

import re
from collections.abc import Sequence

from domain.obsidian import CODE, FOOTNOTE_REFERENCE
from vault.obsidian.markup import escape_heading
from vault.pages.ledger import Ledger
from vault.pages.render import render_dossier_link
from vault.storage.names import file_name, link

_NOTICE = re.compile(r"(?m)^> \[!(?:note|info|warning)\]\n(?:>.*\n)+")
_NESTED = re.compile(rf"(?P<code>{CODE.pattern})|(?P<heading>^#{{1,5}} )|{FOOTNOTE_REFERENCE.pattern}", re.MULTILINE)


def join_dossier(index: Ledger, text: str, chapters: Sequence[tuple[Ledger, str]]) -> str:
    """Return the index's text followed by each page's, under a heading. The index's notices are not repeated."""
    shared = {*_NOTICE.findall(text), render_dossier_link(index.path)}
    for number, (page, body) in enumerate(chapters, 1):
        body = _NOTICE.sub(lambda notice: "" if notice[0] in shared else notice[0], body)
        name = file_name(page.part)
        text = text.replace(link(page.path), f"[[#{name}|{name}]]")
        text += f"\n## {escape_heading(page.part)}\n\n{_nest_chapter(body, number).strip()}\n"
    return text


def _nest_chapter(body: str, number: int) -> str:
    """Return a page's body with its headings one level down, and `number` put before its footnote labels."""

    def rewrite(found: re.Match[str]) -> str:
        return found["code"] or (f"#{found[0]}" if found["heading"] else f"[^{number}-{found[0][2:]}")

    return _NESTED.sub(rewrite, body)
