"""An owner's request to file the links and ideas of past messages. It stays on record until it is done."""

import re
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from features.chat.intake import file_message
from features.chat.messages import Message, Place, Post, reply
from features.chat.people import People
from features.chat.posts import Posts
from features.chat.wording import format_count
from service.services import Services
from service.store.memos import Memos

_DAYS = "7"


class Sweep(BaseModel):
    request: Message
    since: datetime


class Sweeps:
    def __init__(self, services: Services) -> None:
        self._services, self._memos = services, Memos(services.database, "chat.sweep")

    def request(self, message: Message, days: str) -> str:
        """Record an owner's request to sweep the last `days` of a channel, and return the reply to them."""
        if message.place.direct or not re.fullmatch(r"[1-9][0-9]{0,3}", days := days or _DAYS):
            return "Write /sweep in the channel that I should look through, with a number of days, like /sweep 30."
        sweep = Sweep(request=message, since=datetime.now(UTC) - timedelta(days=int(days)))
        self._memos.put(message.key, sweep.model_dump(mode="json"))
        return f"Looking through the last {format_count(int(days), 'day')}."

    def waiting(self, service: str) -> list[Sweep]:
        return [s for s in map(Sweep.model_validate, self._memos.all().values()) if s.request.place.service == service]

    def remembered(self, sweep: Sweep) -> list[Message]:
        """Return the stored messages in the sweep's channel and period, since an old idea may fit a newer inquiry."""
        heard = (each.message for each in People(self._services).transcript() if each.message)
        return [each for each in heard if each.channel == sweep.request.channel and each.time >= sweep.since]

    def file(self, message: Message) -> int:
        is_command = message.text.startswith("/")
        return 0 if is_command else file_message(self._services, message, ideas=not message.mentions_us)

    def finish(self, sweep: Sweep, read: int, filed: int) -> None:
        self._end(
            sweep, f"I read {format_count(read, 'message')}, and added {format_count(filed, 'item')} to the inbox."
        )

    def fail(self, sweep: Sweep, cause: str) -> None:
        owner = Place.of(sweep.request.person)
        Posts(self._services).post(Post(key=f"cause {sweep.request.key}", to=owner, text=f"The sweep failed: {cause}"))
        self._end(sweep, "The sweep failed. The cause comes to you directly.")

    def _end(self, sweep: Sweep, text: str) -> None:
        Posts(self._services).post(reply(sweep.request, text, part="swept"))
        self._memos.drop(sweep.request.key)
