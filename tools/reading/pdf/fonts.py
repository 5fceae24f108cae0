"""What a font's name and use tell: its style, and the meaning of characters for which the file gives none."""

import re
from functools import lru_cache
from typing import NamedTuple

from domain.source import UNREADABLE
from tools.reading.runs import decode_symbols

_BOLD = re.compile(r"(?i)bold|black|heavy|-medi$|cmbx|cmb10|sfbx|sfsx")
_FIXED_WIDTH = re.compile(r"(?i)courier|mono(?!type)|nimbusmon|consol|menlo|cmtt|sftt")
_SYMBOLS = re.compile(r"(?i)(?:\w{6}\+)?((?:open)?symbol|wingdings|webdings|zapfdingbats|(?:tex-)?fey[mb]) ?-?([23])?")
_GREEK = "ΓΔΘΛΞΠΣΥΦΨΩ"


def _lay_out(*stretches: tuple[int, str]) -> dict[int, str]:
    return {first + offset: sign for first, signs in stretches for offset, sign in enumerate(signs)}


def _keep(first: str, last: str) -> tuple[int, str]:
    return ord(first), "".join(map(chr, range(ord(first), ord(last) + 1)))


# TeX's fonts have fixed layouts, and often no table of meanings.
_MATH_ITALIC = _lay_out(
    (0, _GREEK + "αβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁"),
    (0x2E, "▷◁0123456789.,</>⋆∂"),
    _keep("A", "Z"),
    (0x5B, "♭♮♯⌣⌢ℓ"),
    _keep("a", "z"),
    (0x7B, "ıȷ℘\u20d7"),
)
_MATH_SYMBOLS = _lay_out(
    (0, "−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯◦•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338|∀∃¬∅ℜℑ⊤⊥ℵ"),
    _keep("A", "Z"),
    (0x5B, "∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀√∐∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"),
)
_MATH_LARGE = _lay_out(
    (0, "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪⏐⎝⎠⎜⎟⟨⟩⊔⊔∮∮⊙⊙⊕⊕⊗⊗"),
    (0x50, "∑∏∫⋃⋂⊎⋀⋁∑∏∫⋃⋂⊎⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√"),
)
_MATH_EXTRA = _lay_out((0, "⊡⊞⊠□■"), (0x26, "≳"), (0x2E, "≲"), (0x36, "⩽"), (0x3E, "⩾"), (0x58, "✓"))
_MATH_FONTS = (
    (re.compile(r"(?i)cmmi|lmmathitalic"), _MATH_ITALIC),
    (re.compile(r"(?i)cmb?sy|lmmathsymbols|txsy\b|pxsy\b"), _MATH_SYMBOLS),
    (re.compile(r"(?i)cmex|lmmathextension|txex\b|pxex\b"), _MATH_LARGE),
    (re.compile(r"(?i)msam"), _MATH_EXTRA),
)
_ASCII = _lay_out(_keep(" ", "~"))
_LATIN = _ASCII | _lay_out(_keep("\xa1", "\xff"))
_OLD_TEXT = _ASCII | _lay_out(
    (0, _GREEK + "ﬀﬁﬂﬃﬄıȷ`´ˇ˘¯˚¸ßæœøÆŒØ"), (0x22, "”"), (0x27, "’"), (0x5C, "“"), (0x60, "‘"), (0x7B, "–—")
)
_TEXT = _LATIN | _lay_out(
    (0x10, "“”„«»–—"),
    (0x19, "ıȷﬀﬁﬂﬃﬄ"),
    (0x27, "’"),
    (0x60, "‘"),
    (0x7F, "-ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£"),
    (0xD7, "Œ"),
    (0xF7, "œ"),
    (0xFF, "ß"),
)
_TEXT_SYMBOLS = _LATIN | _lay_out(
    (0x18, "←→"),
    (0x3A, UNREADABLE * 2 + "⟨−⟩"),
    (0x84, "†‡‖‰•℃$¢"),
    (0x97, "™"),
    (0xBB, "√"),
    (0xBF, "€"),
    (0xD6, "×"),
    (0xF6, "÷"),
)


class Font(NamedTuple):
    name: str  # empty for a bitmap font
    bold: bool
    fixed_width: bool
    meanings: dict[int, str] | None  # of one of TeX's fonts for formulas

    symbols: str  # the name of a font that has pictures or Greek letters in place of Latin ones

    @property
    def hangs(self) -> bool:
        return self.meanings is _MATH_LARGE


@lru_cache(maxsize=1024)
def describe_font(name: str) -> Font:
    meanings = next((table for family, table in _MATH_FONTS if family.search(name)), None)
    family = _SYMBOLS.match(name)
    symbols = " ".join(filter(None, family.groups())) if family else ""
    return Font(name, bool(_BOLD.search(name)), bool(_FIXED_WIDTH.search(name)), meanings, symbols)


def choose_meanings(font: Font, printed: str) -> dict[int, str]:
    """Return the meanings of a font's codes, given the codes that it prints on a page without any, as words.

    Codes that spell words are believed. Others may be mere glyph numbers, and get no meaning.
    """
    if font.meanings:
        return font.meanings
    if font.name:
        words = re.findall(r"(?<!\S)[A-Za-z][a-z]*[aeiouy][a-z]+[.,]?(?!\S)", printed)
        return _LATIN if len(words) > len(printed.split()) / 4 else {}
    if not re.search(r"[A-Za-z]{2}|\d", printed):
        return _TEXT_SYMBOLS | ({0x57: "Ω"} if set(printed) & set("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == {"W"} else {})
    return _OLD_TEXT if re.search("[\x0b-\x0f][a-z]|[a-z][\x0b-\x0f]", printed) else _TEXT


def decode_symbol(character: str, font: str, is_unmapped: bool, opens_line: bool) -> str:
    """Return what a symbol font shows. Programs often give its code as the meaning, so that μ passes for m.

    LibreOffice draws all such fonts with OpenSymbol. There, only the place tells a bullet from Greek.
    """
    if "fey" in font.lower():  # TeX's font of euro signs
        return "€" if character == "e" else character
    is_code = (character.isalpha() and character.isascii()) or "\uf000" <= character <= "\uf0ff" or character in "£³¹»"
    if font.lower() != "opensymbol":
        return decode_symbols(character, font) if is_code or is_unmapped or "dings" in font.lower() else character
    if not is_code:
        return character
    greek, picture = decode_symbols(character, "symbol"), decode_symbols(character, "wingdings")
    if UNREADABLE in (greek, picture):
        return picture if greek == UNREADABLE else greek
    return picture if opens_line else greek if greek.isalpha() else UNREADABLE


def restore_ligature(letter: str, times_wider: float) -> str:
    """Return the letters of a ligature that the file names by only one, though it is drawn as wide as two or three."""
    if letter in "il":
        return ("ff" if times_wider > 2.6 else "f") + letter
    return "Th" if letter == "h" else letter + UNREADABLE
