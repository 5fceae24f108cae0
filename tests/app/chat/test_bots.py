"""The real libraries against the stand-ins, in this process."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import count
from types import SimpleNamespace

import discord
import pytest

from app.chat import running, telegram_bot
from domain.errors import InputError, OutageError
from features.chat.conversation import ONLY_OWNERS
from features.chat.messages import Choice, Place, Post
from features.chat.posts import Posts
from features.upkeep import failures
from features.upkeep.items import list_feed_items
from tests.support.chat.common import ADA, BEN, OWNER
from tests.support.chat.discord import PRIVATE_THREAD, THREAD
from tests.support.chat.telegram import TOKEN as TELEGRAM_TOKEN
from tests.support.chat.wiki import FIRING, QUESTION, fill
from tests.support.service import eventually


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    async def at_once(*arguments, **options):
        pass

    monkeypatch.setattr(telegram_bot, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr(discord.Client, "before_identify_hook", at_once)
    state = discord.state.ConnectionState
    monkeypatch.setattr(discord.client, "ConnectionState", partial(state, guild_ready_timeout=1))


@contextmanager
def serving(services, *stand_ins):
    stopped = threading.Event()
    with ThreadPoolExecutor() as pool:
        ended = pool.submit(running.serve, services, stopped)
        try:
            eventually(lambda: ended.done() or all(each.listening for each in stand_ins))
            assert not ended.done(), ended.exception()
            yield
        finally:
            stopped.set()
        ended.result()


@pytest.mark.slow
def test_a_day_in_both_services(stand_ins, configure, open_services):
    configure(*stand_ins)
    fill((services := open_services()).vault)
    on_discord, on_telegram = stand_ins
    on_discord.say(BEN, "From before the bot came: https://old.example/ash", ago=3 * 86_400)
    on_discord.say(BEN, QUESTION, mention=True, ago=600)
    on_telegram.say(OWNER, "/start", where=OWNER)
    with serving(services, *stand_ins):
        for chat in stand_ins:
            answer_within_the_rules(chat, services)
            keep_buttons_for_the_owner(chat, services)
            show_scripts_whole(chat, services)
        assert FIRING in on_discord.ask(BEN, QUESTION, where=THREAD).text
        on_discord.say(OWNER, "/sweep 5", mention=True)
        on_discord.awaited(on_discord.channel, "added 1 item to the inbox")
        reconnect(on_discord, on_telegram)
        with pytest.raises(InputError, match="running for this vault already"):
            running.serve(open_services(), threading.Event())
    assert {item.link: item.feed for item in list_feed_items(services)} == {
        "https://old.example/ash": "Ben in #kiln on Discord",
        "https://discord.example/cones": "Ada in #kiln on Discord",
        "https://telegram.example/cones": "Ada in kiln on Telegram",
    }
    for chat in stand_ins:
        answered = [post.reply_to for post in chat.posts if FIRING in post.text]
        assert len(answered) == len(set(answered)) == {"discord": 5, "telegram": 3}[chat.name]
        assert not [post for post in chat.posts if post.to == chat.elsewhere]


def answer_within_the_rules(chat, services):
    chat.say(BEN, QUESTION, mention=True, where=chat.elsewhere)
    chat.limited = 1
    answer = chat.ask(ADA, QUESTION)
    assert FIRING in answer.text and "https://clay.example/%40potter/firing_guide" in answer.text
    chat.repeat()
    chat.say(ADA, f"Worth a look: https://{chat.name}.example/cones")
    assert "nine in the morning" in chat.ask(ADA, "When does the studio open?").text
    thanks, again = chat.say(BEN, "thanks", reply_to=answer), chat.say(BEN, QUESTION, reply_to=answer)
    assert eventually(lambda: chat.replies(again)) and not chat.replies(thanks)


def keep_buttons_for_the_owner(chat, services):
    unknown, before = chat.ask(ADA, "Who won the regatta?"), len(services.runs.recent().runs)
    chat.press(ADA, unknown, "Research this")
    assert eventually(lambda: chat.notices) == [ONLY_OWNERS]
    assert chat.ask(ADA, "/research regattas").text == ONLY_OWNERS
    assert len(services.runs.recent().runs) == before
    chat.press(OWNER, unknown, "Research this")
    chat.awaited(OWNER, "is queued")
    assert len(services.runs.recent().runs) == before + 1


def show_scripts_whole(chat, services):
    scripts = {
        "short": "@cache\ndef f(*a, **k):\n    return a[0] * 2  # 🌱",
        "long": "\n".join(f"print({number}, '🌱')" for number in range(400)),
        "fenced": "print('```')\nhidden = 1  # \u202e\u3164",
    }
    choice = Choice(kind="pause", subject="none", actions=["approve", "reject", "a", "b", "c", "d"])
    for name, script in scripts.items():
        to = Place.of(f"{chat.name}:{OWNER}")
        Posts(services).post(Post(key=name, to=to, text=f"🌱 Run {name}?", verbatim=script, choice=choice))
    for name, script in scripts.items():
        post = chat.awaited(OWNER, f"Run {name}?")
        marked = script.replace("\u202e", "⟨U+202E⟩").replace("\u3164", "⟨U+3164⟩")
        assert marked in (post.file or post.text) and "Approve" in post.buttons
        assert bool(post.file) == (name == "long" or (name, chat.name) == ("fenced", "discord"))


def reconnect(on_discord, on_telegram):
    for resumable in (True, False):
        on_discord.drop(resumable)
        missed = on_discord.say(BEN, QUESTION, mention=True)
        on_discord.reconnect()
        eventually(partial(on_discord.replies, missed))
        assert (on_discord.resumes, on_discord.sessions) == (1, 1 if resumable else 2)
    on_telegram.down = True
    missed = on_telegram.say(BEN, QUESTION, mention=True)
    eventually(lambda: on_telegram.broken_polls >= 2)
    on_telegram.down = False
    eventually(lambda: on_telegram.replies(missed))


@pytest.mark.slow
def test_telegram_delivers_once_the_owner_has_written_and_obeys_no_forward(
    stand_ins, configure, open_services, monkeypatch
):
    configure(chat := stand_ins[1])
    monkeypatch.setattr(telegram_bot, "_POLL_SECONDS", 0.2)
    Posts(services := open_services()).post(Post(key="early", to=Place.of(f"telegram:{OWNER}"), text="Waiting"))
    with serving(services, chat):
        [failure] = eventually(lambda: failures.list_current(services)).values()
        assert "write to the bot from that account once" in failure.message
        origin = {"type": "hidden_user", "date": 1, "sender_user_name": "Mallory"}
        chat.say(OWNER, "/research costly things", where=OWNER, forward_origin=origin)
        chat.awaited(OWNER, "Waiting")
        eventually(lambda: not failures.list_current(services) and not chat.updates)
        threading.Event().wait(0.5)  # an empty poll passes, and then a quiet week starts the ids anew
        chat.update_ids = count(1)
        assert f"Your account is telegram:{BEN}" in chat.ask(BEN, QUESTION, where=BEN).text
    assert not services.runs.recent().runs


@pytest.mark.parametrize(
    ("variables", "cure"),
    [
        ({}, "Set SOURCEBOOK_DISCORD_TOKEN or"),
        ({"DISCORD_TOKEN": "wrong-token"}, "Discord refuses SOURCEBOOK_DISCORD_TOKEN"),
        ({"TELEGRAM_TOKEN": "1:wrong-token"}, "Telegram refuses SOURCEBOOK_TELEGRAM_TOKEN"),
        ({"TELEGRAM_TOKEN": "1:wrong-token", "CHAT_OWNERS": "discord:1"}, "SOURCEBOOK_DISCORD_TOKEN is not set"),
        ({"CHAT_OWNERS": "@olive"}, "the numeric id"),
    ],
)
def test_a_wrong_setting_names_its_cure_and_no_token(variables, cure, monkeypatch, open_services):
    for name, value in variables.items():
        monkeypatch.setenv(f"SOURCEBOOK_{name}", value)
    with pytest.raises(InputError, match=cure) as raised:
        running.serve(open_services(), threading.Event())
    assert "wrong-token" not in str(raised.value)


def test_a_missing_intent_names_its_cure(stand_ins, configure, open_services):
    configure(stand_ins[0])
    stand_ins[0].content_allowed = False
    with pytest.raises(InputError, match="Turn on Message Content Intent"):
        running.serve(open_services(), threading.Event())


def test_a_mention_in_a_thread_outlasts_a_lost_session(stand_ins, configure, open_services):
    configure(chat := stand_ins[0])
    with serving(open_services(), chat):
        chat.ask(BEN, "/help")
        chat.drop(resumable=False)
        missed = chat.say(BEN, "/help", mention=True, where=THREAD)
        chat.reconnect()
        eventually(lambda: chat.sessions == 2)
        chat.ask(BEN, "/help")
        chat.ask(BEN, "/help")  # the catch-up may have read the first, but has ended before this one
        assert chat.replies(missed)


def test_what_is_asked_in_a_private_thread_is_not_quoted_outside_it(stand_ins, configure, open_services):
    configure(chat := stand_ins[0])
    with serving(open_services(), chat):
        chat.ask(BEN, "/help")
        chat.say(ADA, "Is my SECRET idea new?", mention=True, where=PRIVATE_THREAD)
        for _ in range(3):
            chat.ask(ADA, "Who won the regatta?")
        assert "SECRET" not in chat.awaited(chat.channel, "Worth a notebook entry").text


def test_a_gateway_that_cannot_be_reached_is_named(stand_ins, configure, open_services):
    configure(stand_ins[0])
    stand_ins[0].down = True
    with pytest.raises(OutageError, match="Cannot reach Discord's gateway"):
        running.serve(open_services(), threading.Event())


def test_telegram_spaces_the_posts_to_one_group_but_holds_up_no_other(stand_ins, monkeypatch):
    chat, waits, sleep = stand_ins[1], [], asyncio.sleep
    monkeypatch.setattr(telegram_bot, "GROUP_GAP", 3)
    monkeypatch.setattr(telegram_bot, "monotonic", lambda: 100)
    monkeypatch.setattr(telegram_bot, "asyncio", SimpleNamespace(sleep=lambda wait: waits.append(wait) or sleep(0)))

    async def post():
        async with (bot := telegram_bot.TelegramBot(None, TELEGRAM_TOKEN)).connected():
            for where in (chat.channel, chat.elsewhere, chat.channel):
                await bot.send(Post(key="news", to=Place(id=f"telegram:{where}"), text="News"))

    asyncio.run(post())
    assert (waits, len(chat.posts)) == ([0, 0, 3], 3)
