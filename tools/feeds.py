"""RSS and Atom feeds, fetched under the same guards as any web page."""

import html
import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

import feedparser

from domain.addresses import strip_credentials
from domain.decoding import clean
from domain.errors import UnreadableError
from domain.settings import Settings
from domain.text import digest, squeeze
from tools.web.addresses import canonicalize_url, check_domain, guard_resolver, parse_url, resolve
from tools.web.transport import get

_MOST_ITEMS = 500
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_HIDDEN = re.compile(r"(?is)<(script|style)\b.*?(?:</\1>|$)")
_BREAK = re.compile(r"(?i)<(?:/?(?:p|div|br|li|tr|td|h\d|blockquote)\b[^<>]*>|sup>)")


@dataclass(frozen=True)
class Item:
    """One entry of a feed. Its text is untrusted, so it is kept plain, on one line and of bounded length."""

    title: str
    summary: str
    link: str  # http(s), or empty

    @property
    def id(self) -> str:
        """Return an id that is the same in every feed that carries the article."""
        return digest(self.link or self.title, length=16)


@dataclass(frozen=True)
class Feed:
    items: list[Item]  # in the feed's order; none if it has not changed
    conditions: dict[str, str]  # the headers with which to ask next time, once every item has been dealt with


def feed_name(address: str) -> str:
    """Return the address without its password and query, where private feeds carry their key."""
    return strip_credentials(address).partition("?")[0]


def poll_feed(address: str, settings: Settings, conditions: Mapping[str, str]) -> Feed:
    """Fetch a feed's items, unless `conditions` show that it has not changed. Raises `UnreadableError`."""
    url = parse_url(re.sub(r"(?i)^feed:(?://)?(?:(http)|\b)", lambda found: found[1] or "https://", address))
    check_domain(url, settings)
    resolver = guard_resolver(resolve, settings.allow_hosts)
    reply = get(url, settings, resolver, lambda hop: check_domain(hop, settings), conditions)
    if reply.status == 304 and conditions:
        return Feed([], dict(conditions))
    if reply.status != 200:
        raise UnreadableError(f"it answered HTTP {reply.status}")
    headers = {"content-type": reply.headers.get("content-type", "")}
    try:
        # As a stream, since feedparser would take bytes for a file's name.
        feed = feedparser.parse(io.BytesIO(reply.body), response_headers=headers, sanitize_html=False)
    except (ValueError, OverflowError) as error:  # as for a character reference out of range
        raise UnreadableError("its XML is damaged") from error
    if not feed.entries and (feed.bozo or not feed.get("version")):
        raise UnreadableError("it is not an RSS or Atom feed")
    items = (_parse_item(entry, feed_name(str(reply.url))) for entry in feed.entries[:_MOST_ITEMS])
    given = {condition: reply.headers.get(name, "") for name, condition in _CONDITIONS.items()}
    usable = {condition: value for condition, value in given.items() if value and value.isascii()}
    return Feed(list({item.id: item for item in items if item.title}.values()), usable)


def _parse_item(entry: Any, base: str) -> Item:
    summary = _extract_text(entry.get("summary_detail") or next(iter(entry.get("content", ())), {}), 1000)
    title = _extract_text(entry.get("title_detail", {}), 200) or summary[:100]
    try:
        link = canonicalize_url(urljoin(base, entry["link"]), keep_anchor=True) if entry.get("link") else ""
    except (UnreadableError, ValueError):
        link = ""
    return Item(title, summary, link if len(link) <= 2000 else "")


def _extract_text(detail: dict[str, str], limit: int) -> str:
    """Return a feedparser text field as one line without HTML, of at most `limit` characters."""
    text = detail.get("value", "")[: 20 * limit]
    if "html" in detail.get("type", ""):
        text = _BREAK.sub(lambda tag: "^" if tag.group().lower() == "<sup>" else " ", _HIDDEN.sub(" ", text))
        text = html.unescape(re.sub(r"<[/!a-zA-Z][^<>]*(?:>|$)", "", text))
    text = squeeze(clean(text))
    return text if len(text) <= limit else text[: limit - 1] + "…"
