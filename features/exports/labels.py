"""Replaces public titles, tags, headings and table labels that would reveal the words of the user's note."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from domain.claim import Evidence
from domain.obsidian import WIKILINK
from domain.source import unnumbered
from domain.text import squeeze, words
from features.exports.references import Citations, labels_in
from vault.browse import read_inside
from vault.merging.merge import belongs_under
from vault.merging.parts import Unit
from vault.note_words import NoteWords
from vault.obsidian import frontmatter
from vault.obsidian.markup import escape, escape_heading
from vault.pages.ledger import Ledger
from vault.privacy import find_linked_pages, read_note_words
from vault.store import Vault

WITHHELD = "*(withheld)*"
_BAR = re.compile(r"(?<!\\)\|")


def relabel_page(vault: Vault, page: Ledger) -> Ledger:
    """Return the page with its public title and tags. A title that the user gave the page itself stays."""
    own = read_note_words(vault, page)
    yaml = frontmatter.split(read_inside(vault, page.path) or "")[0]
    is_chosen = bool(yaml and frontmatter.find_edits(page.base.properties, yaml).get("title"))
    name = own.cut_addresses(_name_after(own.sourced))
    labels = {
        "title": name if own.are_in(page.title) and not is_chosen else page.title,
        "part": name if own.are_in(page.part) else page.part,
        "tags": [tag for tag in page.tags if not own.are_in(tag)],
    }
    return page.model_copy(update=labels)


def relabel_units(vault: Vault, page: Ledger, units: list[Unit], cited: Citations, own: NoteWords) -> list[Unit]:
    planned = {tuple(words(text)) for section in page.sections for text in (section.heading, section.parent)}
    shown, last_heading = [], ""
    for at, unit in enumerate(units):
        text = WIKILINK.sub(lambda link: _relabel_link(vault, link[0]), unit.text)
        if unit.is_heading and text.startswith("#"):
            if not page.base.knows(unit) or (tuple(words(text)) in planned and own.are_in(text)):
                evidence = [
                    each for label in _list_labels_under(unit, units[at + 1 :]) for _, each in cited.get(label, ())
                ]
                name = _name_after([each for each in evidence if each in own.sourced])
                if (text := f"{text.split()[0]} {escape_heading(name)}") == last_heading:
                    continue
            last_heading = text
        elif text.lstrip("> ").startswith("|"):
            text = "\n".join(_relabel_row(row, number == 0, own) for number, row in enumerate(text.split("\n")))
        shown.append(Unit(unit.key, text))
    return shown


def _list_labels_under(heading: Unit, following: list[Unit]) -> list[str]:
    section = takewhile(lambda unit: not unit.text.startswith("#") or belongs_under(heading, unit), following)
    return labels_in("\n".join(unit.text for unit in section))


def _name_after(evidence: Sequence[Evidence]) -> str:
    """Return the source's heading if all the quotes share one, or else the titles of the most quoted sources."""
    if len(labels := {each.label for each in evidence}) == 1:
        return squeeze(labels.pop()) or "Findings"
    titles = Counter(squeeze(unnumbered(each.title)) for each in evidence)
    return ", ".join(title for title, _ in titles.most_common(3) if title) or "Findings"


def _relabel_row(row: str, is_header: bool, own: NoteWords) -> str:
    """Return a table row with labels that use the note's words withheld. Labels are header cells and first cells."""
    cells = _BAR.split(row)
    return "|".join(
        f" {WITHHELD} " if (is_header or number == 1) and own.are_in(cell) else cell
        for number, cell in enumerate(cells)
    )


def _relabel_link(vault: Vault, link: str) -> str:
    """Return the link, or its page's public title as plain text if the link's file name reveals the note's words."""
    for page in map(vault.page, find_linked_pages(vault, link)):
        if read_note_words(vault, page).are_in(link):
            return escape(relabel_page(vault, page).title)
    return link
