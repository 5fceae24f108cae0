"""Which tags occur together, and which pages they tie to each other."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from domain.tags import tag_key
from vault.derived.catalogue import Catalogue

MAX_RELATED = 5


def list_tags(catalogue: Catalogue) -> list[str]:
    """Return every tag, most used first, each in the spelling that the user's notes prefer."""
    rows = catalogue.database.execute(
        "SELECT value, spelling, count(*) FROM keys WHERE kind IN ('note-tag', 'tag') "
        "GROUP BY kind, value, spelling ORDER BY kind, 3 DESC, 2"
    )
    spellings: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for key, spelling, count in rows:
        uses[spellings.setdefault(key, spelling)] += count
    return [tag for tag, _ in uses.most_common()]


def find_known_spellings(catalogue: Catalogue, tags: Iterable[str]) -> list[str]:
    query = "SELECT spelling FROM keys WHERE kind = ? AND value = ? LIMIT 1"
    return [
        each for tag in tags for kind in ("note-tag", "tag") for each in catalogue.column(query, kind, tag_key(tag))
    ]


def count_neighbours(catalogue: Catalogue, tag: str) -> dict[str, int]:
    """Return the tags that share pages with this one, each with the number of shared pages, the highest first."""
    rows = catalogue.database.execute(
        "SELECT min(other.spelling), count(*) FROM keys AS own CROSS JOIN keys AS other INDEXED BY owners "
        "ON other.owner = own.owner AND other.kind = 'tag' AND other.value != own.value "
        "WHERE own.kind = 'tag' AND own.value = ? GROUP BY other.value ORDER BY 2 DESC, 1",
        (tag_key(tag),),
    )
    return dict(rows)


def list_tagged_pages(catalogue: Catalogue, tag: str, kind: Literal["tag", "under"] = "tag") -> list[str]:
    """Return the ids of the pages with this tag as a key of this kind, the most recently updated first."""
    return catalogue.column(
        "SELECT id FROM keys CROSS JOIN pages INDEXED BY ages ON id = owner "
        "WHERE kind = ? AND value = ? ORDER BY updated DESC, id",
        kind,
        tag_key(tag),
    )


def find_related_pages(catalogue: Catalogue, page_id: str, tags: Iterable[str]) -> list[str]:
    """Return the ids of the few other pages that best share these tags. A rarer tag counts for more."""
    closeness: dict[str, float] = {}
    for tag in tags:
        pages = catalogue.owners("tag", tag_key(tag))
        for other in pages:
            closeness[other] = closeness.get(other, 0) + 1 / len(pages)
    closeness.pop(page_id, None)
    return sorted(closeness, key=closeness.__getitem__, reverse=True)[:MAX_RELATED]
