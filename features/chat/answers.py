"""Answers from the wiki in chat: to a mention, to an owner in private, and as an unprompted remark."""

import re
import time
from datetime import timedelta

from domain.text import words
from features import searching
from features.chat.messages import Choice, Message, reply
from features.chat.people import Acquaintance, People
from features.chat.posts import Posts
from features.chat.wording import clip_text, format_claims
from features.upkeep.items import sanitize_topic
from service.services import Services
from service.store.memos import Memos
from tools.wiki import Reply
from tools.wiki.answers import PRONOUNS
from tools.wiki.search import MAX_QUERY

_NOT_KNOWN = "Not known: the wiki has no answer to that."
_FOLLOW_UP = timedelta(minutes=30)
_SUGGEST_AFTER = 3  # exchanges
_LIVELY = 3  # messages within `_RECENT`, below which a channel is quiet
_RECENT, _FIRST_GAP, _LONGEST_GAP = 600, 1800, 86_400  # seconds
_TAKEN_UP = 10  # messages after a remark, below which the next one waits twice as long


def answer_privately(services: Services, message: Message) -> None:
    """Reply to an owner from the wiki and their own notes, leaving out private ones, which the service could read."""
    found = searching.ask(services, message.text[:MAX_QUERY], with_private=False)
    notes = [f"Your note {each.title}, with no source: “{clip_text(each.text, 300)}”" for each in found.notes[:2]]
    text = "\n\n".join(filter(None, [_format_answer(found), *notes]))
    Posts(services).post(reply(message, text or _NOT_KNOWN, None if text else _offer_research(message)))


def answer(services: Services, message: Message) -> bool:
    """Reply to a question in a shared channel from the public wiki, and return whether the wiki had an answer."""
    people, posts = People(services), Posts(services)
    found, lead = _ask_in_context(services, message, before := people.acquaintance(message))
    topic = found.claims[0].title if found.known else ""
    if (day := before.topics.get(topic)) and day < message.time.astimezone().date():
        lead += f"You also asked about this subject on {day}.\n"
    posts.post(
        reply(message, lead + _format_answer(found)) if topic else reply(message, _NOT_KNOWN, _offer_research(message))
    )
    if (known := people.remember(message, topic)).count % _SUGGEST_AFTER == 0:
        asked = (f"“{each.question}” ({each.topic or 'not known'})" for each in known.exchanges[-_SUGGEST_AFTER:])
        entry = f"{message.name} asked in {message.channel_name}: {'; '.join(asked)}."
        choice = Choice(kind="entry", subject=entry, actions=["add_to_notebook"])
        posts.post(reply(message, f"Worth a notebook entry? An owner can add this one:\n{entry}", choice, "suggestion"))
    return found.known


def _ask_in_context(services: Services, message: Message, known: Acquaintance) -> tuple[Reply, str]:
    """Return the wiki's answer and a line to put before it.

    If a question with a pronoun finds nothing, it is asked again with the topic of the person's last question.
    """
    found, last = searching.ask_in_public(services, message.text[:MAX_QUERY]), known.exchanges[-1:]
    topic = last[0].topic if last and message.time - last[0].time <= _FOLLOW_UP else ""
    if found.known or not topic or PRONOUNS.isdisjoint(words(message.text)):
        return found, ""
    return searching.ask_in_public(
        services, f"{topic}: {message.text}"[:MAX_QUERY]
    ), "Going on from your last question:\n"


def _format_answer(found: Reply) -> str:
    return f"{format_claims(found.claims)}\nMore on the page: {found.claims[0].title}" if found.claims else ""


def _offer_research(message: Message) -> Choice | None:
    topic = sanitize_topic(message.text)
    return Choice(kind="question", subject=f"{topic}?", actions=["research_this"]) if topic else None


def remark(services: Services, message: Message) -> None:
    """Answer a question that was put to the others, if the channel is lively and our last remark is long past."""
    memos, now = Memos(services.database, "chat.pace"), time.time()
    pace = memos.get(message.channel) or {"recent": [], "last": 0, "gap": _FIRST_GAP, "since": _TAKEN_UP}
    pace["recent"] = [each for each in [*pace["recent"], message.time.timestamp()] if now - each < _RECENT][-_LIVELY:]
    pace["since"] += 1
    gap = _FIRST_GAP if pace["since"] > _TAKEN_UP else min(2 * pace["gap"], _LONGEST_GAP)
    is_due = len(pace["recent"]) == _LIVELY and now - pace["last"] >= gap and is_question(message)
    if is_due and (found := searching.ask_in_public(services, message.text[:MAX_QUERY])).known:
        Posts(services).post(reply(message, f"The wiki has something on this:\n{_format_answer(found)}"))
        pace |= {"last": now, "gap": gap, "since": 0}
    memos.put(message.channel, pace)


def is_question(message: Message) -> bool:
    return bool(re.search(r"[?？؟](?!\w)", message.text))  # not the one in an address
