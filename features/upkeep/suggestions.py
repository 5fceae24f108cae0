"""What the wiki suggests of itself: topics to write up or bring up to date, and pages to merge."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from domain.tags import tag_key
from vault.pages.ledger import Entry
from vault.privacy import is_private
from vault.store import Vault
from vault.topics import MOST_PAGES, list_members

ENOUGH = 4  # written pages under a tag
_MOST_TOPICS, _MOST_MERGES = 3, 10  # that are suggested at one time
_FEWEST_SHARED, _OF_SMALLER, _OF_LARGER = 3, 2 / 3, 1 / 3  # quotes that both pages stand on
_SHARED_QUOTES = """
SELECT one.owner, other.owner, count(*) FROM keys AS one JOIN keys AS other
ON other.kind = 'quote' AND other.value = one.value AND other.owner >= one.owner
WHERE one.kind = 'quote' GROUP BY 1, 2 HAVING count(*) >= ? ORDER BY 3 DESC, 1, 2
"""


class RipeTopic(NamedTuple):
    tag: str
    listing: str  # the path of the list of its pages
    pages: list[Entry]


class Twins(NamedTuple):
    smaller: Entry
    larger: Entry
    shared: int  # quotes
    total: int  # of the smaller


def find_ripe_topics(vault: Vault, entries: list[Entry]) -> Iterator[RipeTopic]:
    """Yield the largest tags with enough written pages and no topic page, unless the user has deleted their lists."""
    usable = [entry for entry in entries if entry.is_written and not (entry.is_retired or entry.topic)]
    members: dict[str, list[Entry]] = {}
    for entry in usable:
        for tag in entry.tags:
            members.setdefault(tag_key(tag), []).append(entry)
    covered = [{each.id for each in members.pop(tag_key(entry.topic), [])} for entry in entries if entry.topic]
    limit = len(covered) + _MOST_TOPICS
    for key, pages in sorted(members.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        if len(pages) < ENOUGH or len(covered) >= limit:
            return
        ids = {each.id for each in pages}
        if ids in covered or all(each.in_dossier for each in pages):  # a dossier's index is its overview
            continue
        shared = list(islice((each for each in pages if not is_private(vault, each.id)), MOST_PAGES))
        if len(shared) >= ENOUGH and (listing := vault.find_file(f"concept:{key}")):
            covered.append(ids)
            yield RipeTopic(next(tag for tag in pages[0].tags if tag_key(tag) == key), listing, shared)


def list_news(vault: Vault, topic: Entry) -> list[Entry]:
    """Return the pages under a topic page's tag that are new to it, or whose facts have changed since."""
    drawn = vault.page(topic.id).drawn_from
    return [each for each in list_members(vault, topic.topic) if drawn.get(each.id) != each.facts]


def count_departed(vault: Vault, topic: Entry, entries: Mapping[str, Entry]) -> int:
    """Return how many of the pages that a topic page was written from are now retired, merged or deleted."""
    return sum(name not in entries or entries[name].is_retired for name in vault.page(topic.id).drawn_from)


def find_twins(vault: Vault, entries: Mapping[str, Entry]) -> Iterator[Twins]:
    """Yield the pairs of written pages that mostly stand on the same quotes, unless the user has confirmed them."""
    with vault.reading() as catalogue:
        rows = catalogue.database.execute(_SHARED_QUOTES, (_FEWEST_SHARED,)).fetchall()
    sizes = Counter({one: count for one, other, count in rows if one == other})
    single = {name for name, entry in entries.items() if not (entry.is_retired or entry.in_dossier)}
    found = 0
    for one, other, shared in (row for row in rows if row[0] != row[1] and single.issuperset(row[:2])):
        smaller, larger = sorted((entries[one], entries[other]), key=lambda e: (sizes[e.id], -e.created.timestamp()))
        if shared < max(_OF_SMALLER * sizes[smaller.id], _OF_LARGER * sizes[larger.id]) or found >= _MOST_MERGES:
            continue
        both_exist = str(max(smaller.created, larger.created).astimezone().date())
        is_confirmed = str(smaller.properties.get("last_reviewed") or "") >= both_exist
        if not (is_confirmed or is_private(vault, one) or is_private(vault, other)):
            found += 1
            yield Twins(smaller, larger, shared, sizes[smaller.id])
