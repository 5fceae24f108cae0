"""Polls the feeds that are due, and files the items that bear on something in the inbox."""

import time

from app.services import Services
from app.store.memos import Memos
from app.upkeep import troubles
from app.upkeep.interests import bearings
from app.upkeep.items import file_item
from domain.errors import UnreadableError
from domain.text import digest

_REMEMBERED = 2000  # items of each feed; several times what one poll reads
_SLACK = 30  # seconds, or an hourly cron job would find an hourly feed due only every other time


def poll_feeds(services: Services) -> list[str]:
    memos, done = Memos(services.database, "feed"), []
    feeds = {f"feed:{digest(address, length=16)}": address for address in services.settings.feeds}
    for key, address in feeds.items():
        memo = memos.get(key) or {"polled": 0, "seen": []}
        if time.time() - memo["polled"] >= services.settings.feed_minutes * 60 - _SLACK:
            memos.put(key, memo := memo | {"polled": time.time()})  # first, so that a failing feed is not hammered
            done += _poll(services, key, address, memo["seen"])
            memos.put(key, memo | {"seen": memo["seen"][-_REMEMBERED:]})
    troubles.clear_others(services, "feed", set(feeds))
    return done


def _poll(services: Services, key: str, address: str, seen: list[str]) -> list[str]:
    """Adds the items that it has dealt with to `seen`."""
    from tools.feeds import feed_name, read_feed  # imported late: most vaults have no feed

    name, filed = feed_name(address), []
    try:
        items = [item for item in read_feed(address, services.settings) if item.id not in seen]
    except UnreadableError as error:
        troubles.report(services, key, name, f"The feed cannot be read: {error}. Check it, or remove it from feeds.")
        return []
    troubles.clear(services, key)
    for item, interest in zip(items, bearings(services, [f"{i.title}. {i.summary}" for i in items]), strict=True):
        if interest and (path := file_item(services, item, interest, name)):
            filed.append(f"{path} bears on {interest.title}.")
        seen.append(item.id)
        if len(filed) >= services.settings.feed_max_items:
            break
    return filed
