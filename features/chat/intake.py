"""What a channel brings to the vault: links and ideas for the inbox, and a daily review for the notebook."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from domain.addresses import strip_credentials
from domain.errors import InputError
from domain.note import Note
from domain.text import squeeze, stems, terms
from features.chat.messages import Message
from features.chat.people import Heard, People
from features.chat.wording import clip_text, format_count
from features.upkeep.interests import list_inquiry_interests, match_interests
from features.upkeep.items import file_item
from features.upkeep.references import normalize_address
from service.inquiries.items import add_to_notebook, quote_text
from service.services import Services
from service.store.memos import Memos
from tools.feeds import Item
from vault.obsidian.markup import escape
from vault.storage.names import link

_MOST_LINKS = 5  # of one message
_IDEA = 4  # words that carry meaning; fewer only name a subject
_LISTED = 3


def file_message(services: Services, message: Message, ideas: bool = True) -> int:
    """File a message's links, or its idea, in the inbox, and return how many items were new. Nothing is fetched."""
    said, links = _split_links(message)
    is_idea = ideas and len(terms(said)) >= _IDEA
    [interest] = match_interests(services, [said], [list_inquiry_interests]) if is_idea else [None]
    items = [Item(clip_text(said or each.partition("://")[2], 120), clip_text(said, 1000), each) for each in links]
    if interest and not items:
        items = [Item(clip_text(said, 120), clip_text(said, 1000), "")]
    sender = f"{message.name} in {message.channel_name} on {message.place.service.capitalize()}"
    origin = f"{escape(sender)}, {message.time.astimezone():%Y-%m-%d %H:%M}"
    origin += f" ([message]({message.link}))" if message.link else ""
    return sum(bool(file_item(services, item, interest, sender, origin)) for item in items)


def _split_links(message: Message) -> tuple[str, list[str]]:
    """Return the message's text without its links, and the links."""
    said, links = message.text, []
    for url in sorted(Note.parse(f"Said: {said}").full_urls, key=len, reverse=True):
        said = said.replace(f"<{url}>", "").replace(url, "")
        with suppress(InputError):  # it only looks like an address
            links.append(normalize_address(url) if strip_credentials(url) == url else strip_credentials(url))
    return squeeze(said).strip(" :"), links[:_MOST_LINKS]


def review_the_chat(services: Services) -> list[str]:
    """Summarize the chat in the notebook once a day, at the digest's time, and return a line about it.

    One entry covers any missed days. A silent day has none.
    """
    memos, people, now = Memos(services.database, "chat.cursor"), People(services), datetime.now()
    due = datetime.combine(now.date(), services.settings.digest_time)
    until = (due - timedelta(days=1) if due > now else due).timestamp()
    if (since := (memos.get("review") or {"time": 0})["time"]) >= until:
        return []
    channels: dict[str, list[Heard]] = {}
    for heard in people.transcript():
        if heard.message and since < heard.time <= until:
            channels.setdefault(heard.message.channel, []).append(heard)
    entries = [_summarize_channel(services, heard) for heard in channels.values()]
    path = add_to_notebook(services.vault, "\n- ".join(entries)) if entries else None
    memos.put("review", {"time": until})
    people.prune()
    return [f"The chat is reviewed in {path}."] if path else []


def _summarize_channel(services: Services, heard: Sequence[Heard]) -> str:
    """Return a notebook entry on one channel's messages. It only quotes, and names nobody, since git never forgets."""
    messages = [each.message for each in heard if each.message]
    unknown = [each.message.text for each in heard if each.message and each.unknown]
    talk = list(dict.fromkeys(said for each in messages if len(terms(said := _split_links(each)[0])) >= _IDEA))
    central = _rank_by_centrality([said for said in talk if said not in unknown])
    touched = Counter(interest.path for interest in match_interests(services, central[:50]) if interest)
    points = {
        "It touched on": [f" {link(path)}" for path, _ in touched.most_common(2 * _LISTED)],
        "At its centre, unchecked": [quote_text(clip_text(said, 300)) for said in central[:_LISTED]],
        "Asked and not known": [quote_text(clip_text(each, 200)) for each in dict.fromkeys(unknown)][: 3 * _LISTED],
    }
    lead = (
        f"Chat in {escape(messages[-1].channel_name)}: {format_count(len(messages), 'message')} from "
        f"{format_count(len({each.person for each in messages}), 'person', 'people')}, "
        f"and {format_count(sum(each.filed for each in heard), 'item')} for the inbox."
    )
    return "\n".join([lead, *(f"    - {name}:{','.join(listed)}" for name, listed in points.items() if listed)])


def _rank_by_centrality(talk: list[str]) -> list[str]:
    """Sort the messages so that those whose words recur most in the others come first."""
    uses = Counter(stem for said in talk for stem in stems(said))
    return sorted(talk, key=lambda said: -sum(uses[stem] - 1 for stem in stems(said)) / len(stems(said)) ** 0.5)
