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
    """What a person wrote. Adapters drop what bots write."""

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
        """It outlasts a request to be forgotten, so it does not give the account away."""
        return digest(self.place.id, str(self.id), length=20)


class Press(BaseModel):
    """A button was pressed. A client can send any `data`, so it proves nothing."""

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
    """Always one message, so that its buttons cannot arrive without all that they approve."""

    key: str  # follows from its cause, so that work which is repeated posts nothing twice
    to: Place
    text: str  # plain
    verbatim: str = ""  # such as a script, to be shown character for character
    reply_to: int | None = None
    choice: Choice | None = None
    about: str = ""  # the person who can have it forgotten
    tried: datetime | None = None  # when it was first sent with no word of its arrival

    @property
    def token(self) -> str:
        """Short enough for a button's data and for a nonce."""
        return digest(self.key, self.to.id, length=20)

    @property
    def buttons(self) -> list[tuple[str, str]]:
        """The label and the data of each."""
        actions = self.choice.actions if self.choice else []
        return [(action.replace("_", " ").capitalize(), f"{self.token} {action}") for action in actions]


def reply(message: Message, text: str, choice: Choice | None = None, part: str = "reply") -> Post:
    key = f"{part} {message.key}"
    return Post(key=key, to=message.place, text=text, reply_to=message.id, choice=choice, about=message.person)
