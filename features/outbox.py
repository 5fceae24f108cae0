"""Messages wait in the run store until they are delivered, so that neither a kill nor an outage loses one."""

import time
from typing import Generic, TypeVar

from pydantic import AliasChoices, BaseModel, Field

from service.store.database import Database
from service.store.memos import Memos


class Letter(BaseModel):
    posted: float = Field(default=0, validation_alias=AliasChoices("posted", "due"))  # `due` in earlier releases


AnyLetter = TypeVar("AnyLetter", bound=Letter)


class Outbox(Generic[AnyLetter]):
    """The waiting letters of one kind, by key. `waits` are the first and the longest pause after a failure."""

    def __init__(self, database: Database, kind: str, model: type[AnyLetter], waits: tuple[int, int]) -> None:
        self._letters, self._pauses = Memos(database, kind), Memos(database, "channel")
        self._model, self._waits = model, waits

    def add(self, key: str, letter: AnyLetter) -> bool:
        """Queue the letter and return True. Return False, and change nothing, if one already waits under this key."""
        if is_new := not self._letters.get(key):
            self.update(key, letter.model_copy(update={"posted": time.time()}))
        return is_new

    def get(self, key: str) -> AnyLetter | None:
        return self._model.model_validate(memo) if (memo := self._letters.get(key)) else None

    def list_waiting(self) -> dict[str, AnyLetter]:
        """Return the letters by key, oldest first."""
        letters = ((key, self._model.model_validate(memo)) for key, memo in self._letters.all().items())
        return dict(sorted(letters, key=lambda pair: pair[1].posted))

    def update(self, key: str, letter: AnyLetter) -> None:
        self._letters.put(key, letter.model_dump(mode="json"))

    def remove(self, key: str) -> None:
        self._letters.drop(key)
        self.end_pause(key)

    def pause(self, name: str) -> None:
        """Hold back a channel or a letter that has failed, for twice as long as the last time."""
        first, longest = self._waits
        seconds = min(2 * last["seconds"], longest) if (last := self._pauses.get(name)) else first
        self._pauses.put(name, {"seconds": seconds, "until": time.time() + seconds})

    def is_paused(self, name: str) -> bool:
        return (pause := self._pauses.get(name)) is not None and time.time() < pause["until"]

    def end_pause(self, name: str) -> None:
        if self._pauses.get(name):  # a read is cheaper than a needless write
            self._pauses.drop(name)
