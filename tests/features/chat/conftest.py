from datetime import UTC, datetime
from itertools import count

import pytest
import time_machine

from features.chat.conversation import Conversation
from features.chat.messages import Message, Place, Press
from features.chat.posts import Posts
from tests.support.chat.common import NAMES, OWNER
from tests.support.chat.wiki import fill

CHANNEL = "discord:501"


class Group:
    """Stands where an adapter would. Each call returns the posts that it caused."""

    def __init__(self, services):
        self.services, self.conversation, self.outbox = services, Conversation(services), Posts(services)
        self.serial, self.ids, self.shared = count(1), {}, []

    def say(self, person, text, mention=False, direct=False, channel=CHANNEL, reply_to=None):
        account = f"discord:{person}"
        self.last = Message(
            id=next(self.serial),
            place=Place.of(account) if direct else Place(id=channel),
            channel=channel,
            channel_name="#kiln",
            person=account,
            name=NAMES[person],
            text=text,
            time=datetime.now(UTC),
            link="https://chat.example/1",
            mentions_us=mention or direct,
            replies_to=reply_to and self.ids[reply_to.token],
        )
        self.conversation.hear(self.last)
        return self.posts()

    def press(self, person, post, action):
        press = Press(
            id=str(next(self.serial)), place=post.to, person=f"discord:{person}", data=f"{post.token} {action}"
        )
        self.conversation.press(press)
        return self.posts()

    def posts(self, *chores):
        for chore in chores:
            chore(self.services)
        for post in (due := self.outbox.due("discord")):
            self.outbox.sent(post, self.ids.setdefault(post.token, next(self.serial)))
        self.shared += [post for post in due if not post.to.direct]
        return due


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2027, 3, 1, 12).timestamp()) as traveller:
        yield traveller


@pytest.fixture
def open_group(open_services, library, tmp_path, clock):
    """At the end, nothing private may have reached a shared channel."""
    opened = []

    def open_one(filled=True, **settings):
        listed = {"chat_owners": f"discord:{OWNER}", "chat_channels": [CHANNEL]}
        opened.append(Group(open_services([str(library)], **listed | settings)))
        if filled:
            fill(opened[-1].services.vault)
        return opened[-1]

    yield open_one
    for post in (post for group in opened for post in group.shared):
        assert "SECRET" not in post.text and str(tmp_path) not in post.text and not post.verbatim
