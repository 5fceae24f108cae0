"""Who started a run or answered a pause, so that pages and history can say so."""

from typing import Literal

from pydantic import BaseModel

Actor = Literal["user", "assistant", "chat", "api", "flag"]

ACTOR_NAMES: dict[Actor, str] = {
    "user": "you",
    "assistant": "your assistant",
    "chat": "an owner in chat",
    "api": "a client of the API",
    "flag": "advance approval",
}


class Decision(BaseModel):
    """The answer to one pause."""

    pause: str  # its kind
    action: str
    by: Actor

    def __str__(self) -> str:
        return f"{self.pause.capitalize()}: {self.action.replace('_', ' ')}, by {ACTOR_NAMES[self.by]}"
