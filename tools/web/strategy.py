"""Which providers a query goes to, and which queries are the same."""

import re
from collections.abc import Callable, Sequence
from typing import get_args

from domain.settings import Settings
from domain.source import Phase

# The search engines in order of preference, each with what it needs before `web` uses it.
_ENGINES: dict[str, Callable[[Settings], object]] = {
    "tavily": lambda settings: settings.tavily_api_key,
    "searxng": lambda settings: settings.searxng_url,
    "duckduckgo": lambda settings: True,
}
_PAPERS = ("openalex", "arxiv")
_LONGEST_QUERY = 400  # Tavily's limit
_FILLER = re.compile(r"the|an?|of|in|on|for|and|is|are|was|were|do|does|did|what|which|about|please|it|its")
_DIRECTED = frozenset({"to", "from", "into", "than", "before", "after", "over", "by", "not", "no", "without"})


def ready_engines(settings: Settings) -> list[str]:
    return [name for name, is_ready in _ENGINES.items() if is_ready(settings)]


def fallback_chains(chosen: Sequence[str], settings: Settings, phase: Phase) -> list[list[str]]:
    """Every chain is searched, and the first leads the ranking. A chain lists a provider, then its stand-ins."""
    engines = [name for name in chosen if name in _ENGINES]
    reference = [["wikipedia"]] if "wikipedia" in chosen else []
    papers = [[name] for name in _PAPERS if name in chosen]
    if "web" in chosen:
        engines += ready_engines(settings)
        papers = papers or ([list(_PAPERS)] if phase == "extract" else [])
    engines = list(dict.fromkeys(engines))
    if phase == "diversify":
        engines = engines[1:] + engines[:1]
    if "web" in chosen and not reference:
        engines.append("wikipedia")
    ranked = {
        "survey": [engines, *reference, *papers],
        "extract": [*papers, engines, *reference],
        "diversify": [engines, *papers, *reference],
        "verify": [engines, *papers, *reference],
    }
    return [chain for chain in ranked[phase] if chain]


def list_providers(chosen: Sequence[str], settings: Settings) -> list[str]:
    """Return every provider that a query may reach, with the stand-ins."""
    chains = (chain for phase in get_args(Phase) for chain in fallback_chains(chosen, settings, phase))
    return list(dict.fromkeys(name for chain in chains for name in chain))


def shortened(query: str) -> str:
    line = " ".join(query.split())
    return line if len(line) <= _LONGEST_QUERY else line[:_LONGEST_QUERY].rsplit(" ", 1)[0]


def query_key(query: str) -> str:
    """The same for queries that differ only in case, filler, plurals or word order, but never in a name or number."""
    tokens = [token for word in query.split() if (token := word.strip(",;:?!()[]'’").rstrip("."))]
    kept = [
        _singular(token).casefold()
        for place, token in enumerate(tokens)
        if not _FILLER.fullmatch(token if place else token[0].lower() + token[1:]) or place == len(tokens) - 1
    ]
    # "MySQL to Oracle" is not "Oracle to MySQL", and a number belongs to the name beside it.
    ordered = not _DIRECTED.isdisjoint(kept) or '"' in query or sum(bool(re.search(r"\d", word)) for word in kept) > 1
    return " ".join(kept if ordered else sorted(set(kept)))


def _singular(word: str) -> str:
    """Names keep their s: Windows is no window."""
    return word[:-1] if re.fullmatch(r"[a-z]{3,}[^suiw]s", word) else word
