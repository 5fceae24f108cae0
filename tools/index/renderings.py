"""Files that a folder's HTML pages stand for: the text that a page was made from, and the figures that it shows."""

import os
import re
from collections.abc import Collection, Container
from contextlib import suppress
from html import unescape
from pathlib import Path
from urllib.parse import unquote

from domain.source import Document
from domain.text import words

_TEXT = re.compile(r"(?i)(?:\.rst)?\.(?:txt|text|rst)$")
_SPHINX_COPY = re.compile(r"[/\\]_sources(?=[/\\])")
_FIGURE = re.compile(r"""(?i)<img\s[^<>]*?src=["']([^"'?#]+)""")
_SAME_TEXT = 0.5  # of the word triples; markup and included files account for the rest
_BUILD_SECONDS = 3600


def find_rendering(path: str, files: Container[str]) -> str | None:
    """Return the HTML page among `files` that, by its name, may have been made from this text file."""
    if not _TEXT.search(path):
        return None
    page = _TEXT.sub(".html", path)
    return next((name for name in (page, _SPHINX_COPY.sub("", page)) if name in files), None)


def is_rendered(text: Document, page: Path) -> bool:
    """Return whether the HTML page holds this text, and the text has not been edited since the page was built."""
    try:
        if Path(text.origin).stat().st_mtime > page.stat().st_mtime + _BUILD_SECONDS:
            return False
        markup = page.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return False  # the page's own entry reports the cause
    own = _collect_word_triples(" ".join(passage.text for passage in text.passages))
    return len(own & _collect_word_triples(unescape(re.sub(r"<[^<>]*>", " ", markup)))) > _SAME_TEXT * len(own)


def find_figures(files: Collection[str]) -> set[str]:
    """Return the images that the HTML pages among `files` show, and all other files in those images' own folders."""
    figures: set[str] = set()
    pages = [Path(file) for file in files if file.lower().endswith((".html", ".htm", ".xhtml"))]
    for page in pages:
        with suppress(OSError), page.open(encoding="utf-8", errors="replace") as text:  # the page's entry reports it
            figures |= {os.path.normpath(page.parent / unquote(name)) for name in _FIGURE.findall(text.read(5_000_000))}
    kept = {Path(figure).parent for figure in figures} - {folder for page in pages for folder in page.parents}
    return figures | {file for file in files if Path(file).parent in kept}


def _collect_word_triples(text: str) -> set[tuple[str, str, str]]:
    found = words(text)
    return set(zip(found, found[1:], found[2:], strict=False))
