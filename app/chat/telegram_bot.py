"""Telegram, by long polling through python-telegram-bot.

The library's own updater confirms an update before it is dealt with, so a kill would lose it. This loop confirms after.
"""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta
from functools import partial
from time import monotonic
from typing import Any, TypeVar

import telegram
from telegram.error import InvalidToken, RetryAfter, TelegramError

from app.chat.adapter import FILE_NAME, RETRY_SECONDS, Core, count_utf16_units, split_long_post
from domain.errors import InputError, OutageError
from domain.experiment import visible
from features.chat.conversation import ONLY_OWNERS
from features.chat.messages import Message, Place, Post, Press

log = logging.getLogger(__name__)
API = "https://api.telegram.org/bot"
_LIMIT = 4096
_POLL_SECONDS, _SEND_SECONDS = 30, 30
DIRECT_GAP, GROUP_GAP = 1.0, 3.0  # seconds between posts: Telegram allows one a second, and 20 a minute in a group
_BUTTONS_IN_A_ROW = 3
T = TypeVar("T")


class TelegramBot:
    name = "telegram"

    def __init__(self, core: Core, token: str) -> None:
        self._core, self._bot = core, telegram.Bot(token, base_url=API)
        self._free_at: dict[str, float] = {}  # when each chat may next be posted to

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        await _call_api(self._bot.initialize)
        async with self._bot:
            if not self._bot.bot.can_read_all_group_messages:
                log.warning(
                    "In privacy mode, Telegram hides a group's messages. Turn it off with BotFather's /setprivacy."
                )
            yield

    async def listen(self) -> None:
        log.info("Listening on Telegram as %s", self._bot.name)
        poll = partial(self._bot.get_updates, timeout=_POLL_SECONDS, allowed_updates=["message", "callback_query"])
        offset = None
        while True:
            try:
                updates = await _call_api(partial(poll, offset))
            except OutageError as error:
                log.warning("%s", error)
                await asyncio.sleep(RETRY_SECONDS)
                continue
            for update in updates:
                if update.callback_query:
                    await self._handle_press(update.callback_query)
                elif update.message and (message := self._convert_message(update.message)):
                    await self._core.call(self._core.conversation.hear, message)
            # After a quiet week the ids start anew at random, and an old offset could confirm them unread.
            offset = updates[-1].update_id + 1 if updates else None

    async def _handle_press(self, query: telegram.CallbackQuery) -> None:
        person, chat = f"telegram:{query.from_user.id}", query.message.chat if query.message else None
        place = Place(id=f"telegram:{chat.id}") if chat and chat.type != chat.PRIVATE else Place.of(person)
        with suppress(TelegramError):  # one that waited for a restart is too old to acknowledge, but counts
            await query.answer(None if self._core.conversation.is_owner(person) else ONLY_OWNERS)
        press = Press(id=f"telegram:{query.id}", place=place, person=person, data=query.data or "")
        await self._core.call(self._core.conversation.press, press)

    def _convert_message(self, message: telegram.Message) -> Message | None:
        if not (user := message.from_user) or user.is_bot or not (text := message.text or message.caption):
            return None
        direct, chat = message.chat.type == message.chat.PRIVATE, f"telegram:{message.chat.id}"
        text, mentions = re.subn(rf"(?i)(?:^(/\w+)|(?<![\w/]))@{self._bot.username}\b[:,]?", r"\1", text)
        hidden = [entity.url for entity in (*message.entities, *message.caption_entities) if entity.url]
        replied = message.reply_to_message
        is_theirs = not message.forward_origin  # a forwarded command is not its sender's
        return Message(
            id=message.id,
            place=Place(id=chat, direct=direct),
            channel=chat,
            channel_name=message.chat.title or chat,
            person=f"telegram:{user.id}",
            name=user.full_name,
            text=" ".join([text, *hidden]),
            time=message.date,
            link=message.link or "",
            mentions_us=is_theirs and (direct or bool(mentions)),
            replies_to=replied.id if replied and replied.from_user == self._bot.bot else None,
        )

    async def history(self, place: Place, since: datetime) -> AsyncIterator[Message]:
        """Yield nothing, because Telegram does not let a bot read past messages."""
        for message in tuple[Message, ...]():
            yield message

    async def send(self, post: Post) -> int:
        buttons = [telegram.InlineKeyboardButton(label, callback_data=data) for label, data in post.buttons]
        rows = [buttons[start : start + _BUTTONS_IN_A_ROW] for start in range(0, len(buttons), _BUTTONS_IN_A_ROW)]
        more: dict[str, Any] = {
            "chat_id": post.to.number,
            "reply_markup": telegram.InlineKeyboardMarkup(rows) if rows else None,
            "reply_to_message_id": post.reply_to,
            "allow_sending_without_reply": True if post.reply_to else None,
            "disable_notification": not post.to.direct,
            "read_timeout": _SEND_SECONDS,
        }
        text, verbatim = _disable_mentions(post.text), visible(post.verbatim).rstrip()
        if count_utf16_units(whole := f"{text}\n\n{verbatim}".rstrip()) > _LIMIT:
            lead, data = split_long_post(post)
            send = partial(self._bot.send_document, document=data, filename=FILE_NAME, caption=_disable_mentions(lead))
        else:
            block = (
                [telegram.MessageEntity("pre", count_utf16_units(text) + 2, count_utf16_units(verbatim))]
                if verbatim
                else None
            )
            send = partial(self._bot.send_message, text=whole, entities=block, disable_web_page_preview=True)
        await asyncio.sleep(max(0, self._free_at.get(post.to.id, 0) - monotonic()))
        try:
            return (await _call_api(partial(send, **more))).id
        finally:
            self._free_at[post.to.id] = monotonic() + (DIRECT_GAP if post.to.direct else GROUP_GAP)


async def _call_api(request: Callable[[], Awaitable[T]]) -> T:
    """Return the result of a request to Telegram, waiting out rate limits and raising failures as our own errors."""
    while True:
        try:
            return await request()
        except RetryAfter as error:
            wait: float | timedelta = error.retry_after
            await asyncio.sleep(wait.total_seconds() if isinstance(wait, timedelta) else wait)
        except InvalidToken:  # its message holds the token
            raise InputError("Telegram refuses SOURCEBOOK_TELEGRAM_TOKEN. Copy it again from BotFather.") from None
        except TelegramError as error:
            raise OutageError(f"Telegram failed with {error}") from None


def _disable_mentions(text: str) -> str:
    """Replace each @ with a look-alike, because Telegram turns any @name into a mention, even in plain text."""
    return text.replace("@", "＠")
