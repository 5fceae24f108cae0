"""Stretches of styled text in office files, and the styles that change what the text says."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Literal, NamedTuple

from domain.source import UNREADABLE, row_text
from tools.reading.content import Block, format_subscript, format_superscript

Script = Literal["", "raised", "lowered"]
TICKED, UNTICKED = "☒", "☐"

# What each code shows in a font that has symbols in place of letters. Of the picture fonts, only the signs that
# carry meaning are listed: ticks, boxes and arrows.
_SYMBOL_LOW = "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
_SYMBOL_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"
_SYMBOL_FONTS = {
    "symbol": dict(enumerate(_SYMBOL_LOW, 0x21)) | dict(enumerate(_SYMBOL_HIGH, 0xA0)) | {0xF1: "⟩", 0xF2: "∫"},
    "wingdings": dict(zip(b"(*JKLlnopqrux", "☎✉☺😐☹●■☐☐☐☐◆☒", strict=True))
    | dict(zip(b"\x9f\xa1\xa4\xa7\xa8\xab\xd8\xfb\xfc\xfd\xfe", "•○◉▪☐★➢✗✓☒☑", strict=True))
    | dict(zip(b"\xdf\xe0\xe1\xe2\xe7\xe8\xe9\xea\xef\xf0\xf1\xf2\xf3", "←→↑↓←→↑↓⇦⇨⇧⇩⇔", strict=True)),
    "wingdings 2": dict(zip(b"OPQRST\xa3", "✗✓☒☑☒☒☐", strict=True)),
    "wingdings 3": dict(zip(b"pq", "▲▼", strict=True)),
    "webdings": dict(zip(b"acr", "✓☐✗", strict=True)),
    "zapfdingbats": dict(zip(b"345678lnoq", "✓✔✕✖✗✘●■☐☐", strict=True)),
    "mt extra": {},
}
_SMALL_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉"
_SYMBOL_AREA = range(0xF000, 0xF100)  # Office also stores a symbol font's codes here, in Unicode's private area
_PRIVATE_AREA = range(0xE000, 0xF900)


class Look(NamedTuple):
    struck: bool = False
    hidden: bool = False
    script: Script = ""
    font: str = ""


class Run(NamedTuple):
    text: str
    look: Look = Look()


def join_runs(runs: Iterable[Run]) -> str:
    """Return the runs as plain text that says what a person sees: struck words as `~~so~~`, and no hidden ones."""
    shown = [Run(decode_symbols(text, look.font), look) for text, look in runs if text and not look.hidden]
    parts = []
    for is_struck, stretch in groupby(shown, lambda run: run.look.struck):
        scripts = groupby(stretch, lambda run: run.look.script)
        text = ""
        for script, group in scripts:
            part = _apply_script("".join(run.text for run in group), script)
            would_fuse = not script and part[0].isalnum() and text[-1:].isalnum() and text[-1] not in _SMALL_DIGITS
            text += " " + part if would_fuse else part  # after `x^n`, a letter is no part of the power
        parts.append(text.replace(text.strip(), f"~~{text.strip()}~~", 1) if is_struck and text.strip() else text)
    return "".join(parts)


def _apply_script(text: str, script: Script) -> str:
    if not script or not (core := text.strip()):
        return text
    return text.replace(core, format_superscript(core) if script == "raised" else format_subscript(core), 1)


def classify_rise(rise: float) -> Script:
    return "raised" if rise > 0 else "lowered" if rise < 0 else ""


def decode_symbols(text: str, font: str) -> str:
    """Return the characters that the font draws for the text. One that cannot be known becomes `�`."""
    signs = _SYMBOL_FONTS.get(font.strip("'\" ").lower())
    if signs is None and text.isascii():
        return text

    def decode(character: str) -> str:
        code = ord(character)
        if signs is not None and not character.isspace() and (code < 0x100 or code in _SYMBOL_AREA):
            return " " if code & 0xFF == 0x20 else signs.get(code & 0xFF, UNREADABLE)
        return UNREADABLE if code in _PRIVATE_AREA else character

    return "".join(map(decode, text))


def mark_tabs(blocks: Iterable[Block]) -> list[Block]:
    """Return the blocks with bars for the tabs that set them in columns, so that 2 and 150 never read as 2 150."""
    marked: list[Block] = []
    for is_tabbed, group in groupby(blocks, lambda block: "\t" in block.text and block.kind != "code"):
        run = list(group)
        if is_tabbed:
            lines = iter(_mark_columns([line for block in run for line in block.text.split("\n")]))
            run = [block._replace(text="\n".join(islice(lines, block.text.count("\n") + 1))) for block in run]
        marked += run
    return marked


def _mark_columns(lines: list[str]) -> Iterator[str]:
    """Tabs in a row leave cells empty only if each line has as many. Otherwise they may just pad a short label."""
    rows = [line.split("\t") for line in lines]
    is_grid = len({len(row) for row in rows if row[1:]}) == 1
    used = {column for row in rows if row[1:] for column, cell in enumerate(row) if cell.strip()}
    for line, row in zip(lines, rows, strict=True):
        cells = [cell for column, cell in enumerate(row) if cell.strip() or (is_grid and column in used)]
        yield row_text(cells) if len(cells) > 2 or re.search(r"\d *\t\s*[-−–+]?\d", line) else line


def join_lines(lines: Iterable[str]) -> str:
    """Join a cell's paragraphs on one line, with a semicolon where two figures would otherwise read as one."""
    text = ""
    for line in filter(None, map(str.strip, "\t".join(lines).split("\t"))):
        text += ("; " if text[-1:].isdigit() and not line[0].isalpha() else " ") + line
    return text.strip()
