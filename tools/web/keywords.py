"""A question as keywords, for the services that match words and understand no sentence."""

import re

from domain.text import STOP_WORDS

# Signs that belong to a name stay with it: C++, C#, .NET, Node.js, AT&T, COVID-19.
_KEYWORD = re.compile(r"""(?:(?<!\S)\.(?=\w))?[^\s\-!~*?"“”\\:;,.()\[\]{}|^<>'‘’/][^\s!~*?"“”\\:;,()\[\]{}|^<>]*""")
_FILLER = STOP_WORDS | {"vs", "versus"}
_OPERATORS = ("AND", "OR", "NOT", "ANDNOT")
_MOST = 12


def list_wordings(provider: str, query: str) -> list[str]:
    """Return the forms of the query to send to this provider, one after another until something is found."""
    if provider not in ("wikipedia", "arxiv"):
        return [query]
    if not (wanted := extract_keywords(query)):
        return []
    if provider == "arxiv":
        return [" OR ".join(f"all:{word}" if word.isalnum() else f'all:"{word}"' for word in wanted)]
    return list(dict.fromkeys([" ".join(wanted), " OR ".join(wanted)]))  # Wikipedia wants every word to occur


def extract_keywords(query: str) -> list[str]:
    """Return the query's keywords as they were typed. A query of only common words, such as a title, is kept whole."""
    found = (re.sub(r"['’]s$", "", word.rstrip(".'’-/")) for word in _KEYWORD.findall(query))
    words = [word.lower() if word in _OPERATORS else word for word in found if any(map(str.isalnum, word))]
    kept = [word for place, word in enumerate(words) if word.lower() not in _FILLER or _is_name(words, place)]
    return list(dict.fromkeys(kept or words))[:_MOST]


def _is_name(words: list[str], place: int) -> bool:
    """Return whether a common word is a name here, as in US spending, vitamin A, World War I and The Who."""
    word = words[place]
    if len(word) > 1:
        return word.isupper() or (place > 0 and word.istitle())
    follows_noun = place > 0 and words[place - 1].lower() not in _FILLER
    return follows_noun and (word.isupper() or place == len(words) - 1)
