"""What every format's reader makes: blocks of text under headings."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import PurePosixPath
from typing import NamedTuple

from domain.errors import UnreadableError
from domain.paper import Paper
from domain.source import PassageKind, location

_SCRIPT_CHARACTERS = "0123456789+-−–=()"
_RAISED = str.maketrans(_SCRIPT_CHARACTERS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_SCRIPT_CHARACTERS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
KEPT_SPACE = "\ufdd0"  # stands for a space in inline code until the text has been squeezed


class Raw(NamedTuple):
    """A file's bytes, name and size limit, as given to a format's reader."""

    data: bytes
    name: str
    charset: str | None  # as declared outside the file
    max_bytes: int
    too_large: str  # the reason to give for going over `max_bytes`

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def max_blocks(self) -> int:
        return self.max_bytes // 250

    def check_count(self, blocks: int) -> None:
        if blocks > self.max_blocks:
            cure = "split it, or raise SOURCEBOOK_MAX_DOCUMENT_MB"
            raise UnreadableError(f"it has over {self.max_blocks:,} paragraphs or rows; {cure}")


class Block(NamedTuple):
    text: str
    kind: PassageKind = "text"
    headings: tuple[str, ...] = ()
    page: int | None = None
    place: str = ""
    ocr: bool = False
    links: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()


@dataclass
class Content:
    blocks: list[Block]
    title: str = ""
    published: date | None = None
    omissions: list[str] = field(default_factory=list)  # each a clause, such as "page 3 is damaged"
    status: str = ""
    paper: Paper | None = None


class Outline:
    """The headings that are open at this point of a document."""

    def __init__(self) -> None:
        self.open: tuple[tuple[int, str], ...] = ()

    def enter(self, level: int, heading: str) -> None:
        self.open = (*(entry for entry in self.open if entry[0] < level), (level, heading))

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(heading for _, heading in self.open)


def prefix_place(blocks: Iterable[Block], place: str) -> list[Block]:
    """Return the blocks with `place`, such as "slide 3", put before each one's own page and place."""
    return [
        block._replace(place=", ".join(filter(None, [place, location(block.place, block.page, False)])), page=None)
        for block in blocks
    ]


def append_block(blocks: list[Block], block: Block) -> None:
    """Append a block, joining it to the previous one if both are code. Word makes each line of code a paragraph."""
    if blocks and blocks[-1].kind == block.kind == "code" and blocks[-1].headings == block.headings:
        block = block._replace(text=f"{blocks.pop().text}\n{block.text}")
    blocks.append(block)


def label_note(label: str, text: str, headings: tuple[str, ...]) -> Block:
    """Return a footnote or endnote as a block. It follows the paragraph that refers to it, which it may qualify."""
    return Block(f"[{label}] {text}" if label else text, headings=headings, place=f"note {label}".strip())


def add_slide(content: Content, number: int, title: str, body: list[Block], notes: list[Block]) -> None:
    blocks = prefix_place(body or [Block(title)], f"slide {number}")  # a slide may say all in its title
    blocks += prefix_place(notes, f"slide {number}, notes")
    content.blocks += (block._replace(headings=(title,)) for block in blocks)
    content.title = content.title or (title if number == 1 else "")


def strip_blank_lines(code: str) -> str:
    """Remove blank lines from both ends of the code. Spaces stay, since one may be part of a command."""
    lines = code.split("\n")
    inked = [index for index, line in enumerate(lines) if line.strip()]
    return "\n".join(lines[inked[0] : inked[-1] + 1]) if inked else ""


def format_superscript(text: str) -> str:
    """Return the text as a superscript in plain text, so that ten to the sixth never reads as 106."""
    if not text.strip(_SCRIPT_CHARACTERS + " "):
        return text.translate(_RAISED)
    is_power = text.lstrip("+-−–(")[:1].isalnum()
    return "^" + text if is_power and text.strip() not in ("st", "nd", "rd", "th") else text


def format_subscript(text: str) -> str:
    return text.translate(_LOWERED) if not text.strip(_SCRIPT_CHARACTERS + " ") else "_" + text


def keep_letters(text: str) -> str:
    """Return only the letters and digits, in lower case, for comparing texts."""
    return re.sub(r"[\W_]+", "", text.casefold())


def parse_date(value: object) -> date | None:
    """Parse a year-first date, as in ISO 8601, or return None. Other orders are ambiguous, and are not guessed."""
    found = re.match(r"\s*([12]\d{3})[-/.]?(\d\d?)[-/.]?(\d\d?)", str(value))
    try:
        return date(*map(int, found.groups())) if found and len(found[0].strip()) >= 8 else None
    except ValueError:
        return None
