"""What the providers share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Set
from dataclasses import dataclass

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage

from domain.run import Json
from tools.model.endpoint import Endpoint
from tools.model.transport import translate_error


@dataclass(frozen=True)
class Request:
    messages: Sequence[BaseMessage]
    limit: int  # tokens of the reply
    tools: Sequence[Json] = ()  # in OpenAI's format
    shape: Json | None = None  # the `name` and `schema` of a structured reply; none in a conversation


class Provider(ABC):
    """One vendor's chat model. Each call makes exactly one HTTP request: no SDK may retry on its own."""

    chat: BaseChatModel
    # What some servers or models refuse, with the words by which they say so. The request then goes without it.
    optional: dict[str, str] = {"effort": "reasoning|think|effort", "cache": "cache_control|caching"}

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    @abstractmethod
    def options(self, request: Request, refused: Set[str]) -> Json:
        """Return the chat model's arguments for this request, without the options in `refused`."""

    def choose_chat(self, refused: Set[str]) -> BaseChatModel:
        return self.chat

    def failure(self, error: Exception) -> Exception | None:
        return translate_error(self.endpoint, error)

    def send(self, request: Request, refused: Set[str]) -> AIMessage:
        model = self.choose_chat(refused)
        chat = model.bind_tools(request.tools) if request.tools else model
        try:
            return chat.invoke(request.messages, **self.options(request, refused))
        except Exception as error:
            if failure := self.failure(error):
                raise failure from None
            raise
