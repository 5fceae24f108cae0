import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, SecretStr

from domain.settings.base import Group, split_commas


def _validate_chat_id(value: str) -> str:
    """Return a chat id as `service:number`. Names are refused, since anyone can take one that was given up."""
    if not re.fullmatch(r"discord:[1-9][0-9]*|telegram:-?[1-9][0-9]*", typed := value.lower().replace(" ", "")):
        raise ValueError("write the service and the numeric id, like discord:80351110224678912 or telegram:-1001234")
    return typed


ChatIds = Annotated[list[Annotated[str, AfterValidator(_validate_chat_id)]], BeforeValidator(split_commas)]


class ChatSettings(Group):
    """Chat"""

    discord_token: SecretStr | None = None
    """The token of your Discord bot."""
    telegram_token: SecretStr | None = None
    """The token of your Telegram bot."""
    chat_owners: ChatIds = []
    """The accounts that may start and answer runs, and see the whole vault, as `discord:ID` or `telegram:ID`."""
    chat_channels: ChatIds = []
    """The channels and groups that the bot reads and answers in, written the same way."""
    chat_posts: Annotated[list[Literal["findings", "notebook", "remarks"]], BeforeValidator(split_commas)] = []
    """What the bot posts in those channels unasked: any of `findings`, `notebook` and `remarks`."""
