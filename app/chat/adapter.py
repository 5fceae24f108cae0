"""What an adapter must do, and what both share: the way to the core, and fitting a post into one message."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from typing import ParamSpec, Protocol, TypeVar

from domain.experiment import visible
from features.chat.conversation import Conversation
from features.chat.messages import Message, Place, Post
from features.chat.wording import clipped
from service.services import Services
from service.store.database import cause_of

log = logging.getLogger(__name__)
RETRY_SECONDS = 5.0
FILE_NAME = "sourcebook.txt"
_LEAD = 450  # characters beside a file; at two units each, they fit a caption on Telegram
P = ParamSpec("P")
T = TypeVar("T")


class Adapter(Protocol):
    name: str

    def connected(self) -> AbstractAsyncContextManager[None]:
        """Signs in. A token that is refused raises `InputError`."""

    async def listen(self) -> None:
        """Hands the core each message and press, first those that were missed. It does not return."""

    async def send(self, post: Post) -> int:
        """The id of the message. Raises `OutageError` unless the service says that it has it."""

    def history(self, place: Place, since: datetime) -> AsyncIterator[Message]:
        """Oldest first, as far as the service shows bots the past. It can raise `OutageError`."""


class Core:
    def __init__(self, services: Services) -> None:
        self.services, self.conversation, self._turn = services, Conversation(services), asyncio.Lock()

    async def call(self, work: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
        """One at a time, and off the event loop, which must keep up its heartbeats. It outwaits an outage."""
        async with self._turn:
            while True:
                try:
                    return await asyncio.to_thread(work, *args, **options)
                except self.services.database.outages as error:
                    log.warning("The run store is away, so the chat waits: %s", cause_of(error))
                    await asyncio.sleep(RETRY_SECONDS)


def units(text: str) -> int:
    """Its length in UTF-16, which is never less than either service counts."""
    return len(text.encode("utf-16-le", "replace")) // 2


def as_file(post: Post) -> tuple[str, bytes]:
    """For a post that does not fit: its beginning, and a file with all of it."""
    whole = f"{post.text}\n\n{visible(post.verbatim)}".rstrip() + "\n"
    return f"{clipped(post.text, _LEAD)}\n\nAll of it is in the file.", whole.encode(errors="replace")
