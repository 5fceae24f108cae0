"""The check boxes and text fields that Word files hold as ActiveX controls, as LibreOffice's forms become."""

import struct
import zipfile
from io import StringIO

from xlrd.compdoc import CompDoc, CompDocError

from domain.source import UNREADABLE
from tools.reading.archives import COMPOUND_FILE, get_attribute, list_related, parse_part
from tools.reading.runs import TICKED, UNTICKED

_FIELDS, _BOXES = ("8BD21D10", "8BD21D20", "8BD21D30"), ("8BD21D40", "8BD21D50", "8BD21D60")  # how class ids begin
# The size of each property that a control may store, by its bit in the mask: MS-OFORMS, MorphDataPropMask.
_SIZES = (4, 4, 4, 4, 1, 1, 1, 1, 0, 2, 4, 2, 2, 2, 2, 2, 1, 1, 1, 0, 1, 1, 4, 4, 4, 4, 4, 2, 2, 2, 0, 0, 4)
_EXTENT, _PASSWORD, _VALUE, _CAPTION = 8, 9, 22, 23
_ONE_BYTE_EACH = 1 << 31


def read_control(archive: zipfile.ZipFile, name: str) -> str:
    """Return what the control in this part shows: a box with its caption, or a field's value. A button has none."""
    control = parse_part(archive, name)
    kind = get_attribute(control, "classid").upper()[1:9]
    if kind not in _FIELDS + _BOXES:
        return ""
    try:
        data = archive.read(list_related(archive, name)[get_attribute(control, "id")])
        if data.startswith(COMPOUND_FILE):
            data = CompDoc(data, logfile=StringIO()).get_named_stream("contents") or b""
        value, caption = _parse_texts(data)
    except (KeyError, CompDocError, struct.error):
        return UNREADABLE
    if kind in _FIELDS:
        return value
    sign = {"1": TICKED, "0": UNTICKED}.get(value, UNREADABLE)
    return f"{sign} {caption}"


def _parse_texts(data: bytes) -> tuple[str, str]:
    """Return a control's value and caption. Their lengths stand among its properties, and their text after them."""
    (mask,), at, stored = struct.unpack_from("<Q", data, 4), 12, {}
    for bit, size in enumerate(_SIZES):
        if size and mask >> bit & 1:
            at += -at % size
            stored[bit], at = int.from_bytes(data[at : at + size], "little"), at + size
    at += -at % 4 + (8 if mask >> _EXTENT & 1 else 0)
    texts = []
    for count in (stored.get(_VALUE, 0), stored.get(_CAPTION, 0)):
        length = count % _ONE_BYTE_EACH
        texts.append(data[at : at + length].decode("latin-1" if count & _ONE_BYTE_EACH else "utf-16-le", "replace"))
        at += length + -length % 4
    return "" if stored.get(_PASSWORD) else texts[0], texts[1]
