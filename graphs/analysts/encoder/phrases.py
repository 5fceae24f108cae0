"""The names and key phrases of a text, found by their spelling and by the words around them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from domain.text import CJK, STOP_WORDS, sentences, stem, stems, terms, words

# Words that people write around a subject, and that say nothing about which subject it is.
CHATTER = STOP_WORDS | frozenset(
    """able across actually afterwards against ago ahead almost alone along already always among another anybody
    anymore anyone anything anyway around away back bad based basically best better between big bit cannot cant
    come comes coming couple currently deeper didn didnt different differently doesn doesnt don done dont dumb
    during either else enough especially etc even ever every everybody everyone everything everywhere exactly
    few fine first get gets getting give given giving go goes going gone good got guess handy happen happening
    happens hasn haven help however idea im incl including instead isn isnt ive keep keeping keeps kind know
    knowing last less let like likely likewise ll look looking lot lots mad made main make makes making many may
    maybe might mostly much must need needed needs never new next nice nobody nope nothing now off often ok okay
    old one ones ourselves per perhaps please pretty probably put quite rather re really related respectively
    right s said say says see seeing seem seems several since somebody someone something sometimes soon still
    stuff sure t take takes taking tell thing things think thinking thinks though thought thru today together
    tomorrow tonight top toward towards try trying two upon use used uses using usually various ve versus via vs
    w want wanted wants wasn way ways well went werent whats whether whole within without won wonder wondering
    wont worried worse worth yesterday yet
    """.split()  # noqa: SIM905
)
# Words that say what kind of answer is wanted.
_REQUESTED = frozenset(
    """advice alternative alternatives approach breaks catch cause causes checklist con cons correct downside
    downsides drawbacks fix fixes gotchas option options order pitfalls pro proper pros recommendation
    recommendations recommended risks setup solid solution step steps tips tradeoff tradeoffs traps workaround
    """.split()  # noqa: SIM905
)
_FILLER = CHATTER | _REQUESTED

_TOKEN = re.compile(rf"[{CJK}]+|(?:(?![{CJK}])\w)+(?:(?:[-'’.&]|(?<=\d),(?=\d))(?:(?![{CJK}])\w)+)*(?:\+\+|#)?")
_CAPITALISED = r"[A-ZÀ-ÖØ-ÞĀ-Ž](?:\.(?:[A-Z]\.)*|[0-9A-Za-zÀ-ɏḀ-ỿ_'’&-]*)"
_LINK = r"(?:of|the|de|del|la|le|du|da|di|van|von|der|al|for|on|upon|&)"
_NAME = re.compile(rf"(?<![\w'’-]){_CAPITALISED}(?: (?:{_LINK} ){{0,2}}{_CAPITALISED}| \d{{1,4}}\b(?![,.]\d))*")
_QUOTED = re.compile(r"[\"“「《]\s*([^\"“”「」《》]{2,80}?)[,.]?\s*[\"”」》]|(?<!\w)'(\w[^']{2,80})'(?!\w)")
_IDENTIFIER = re.compile(r"(?a)[A-Za-z]\w*_\w+|[a-z]+[A-Z]\w*|[A-Z][a-z]*[A-Z]\w*|[A-Za-z]+\d\w*|\w+(?:\+\+|#)")
_QUANTITY = re.compile(r"\d[\d,.]*[a-zA-Z]{0,3}")
_CALENDAR = re.compile(
    r"(?i)(?:mon|tues|wednes|thurs|fri|satur|sun)days?|january|february|march|april|may|june|july|august"
    r"|(?:sept|nov|dec)ember|october"
)
_CHINESE_GLUE = re.compile(
    "的|[以涉]?及|和|与|或者?|等(?![奖级待])|是否|能否|是|正?在|对于|关于|如何|哪[些一个种]*|什么|怎么样?|为什么|有没有"
    "|可以|请|例如|包括|其中|目前|这些?|各种?|近?\\d+ ?年[来代]?(?:至今)?|更有|并且|还是|了(?!解)|吗|呢|[のはがをにと]"
)
_PHRASE_WORDS = 4
_PARTICLES = ("up", "down", "in", "out", "on", "off", "over", "back")


def distinct(phrases: Iterable[str]) -> list[str]:
    """Without those whose words an earlier one already has, or that only add words to an earlier one."""
    kept: dict[frozenset[str], str] = {}
    for phrase in phrases:
        if (own := stems(phrase)) and not any(own <= other or other <= own for other in kept):
            kept[own] = phrase
    return list(kept.values())


@lru_cache(maxsize=1024)
def content(text: str) -> tuple[str, ...]:
    """The words that tell what a text is about."""
    return tuple(term for term in terms(text) if term not in CHATTER and not _QUANTITY.fullmatch(term))


def compounds(text: str) -> list[str]:
    """Neighbouring words as a source might join them: "backing up" as "backup", and "multi column" as one word."""
    found = []
    for first, second in pairwise(words(text)):
        if second in _PARTICLES and first not in STOP_WORDS:
            found += [first + second, stem(first) + second, f"{stem(first)}e{second}"]
        elif content(first) and content(second):
            found.append(first + second)
    return [word for word in dict.fromkeys(found) if word.isascii() and word.isalpha() and len(word) > 4]


def holds(text: str, name: str) -> bool:
    return f" {' '.join(words(name))} " in f" {' '.join(words(text))} "


def is_vague(text: str) -> bool:
    """Whether it names nothing, like "why?" or "what are the options?"."""
    return all(term in _REQUESTED for term in content(text))


def wants_a_kind_of_answer(text: str) -> bool:
    """Whether it asks for steps, options or the like, which are about the note's subject and not its own words."""
    return not _REQUESTED.isdisjoint(set(content(text)) - {"order"}) or text.casefold().startswith("which one")


def names(text: str) -> list[str]:
    """Quoted titles, capitalised names and identifiers, as they are spelled."""
    found = [quoted for pair in _QUOTED.findall(text) for quoted in pair if content(quoted)]
    for sentence in sentences(text):
        found += [name for match in _NAME.finditer(sentence) if (name := _trimmed(match, text))]
    found += [token for token in _TOKEN.findall(text) if _IDENTIFIER.fullmatch(token)]
    unique = dict.fromkeys(name for name in found if not _CALENDAR.fullmatch(re.sub(r"[\d ]", "", name)))
    return sorted(unique, key=text.find)


def _trimmed(match: re.Match[str], text: str) -> str:
    """Any word is capitalised at the start of a sentence, so there a name needs a second sign."""
    tokens = re.sub(r"['’]s?$", "", match[0]).split()
    if match.start() == 0 and len(tokens) > 2 and tokens[1].islower() and tokens[1] not in ("of", "the", "de"):
        tokens = tokens[2:]  # "Turn on TLS"
    while tokens and match.start() == 0 and tokens[0].casefold() in CHATTER:
        tokens.pop(0)
    name = " ".join(tokens)
    is_plain_opening = match.start() == 0 and name == match[0] and name.isalpha() and name.istitle()
    if is_plain_opening and not re.search(rf"[a-z,] {name}\b", text):
        return ""
    return name if len(name) > 1 and content(name) else ""


def key_phrases(text: str) -> list[str]:
    """Runs of meaningful words, in the order and spelling of the text."""
    runs: list[list[str]] = [[]]
    end = 0
    text = _CHINESE_GLUE.sub("，", text)
    for token in _TOKEN.finditer(text):
        word = re.sub(r"['’]s$", "", token[0])
        is_filler = set(words(word)) <= _FILLER or _QUANTITY.fullmatch(word) or _CALENDAR.fullmatch(word)
        if is_filler or text[end : token.start()] not in (" ", "") or len(runs[-1]) == _PHRASE_WORDS:
            runs.append([])
        if not is_filler:
            runs[-1].append(word)
        end = token.end()
    joined = (re.sub(rf" (?=[{CJK}])|(?<=[{CJK}]) ", "", " ".join(run)) for run in runs)
    return list(dict.fromkeys(phrase for phrase in joined if len(phrase) > 1))


def keywords(text: str, limit: int = 10) -> str:
    """A short query for a search engine. Names outlast other words when it has to be cut."""
    tokens = list(dict.fromkeys(token for phrase in key_phrases(text) for token in phrase.split()))
    named = {word for name in names(text) for word in name.split()}
    tokens += [word for word in sorted(named) if terms(word) and not holds(" ".join(tokens), word)]
    tokens += [year for year in re.findall(r"\b(?:1[5-9]|20)\d\d\b", text) if year not in tokens]
    kept = set(sorted(tokens, key=lambda token: token not in named)[:limit])
    return " ".join(sorted(kept, key=text.find))[:200] or " ".join(text.split()[:limit])[:200]
