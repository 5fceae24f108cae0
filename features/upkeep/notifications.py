"""Sends each notification to every channel, and merges them when many are waiting."""

from typing import NamedTuple

from domain.errors import OutageError
from domain.settings import Settings
from features.outbox import Letter, Outbox
from features.upkeep import failures
from service.services import Services
from tools.notify import Channel, list_channels

_WAITS = 50, 3500  # seconds; just under a minute and an hour, so that no tick is missed
_MOST_AT_ONCE = 5  # more become one message
_LISTED = 20


class Message(NamedTuple):
    title: str
    body: str


class Notification(Letter):
    message: Message
    alone: bool  # it is never merged with others
    taken: list[str] = []  # the ids of the channels that have it


def _open_outbox(services: Services) -> Outbox[Notification]:
    return Outbox(services.database, "outbox", Notification, _WAITS)


def build_url(settings: Settings, path: str) -> str:
    return (settings.public_url or "http://127.0.0.1:8000").rstrip("/") + path


def post(services: Services, key: str, message: Message, alone: bool = False) -> None:
    """Queue a notification, unless one waits under this key. A message that goes `alone` is never merged."""
    _open_outbox(services).add(key, Notification(message=message, alone=alone))


def deliver(services: Services) -> int:
    """Send the waiting notifications to each channel, and return how many went out. A failing channel is paused."""
    outbox, listed = _open_outbox(services), list_channels(services.settings)
    waiting = outbox.list_waiting()
    sent = sum(_deliver_to(services, channel, waiting) for channel in listed if not outbox.is_paused(channel.id))
    for key, letter in waiting.items():
        if listed and all(channel.id in letter.taken for channel in listed):
            outbox.remove(key)
    failures.clear_others(services, "notification", {f"notification:{channel.id}" for channel in listed})
    return sent


def _deliver_to(services: Services, channel: Channel, waiting: dict[str, Notification]) -> int:
    outbox, sent = _open_outbox(services), 0
    for batch in _split_batches({key: letter for key, letter in waiting.items() if channel.id not in letter.taken}):
        try:
            channel.send(*_merge_messages([waiting[key].message for key in batch], services.settings))
        except OutageError as error:
            outbox.pause(channel.id)
            failures.report(services, f"notification:{channel.id}", "Notifications", f"{error} It will be retried.")
            return sent
        for key in batch:
            waiting[key].taken.append(channel.id)
            outbox.update(key, waiting[key])
        sent += 1
    outbox.end_pause(channel.id)
    failures.clear(services, f"notification:{channel.id}")
    return sent


def _split_batches(letters: dict[str, Notification]) -> list[list[str]]:
    mergeable = [key for key, letter in letters.items() if not letter.alone]
    if len(mergeable) <= _MOST_AT_ONCE:
        return [[key] for key in letters]
    return [mergeable, *([key] for key, letter in letters.items() if letter.alone)]


def _merge_messages(messages: list[Message], settings: Settings) -> Message:
    if len(messages) == 1:
        return messages[0]
    lines = [f"- {message.title}" for message in messages[:_LISTED]]
    if len(messages) > _LISTED:
        lines.append(f"and {len(messages) - _LISTED} more")
    return Message(f"{len(messages)} things need your attention", "\n".join([*lines, build_url(settings, "/upkeep")]))
