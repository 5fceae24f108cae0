"""Opens Office, OpenDocument and EPUB files, which are ZIP archives of XML."""

import posixpath
import zipfile
from io import BytesIO

from lxml import etree

from domain.errors import UnreadableError
from tools.reading.content import Raw
from tools.reading.elements import Element

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # Office wraps a locked file in its old format
LOCKED = "it is locked with a password; save an unlocked copy"
_TEXT_PARTS = (".xml", ".rels", "html", ".htm", ".opf", ".ncx", ".css")


def open_archive(raw: Raw) -> zipfile.ZipFile:
    """Open the file as a ZIP archive. Raises `UnreadableError` if it is locked or its unpacked text is too large."""
    if raw.data.startswith(COMPOUND_FILE):
        raise UnreadableError("it is locked with a password or in Office's old format; save an unlocked, modern copy")
    archive = zipfile.ZipFile(BytesIO(raw.data))
    entries = archive.infolist()
    if any(entry.flag_bits & 1 for entry in entries):
        raise UnreadableError(LOCKED)
    if sum(entry.file_size for entry in entries if entry.filename.endswith(_TEXT_PARTS)) > raw.max_bytes:
        raise UnreadableError(raw.too_large)
    if parse_part(archive, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise UnreadableError(LOCKED)
    return archive


def parse_part(archive: zipfile.ZipFile, name: str) -> Element:
    """Parse one XML file of the archive. Return an empty element if the archive lacks it."""
    if name not in archive.NameToInfo:
        return etree.Element("missing")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(archive.read(name), parser)
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def get_attribute(element: Element | None, name: str) -> str:
    """Return the value of the element's attribute, in whatever namespace, or an empty string."""
    values = {} if element is None else element.attrib
    return next((str(value) for key, value in values.items() if key.rpartition("}")[2] == name), "")


def list_related(archive: zipfile.ZipFile, name: str) -> dict[str, str]:
    """Return the names of the parts that a part of an Office file refers to, by the ids that it uses for them."""
    folder, file = posixpath.split(name)
    return {
        each.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, each.get("Target", ""))).lstrip("/")
        for each in parse_part(archive, posixpath.join(folder, "_rels", file + ".rels"))
    }
