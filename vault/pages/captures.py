"""Immutable copies of sources, with a block id for every passage, that parse back into the same document."""

import base64
import html
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from pydantic import ValidationError

from domain.addresses import strip_credentials
from domain.claim import Evidence
from domain.errors import VaultError
from domain.source import Document, Passage, PassageKind
from domain.text import digest, squeeze
from vault.merging.meaning import unwrap_paragraph
from vault.obsidian import frontmatter
from vault.obsidian.markup import code_block, escape_heading, escape_line, fenced, unescape
from vault.storage.disk import list_files, read_text
from vault.storage.names import capture_path

_BULLETS: dict[PassageKind, str] = {"item": "- ", "row": "* ", "text": ""}
_PART = re.compile(
    r"^(?:(?P<fence>`{3,})\n(?P<code>(?s:.*?))\n(?P=fence)\n\n\^p\d+"
    r"|<pre>(?P<html>.*)</pre>\n\n\^p\d+"
    r"|(?P<level>#{2,})(?: (?P<heading>.*))?"
    r"|(?P<bullet>[-*] )?(?P<text>.*) \^p\d+"
    r"|(?P<stray>.+))$",
    re.MULTILINE,
)

_DETAILS = ("place", "ocr", "from_image", "columns", "links", "plot")
_DETAILS_LINE = re.compile(r"^<!-- passages (\{.*\}) -->\s*\Z", re.MULTILINE)
# Signs that would end the comment or pass for Markdown. JSON has them only inside strings, where they can be escaped.
_MARKUP_IN_JSON = re.compile(r"[<>%^`$#\x7f-\x9f\u2028\u2029]|-(?=-)|(?<=\[)\[|(?<=\])\(")


def render_capture(document: Document) -> str:
    properties = {"sourcebook": "capture", **document.model_dump(exclude={"passages", "plots"}, exclude_none=True)}
    if document.paper:
        properties["paper"] = document.paper.model_dump(mode="json", exclude_defaults=True)
    properties["hash"] = document.hash
    if (words_hash := _hash_words(document)) != document.hash:
        properties["words_hash"] = words_hash
    # Page numbers stay out of the text, where they would break a quote that runs over two pages.
    pages = [None, *(passage.page for passage in document.passages)]
    if turns := [f"p{n}={page or ''}" for n, page in enumerate(pages) if n and page != pages[n - 1]]:
        properties["pages"] = " ".join(turns)
    return frontmatter.render(properties) + "".join(_render_passages(document)).lstrip("\n") + _render_details(document)


def decode_plots(document: Document) -> dict[str, bytes]:
    """Return the images that are stored with the document's capture, by their paths in the vault."""
    return {path: base64.b64decode(data) for path, data in document.plots.items()}


def _hash_words(document: Document) -> str:
    """Return a hash of the document that ignores spacing outside code, which formatters change."""
    return digest(
        document.title, *(each.text if each.kind == "code" else squeeze(each.text) for each in document.passages)
    )


def _render_details(document: Document) -> str:
    """Return the HTML comment that ends a capture, which lists its passages' details, such as place and links."""
    changes: dict[int, dict[str, object]] = {}
    previous = Passage(number=0, text="")
    for whole in document.passages:
        passage = whole.model_copy(update={"links": tuple(map(strip_credentials, whole.links))})
        if new := {
            name: getattr(passage, name) for name in _DETAILS if getattr(passage, name) != getattr(previous, name)
        }:
            changes[passage.number] = new
        previous = passage
    text = _MARKUP_IN_JSON.sub(lambda sign: f"\\u{ord(sign[0]):04x}", json.dumps(changes, ensure_ascii=False))
    return f"\n<!-- passages {text} -->\n" if changes else ""


def _render_passages(document: Document) -> Iterator[str]:
    previous = Passage(number=0, text="")
    for passage in document.passages:
        headings = _render_headings(previous.headings, passage.headings)
        yield from (f"\n{heading}\n" for heading in headings)
        if passage.kind == "code":
            yield f"\n{code_block(passage.text)}\n\n^p{passage.number}\n"
        else:
            same_list = passage.kind == previous.kind != "text" and not headings
            yield "" if same_list else "\n"
            yield f"{_BULLETS[passage.kind]}{escape_line(passage.text)} ^p{passage.number}\n"
        previous = passage


def _render_headings(old: tuple[str, ...], new: tuple[str, ...]) -> list[str]:
    """Return the heading lines that lead from the `old` section to the `new`. An empty heading ends a subsection."""
    shared = next((n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), len(old))
    if shared >= len(new):
        return ["#" * (len(new) + 2)] if len(new) < len(old) else []
    return [f"{'#' * (depth + 2)} {escape_heading(new[depth])}" for depth in range(shared, len(new))]


def parse_capture(markdown: str, path: str) -> Document:
    """Parse a capture back into its document. Raises `VaultError` if its words changed; reformatting is allowed."""
    yaml, body = frontmatter.split(markdown)
    try:
        return _parse_document(yaml, body, path)
    except VaultError:
        return _parse_document(yaml, "".join(_undo_formatting(body)), path)


def _undo_formatting(body: str) -> Iterator[str]:
    """Yield the body of a reformatted capture in the layout in which we wrote it."""
    tokens, bullet = MarkdownIt().disable("inline").parse(body), ""
    for opening, token in zip([None, *tokens], tokens, strict=False):
        if token.type in ("list_item_open", "list_item_close"):
            bullet = "- " if token.type == "list_item_open" else ""
        elif token.type == "fence":
            yield fenced(token.content.removesuffix("\n")) + "\n\n"
        elif token.type == "html_block":
            yield token.content + "\n"
        elif opening and token.type == "inline":
            text = unwrap_paragraph(token.content)
            if opening.type == "heading_open":
                yield f"{opening.markup} {escape_heading(text)}".rstrip() + "\n"
            else:
                said, space, name = text.rpartition(" ")
                yield f"{bullet}{escape_line(said)}{space}{name}\n"


def _parse_document(yaml: str, body: str, path: str) -> Document:
    properties = frontmatter.load(yaml) or {}
    turns = {int(n): int(page or 0) or None for n, page in re.findall(r"p(\d+)=(\d*)", str(properties.get("pages")))}
    details = _DETAILS_LINE.search(body)
    try:
        passages = _parse_passages(_DETAILS_LINE.sub("", body), turns, json.loads(details[1]) if details else {})
        document = Document.model_validate({"checksum": None, **properties, "passages": tuple(passages)})
    except (ValidationError, ValueError, TypeError):
        raise _changed_error(path) from None
    if _hash_words(document) == properties.get("words_hash"):
        vars(document)["hash"] = str(properties.get("hash"))  # it keeps the identity under which it is cited
    if document.hash != properties.get("hash"):
        raise _changed_error(path)
    return document


def _changed_error(path: str) -> VaultError:
    return VaultError(f"{path} was changed after it was captured. Restore it, for example with `git restore`.")


def _parse_passages(body: str, turns: dict[int, int | None], changes: dict[str, Any]) -> Iterator[Passage]:
    headings: tuple[str, ...] = ()
    number, page = 0, None
    details: dict[str, Any] = {}
    for part in _PART.finditer(body):
        if part["level"]:
            title = () if part["heading"] is None else (unescape(part["heading"]),)
            headings = headings[: len(part["level"]) - 2] + title
            continue
        number += 1
        page = turns.get(number, page)
        details |= changes.get(str(number), {})
        kind, text = _parse_content(part)
        yield Passage(number=number, text=text, kind=kind, headings=headings, page=page, **details)


def _parse_content(part: re.Match[str]) -> tuple[PassageKind, str]:
    if part["fence"]:
        return "code", part["code"]
    if part["html"] is not None:
        return "code", html.unescape(part["html"])
    kind = next(kind for kind, bullet in _BULLETS.items() if bullet == (part["bullet"] or ""))
    return kind, unescape(part["text"] or part["stray"] or "")


def path_of(evidence: Evidence) -> str:
    return evidence.capture or capture_path(evidence.title, evidence.source)


def read_capture(root: Path, evidence: Evidence) -> Document:
    """Return the captured document, also when the user has moved the file."""
    path = path_of(evidence)
    if not (root / path).is_file():
        path = next(iter(list_files(root, f" {evidence.source}.md", skip=())), path)
    if (text := read_text(root / path)) is None:
        raise VaultError(f"{path} is missing. Restore it, for example with `git restore`.")
    document = parse_capture(text, path)
    if document.id != evidence.source:
        raise _changed_error(path)
    return document
