"""The interface of a chat adapter, and what adapters share: calling the core, and fitting a post into a message."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager
from datetime import datetime
from typing import ParamSpec, Protocol, TypeVar

from domain.experiment import visible
from features.chat.conversation import Conversation
from features.chat.messages import Message, Place, Post
from features.chat.wording import clip_text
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
        """Return a context in which the bot is signed in. A refused token raises `InputError`."""

    async def listen(self) -> None:
        """Pass each incoming message and button press to the core, starting with missed ones. Never returns."""

    async def send(self, post: Post) -> int:
        """Send a post and return the message's id. Raise `OutageError` unless the service confirms it."""

    def history(self, place: Place, since: datetime) -> AsyncIterator[Message]:
        """Yield a place's past messages, oldest first, as far as the service allows. May raise `OutageError`."""


class Core:
    def __init__(self, services: Services) -> None:
        self.services, self.conversation, self._turn = services, Conversation(services), asyncio.Lock()

    async def call(self, work: Callable[P, T], *args: P.args, **options: P.kwargs) -> T:
        """Run blocking work in a thread, one call at a time, and retry for as long as the run store is down."""
        async with self._turn:
            while True:
                try:
                    return await asyncio.to_thread(work, *args, **options)
                except self.services.database.outages as error:
                    log.warning("The run store is away, so the chat waits: %s", cause_of(error))
                    await asyncio.sleep(RETRY_SECONDS)


def count_utf16_units(text: str) -> int:
    """Return the text's length in UTF-16 code units, which is never less than Discord or Telegram counts."""
    return len(text.encode("utf-16-le", "replace")) // 2


def split_long_post(post: Post) -> tuple[str, bytes]:
    """Return the opening of a post that is too long for one message, and a file that holds all of it."""
    whole = f"{post.text}\n\n{visible(post.verbatim)}".rstrip() + "\n"
    return f"{clip_text(post.text, _LEAD)}\n\nAll of it is in the file.", whole.encode(errors="replace")
