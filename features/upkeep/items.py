"""Items from feeds and chat in the inbox. They are files of ours, so none is taken for a note or a source."""

import re
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from domain.errors import NotFoundError
from domain.note import split_frontmatter
from domain.run import Request
from domain.text import squeeze
from features.upkeep.inbox import find_inbox_folder, list_inbox_files
from features.upkeep.interests import Interest
from features.upkeep.references import normalize_address
from service.inquiries.items import with_properties
from service.runs.view import Run
from service.services import Services
from service.store.memos import Memos
from vault.obsidian import frontmatter
from vault.obsidian.markup import escape, escape_line, unescape
from vault.storage.disk import read_text
from vault.storage.names import file_name, link

if TYPE_CHECKING:
    from tools.feeds import Item

# What a note reads as an address, a tag or a link.
_DIRECTIVES = re.compile(r"(?i)\S*://\S*|(?<!\S)#+|[\[\]]")


class FeedItem(BaseModel):
    id: str
    path: str  # relative to the vault
    title: str
    summary: str
    link: str
    feed: str  # or who posted it in which channel
    bears_on: str = ""  # the name of a page or inquiry
    run: str | None  # once the user has asked for research


def file_item(services: Services, item: "Item", interest: Interest | None, feed: str, origin: str = "") -> str | None:
    """Write a feed or chat item to the inbox and return its path, or None if it was filed before.

    `origin` is Markdown that says where it came from, if not from a feed.
    """
    if (filed := Memos(services.database, "item")).get(item.id):
        return None
    title, sender = (re.sub(r"[\[\]]", "", text) for text in (item.title, feed))  # or they could be links
    properties = {"item": f"i-{item.id}", "title": title, "link": item.link, "feed": sender}
    origin = origin or f"the feed {escape(feed)}"
    body = f"> {escape_line(item.summary or item.title)} ^summary\n\nFrom {origin}, unchecked. ^origin\n"
    markdown = frontmatter.render(properties | ({"bears_on": link(interest.path)} if interest else {})) + body
    folder = find_inbox_folder(services).relative_to(services.settings.vault).as_posix()
    # Dated, so that a stranger cannot choose a name that the user's links point to.
    wish = f"{folder}/{date.today()} {file_name(item.title)}.md"
    summary = f"File a feed item on {interest.title}" if interest else "File a link"
    path = services.vault.write_file(f"feed item {item.id}", wish, markdown, summary)
    filed.put(item.id, {"path": path})
    return path


def list_feed_items(services: Services) -> list[FeedItem]:
    """Return the feed items in the inbox that are not dismissed, newest first."""
    found = []
    for name, path in reversed(list_inbox_files(services).items()):
        with suppress(OSError, ValidationError):  # then it is no feed item, or no longer
            properties, body = split_frontmatter(read_text(path) or "")
            if "sourcebook" in properties and (item := properties.get("item")) and not properties.get("dismissed"):
                summary, run = re.search(r"(?m)^> (.*) \^summary$", body), services.store.find_by_key(f"feed {item}")
                read = {"id": item, "path": name, "summary": unescape(summary[1]) if summary else ""}
                read |= {"bears_on": str(properties.get("bears_on") or "").strip("[]"), "run": run.id if run else None}
                found.append(FeedItem.model_validate(properties | read))
    return found


def _find(services: Services, item_id: str) -> FeedItem:
    if not (item := next((each for each in list_feed_items(services) if item_id in (each.id, each.path)), None)):
        raise NotFoundError(f"There is no feed item {item_id} in the inbox. `sourcebook inbox` lists them.")
    return item


def dismiss_item(services: Services, item_id: str) -> FeedItem:
    """Mark a feed item as dismissed. Its file stays, since the user may have written in it."""
    item = _find(services, item_id)
    marked = {"dismissed": True}
    services.vault.rewrite(item.path, lambda text: with_properties(text, marked), "Dismiss a feed item")
    return item


def sanitize_topic(text: str) -> str:
    """Return a stranger's text as one phrase, without the addresses, tags and sentence ends that could steer a run."""
    return squeeze(re.sub(r"[.!?;:]+(?=\s|$)", ",", _DIRECTIVES.sub(" ", text))).strip(", ")


def research_item(services: Services, item_id: str) -> Run:
    """Start a run on a feed item, or return its existing run. Nothing is fetched until the plan is approved."""
    if (item := _find(services, item_id)).run:
        return services.runs.get(item.run)
    page = None
    with suppress(NotFoundError):  # it bears on something else, such as an inquiry
        page = services.vault.page(item.bears_on).path if item.bears_on else None
    topic = sanitize_topic(item.title) or item.bears_on
    note = f"What is known about {topic}?\n\n{item.link and normalize_address(item.link)}"
    return services.runs.start(Request(note=note, updates=page), f"feed {item.id}")
