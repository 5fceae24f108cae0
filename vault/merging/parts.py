"""A unit of Markdown, such as a block or a footnote, and the parts that it is merged by: sentences, rows and code."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from markdown_it.token import Token

from domain.obsidian import CALLOUT
from domain.text import digest, words
from vault.merging.labels import OUR_LABEL, shorten_label
from vault.merging.meaning import normalize_text, plain

NAME_LENGTH = 8
SELF_CONTAINED = 5  # a shorter sentence, such as "Yes.", is the same only beside the same footnote

MARKS = re.compile(r"\((?:(?:judgement|adapted|contested|unsourced|unverified|outdated)(?:, )?)+\)")
CALLOUT_LINE = re.compile(rf"> ?{CALLOUT.pattern}\s*$")  # with no title of its own

TASK_BOX = re.compile(r"(?<=[-*+.)][ \t])\[[ xX/-]\][ \t]")

_PREFIX = re.compile(rf"\A(?:[> \t]|(?:[-*+]|\d+[.)])[ \t])*(?:{TASK_BOX.pattern})?")
SPACE = r"(?:[ \t]|(?:(?<!\\)\\)?\n[> \t]*)"  # a formatter writes a hard line break as a backslash
_UNESCAPED = r"(?<!(?<!\\)\\)"  # a sentence may end in a backslash of its own
_REFERENCE = re.compile(rf"{_UNESCAPED}\[\^({OUR_LABEL})\]")
_TAG = "adapted|contested|unsourced|outdated"
# Format 1 printed a grade after each statement, and linked an inference to its premises.
_MARK_WORD = f"{_TAG}|judgement|unverified|verified|corroborated|plausible|paraphrased|inferred|from"
_MARK = rf"[*_]\(?(?:(?:{_MARK_WORD}),?{SPACE}*)+\)?[*_](?:{SPACE}+(?:and{SPACE}+)?\[\[#\^[^\]]+\]\])*"
LONE_TAG = rf"{SPACE}+[*_]\((?:(?:{_TAG}),?{SPACE}*)+\)[*_]"
CITATION = re.compile(rf"(?:{_UNESCAPED}\[\^{OUR_LABEL}\](?:{SPACE}+{_MARK})?)+|{LONE_TAG}")
LABEL = re.compile(r"(?<!\S)(\*\*|__)(?:(?!\1).)+:\1|\A(\*\*|__)(?:(?!\2).)+(?<![.!])\2(?=\ufdd0\Z)", re.DOTALL)
LEAD = re.compile(f"{SPACE}*")
STOP = r"""[.!?)…。！？]["'”’*_%=]*"""
HARD_BREAK = r"(?:  |(?<!\\)\\)\n"
_OPENS = re.compile(rf"""(?:\A|\n|{STOP} ?)["“…]*\Z""")
_CLOSES = re.compile(r"""["”]?(?:\n|\Z)""")
_JOINT = "]\ufdd2]"  # holds a footnote's place while markup is read, so that its two sides do not run together
_QUOTES = '"“”…'


@dataclass(frozen=True)
class Part:
    text: str  # as it stands in the file
    lead: str  # the white space before it
    words: str  # without labels, footnotes and marks; a line for each cell or passage
    fingerprint: str  # its name, then a digest of all that formatting leaves alone
    labels: frozenset[str] = frozenset()  # of the footnotes that cite it
    is_below: bool = False

    @property
    def name(self) -> str:
        """The start of the fingerprint, which stays the same when a sentence gains a footnote, or a row a cell."""
        return self.fingerprint[:NAME_LENGTH]

    @property
    def label(self) -> str:
        """Of a table's row: the words of its first cell."""
        return plain(split_cells(self.text)[0])

    @cached_property
    def wording(self) -> str:
        """The part's text with its bold lead-ins. A line ends at each lead-in, footnote, cell and hard line break."""
        if self.is_below:
            return self.words
        return (
            "\n".join(map(extract_wording, split_cells(self.text)))
            if self.text.lstrip("> ")[:1] == "|"
            else extract_wording(self.text)
        )

    def says(self, sentence: str, labels: frozenset[str]) -> bool:
        """Return whether the part holds the whole sentence.

        A short one counts only if the part cites one of `labels`.
        """
        if self.labels.isdisjoint(labels) and len(words(sentence)) < SELF_CONTAINED:
            return False
        return find_sentence(self.wording, sentence) >= 0


def find_sentence(text: str, sentence: str, before: str = "", after: str = "") -> int:
    """Return where the text has the sentence whole, or -1. "It is false that …" does not have it.

    A sentence needs no full stop to part it from the neighbours that we gave it, `before` and `after`.
    """
    wanted, flat = normalize_text(sentence), text.replace("\n", " ")
    start = flat.find(wanted) if wanted else -1
    while start >= 0:
        end = start + len(wanted)
        opens = _OPENS.search(text, max(0, start - 20), start)
        closes = _CLOSES.match(text, end) or re.search(rf"{STOP}\Z", wanted)
        opens_beside = before and flat[:start].rstrip().endswith(normalize_text(before))
        closes_beside = after and flat[end:].lstrip().startswith(normalize_text(after))
        if (opens or opens_beside) and (closes or closes_beside):
            return start
        start = flat.find(wanted, start + 1)
    return -1


def prefix_of(text: str) -> str:
    return text[: len(text) - len(_PREFIX.sub("", text))]


@dataclass
class Unit:
    key: str  # the block id, `[^label]` of a footnote, or the fingerprint
    text: str
    gap: str | None = None  # the blank lines before it; None when its neighbour changed
    parts: tuple[Part, ...] = ()
    prefix: str = ""  # the signs of the quotes and lists that it stands in
    suffix: str = ""  # its block id, and whatever the user typed after that

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the unit's content, which is the same however an editor or formatter lays it out."""
        parts = self.parts
        if len(parts) > 1 and not self.is_table:  # however its sentences were told apart, it is the same unit
            parts = (*_split_at_citations(self.line), *(part for part in parts if part.is_below))
        return digest(self.shape, self.afterthought, *(part.fingerprint for part in parts), length=10)

    @property
    def line(self) -> str:
        """The unit's sentences as Markdown, without the code or quote below them."""
        return _join_parts(self.parts)

    @property
    def shape(self) -> str:
        return f"{self.prefix.count('>')} {self.is_item} {self.is_nested}"

    @property
    def is_nested(self) -> bool:
        return bool(re.match(r"(?:> ?)*+(?:  |\t)", self.prefix))

    @property
    def afterthought(self) -> str:
        return plain(self.suffix.partition("^")[2]).partition(" ")[2]

    @property
    def indent(self) -> str:
        """The prefix that the unit's lines after the first start with."""
        return re.sub(r"[^>\s]", " ", TASK_BOX.sub("", self.prefix))

    @property
    def is_footnote(self) -> bool:
        return self.key.startswith("[^")

    @property
    def is_our_footnote(self) -> bool:
        return bool(_REFERENCE.match(self.key))

    @property
    def is_heading(self) -> bool:
        return bool(re.match(r"#{1,6} ", self.text) or CALLOUT_LINE.match(self.text))

    @property
    def is_item(self) -> bool:
        return bool(prefix_of(self.text).strip("> \t"))

    @property
    def is_table(self) -> bool:
        return self.text.lstrip("> ").startswith("|")

    @property
    def is_our_table(self) -> bool:
        return self.is_table and self.key.startswith("b-")

    @property
    def labels(self) -> frozenset[str]:
        return frozenset(label for part in self.parts for label in part.labels)

    @cached_property
    def has_statements(self) -> bool:
        """Whether the unit is merged sentence by sentence. Footnotes, headings and disputes are merged whole."""
        if self.is_footnote:
            return False
        return bool(self.labels) or (self.key.startswith("b-") and not _REFERENCE.search(self.text))

    def with_parts(self, new: Sequence[Part]) -> "Unit":
        below = "".join(part.lead + part.text for part in new if part.is_below)
        return replace(self, text=self.prefix + _join_parts(new) + self.suffix + below, parts=tuple(new))

    def with_prefix(self, prefix: str) -> "Unit":
        """Return the unit as another kind of block, or under another number. Its further lines follow suit."""
        unit = replace(self, prefix=prefix, text=prefix + self.text.removeprefix(self.prefix))
        if unit.indent == self.indent:
            return unit

        def shift(text: str) -> str:
            return re.sub(r"\n[> \t]*", f"\n{unit.indent}", text)

        shifted = (replace(part, lead=shift(part.lead), text=shift(part.text)) for part in self.parts)
        below = (replace(reindent(part, self.indent, unit.indent), lead="\n") for part in self.parts if part.is_below)
        return replace(unit, suffix=shift(self.suffix)).with_parts([*(p for p in shifted if not p.is_below), *below])


def _make_fingerprint(name: str, meaning: str) -> str:
    return digest(name, length=NAME_LENGTH) + digest(meaning, length=4)


def _join_parts(parts: Sequence[Part]) -> str:
    return "".join(((part.lead or " ") if n else "") + part.text for n, part in enumerate(parts) if not part.is_below)


def _find_labels(markdown: str) -> frozenset[str]:
    return frozenset(map(shorten_label, _REFERENCE.findall(markdown)))


def _to_plain_lines(markdown: str) -> str:
    return "\n".join(filter(None, map(str.strip, plain(markdown).replace(_JOINT, "").split("\ufdd0"))))


def _replace_citations(markdown: str) -> str:
    """Replace each citation with a placeholder: a line break if it ends a clause, and otherwise `_JOINT`."""
    return CITATION.sub(lambda found: _JOINT if markdown[found.end() :][:1].strip() else "\ufdd0", markdown)


def _extract_words(markdown: str, may_be_label: bool = False) -> str:
    bare = _replace_citations(markdown)
    said = _to_plain_lines(LABEL.sub("\ufdd0", bare))
    return said if said or may_be_label else _to_plain_lines(bare)


def extract_wording(markdown: str) -> str:
    bare = re.sub(HARD_BREAK, " \ufdd0\n", _replace_citations(markdown).replace("\ufdd0", " \ufdd0"))
    return _to_plain_lines(LABEL.sub("\\g<0> \ufdd0", bare))


def parse_sentence(markdown: str, may_be_label: bool = False) -> Part:
    """Return the Markdown of one sentence as a part.

    With `may_be_label`, an all-bold line counts as having no words.
    """
    lead = LEAD.match(markdown)
    assert lead is not None
    text = markdown[lead.end() :]
    said = _extract_words(text, may_be_label)
    return Part(
        text, lead[0], said, _make_fingerprint(said.strip(_QUOTES), plain(text, marked=True)), _find_labels(text)
    )


def cut_at(markdown: str, ends: Sequence[int], may_be_label: bool = False) -> list[Part]:
    pieces = (markdown[start:end] for start, end in zip([0, *ends], [*ends, len(markdown)], strict=True))
    return [part for piece in pieces if (part := parse_sentence(piece, may_be_label)).text]


def _split_at_citations(markdown: str) -> list[Part]:
    return cut_at(markdown, [found.end() for found in CITATION.finditer(markdown)], may_be_label=True)


def split_cells(line: str) -> list[str]:
    return [cell.replace(r"\|", "|").strip() for cell in re.split(r"(?<!\\)\|", line)[1:]] or [""]


def parse_row(line: str) -> Part:
    cells = split_cells(line)
    meaning = re.sub("-{2,}", "-", "|".join(plain(cell, marked=True) for cell in cells))
    return Part(
        line,
        "\n",
        "\n".join(map(_extract_words, cells)),
        _make_fingerprint(plain(cells[0]) or meaning, meaning),
        _find_labels(line),
    )


def parse_attachment(text: str, tokens: Sequence[Token], labels: frozenset[str] = frozenset()) -> Part:
    """Return the part for a piece of code or a block quote that stands below a block, given its parsed tokens."""
    said, meaning = [], []
    for token in tokens:
        if token.type == "inline":
            said.append(plain(token.content))
            meaning.append(plain(token.content, marked=True))
        elif token.content:
            code = token.content if token.type == "fence" else _unwrap_pre(token.content)
            said.append(normalize_text(code))
            meaning.append(token.info + "\n".join(line.rstrip() for line in code.strip("\n").split("\n")))
    joined = "\n".join(said)
    return Part(text, "\n", joined, _make_fingerprint(joined, "\n".join(meaning)), labels, is_below=True)


def _unwrap_pre(block: str) -> str:
    return html.unescape(block.strip().removeprefix("<pre>").removesuffix("</pre>"))


def reindent(part: Part, old: str, new: str) -> Part:
    """Return the part with the indentation of its code or quote changed from `old` to `new`."""
    text = re.sub(f"(?m)^{re.escape(old)}", new, part.text) if part.is_below and old != new else part.text
    return replace(part, text=text)
