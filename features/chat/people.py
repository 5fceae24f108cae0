"""What the bot remembers of the people in its channels. It is in the run store, and never in git."""

import time
from datetime import date, datetime

from pydantic import BaseModel

from features.chat.messages import Message
from features.chat.posts import Posts
from features.chat.wording import format_count
from service.services import Services
from service.store.memos import Memos

_EXCHANGES, _TOPICS = 6, 30


class Exchange(BaseModel):
    key: str  # of the message
    time: datetime
    question: str
    topic: str = ""  # the title of the public page that answered


class Acquaintance(BaseModel):
    """What the bot remembers of one person in one channel. It is never brought up in another channel."""

    channel_name: str = ""
    topics: dict[str, date] = {}  # each with the day on which they last asked about it
    exchanges: list[Exchange] = []  # the latest, oldest first
    count: int = 0


class Heard(BaseModel):
    """The record of a handled message. Without `message`, it only keeps a repeat from being answered."""

    time: float
    message: Message | None = None
    unknown: bool = False  # it asked what the wiki does not know
    filed: int = 0


class People:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._records, self._heard = Memos(services.database, "chat.person"), Memos(services.database, "chat.heard")

    def has_heard(self, message: Message) -> bool:
        """Return whether the message was handled before, or is too old for its record to have been kept."""
        return message.time.timestamp() < self._compute_cutoff() or bool(self._heard.get(message.key))

    def hear(self, message: Message, heard: Heard) -> None:
        self._heard.put(message.key, heard.model_dump(mode="json"))

    def transcript(self) -> list[Heard]:
        return sorted(map(Heard.model_validate, self._heard.all().values()), key=lambda heard: heard.time)

    def acquaintance(self, message: Message) -> Acquaintance:
        return Acquaintance.model_validate((self._records.get(message.person) or {}).get(message.channel, {}))

    def remember(self, message: Message, topic: str) -> Acquaintance:
        known = self.acquaintance(message)
        if all(exchange.key != message.key for exchange in known.exchanges):
            exchange = Exchange(key=message.key, time=message.time, question=message.text[:200], topic=topic)
            known.channel_name, known.count = message.channel_name, known.count + 1
            known.exchanges = [*known.exchanges, exchange][-_EXCHANGES:]
            known.topics |= {topic: message.time.astimezone().date()} if topic else {}
            known.topics = dict(sorted(known.topics.items(), key=lambda pair: pair[1])[-_TOPICS:])
            record = self._records.get(message.person) or {}
            self._records.put(message.person, record | {message.channel: known.model_dump(mode="json")})
        return known

    def describe(self, person: str) -> str:
        lines = []
        for known in map(Acquaintance.model_validate, (self._records.get(person) or {}).values()):
            lines += [f"In {known.channel_name} you have asked {format_count(known.count, 'question')}. The latest:"]
            lines += [f"{each.time.astimezone():%Y-%m-%d}: {each.question}" for each in known.exchanges]
            lines += [f"Topics: {'; '.join(known.topics) or 'none'}", ""]
        if kept := sum(bool(each.message and each.message.person == person) for each in self.transcript()):
            days = self._services.settings.keep_days
            lines += [
                f"I hold {format_count(kept, 'message')} of yours for reviews and sweeps, each for {days:g} days."
            ]
        return "\n".join([*lines, "/forget deletes all this."]) if lines else "I hold nothing about you."

    def forget(self, person: str) -> None:
        self._records.drop(person)
        Posts(self._services).forget(person)
        for heard in self.transcript():
            if heard.message and heard.message.person == person:
                self.hear(heard.message, Heard(time=heard.time))

    def prune(self) -> None:
        Posts(self._services).prune(horizon := self._compute_cutoff())
        for key, heard in self._heard.all().items():
            if heard["time"] < horizon:
                self._heard.drop(key)

    def _compute_cutoff(self) -> float:
        return time.time() - self._services.settings.keep_days * 86_400
