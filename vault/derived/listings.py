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

_DESCRIBED = re.compile(r"(?m)\]\](?P<said>: \*(?:\\.|[^*\\\n])+\*).* \^(?P<id>p-\w+)$")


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
    for page_id, listed in before.items():
        old, new = (each if each and not each.moved_to else None for each in (listed, catalogue.entry(page_id)))
        if (end := text.find(f" ^{page_id}")) >= 0:
            start, end = text.rfind("\n", 0, end) + 1, text.find("\n", end) + 1 or len(text)
            text = text[:start] + _revise_line(text[start:end], old, new) + text[end:]
        elif new and not old:
            text = _insert_line(text, _format_line(new))
    transaction.write(path, text)


def drop_rival_descriptions(*versions: str) -> list[str]:
    """Return the base and two sides of an index without the descriptions that both sides changed in different ways.

    The next write puts them back, from the merged pages.
    """
    base, ours, theirs = ({found["id"]: found["said"] for found in _DESCRIBED.finditer(text)} for text in versions)
    rivals = {name for name in ours.keys() & theirs.keys() if len({base.get(name), ours[name], theirs[name]}) == 3}

    def drop(found: re.Match[str]) -> str:
        return found[0].replace(found["said"], "", 1) if found["id"] in rivals else found[0]

    return [_DESCRIBED.sub(drop, text) for text in versions]


def _format_tags(entry: Entry) -> str:
    return f" · {inline(', '.join(entry.tags))}" if entry.tags else ""


def describe_page(entry: Entry) -> str:
    """Return a link to the page, and what it says in a line. Of a page that is marked private, only the link."""
    is_told = entry.description and not entry.properties.get("private")
    return f"{link(entry.path)}: *{inline(entry.description)}*" if is_told else link(entry.path)


def _format_line(entry: Entry) -> str:
    return f"- {describe_page(entry)}{_format_tags(entry)} ^{entry.id}"


def _revise_line(line: str, old: Entry | None, new: Entry | None) -> str:
    if old and line.strip() in (_format_line(old), _format_line(old.model_copy(update={"description": ""}))):
        return _format_line(new) + "\n" if new else ""
    if not old:
        return line
    # The user wrote on this line, so only what is still ours follows the page.
    if describe_page(old) in line and new:
        return line.replace(describe_page(old), describe_page(new), 1)
    return line.replace(link(old.path), link(new.path) if new else inline(old.title), 1)


def _insert_line(text: str, line: str) -> str:
    """Return the index with the line added in alphabetical order, below any text that the user put under an entry."""
    lines = text.removesuffix("\n").split("\n")
    first = next((n for n, each in enumerate(lines) if each.startswith("- [[")), len(lines))
    place = bisect(lines, line.casefold(), lo=first, key=str.casefold)
    while place < len(lines) and re.match(r"\s+\S", lines[place]):
        place += 1
    return "\n".join([*lines[:place], line, *lines[place:], ""])
