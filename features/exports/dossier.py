"""The pages of a dossier as one document."""

import re
from collections.abc import Sequence

from domain.obsidian import CODE, FOOTNOTE_REFERENCE, WIKILINK
from vault.obsidian.markup import escape_heading
from vault.pages.ledger import Ledger
from vault.pages.render import render_dossier_link
from vault.storage.names import file_name, name_key

_NOTICE = re.compile(r"(?m)^> \[!(?:note|info|warning)\]\n(?:>.*\n)+")
_LINK = re.compile(rf"{CODE.pattern}|{WIKILINK.pattern}")
_NESTED = re.compile(rf"(?P<code>{CODE.pattern})|(?P<heading>^#{{1,5}} )|{FOOTNOTE_REFERENCE.pattern}", re.MULTILINE)


def join_dossier(index: Ledger, text: str, chapters: Sequence[tuple[Ledger, str]]) -> str:
    """Return the index's text followed by each page's, under a heading to which links to that page now lead.

    The index's notices are not repeated.
    """
    shared = {*_NOTICE.findall(text), render_dossier_link(index.path)}
    numbered = {name_key(page.path): (number, page) for number, (page, _) in enumerate(chapters, 1)}

    def redirect(found: re.Match[str]) -> str:
        if name_key(found["target"] or "") not in numbered:
            return found[0]
        number, page = numbered[name_key(found["target"])]
        return f"[[#^chapter-{number}\\|{found['label'] or file_name(page.part)}]]"  # the bar may stand in a table

    for number, (page, body) in enumerate(chapters, 1):
        body = _NOTICE.sub(lambda notice: "" if notice[0] in shared else notice[0], body)
        # The id is a block's, since a heading within another page may have the same words.
        text += f"\n## {escape_heading(page.part)}\n^chapter-{number}\n\n{_nest_chapter(body, number).strip()}\n"
    return _LINK.sub(redirect, text)


def _nest_chapter(body: str, number: int) -> str:
    """Return a page's body with its headings one level down, and `number` put before its footnote labels."""

    def rewrite(found: re.Match[str]) -> str:
        return found["code"] or (f"#{found[0]}" if found["heading"] else f"[^{number}-{found[0][2:]}")

    return _NESTED.sub(rewrite, body)
