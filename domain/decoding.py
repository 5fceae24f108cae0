"""Bytes to clean text, however the file was saved."""

import codecs
import re
import unicodedata

from domain.errors import UnreadableError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# As in browsers, a label stands for the wider set that its writers really use.
_WIDER = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
    "tis-620": "cp874",
}
_CHARSET = re.compile(r"cp\d+|iso8859-\d+|iso2022_\w+|koi8-\w|mac-\w+|euc_\w+|gb18030|big5hkscs|utf-16-[lb]e")
_GUESSES = [
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874", "koi8_r"),
    *("gb18030", "big5", "cp932", "euc_jp", "cp949"),
]
_SIGNATURES = (
    b"%PDF-",
    b"PK\x03\x04",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF89a",
    b"\x1f\x8b",
    b"\x7fELF",
    b"\xd0\xcf\x11",
)
_SAMPLE = 65_536
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_SURROGATE_BYTES = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]")
_FOREIGN_LETTERS = re.compile(r"[^\W\x00-\x7f]+")


def clean(text: str) -> str:
    """Unix line ends, composed characters, and no control characters or lone surrogates."""
    text = re.sub("\r\n?|[\f\v\x85]", "\n", _TERMINAL_COLOUR.sub("", text))
    return unicodedata.normalize("NFC", _UNPRINTABLE.sub("", text))


def decode(data: bytes, declared: str | None = None) -> str:
    """The clean text of a file, given the charset that it declares. Raises `UnreadableError` when it is not text."""
    if data.startswith(_SIGNATURES):
        raise UnreadableError("it is not text")
    text = _decoded(data, _codec(declared))
    sample = text.rstrip("\0")[:_SAMPLE]  # a crash can leave a text file padded with NULs
    if (text and not sample) or len(_CONTROLS.findall(sample)) > 2 + len(sample) / 25:
        raise UnreadableError("it is not text")
    return clean(text)


def _decoded(data: bytes, declared: str | None) -> str:
    wide = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(data)
    wide = wide or _unmarked_cjk_utf16(data)
    if wide:
        return data.decode(wide, "ignore")
    if declared and declared.startswith(("iso2022", "utf-16")) and (b"\x1b" in data or b"\0" in data):
        return data.decode(declared, "replace")  # these would pass for UTF-8
    # Valid UTF-8 is next to never an accident, whereas declarations are often wrong.
    if (text := _as_utf8(data)) is not None:
        return text
    if declared and not declared.startswith("utf-16"):
        text = data.decode(declared, "replace")
        if text.count("\ufffd") <= len(text) / 1000:
            return text
    return _guessed(data)


def _codec(label: str | None) -> str | None:
    try:
        name = codecs.lookup((label or "").strip().lower().removeprefix("x-").replace("windows-", "cp")).name
    except (LookupError, ValueError):
        return None
    name = _WIDER.get(name, name)
    return name if _CHARSET.fullmatch(name) else None  # Python also has codecs such as `zlib`


def _unmarked_utf16(data: bytes) -> str | None:
    """Spaces, digits and Latin letters leave NULs on one side of each pair of bytes."""
    sample = data[:_SAMPLE].rstrip(b"\0") + b"\0"
    even, odd = sample[0:-1:2].count(0), sample[1:-1:2].count(0)
    if len(data) % 2 or max(even, odd) < max(3, len(sample) / 25) or min(even, odd) > max(even, odd) / 5:
        return None
    return "utf-16-be" if even > odd else "utf-16-le"


def _unmarked_cjk_utf16(data: bytes) -> str | None:
    """Chinese and Japanese leave few NULs, but their commas and full stops are telling."""
    for name in ("utf-16-le", "utf-16-be"):
        text = data[:2000].decode(name, "replace")
        if sum(map(text.count, "，。、")) >= max(2, len(text) / 100) and "\ufffd" not in text[:-1]:
            return name
    return None


def _as_utf8(data: bytes) -> str | None:
    """Also when it was cut short, or a few bytes were pasted in from Windows-1252."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = _SURROGATE_BYTES.sub(b"", data).decode("utf-8", "surrogateescape")
    stray = len(re.findall("[\udc80-\udcff]", text))
    sound = len(text) - len(text.encode("ascii", "ignore")) - stray
    if sound < 2 * stray:
        return None
    text = re.sub("[\udcc2-\udcf4][\udc80-\udcbf]{0,2}$", "", text)
    return re.sub("[\udc80-\udcff]", lambda byte: bytes([ord(byte[0]) - 0xDC00]).decode("cp1252", "ignore"), text)


def _guessed(data: bytes) -> str:
    western = data.decode("cp1252", "replace")
    if _looks_western(western[:_SAMPLE]):
        return western
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_GUESSES).best()
    if best is None and "\ufffd" in western:
        raise UnreadableError("it is not text in a known encoding")
    return western if best is None else str(best)


def _looks_western(text: str) -> bool:
    """Accents come singly and no symbol sits inside a word. Detectors often misjudge such text when it is short."""
    runs = _FOREIGN_LETTERS.findall(text)
    odd = "\ufffd" in text or re.search(r"[a-z][¹³¾¼½¿¡£¥¯±][a-z]|[a-z]ø[íá]|ì[a-z]", text)
    return not odd and sum(len(run) for run in runs if len(run) > 2) <= sum(map(len, runs)) / 5
