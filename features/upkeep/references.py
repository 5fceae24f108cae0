"""The reference list: one Markdown file in the vault, which the user may also edit by hand."""

import os
import re
from collections.abc import Iterator
from pathlib import PurePosixPath, PureWindowsPath
from typing import Literal
from urllib.parse import quote, unquote

from pydantic import BaseModel

from domain.decoding import clean
from domain.errors import InputError, NotFoundError, UnreadableError
from domain.text import squeeze
from vault.obsidian.markup import escape, unescape
from vault.storage.disk import read_text
from vault.store import Vault

Shelf = Literal["unsorted", "read", "deep_read", "discard"]
SHELVES: dict[Shelf, str] = {"unsorted": "Unsorted", "read": "Read", "deep_read": "Deep read", "discard": "Discard"}
_KEY = "references"
_DOI = re.compile(r"(?i)(?:doi:\s*|(?:https?://)?(?:dx\.)?doi\.org/)?(10\.\d{4,9}/\S+)")
_ARXIV = re.compile(
    r"(?i)(?:arxiv:\s*|(?:https?://)?(?:www\.)?arxiv\.org/(?:abs|pdf)/)?"
    r"(?:(\d{4}\.\d{4,5})|([a-z-]+)(?:\.[a-z]{2})?(/\d{7}))(?:v\d+)?(?:\.pdf)?"  # since 2007, and as in cs.AI/0112017
)
_BULLET = re.compile(r"(?:[-*+]|\d+[.)])\s+(?:\[.\]\s+)?")
_LINK = re.compile(r"\[((?:\\.|[^\]\\])*)\]\(<?((?:[^\s()<>]|\([^\s()]*\))+)>?\)")


class Reference(BaseModel):
    address: str
    title: str
    shelf: Shelf

    @property
    def file(self) -> str:
        """The path that the address names, or "" if it is on the web."""
        return unquote(self.address.removeprefix("file://")) if self.address.startswith("file://") else ""


def normalize_address(typed: str) -> str:
    """Return the canonical URL of a link, DOI or arXiv id, however it is written."""
    from tools.web.addresses import canonicalize_url

    text = clean(typed).strip().strip("<>")
    if found := _DOI.fullmatch(text):
        text = f"https://doi.org/{found[1].lower()}"
    elif found := _ARXIV.fullmatch(text):
        text = f"https://arxiv.org/abs/{''.join(found.groups('')).lower()}"
    try:
        if not text.startswith("file:///"):
            text = canonicalize_url(re.sub(r"(?i)^(?=www\.)", "https://", text), keep_anchor=True)
    except UnreadableError:
        cure = "Give an http(s) address, a DOI, an arXiv id or a file's full path."
        raise InputError(f"{text[:80]!r} is no reference. {cure}") from None
    return quote(text, safe="%/:?#@!&'+,;=~", errors="replace").replace("%%", "%25%")


def _read_typed(typed: str) -> str:
    """Return the address of what the user typed, which may also be a file's full path. No file is opened."""
    text = os.path.expanduser(clean(typed).strip().strip('"'))  # noqa: PTH111 (Path's would spoil a URL)
    path = PureWindowsPath(text) if text[1:2] == ":" else PurePosixPath(text)
    return normalize_address(path.as_uri() if path.is_absolute() else typed)


def list_references(vault: Vault) -> list[Reference]:
    path = vault.find_file(_KEY)
    lines = (read_text(vault.root / path) or "").split("\n") if path else []
    return [reference for _, reference in _parse_entries(lines)]


def keep(vault: Vault, typed: str, shelf: Shelf | None = None, title: str = "") -> Reference:
    """Add a reference. One that is listed is moved or renamed if that is asked, and keeps the user's remarks."""
    address = _read_typed(typed)
    if not (path := vault.find_file(_KEY)):
        headings = "\n".join(f"## {heading}\n" for heading in SHELVES.values())
        path = vault.write_file(_KEY, "References.md", headings, "Start the reference list")
    summary = f"Sort a reference into {SHELVES[shelf].lower()}" if shelf else "Keep a reference"
    vault.rewrite(path, lambda text: _put_entry(text, address, shelf, squeeze(clean(title))[:300]), summary)
    return next(reference for reference in list_references(vault) if reference.address == address)


def forget(vault: Vault, typed: str) -> Reference:
    """Remove a reference, with the lines indented under it."""
    address, path = _read_typed(typed), vault.find_file(_KEY)
    if not path or not (listed := next((each for each in list_references(vault) if each.address == address), None)):
        raise NotFoundError(f"{address} is not in the reference list. `sourcebook references` shows those that are.")
    vault.rewrite(path, lambda text: _remove_entry(text, address), "Remove a reference")
    return listed


def _parse_shelf(line: str) -> Shelf | None:
    """Return the shelf that a heading line names, "unsorted" for any other heading, or None if it is no heading."""
    if not (heading := re.match(r"#{1,2}\s+(.*)", line)):
        return None
    name = re.sub(r"[\W_]+", "", heading[1].lower())
    return next((shelf for shelf in SHELVES if shelf.replace("_", "") == name), "unsorted")


def _parse_entries(lines: list[str]) -> Iterator[tuple[int, Reference]]:
    shelf: Shelf = "unsorted"
    for number, line in enumerate(lines):
        shelf = _parse_shelf(line) or shelf
        if line[:1].isspace():
            continue
        text = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
        named = _LINK.search(text)
        for word in [named[2]] if named else text.split()[: None if bullet else 1]:
            try:
                address = normalize_address(word)
            except InputError:
                continue
            title = unescape(named[1]) if named else text.replace(word, "").strip(" -–—:")
            yield number, Reference(address=address, title="" if address.endswith(f"//{title}") else title, shelf=shelf)
            break


def _find_entry(lines: list[str], address: str) -> tuple[slice, Reference] | None:
    """Return the range of lines that an address's entry and its indented remarks take, and the parsed reference."""
    for start, listed in _parse_entries(lines):
        if listed.address == address:
            end = next((n for n in range(start + 1, len(lines)) if not lines[n][:1].isspace()), len(lines))
            return slice(start, end), listed
    return None


def _remove_entry(text: str, address: str) -> str:
    lines = text.split("\n")
    while found := _find_entry(lines, address):
        del lines[found[0]]
    return "\n".join(lines)


def _format_link(address: str, title: str) -> str:
    label = re.sub(r"(?<!\\)[\[\]]", r"\\\g<0>", escape(title or address.partition("://")[2]))
    return f"[{label}]({address})"


def _replace_link(line: str, link: str) -> str:
    """Return the list line with its link replaced. A bare address is replaced with the words around it, its title."""
    if named := _LINK.search(line):
        return line[: named.start()] + link + line[named.end() :]
    return (bullet[0] if (bullet := _BULLET.match(line)) else "- ") + link


def _put_entry(text: str, address: str, shelf: Shelf | None, title: str) -> str:
    lines = text.rstrip("\n").split("\n")
    entry = [f"- {_format_link(address, title)}"]
    if found := _find_entry(lines, address):
        span, listed = found
        if title not in ("", listed.title):
            lines[span.start] = _replace_link(lines[span.start], _format_link(address, title))
        if shelf in (None, listed.shelf):
            return "\n".join([*lines, ""])
        entry = lines[span]
        del lines[span]
    shelf = shelf or "unsorted"
    if not (headings := [n for n, line in enumerate(lines) if _parse_shelf(line) == shelf]):
        lines += ["", f"## {SHELVES[shelf]}"]
        headings = [len(lines) - 1]
    place = next((n for n in range(headings[0] + 1, len(lines)) if _parse_shelf(lines[n])), len(lines))
    while not lines[place - 1].strip():
        place -= 1
    return "\n".join([*lines[:place], *entry, *lines[place:], ""])
