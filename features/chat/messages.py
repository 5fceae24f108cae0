"""What passes between the core and a service's adapter. Accounts and channels are written `service:number`."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel

from domain.decoding import clean
from domain.plan import Line
from domain.text import digest
from features.outbox import Letter


class Place(BaseModel, frozen=True):
    id: str  # of a channel or thread; or of an account, for a direct message
    direct: bool = False

    @classmethod
    def of(cls, person: str) -> Self:
        return cls(id=person, direct=True)

    @property
    def service(self) -> str:
        return self.id.partition(":")[0]

    @property
    def number(self) -> int:
        return int(self.id.partition(":")[2])


class Message(BaseModel):
    """A message that a person wrote. Adapters drop those of bots."""

    id: int
    place: Place
    channel: str  # the place itself, or the channel that holds its public thread
    channel_name: Line
    person: str
    name: Line
    text: Annotated[str, AfterValidator(lambda text: clean(text).strip())]  # without the mention
    time: datetime
    link: str = ""
    mentions_us: bool = False  # as every direct message does
    replies_to: int | None = None  # a post of ours

    @property
    def key(self) -> str:
        """A hash that identifies the message. It does not reveal the account, because it is kept after /forget."""
        return digest(self.place.id, str(self.id), length=20)


class Press(BaseModel):
    """A press of a button. A client can send any `data`, so it must not be trusted."""

    id: str
    place: Place
    person: str
    data: str


class Choice(BaseModel):
    """What a post's buttons decide."""

    kind: Literal["pause", "signal", "question", "entry"]
    subject: str  # the id of the run or the signal, or the text of the question or the notebook entry
    version: str = ""  # the id of the pause, or the occurrence of the signal
    actions: list[str]


class Post(Letter):
    """A message for the bot to send. It is never split, so its buttons always arrive with all that they approve."""

    key: str  # derived from what caused the post, so that repeated work posts nothing twice
    to: Place
    text: str  # plain
    verbatim: str = ""  # such as a script, to be shown character for character
    reply_to: int | None = None
    choice: Choice | None = None
    about: str = ""  # the person who can have it forgotten
    tried: datetime | None = None  # when sending was first tried, while its arrival is unconfirmed

    @property
    def token(self) -> str:
        """A hash that identifies the post, short enough for a button's data and for a nonce."""
        return digest(self.key, self.to.id, length=20)

    @property
    def buttons(self) -> list[tuple[str, str]]:
        """The label and the callback data of each button."""
        actions = self.choice.actions if self.choice else []
        return [(action.replace("_", " ").capitalize(), f"{self.token} {action}") for action in actions]


def reply(message: Message, text: str, choice: Choice | None = None, part: str = "reply") -> Post:
    key = f"{part} {message.key}"
    return Post(key=key, to=message.place, text=text, reply_to=message.id, choice=choice, about=message.person)
