"""Shows differences: the words that differ between two texts, and git's diff as lines to colour."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby

from markupsafe import Markup

from app.web.evidence import mark_spans

_WORD = re.compile(r"\w+(?:[.,]\d+)*|\S")
_KINDS = {"+": "added", "-": "removed", " ": "same", "@": "gap"}
MAX_WORDS = 1000  # comparing is quadratic


@dataclass
class FileDiff:
    path: str
    lines: list[tuple[str, Markup]] = field(default_factory=list)


def mark_differences(old: str, new: str) -> tuple[Markup, Markup]:
    """Return both texts as HTML with their differing words marked. Very long or very different texts get no marks."""
    words = [list(_WORD.finditer(text)) for text in (old, new)]
    before, after = ([word[0] for word in each] for each in words)
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    is_alike = max(map(len, words)) <= MAX_WORDS and matcher.ratio() >= 0.5
    changes = [code for code in matcher.get_opcodes() if code[0] != "equal"] if is_alike else []
    removed = [(words[0][start].start(), words[0][end - 1].end()) for _, start, end, _, _ in changes if start < end]
    added = [(words[1][start].start(), words[1][end - 1].end()) for _, _, _, start, end in changes if start < end]
    return mark_spans(old, removed), mark_spans(new, added)


def parse_diff(diff: str) -> list[FileDiff]:
    files = []
    for part in re.split(r"(?:\A|\n)diff --git ", diff)[1:]:
        head, opening, hunks = part.partition("\n@@")
        names = re.findall(r'^(?:--- "?a/|\+\+\+ "?b/|rename to "?)(.*?)"?\t?$', head, re.MULTILINE)
        lines = [line.removesuffix("\r") for line in (opening + hunks).split("\n") if line[:1] in _KINDS]
        files.append(FileDiff(names[-1] if names else "", _colour_lines(lines[1:])))
    return files


def _colour_lines(lines: list[str]) -> list[tuple[str, Markup]]:
    """Return each diff line's kind and HTML, marking the words that differ between a line and its replacement."""
    done: list[tuple[str, Markup]] = []
    for _, run in groupby(lines, key=lambda line: line[0] in "+-"):
        kinds, texts = zip(*((_KINDS[line[0]], "" if line[0] == "@" else line[1:]) for line in run), strict=True)
        shown = [Markup.escape(text) for text in texts]
        removed = kinds.count("removed")
        words, added = [set(text.split()) for text in texts], list(range(removed, len(texts)))
        for old in range(min(removed, len(added))):
            added.remove(new := max(added, key=lambda line: len(words[old] & words[line])))
            shown[old], shown[new] = mark_differences(texts[old], texts[new])
        done += zip(kinds, shown, strict=True)
    return done
