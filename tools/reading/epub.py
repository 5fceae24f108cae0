"""Books: their chapters in reading order, each read as a page."""

import posixpath
import re
import zipfile
from urllib.parse import unquote

from domain.decoding import decode
from domain.errors import UnreadableError
from domain.text import squeeze
from tools.reading.archives import open_archive, parse_part
from tools.reading.boilerplate import strip_furniture, strip_invisible
from tools.reading.content import Block, Content, Outline, Raw, parse_date, prefix_place
from tools.reading.html import parse
from tools.reading.inline import apply_styles
from tools.reading.walk import extract_blocks

# XHTML may close any element in its opening tag, which HTML reads as never closing it.
_SELF_CLOSED = re.compile(r"<(?!br\b)([\w:]+)(\s[^<>]*)?/>")


def read(raw: Raw) -> Content:
    archive = open_archive(raw)
    name = parse_part(archive, "META-INF/container.xml").xpath("string(//*[local-name()='rootfile']/@full-path)")
    if not name:
        raise UnreadableError("it is not an EPUB book")
    package = parse_part(archive, name)
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    locked = set(map(unquote, parse_part(archive, "META-INF/encryption.xml").xpath("//@URI")))
    content = Content([], package.findtext(".//{*}title") or "", parse_date(package.findtext(".//{*}date")))
    css = "".join(archive.read(file).decode(errors="replace") for file in archive.namelist() if file.endswith(".css"))
    chapters, chapter = _read_chapter_names(archive), ""
    outline = Outline()  # a long chapter may go on in the next file
    for number, entry in enumerate(package.iterfind("{*}spine/{*}itemref"), 1):
        item = items.get(entry.get("idref"), {})
        path = _resolve_path(name, item.get("href", ""))
        if path in locked:
            raise UnreadableError("it is locked by its seller (DRM)")
        if path not in archive.NameToInfo:
            content.omissions.append(f"section {number} is missing")
        elif "nav" not in item.get("properties", "").split():
            chapter = chapters.get(path, chapter)
            for block in _read_chapter(archive.read(path), css, outline):
                headings = (heading for heading in block.headings if squeeze(heading) != content.title)
                content.blocks += prefix_place([block], next(headings, chapter or f"section {number}"))
    return content


def _resolve_path(file: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), unquote(link.partition("#")[0])))


def _read_chapter_names(archive: zipfile.ZipFile) -> dict[str, str]:
    """Return, by each file's path, the first name that the book's table of contents gives it."""
    entries = [
        (_resolve_path(file, point.find("{*}content").get("src", "")), point.findtext("{*}navLabel/{*}text") or "")
        for file in archive.namelist()
        if file.endswith(".ncx")
        for point in parse_part(archive, file).iterfind(".//{*}navPoint[{*}content]")
    ]
    return dict(reversed(entries))


def _read_chapter(data: bytes, css: str, outline: Outline) -> list[Block]:
    root = parse(_SELF_CLOSED.sub(r"<\1\2></\1>", decode(data)) + "<p>")
    for number in root.xpath("//span[@role='doc-pagebreak' or @*[name()='epub:type']='pagebreak']"):
        number.clear(keep_tail=True)
    apply_styles(root, css)
    strip_invisible(root)
    strip_furniture(root)
    links = ("http://", "https://")  # the others lead to files inside the book
    blocks = extract_blocks(root, outline)
    return [block._replace(links=tuple(link for link in block.links if link.startswith(links))) for block in blocks]
