"""A page's title, made of the note's key words."""

import re
from collections import Counter
from collections.abc import Callable

from domain.note import Note
from domain.text import CJK, stem, terms, words
from graphs.analysts.encoder.clauses import capitalised, clauses, single_question, without_request
from graphs.analysts.encoder.phrases import CHATTER, content, distinct, key_phrases, names

_BREAK = re.compile(
    r"(?i)[,;:] | [-–—+] |[()?!，。；：（）？、]|\.\.\.|\.$| (?:though|although|since|because|so|but|before we|instead of|when|while"
    r"|and (?:the|one|other|sometimes|end|then)|that|which|who|even|such as|including|focus(?:ed|ing) on) "
)
_WEAK_BREAK = re.compile(
    r" (?:takes?|is|are|was|were|has|have|with|without|and|through|from|by|under|across|to|in|on|for|at) "
)
_LEAD_IN = re.compile(
    r"(?i)^(?:(?:i|we|i'm|i'd|we're|you|would|could|can|should|do|does|did|is|are|was|were|it|there|just|also|still|now|maybe"
    r"|like|wants?|needs?|to|be|able|plan|worth|think(?:ing)?|of|about|on|seeing|getting|next time|no idea|how|what'?s?|why"
    r"|where|when|which|who|if|the|a|an|our|my|use|have|got|in the field of|detailed|recent) )+"
)
_PERSONAL = re.compile(r"(?i)\b(?:i|we|our|my|someone|it|its|they|them|this|those)\b")
_MAX_WORDS = 10
_MAX_CHARACTERS = 24  # of a title in a script without spaces

Weigh = Callable[[list[str]], list[float]]


def headline(note: Note, weigh: Weigh | None = None) -> str:
    """`weigh` says from 0 to 1 how well each candidate stands for the note; without it, early and repeated words do."""
    if question := single_question(note):
        return _of_question(question)
    said = [clause.text for clause in clauses(note) if not clause.is_errand]
    repeats = Counter(stem(term) for text in said for term in content(text))
    merit: dict[str, float] = {}
    for place, piece in enumerate(piece for text in said for piece in _BREAK.split(without_request(text))):
        if (title := _trimmed(piece)) and content(title):
            merit.setdefault(title, _merit(title, place, repeats))
    if not merit:
        return capitalised(said[0][:80].rstrip("?.") or "Untitled")
    titles = sorted(merit, key=lambda title: -merit[title])[:12]
    fits = weigh(titles) if weigh else [0.0] * len(titles)
    return capitalised(max(zip(titles, fits, strict=True), key=lambda pair: merit[pair[0]] + pair[1])[0])


def _merit(title: str, place: int, repeats: Counter[str]) -> float:
    own = content(title)
    recurring = sum(repeats[stem(term)] > 1 for term in own)
    faults = bool(_PERSONAL.search(title)) + bool(re.search(r"(?<![\w-])\d", title)) / 2 + (len(own) < 2)
    return 0.2 / (1 + place) + 0.02 * min(len(own), 4) + 0.02 * min(recurring, 2) - 0.15 * faults


def _trimmed(piece: str) -> str:
    text = _LEAD_IN.sub("", re.sub(r"[\"“”]|(?<!\w)'|'(?!\w)", "", piece).strip())
    if re.search(f"[{CJK}]", text):
        return without_request(text)[:_MAX_CHARACTERS]
    while len(text.split()) > _MAX_WORDS and (breaks := list(_WEAK_BREAK.finditer(text))):
        text = text[: breaks[-1].start()]
    tokens = text.split()[:_MAX_WORDS]
    while tokens and not terms(tokens[-1]) and tokens[-1] not in ("before", "after"):
        tokens.pop()
    return " ".join(tokens)


def _of_question(question: str) -> str:
    """The things that it names, then what it asks about them."""
    named = distinct(names(question))[:2]
    rest = question
    for name in named:
        rest = rest.replace(name, ",")
    asked = distinct(key_phrases(rest))
    if named:
        return f"{' and '.join(named)}: {', '.join(asked[:3])}".removesuffix(": ")
    short = _trimmed(question.rstrip("?. "))
    is_whole = len(words(question)) <= _MAX_WORDS + 3 and not set(words(short)) <= CHATTER
    return capitalised(short if is_whole else ", ".join(asked[:4]) or question.rstrip("?"))
