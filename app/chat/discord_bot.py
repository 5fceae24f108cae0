"""Discord, through discord.py, which resumes a dropped connection and keeps to the rate limits."""

import asyncio
import io
import logging
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import aiohttp
import discord

from app.chat.adapter import FILE_NAME, RETRY_SECONDS, Core, count_utf16_units, split_long_post
from domain.errors import InputError, OutageError
from domain.experiment import visible
from features.chat.conversation import ONLY_OWNERS
from features.chat.messages import Message, Place, Post, Press
from service.store.memos import Memos

log = logging.getLogger(__name__)
_LIMIT = 2000
_SLACK = timedelta(minutes=1)  # for clocks that differ, and for channels whose messages overtake each other
_FAILURES = (discord.HTTPException, aiohttp.ClientError, OSError)
_MARKUP = re.compile(r"(?P<address>https?://[^\s<>\[\]`]+)|[\\*_~`|\[<>#]|^-", re.MULTILINE)
_MENTION = re.compile(r"<(?:@[!&]?|#)\d+>")


class DiscordBot(discord.Client):
    name = "discord"

    def __init__(self, core: Core, token: str) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        intents = discord.Intents(guilds=True, messages=True, message_content=True)
        super().__init__(intents=intents, allowed_mentions=discord.AllowedMentions.none(), max_messages=None)
        self._core, self._secret, self._cursor = core, token, Memos(core.services.database, "chat.cursor")
        # In order, so that the cursor never passes a message that is not dealt with. `None` starts a new session.
        self._arrivals: asyncio.Queue[Message | Press | None] = asyncio.Queue()
        self._knows_guilds = asyncio.Event()  # `wait_until_ready` waits in the first session only

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        async with self:
            try:
                with _raise_as_outage():
                    await self.login(self._secret)
            except discord.LoginFailure:
                raise InputError("Discord refuses SOURCEBOOK_DISCORD_TOKEN. Copy it from the bot's page.") from None
            yield

    async def listen(self) -> None:
        try:
            await asyncio.gather(self.connect(), self._work())
        except discord.PrivilegedIntentsRequired:
            raise InputError("Discord withholds messages. Turn on Message Content Intent on the bot's page.") from None
        except discord.ConnectionClosed as error:
            raise OutageError(f"Discord closed the connection for good ({error.code}). Check the token.") from None
        except AttributeError:
            if self.ws:
                raise
            # The library's retry reads the last connection, and there has been none.
            raise OutageError("Cannot reach Discord's gateway. Check that WebSockets pass, and start again.") from None

    async def on_connect(self) -> None:
        self._knows_guilds.clear()
        self._arrivals.put_nowait(None)

    async def on_ready(self) -> None:
        self._knows_guilds.set()

    async def on_message(self, message: discord.Message) -> None:
        if heard := self._convert_message(message):
            self._arrivals.put_nowait(heard)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type != discord.InteractionType.component:
            return
        person, data = f"discord:{interaction.user.id}", str(dict(interaction.data or {}).get("custom_id"))
        place = Place(id=f"discord:{interaction.channel_id}") if interaction.guild_id else Place.of(person)
        self._arrivals.put_nowait(Press(id=f"discord:{interaction.id}", place=place, person=person, data=data))
        with suppress(*_FAILURES):  # Discord waits three seconds for this, and the press counts either way
            if self._core.conversation.is_owner(person):
                await interaction.response.defer()
            else:
                await interaction.response.send_message(ONLY_OWNERS, ephemeral=True)

    async def _work(self) -> None:
        while True:
            if (arrival := await self._arrivals.get()) is None:
                await self._catch_up()
            elif isinstance(arrival, Press):
                await self._core.call(self._core.conversation.press, arrival)
            elif await self._core.call(self._core.conversation.hear, arrival):
                await self._core.call(self._cursor.put, self.name, {"time": arrival.time.timestamp()})

    async def _catch_up(self) -> None:
        """Handle the messages that arrived while the bot was offline. The very first start skips the past."""
        await self._knows_guilds.wait()
        cursor, began = await self._core.call(self._cursor.get, self.name), datetime.now(UTC)
        if cursor:
            for place in list(self._list_places()):
                while not await self._hear_missed(place, datetime.fromtimestamp(cursor["time"], UTC) - _SLACK):
                    await asyncio.sleep(RETRY_SECONDS)
        await self._core.call(self._cursor.put, self.name, {"time": began.timestamp()})
        log.info("Listening on Discord as %s", self.user)

    def _list_places(self) -> Iterator[Place]:
        settings = self._core.services.settings
        yield from (place for place in map(Place.of, settings.chat_owners) if place.service == self.name)
        for place in (Place(id=name) for name in settings.chat_channels if name.startswith(self.name)):
            yield place
            threads = getattr(self.get_channel(place.number), "threads", ())
            yield from (Place(id=f"discord:{thread.id}") for thread in threads)

    async def _hear_missed(self, place: Place, since: datetime) -> bool:
        """Pass a place's messages since that time to the core. Return False if that failed and is worth a retry."""
        try:
            async for message in self.history(place, since):
                await self._core.call(self._core.conversation.hear, message)
        except OutageError as error:
            log.warning("Cannot read what was missed in %s: %s", place.id, error)
            return isinstance(error.__cause__, discord.HTTPException) and error.__cause__.status in (400, 403, 404)
        return True

    async def history(self, place: Place, since: datetime) -> AsyncIterator[Message]:
        with _raise_as_outage():
            async for message in (await self._open_channel(place)).history(limit=None, after=since):
                if heard := self._convert_message(message):
                    yield heard

    async def send(self, post: Post) -> int:
        text, verbatim = _escape_markup(post.text), visible(post.verbatim).rstrip()
        content = f"{text}\n```\n{verbatim}\n```" if verbatim else text
        more: dict[str, Any] = {"view": _build_buttons(post)} if post.buttons else {}
        if count_utf16_units(content) > _LIMIT or "```" in verbatim:
            lead, whole = split_long_post(post)
            content, more["file"] = _escape_markup(lead), discord.File(io.BytesIO(whole), FILE_NAME)
        with _raise_as_outage():
            channel = await self._open_channel(post.to)
            if post.reply_to:
                more["reference"] = discord.MessageReference(
                    message_id=post.reply_to, channel_id=channel.id, fail_if_not_exists=False
                )
            earlier = await self._find_sent_copy(channel, post, content)
            return (earlier or await channel.send(content, nonce=post.token, suppress_embeds=True, **more)).id

    async def _find_sent_copy(
        self, channel: discord.abc.Messageable, post: Post, content: str
    ) -> discord.Message | None:
        """Return the message that an earlier try of this post left in the channel, if there is one.

        Discord's nonce prevents a second copy for only a few minutes.
        """
        if post.tried:
            wanted = content.strip(), post.reply_to, [data for _, data in post.buttons]
            async for each in channel.history(limit=None, after=post.tried - _SLACK):
                rows = getattr(each, "components", ())  # the library leaves it unset when Discord leaves it out
                data = [button.custom_id for row in rows for button in getattr(row, "children", ())]
                replied = each.reference.message_id if each.reference else None
                if each.author == self.user and (each.content, replied, data) == wanted:
                    return each
        return None

    async def _open_channel(self, place: Place) -> "discord.abc.MessageableChannel":
        if place.direct:
            return await self.create_dm(discord.Object(place.number))
        if isinstance(known := self.get_channel(place.number), discord.TextChannel | discord.Thread):
            return known
        return self.get_partial_messageable(place.number)

    def _convert_message(self, message: discord.Message) -> Message | None:
        if message.author.bot or message.is_system() or not self.user:
            return None
        person, channel = f"discord:{message.author.id}", message.channel
        direct = isinstance(channel, discord.DMChannel)
        # A private thread has other readers than its channel, so it counts as one of its own.
        holder = channel.parent if isinstance(channel, discord.Thread) and not channel.is_private() else None
        parent = holder or channel
        role = message.guild and message.guild.self_role  # the app offers it beside the bot, under the same name
        named = self.user.id in message.raw_mentions or (role and role.id in message.raw_role_mentions)
        replied = message.reference and message.reference.resolved
        ours = replied.id if isinstance(replied, discord.Message) and replied.author == self.user else None
        return Message(
            id=message.id,
            place=Place.of(person) if direct else Place(id=f"discord:{channel.id}"),
            channel=f"discord:{parent.id}",
            channel_name=f"#{getattr(parent, 'name', parent.id)}",
            person=person,
            name=message.author.display_name,
            text=_MENTION.sub("", message.content),
            time=message.created_at,
            link=message.jump_url,
            mentions_us=direct or bool(named),
            replies_to=ours,
        )


@contextmanager
def _raise_as_outage() -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        raise OutageError(f"Discord failed with {str(error) or type(error).__name__}") from error


def _escape_markup(text: str) -> str:
    """Escape Discord's markup. The library's own escaping lets mentions and some masked links through."""
    return _MARKUP.sub(lambda found: found["address"] or f"\\{found[0]}", text)


def _build_buttons(post: Post) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for label, data in post.buttons:
        view.add_item(discord.ui.Button(label=label, custom_id=data))
    view.stop()  # presses come to `on_interaction`, even after a restart, so the library need not keep it
    return view
