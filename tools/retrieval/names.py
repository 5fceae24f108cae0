"""The names in a text, found by their spelling."""

import re

from domain.text import STOP_WORDS, sentences, terms, words

_CAPITALISED = r"[A-ZÀ-ÖØ-ÞĀ-Ž](?:\.(?:[A-Z]\.)*|[0-9A-Za-zÀ-ɏḀ-ỿ_'’&-]*(?:\+\+|#)?)"
_LINK = r"(?:of|the|de|del|la|le|du|da|di|van|von|der|al|for|on|upon|&)"
_NAME = re.compile(rf"(?<![\w'’-]){_CAPITALISED}(?: (?:{_LINK} ){{0,2}}{_CAPITALISED}| \d{{1,4}}\b(?![,.]\d))*")
_QUOTED = re.compile(r"[\"“「《]\s*([^\"“”「」《》]{2,80}?)[,.]?\s*[\"”」》]")
_IDENTIFIER = re.compile(r"(?a)\b(?:[A-Za-z]\w*_\w+|[a-z]+[A-Z]\w*|[A-Za-z]+\d\w*)")
_CALENDAR = re.compile(
    r"(?i)(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|may|june|july|august"
    r"|(?:sept|nov|dec)ember|october)[\d ]*"
)


def has_name(text: str, name: str) -> bool:
    return f" {' '.join(words(name))} " in f" {' '.join(words(text))} "


def names(text: str) -> list[str]:
    """Return the text's quoted titles, capitalised names and identifiers, as they are spelled and in order."""
    found = [*_QUOTED.findall(text), *_IDENTIFIER.findall(text)]
    found += [_trim_name(match, text) for sentence in sentences(text) for match in _NAME.finditer(sentence)]
    kept = (name for name in dict.fromkeys(found) if len(name) > 1 and terms(name) and not _CALENDAR.fullmatch(name))
    return sorted(kept, key=text.find)


def _trim_name(match: re.Match[str], text: str) -> str:
    """Return a matched name without a possessive ending, or words that are capitalised only to start a sentence."""
    tokens = re.sub(r"['’]s?$", "", match[0]).split()
    if match.start() == 0:
        if match[0].isalpha() and match[0].istitle() and not re.search(rf"[a-z,] {match[0]}\b", text):
            return ""
        while tokens and tokens[0].casefold() in STOP_WORDS:
            tokens.pop(0)
    return " ".join(tokens)
