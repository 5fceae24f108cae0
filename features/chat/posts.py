"""The bot's posts: they wait in the outbox, and once sent are remembered for the sake of their buttons."""

import re
import time
from datetime import UTC, datetime
from pathlib import Path

from domain.text import digest
from features.chat.messages import Choice, Place, Post
from features.outbox import Outbox
from features.upkeep import failures
from service.services import Services
from service.store.memos import Memos

_WAITS = 1, 600  # seconds between two tries
_GIVE_UP = 86_400  # seconds after the first try


class Posts:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._outbox = Outbox(services.database, "chat.outbox", Post, _WAITS)
        self._sent = Memos(services.database, "chat.sent")

    def post(self, post: Post) -> bool:
        """Put the post in the outbox, with secrets hidden. Return False if it was posted before."""
        if self._sent.get(post.token):
            return False
        text, verbatim = map(self._services.store.redact, (post.text, post.verbatim))
        text = text if post.to.direct else self._hide_paths(text)
        return self._outbox.add(post.token, post.model_copy(update={"text": text, "verbatim": verbatim}))

    def due(self, service: str) -> list[Post]:
        """Return the posts to send to this service now, oldest first."""
        posts = self._outbox.list_waiting().values()
        return [post for post in posts if post.to.service == service and not self._outbox.is_paused(post.token)]

    def trying(self, post: Post) -> None:
        self._outbox.update(post.token, post.model_copy(update={"tried": post.tried or datetime.now(UTC)}))

    def sent(self, post: Post, message_id: int) -> None:
        now, choice = time.time(), post.choice and post.choice.model_dump()
        if choice:
            self._sent.put(digest(post.to.id, str(message_id)), {"time": now, "token": post.token})
        self._sent.put(post.token, {"time": now, "choice": choice, "about": choice and post.about})
        self._outbox.remove(post.token)
        failures.clear(self._services, f"chat:{post.to.id}")

    def failed(self, post: Post, cause: str) -> None:
        settings, tried = self._services.settings, post.tried or datetime.now(UTC)
        if post.to.id in (*settings.chat_owners, *settings.chat_channels):
            cure = "write to the bot from that account once." if post.to.direct else "check the bot's permissions."
            failures.report(
                self._services,
                f"chat:{post.to.id}",
                "Chat",
                f"Cannot post to {post.to.id}: {cause.rstrip('.')}. If that lasts, {cure}",
            )
        if time.time() - tried.timestamp() > _GIVE_UP:
            self._outbox.remove(post.token)
        else:
            self._outbox.update(post.token, post.model_copy(update={"tried": tried}))
            self._outbox.pause(post.token)

    def choice(self, token: str) -> Choice | None:
        """Return what the buttons of the post with this token decide, or None if it has none or they are spent."""
        if memo := self._sent.get(token):
            return Choice.model_validate(memo["choice"]) if memo.get("choice") else None
        # A post can arrive, and be answered, while it is still in the outbox.
        return post.choice if (post := self._outbox.get(token)) else None

    def token_of(self, place: Place, message_id: int | None) -> str:
        """Return the token of the post with buttons that was sent as this message, or "" if there is none."""
        return str((self._sent.get(digest(place.id, str(message_id))) or {}).get("token", ""))

    def spend(self, token: str) -> None:
        """Disable the buttons of the post with this token, and drop the post if it is still waiting."""
        self._sent.put(token, {"time": time.time()})
        self._outbox.remove(token)

    def forget(self, person: str) -> None:
        waiting = [token for token, post in self._outbox.list_waiting().items() if post.about == person]
        for token in waiting + [token for token, memo in self._sent.all().items() if memo.get("about") == person]:
            self.spend(token)

    def prune(self, before: float) -> None:
        for token, memo in self._sent.all().items():
            if memo["time"] < before:
                self._sent.drop(token)

    def _hide_paths(self, text: str) -> str:
        """Replace this machine's folders in the text with "…". Even a public quote may name one."""
        settings = self._services.settings
        known = map(str, (settings.vault, settings.state, Path.home(), *(self._services.runs.offered or ())))
        for folder in sorted((each for each in known if Path(each).is_absolute() and Path(each).name), key=len)[::-1]:
            text = re.sub(rf"(https?://[\w.:/%~-]+)|{re.escape(folder)}", lambda found: found[1] or "…", text)
        return text
