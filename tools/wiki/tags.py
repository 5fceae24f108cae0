"""The tag graph proposes files: those of the query's tags, then those of tags that occur with them."""

import json
import math
import re
from collections.abc import Iterable, Mapping

from domain.obsidian import TAG
from domain.tags import tag_key
from domain.text import terms
from tools.wiki.index import FileIndex

NAMED = 1.0  # the closeness of a tag that the query spells out
_BORROWED = 0.6  # of a tag on one of the best matches
_HOP = 0.4  # what is left of it after the step to a neighbouring tag
_LONGEST_TAG = 4  # words
_NEIGHBOURS = 8
_FILES_OF_A_TAG = 200
_FILTER = re.compile(r"(?<!\S)(?:(?P<explicit>tag:)#?|#)(?P<tag>\S+)", re.IGNORECASE)


def apply_tag_filters(index: FileIndex, query: str) -> tuple[str, set[str] | None]:
    """Return the query without its `tag:x` and `#x` filters, and the sources that match them all (None if it has none).

    A `#x` that no file has is only a word, such as `#include`.
    """
    among: set[str] | None = None
    for found in _FILTER.finditer(query):
        is_tag = TAG.fullmatch(f"#{found['tag']}")
        sources = set(list_tagged(index, tag_key(found["tag"]), limit=-1))
        if found["explicit"] or (is_tag and sources):
            among = sources if among is None else among & sources
            query = re.sub(rf"(?<!\S){re.escape(found[0])}(?!\S)", "", query)
    return query.strip(), among


def find_named_tags(query: str) -> set[str]:
    """Return the tag key of every short run of words in the query. `heat pumps` and `#heat-pumps` give the same key."""
    pieces = query.split()[:64]
    runs = (pieces[start : start + size] for size in range(1, _LONGEST_TAG + 1) for start in range(len(pieces)))
    return {tag_key(phrase) for run in runs if terms(phrase := " ".join(run))}


def propose(index: FileIndex, named: Iterable[str], best: Iterable[str], limit: int) -> dict[str, float]:
    """Return the sources that the tags suggest, each with a closeness from 0 to 1, the closest first.

    It starts from the `named` tags and those of the `best` matches so far, and adds the tags that occur with them.
    """
    borrowed = index.column(
        "select tag from files cross join tags using (path) where source in (select value from json_each(?))",
        json.dumps(list(best)),
    )
    seeds = dict.fromkeys(borrowed, _BORROWED) | dict.fromkeys(named, NAMED)
    first = _weight_by_rarity(index, seeds)
    second = _weight_by_rarity(index, _find_neighbours(index, first))
    closeness: dict[str, float] = {}
    for tag, weight in sorted([*first.items(), *second.items()], key=lambda pair: (-pair[1], pair[0])):
        if len(closeness) < limit:
            for source in list_tagged(index, tag):
                closeness.setdefault(source, weight)
    return dict(list(closeness.items())[:limit])


def list_tagged(index: FileIndex, tag: str, limit: int = _FILES_OF_A_TAG) -> list[str]:
    return index.column("select source from tags cross join files using (path) where tag = ? limit ?", tag, limit)


def _weight_by_rarity(index: FileIndex, weights: Mapping[str, float]) -> dict[str, float]:
    """Return the tags' weights, lowered for tags on many files. A tag on no file is dropped."""
    sizes = {tag: len(list_tagged(index, tag)) for tag in weights}
    return {tag: weights[tag] / max(1, math.log(size, 4)) for tag, size in sizes.items() if size}


def _find_neighbours(index: FileIndex, weights: Mapping[str, float]) -> dict[str, float]:
    query = f"""select other.tag from (select path from tags where tag = ? limit {_FILES_OF_A_TAG})
                cross join tags other using (path) group by 1 order by count(*) desc, 1 limit {_NEIGHBOURS}"""
    strongest = sorted(weights, key=lambda tag: (weights[tag], tag))[-_NEIGHBOURS:]
    return {
        other: weights[tag] * _HOP for tag in strongest for other in index.column(query, tag) if other not in weights
    }
