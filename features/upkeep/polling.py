"""Polls the feeds that are due, and files the items that bear on something in the inbox."""

import time

from domain.errors import UnreadableError
from domain.run import Json
from domain.text import digest
from features.upkeep import failures
from features.upkeep.interests import match_interests
from features.upkeep.items import file_item
from service.config import collect_settings, validate
from service.services import Services
from service.store.memos import Memos

_REMEMBERED = 2000  # items of each feed; several times what one poll reads
_SLACK = 30  # seconds, or an hourly cron job would find an hourly feed due only every other time


def read_feeds(services: Services) -> list[str]:
    """Return the feeds' addresses, read afresh from the settings. Those that wait for consent are left out."""
    given = collect_settings(vault=services.settings.vault, settings_file=services.settings.settings_file)
    return list(validate(given).feeds)


def poll_feeds(services: Services) -> list[str]:
    memos, done = Memos(services.database, "feed"), []
    feeds = {f"feed:{digest(address, length=16)}": address for address in read_feeds(services)}
    for key, address in feeds.items():
        memo = memos.get(key) or {"polled": 0, "seen": []}
        if time.time() - memo["polled"] >= services.settings.feed_minutes * 60 - _SLACK:
            memos.put(key, memo := memo | {"polled": time.time()})  # first, so that a failing feed is not hammered
            done += _poll(services, key, address, memo)
            memos.put(key, memo | {"seen": memo["seen"][-_REMEMBERED:]})
    failures.clear_others(services, "feed", set(feeds))
    return done


def _poll(services: Services, key: str, address: str, memo: Json) -> list[str]:
    """Fetch one feed, file its new relevant items, and return a line for each. `memo` records what was seen."""
    from tools.feeds import feed_name, poll_feed  # imported late: most vaults have no feed

    name, seen, filed = feed_name(address), memo["seen"], []
    try:
        feed = poll_feed(address, services.settings, memo.get("conditions", {}))
    except UnreadableError as error:
        failures.report(services, key, name, f"The feed cannot be read: {error}. Check it, or remove it from feeds.")
        return []
    failures.clear(services, key)
    items = [item for item in feed.items if item.id not in seen]
    for item, interest in zip(
        items, match_interests(services, [f"{i.title}. {i.summary}" for i in items]), strict=True
    ):
        if interest and (path := file_item(services, item, interest, name)):
            filed.append(f"{path} bears on {interest.title}.")
        seen.append(item.id)
        if len(filed) >= services.settings.feed_max_items:
            return filed  # the rest must come again, even if the feed does not change
    memo["conditions"] = feed.conditions
    return filed
