"""The words and phrases of a text that tell what it is about."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from domain.text import CJK, STOP_WORDS, stems, terms
from tools.retrieval.names import names

# Words that people write around any subject. They make poor titles and web queries; the ranking does not use the list.
_FILLER = STOP_WORDS | frozenset(
    """able across actually advice afterwards against ago ahead almost alone along already alternatives always among
    another anybody anymore anyone anything anyway aren around away back bad based basically best better between big
    bit cannot cant catch checklist come comes coming cons couldn couple currently d deeper didn didnt different
    differently doesn doesnt don done dont downside downsides dumb during either else enough especially etc even
    ever every everybody everyone everything everywhere exactly few fine first get gets getting give given giving go
    goes going gone good got guess handy happen happening happens hasn haven help however idea im incl including
    instead isn isnt ive keep keeping keeps kind know knowing known last less let like likely likewise ll look
    looking lot lots m mad made main make makes making many may maybe might mostly much must mustn need needed needs
    never new next nice nobody nope nothing now off often ok okay old one ones options ourselves per perhaps
    pitfalls please pretty probably pros put quite rather re really related respectively right s said say says see
    seeing seem seems several shouldn since somebody someone something sometimes soon steps still stuff sure t take
    takes taking tell thing things think thinking thinks though thought thru tips today together tomorrow tonight
    top toward towards try trying two ugh upon use used uses using usually various ve versus via vs w want wanted
    wants wasn way ways well went werent whats whether whole within without won wonder wondering wont worried worse
    worth wouldn yesterday yet
    """.split()  # noqa: SIM905
)
_TOKEN = re.compile(rf"[{CJK}]+|(?:(?![{CJK}])\w)+(?:[-'’.&](?:(?![{CJK}])\w)+)*(?:\+\+|#)?|[^\w ]")
_QUANTITY = re.compile(r"\d[\d,.]*[a-zA-Z]{0,3}")
_CHINESE_FILLER = re.compile(
    "请|[为帮给]我|的|[以涉]?及|和|与|或者?|是否|能否|关于|如何|哪[些个种]|为?什么|怎么样?|包括|吗|呢|[のはがをにと]"
)


def list_content_words(text: str) -> list[str]:
    """Return the text's words that say what it is about, without filler words and quantities."""
    return [term for term in terms(text) if term not in _FILLER and not _QUANTITY.fullmatch(term)]


def drop_similar_phrases(phrases: Iterable[str]) -> list[str]:
    """Return the phrases without any whose words are a subset or superset of an earlier one's."""
    kept: dict[frozenset[str], str] = {}
    for phrase in phrases:
        if (own := stems(phrase)) and not any(own <= other or other <= own for other in kept):
            kept[own] = phrase
    return list(kept.values())


class Run(NamedTuple):
    """A stretch of meaningful words as it is spelled, with the filler or punctuation on either side."""

    before: str
    words: list[str]
    after: str


def split_word_runs(text: str) -> list[Run]:
    """Return each stretch of content words in the text."""
    tokens = [re.sub(r"(?<=\w)['’]s$", "", token) for token in _TOKEN.findall(_CHINESE_FILLER.sub("，", text))]
    groups = [(is_filler, list(own)) for is_filler, own in groupby([".", *tokens, "."], _is_filler)]
    return [
        Run(groups[at - 1][1][-1].casefold(), own, groups[at + 1][1][0].casefold())
        for at, (is_filler, own) in enumerate(groups)
        if not is_filler
    ]


def _is_filler(token: str) -> bool:
    is_acronym = len(token) == 2 and token.isalpha() and token.isupper()  # US and IT are not us and it
    return not is_acronym and not list_content_words(token)


def list_key_phrases(text: str) -> list[str]:
    return list(dict.fromkeys(" ".join(run.words) for run in split_word_runs(text)))


def make_query(text: str, limit: int = 10) -> str:
    """Return a search query of at most `limit` of the text's content words. Names and years are kept first."""
    named = {word for name in names(text) for word in name.split()}
    named |= set(re.findall(r"\b(?:1[5-9]|20)\d\d\b|(?<=[a-z] )[A-HJ-Z]\b", text))  # a year, or the A of vitamin A
    tokens = [token for token in dict.fromkeys(_TOKEN.findall(text)) if token in named or not _is_filler(token)]
    kept = set(sorted(tokens, key=lambda token: token not in named)[:limit])
    return " ".join([token for token in tokens if token in kept] or text.split()[:limit])[:200]
