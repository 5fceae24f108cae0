"""Matches feed items to the pages and inquiries that they bear on."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from domain.errors import tolerate_missing_encoder
from domain.text import stems
from service.inquiries.items import read_inventory
from service.services import Services

_CANDIDATES = 8  # interests embedded for each item, so that the cost does not grow with the vault


class Interest(NamedTuple):
    title: str
    text: str  # what it is about, in a line or two
    path: str  # of its file in the vault


def list_page_interests(services: Services) -> Iterable[Interest]:
    for entry in services.vault.catalogue():
        if entry.type not in ("concept", "assessment") and not entry.is_retired:
            names = (entry.title, *entry.subjects, *(tag.replace("-", " ") for tag in entry.tags))
            yield Interest(entry.title, ", ".join({name.casefold(): name for name in names}.values()), entry.path)


def list_inquiry_interests(services: Services) -> Iterable[Interest]:
    active = (item for item in read_inventory(services.vault).items if item.status == "active")
    return (Interest(item.thesis.short, item.statement, item.path) for item in active)


Listing = Callable[[Services], Iterable[Interest]]
# Further things that feed items may bear on go here.
INTERESTS: list[Listing] = [list_page_interests, list_inquiry_interests]


def match_interests(
    services: Services, texts: Sequence[str], among: Sequence[Listing] = INTERESTS
) -> list[Interest | None]:
    """Return the closest interest for each text, or None. A match must share a word and be near in meaning."""
    interests = [(each, stems(each.text)) for listing in among for each in listing(services)] if texts else []
    return [_find_nearest(services, text, interests) for text in texts]


def _find_nearest(services: Services, text: str, interests: list[tuple[Interest, frozenset[str]]]) -> Interest | None:
    said = stems(text)
    shares = {interest: len(said & named) / len(named) for interest, named in interests if said & named}
    if not (near := sorted(shares, key=lambda interest: -shares[interest])[:_CANDIDATES]):
        return None
    from tools.lookup import open_encoders

    with tolerate_missing_encoder():
        vectors = open_encoders(services.settings).embed([text, *(interest.text for interest in near)])
        cosines = vectors[1:] @ vectors[0]
        return near[int(cosines.argmax())] if cosines.max() >= services.settings.feed_similarity else None
    return near[0] if shares[near[0]] > 0.5 else None  # with no encoder, shared words decide
