"""Handles each message and button press. A message is marked as heard last, since every step is safe to repeat."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from domain.errors import InputError, SourcebookError, StaleError
from features.chat import answers, decisions, intake
from features.chat.messages import Choice, Message, Place, Post, Press, reply
from features.chat.people import Heard, People
from features.chat.posts import Posts
from features.chat.sweeps import Sweeps
from service.services import Services

log = logging.getLogger(__name__)
ONLY_OWNERS = "Only the owners of this wiki can do that."
_COMMAND = re.compile(r"/(\w+)(?:\s+(.*))?", re.DOTALL)
_HELP = """Mention me with a question, and I answer from the wiki, with sources. Links in this group go to its inbox.
/record sends you what I remember of you, and /forget deletes it.
For owners: /research NOTE plans a run, and /sweep DAYS looks through a channel's past messages."""


class Conversation:
    def __init__(self, services: Services) -> None:
        self._services, self._posts, self._people = services, Posts(services), People(services)

    def is_owner(self, person: str) -> bool:
        return person in self._services.settings.chat_owners

    def hear(self, message: Message) -> bool:
        """Respond to a message.

        Return False if it was heard before or is in a channel where the bot does not listen.
        """
        if not message.place.direct and message.channel not in self._services.settings.chat_channels:
            if message.mentions_us:  # anyone can add a bot to a group of their own
                log.info("Ignored a mention in %s, which SOURCEBOOK_CHAT_CHANNELS does not name", message.channel)
            return False
        if self._people.has_heard(message):
            return False
        heard, is_private = Heard(time=time.time()), message.place.direct and self.is_owner(message.person)
        apology = reply(message, "That did not work. An owner can see why.")
        with self._report_errors(
            message.key, message.person, apology if message.mentions_us and not is_private else None
        ):
            self._respond(message, heard)
        self._people.hear(message, heard)
        return True

    def press(self, press: Press) -> None:
        """Carry out an owner's button press. Anyone else's is ignored, since the adapter has already told them."""
        token, _, action = press.data.partition(" ")
        if self.is_owner(press.person):
            with self._report_errors(press.id, press.person):
                self._decide(token, action, "", press.id, press.person, press.place)

    def _respond(self, message: Message, heard: Heard) -> None:
        is_owner, is_for_us = self.is_owner(message.person), message.mentions_us or message.replies_to is not None
        if is_for_us and (command := _COMMAND.fullmatch(message.text)):
            self._posts.post(reply(message, self._run_command(message, command[1].lower(), command[2] or "")))
        elif is_owner and (decision := self._parse_decision(message)):
            self._decide(*decision, message.key, message.person, message.place)
        elif message.mentions_us and (not message.text or (message.place.direct and not is_owner)):
            self._posts.post(reply(message, _format_help(message)))
        elif message.place.direct:
            if is_owner and message.mentions_us:
                answers.answer_privately(self._services, message)
        elif message.text:
            heard.message = message
            is_asking = message.mentions_us or (is_for_us and answers.is_question(message))
            if is_asking:
                heard.unknown = not answers.answer(self._services, message)
            elif "remarks" in self._services.settings.chat_posts:
                answers.remark(self._services, message)
            heard.filed = intake.file_message(self._services, message, ideas=not is_asking)

    def _run_command(self, message: Message, name: str, rest: str) -> str:
        """Carry out a slash command, and return a reply that anyone may read."""
        if name == "record":
            shown = self._people.describe(message.person)
            if message.place.direct:
                return shown
            self._tell(message.key, message.person, shown)
            return "I am sending it to you directly. If it does not arrive, write /record to me there."
        if name == "forget":
            self._people.forget(message.person)
            return "I have forgotten you. What went into the inbox or the notebook stays until an owner removes it."
        if name not in ("research", "sweep"):
            return _format_help(message)
        if not self.is_owner(message.person):
            return ONLY_OWNERS
        if name == "sweep":
            return Sweeps(self._services).request(message, rest)
        if not rest:
            return "Write your idea or question after /research."
        run = decisions.start(self._services, rest, f"chat {message.key}", message.person, message.place)
        return f"Planning run {run.id[:8]}. The plan comes to you directly, for approval."

    def _parse_decision(self, message: Message) -> tuple[str, str, str] | None:
        """Return the token, action and free text of a reply to a post with buttons, or None if it decides nothing.

        A reply names an action only if it says nothing else.
        """
        if not (choice := self._posts.choice(token := self._posts.token_of(message.place, message.replies_to))):
            return None
        if (action := "_".join(message.text.lower().strip(".!").split())) in choice.actions:
            return token, action, ""
        return (token, "", message.text) if choice.kind in ("pause", "signal") else None

    def _decide(self, token: str, action: str, words: str, key: str, owner: str, place: Place) -> None:
        if not (choice := self._posts.choice(token)):
            raise StaleError("That button has been used, or is too old.")
        if not words and action not in choice.actions:
            raise InputError(f"Choose among: {', '.join(choice.actions)}." if choice.actions else "Reply in words.")
        # A request for words takes the reply itself. It has no buttons, since it does not show what they approve.
        request = choice.model_copy(update={"actions": []}) if decisions.lacks_words(action, words) else None
        self._tell(key, owner, decisions.decide(self._services, token, choice, action, words, owner, place), request)
        if choice.kind in ("entry", "question"):
            self._posts.spend(token)

    def _tell(self, key: str, person: str, text: str, choice: Choice | None = None) -> None:
        self._posts.post(Post(key=f"told {key}", to=Place.of(person), text=text, choice=choice, about=person))

    @contextmanager
    def _report_errors(self, key: str, person: str, apology: Post | None = None) -> Iterator[None]:
        """Catch an error in the block, post the apology, and tell only an owner the cause, which may name files."""
        try:
            yield
        except self._services.database.outages:
            raise
        except Exception as error:  # noqa: BLE001
            cause = explain_error(error)
            if apology:
                self._posts.post(apology)
            if self.is_owner(person):
                self._tell(key, person, cause)


def explain_error(error: Exception) -> str:
    """Log the error and return a message about it for an owner."""
    if isinstance(error, SourcebookError):
        log.warning("%s", error)
        return str(error)
    log.error("The chat failed unexpectedly", exc_info=error)
    return f"That failed with {type(error).__name__}. The log has the details."


def _format_help(message: Message) -> str:
    if message.place.direct:
        return f"{_HELP}\nI answer in the group's channels. Your account is {message.person}."
    return _HELP
