"""The index and the log. Both grow with the vault, so they are edited line by line and never rendered again."""

import re
from bisect import bisect
from collections.abc import Mapping
from itertools import count

from vault.changes.revisions import Revision
from vault.derived.catalogue import Catalogue
from vault.obsidian import frontmatter
from vault.pages.footnotes import inline
from vault.pages.ledger import Entry
from vault.storage.disk import mark_in
from vault.storage.names import INDEX, LOG, link
from vault.storage.transaction import Transaction


def _read_listing(transaction: Transaction, path: str, mark: str) -> tuple[str, str | None]:
    """Return the path and text of the index or log. If the user has a file at `path`, ours gets another name."""
    for number in count():
        name = path.replace(".md", f" (Sourcebook{f' {number}' if number > 1 else ''}).md") if number else path
        text = transaction.read(name)
        if mark_in(text or "") == mark or (text is None and not (transaction.root / name).exists()):
            break
    return name, text


def append_log(transaction: Transaction, revision: Revision) -> None:
    path, text = _read_listing(transaction, LOG, "log")
    text = text or frontmatter.render({"sourcebook": "log"})
    pages = [
        f"{page.outcome} {inline(page.path)}" if page.outcome == "removed" else f"{page.outcome} {link(page.path)}"
        for page in revision.pages
    ]
    parts = [f"{revision.time:%Y-%m-%d %H:%M} UTC", inline(revision.summary), ", ".join(pages)]
    if revision.run:
        parts.append(f"run {inline(revision.run)}")
    parts += [str(decision) for decision in revision.decisions if decision.by not in ("user", "flag")]
    ending = "" if text.endswith("\n") else "\n"
    transaction.write(path, f"{text}{ending}- {' · '.join(filter(None, parts))} ^{revision.id}\n")


def update_index(transaction: Transaction, catalogue: Catalogue, before: Mapping[str, Entry | None]) -> None:
    """Update the index's lines for the changed pages, whose old entries are in `before`. Deleted lines stay deleted."""
    path, text = _read_listing(transaction, INDEX, "index")
    if text is None:
        lines = sorted(map(_format_line, catalogue.entries()), key=str.casefold)
        transaction.write(path, frontmatter.render({"sourcebook": "index"}) + "".join(f"{line}\n" for line in lines))
        return
    for page_id, old in before.items():
        new = catalogue.entry(page_id)
        if (end := text.find(f" ^{page_id}")) >= 0:
            start, end = text.rfind("\n", 0, end) + 1, text.find("\n", end) + 1 or len(text)
            text = text[:start] + _revise_line(text[start:end], old, new) + text[end:]
        elif new and not old:
            text = _insert_line(text, _format_line(new))
    transaction.write(path, text)


def _format_tags(entry: Entry) -> str:
    return f" · {inline(', '.join(entry.tags))}" if entry.tags else ""


def _format_line(entry: Entry) -> str:
    return f"- {link(entry.path)}{_format_tags(entry)} ^{entry.id}"


def _revise_line(line: str, old: Entry | None, new: Entry | None) -> str:
    if old and line.strip() == _format_line(old):
        return _format_line(new) + "\n" if new else ""
    if not old:
        return line
    # The user wrote on this line, so only the link follows the page.
    return line.replace(link(old.path), link(new.path) if new else inline(old.title), 1)


def _insert_line(text: str, line: str) -> str:
    """Return the index with the line added in alphabetical order, below any text that the user put under an entry."""
    lines = text.removesuffix("\n").split("\n")
    first = next((n for n, each in enumerate(lines) if each.startswith("- [[")), len(lines))
    place = bisect(lines, line.casefold(), lo=first, key=str.casefold)
    while place < len(lines) and re.match(r"\s+\S", lines[place]):
        place += 1
    return "\n".join([*lines[:place], line, *lines[place:], ""])
