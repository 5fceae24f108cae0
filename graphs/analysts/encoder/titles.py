"""A page's title, made of the note's key words."""

import re

from domain.note import Note
from domain.text import CJK, terms, words
from graphs.analysts.encoder.clauses import clauses, considered, gist, single_question
from graphs.analysts.encoder.meaning import Meaning
from graphs.analysts.encoder.phrases import content, distinct, holds, key_phrases, names
from graphs.analysts.encoder.phrasing import AUXILIARY, WH, capitalised, without_opener, without_request

_BREAK = re.compile(
    r"(?i)[,;:] | [-–—+] |[()?!—，。；：（）？]|\.\.\.|\.$| (?:though|although|since|because|so|but|before we"
    r"|instead of|when(?! to)|while|and (?:one|other|sometimes|then|end)|that|which|who|what|even"
    r"|such as|like|including|focus(?:ed|ing) on) "
)
_WEAK_BREAK = re.compile(rf" (?:{AUXILIARY}|with(?:out)?|and|through|from|by|under|across|to|in|on|for|at) ")
# Only these openings of a question leave a phrase behind. Without "how big must", the rest would be garbled.
_ASKS_FOR_A_PHRASE = re.compile(
    rf"(?i)^(?:(?:what|who|which)(?: is| are| was| were|'?s) |(?:how )?{AUXILIARY} (?=(?:i|we|you|it|there) ))"
)
_LEAD_IN = re.compile(
    r"(?i)^(?:(?:i|we|i'm|i'd|we're|you|it|there|just|also|still|now|maybe|(?:would )?like|wants?|needs?|to|be|able"
    r"|plan is|keeps?(?= \w+ing )|did(?= an? )|worth|think(?:ing)?|of|about|on|seeing|getting|next time|if|while"
    r"|the|a|an|our|my|use|have|got|am|by|in the field of|working|within|for|\w+ (?:wants|says)) )+"
)
_TAIL = re.compile(r"(?i) (?:takes \d.*|is (?:so |too |very )?slow.*|(?:a few times|every|next|last|this) \w+.*)$")
_LOOSE_END = frozenset(
    {"instead", "either", "thru", "halfway", "anyway", "already", "include", "within", "aimed", "used"}
)
_PERSONAL = re.compile(r"(?i)\b(?:i|we|our|my|someone|it|its|they|them|this|those)\b")
_MAX_WORDS = 10
_MAX_CHARACTERS = 28  # of a title in a script without spaces
_COMPARED = 16


def title_of(note: Note, meaning: Meaning) -> str:
    """The user's own, or the stretch of the note that best stands for all of it."""
    if own := note.title or "".join(re.findall(r"\A# +(.{1,120})\n", note.body)):
        return own[:300]
    if question := single_question(note):
        return _of_question(question)[:150]
    merit = _candidates(note)
    if not merit:
        return capitalised(clauses(note)[0].text[:80])
    titles = sorted(merit, key=lambda title: -merit[title])[:_COMPARED]
    fits = meaning.similarity([gist(note)], titles)[0]
    return capitalised(max(zip(titles, fits, strict=True), key=lambda pair: merit[pair[0]] + pair[1])[0])[:150]


def _candidates(note: Note) -> dict[str, float]:
    merit: dict[str, float] = {}
    for place, clause in enumerate(clauses(note)):
        if thing := considered(clause.text):
            merit[thing] = 1.0
        for order, piece in enumerate(_BREAK.split(without_request(clause.text))):
            if (title := _trimmed(piece)) and content(title):
                merit.setdefault(title, 0.15 / (1 + place + order / 2) - 0.15 * _faults(title))
    return merit


def _faults(title: str) -> float:
    has_figure = bool(re.search(r"(?<![\w-])\d", title))
    is_example = title.startswith(("如", "例如", "e.g")) and not title.startswith("如何")
    return bool(_PERSONAL.search(title)) + 2 * is_example + has_figure / 2 + (len(content(title)) < 2)


def _trimmed(piece: str) -> str:
    text = without_request(without_opener(re.sub(r"[\"“”]|(?<!\w)'|'(?!\w)", "", piece)))
    if re.search(f"[{CJK}]", text):
        return text if len(text) <= _MAX_CHARACTERS else _leading_phrases(text)
    text = _TAIL.sub("", _LEAD_IN.sub("", _ASKS_FOR_A_PHRASE.sub("", text)))
    if re.match(rf"(?i){WH}\b|{AUXILIARY}\b", text) and len(text.split()) <= _MAX_WORDS + 2:
        return text
    while len(text.split()) > _MAX_WORDS and (breaks := list(_WEAK_BREAK.finditer(text))):
        text = text[: breaks[-1].start()]
    tokens = text.split()[:_MAX_WORDS]
    while tokens and (tokens[-1] in _LOOSE_END or not (terms(tokens[-1]) or tokens[-1] in ("before", "after"))):
        tokens.pop()
    return " ".join(tokens)


def _leading_phrases(text: str) -> str:
    """Cut after a whole phrase."""
    ends = [text.find(phrase) + len(phrase) for phrase in key_phrases(text)]
    return text[: max((end for end in ends if end <= _MAX_CHARACTERS), default=_MAX_CHARACTERS)]


def _of_question(question: str) -> str:
    """A short question without its asking words; of a long one, the things that it names and what it asks of them."""
    short = _trimmed(question.rstrip("?. "))
    if len(words(question)) <= _MAX_WORDS + 2 and content(short):
        return capitalised(short)
    found = distinct(names(question))
    named = [name for name in found if len(name.split()) <= 6]
    named = sorted(named, key=lambda name: " " not in name)[:2]
    asked = [phrase for phrase in distinct(key_phrases(question)) if not any(_overlaps(phrase, name) for name in found)]
    asked = [phrase for phrase in asked if not phrase.endswith("ed")][:3]
    title = ": ".join(filter(None, [" and ".join(sorted(named, key=question.find)), ", ".join(asked)]))
    return capitalised(title or short or question)


def _overlaps(phrase: str, name: str) -> bool:
    return any(holds(name, word) for word in phrase.split())
