"""A model's conversation. It only grows at its end, so that providers can cache it, until it nears the window."""

from collections.abc import Sequence

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, ToolMessage
from langchain_core.tools import BaseTool
from pydantic import TypeAdapter

from domain.run import Json
from graphs.context import RunContext
from tools.model import LanguageModel, ModelError, TooLongError
from tools.model.failures import StaleThinkingError
from tools.model.replies import drop_thinking
from tools.model.tokens import conversation_tokens

_MESSAGES = TypeAdapter(list[AnyMessage])
_FULL, _AFTERWARDS = 0.9, 0.5  # shares of the room: at which reading is put away, and how much is then left
_NAMED = 12  # headings and references that stand for a reply that was put away


def load_messages(stored: Sequence[Json]) -> list[BaseMessage]:
    return list(_MESSAGES.validate_python(stored))


def dump_messages(messages: Sequence[BaseMessage]) -> list[Json]:
    return [message.model_dump(mode="json") for message in messages]


def measure_room(run: RunContext) -> int:
    """Return how many tokens the conversation may take, leaving space for the reply."""
    endpoint = run.require_model().fit_endpoint("strong")
    return endpoint.window - endpoint.reply_tokens


def replace_reply(messages: list[Json], tool: str, text: str, refs: list[str] | None = None) -> list[Json]:
    """Return the messages with a new text for this tool's latest reply, whose outcome was not known at first."""
    at = max(at for at, message in enumerate(messages) if message["name"] == tool)
    reply = messages[at] | {"content": text} | ({"artifact": refs} if refs else {})
    return [*messages[:at], reply, *messages[at + 1 :]]


def is_cut_off(reply: AIMessage) -> bool:
    return bool(reply.response_metadata.get("cut_off"))


def take_turn(run: RunContext, messages: list[BaseMessage], tools: list[BaseTool]) -> list[BaseMessage]:
    """Return the conversation with the model's next reply. Raises `ModelError` if it gives none."""
    model, messages = run.require_model(), _shorten_conversation(messages, measure_room(run))
    try:
        messages, reply = _ask_model(model, messages, tools)
    except TooLongError:  # the server's window is smaller than we were told
        messages = _shorten_conversation(messages, conversation_tokens(messages) // 2)
        messages, reply = _ask_model(model, messages, tools)
    if not (reply.text.strip() or reply.tool_calls or reply.invalid_tool_calls):
        used_up = "thinking used up its reply; lower SOURCEBOOK_MODEL_EFFORT"
        raise ModelError(used_up if is_cut_off(reply) else "its reply was empty")
    calls = ", ".join(call["name"] for call in reply.tool_calls) or "a reply in words"
    turn = 1 + sum(message.type == "ai" for message in messages)
    run.journal.emit("turn", f"Turn {turn}: {calls}", number=turn, text=reply.text, calls=reply.tool_calls)
    return [*messages, reply]


def _ask_model(
    model: LanguageModel, messages: list[BaseMessage], tools: list[BaseTool]
) -> tuple[list[BaseMessage], AIMessage]:
    """Return the messages that the model accepted, and its reply.

    Claude's thinking holds only while all before it is unchanged. Others need theirs back, so it goes only if refused.
    """
    try:
        return messages, model.converse(messages, tools)
    except StaleThinkingError:
        messages = [drop_thinking(each) if isinstance(each, AIMessage) else each for each in messages]
        return messages, model.converse(messages, tools)


def _shorten_conversation(messages: list[BaseMessage], tokens: int) -> list[BaseMessage]:
    """Return the messages with the oldest reading cut down to its headings, if they nearly fill `tokens`.

    Much is cut at once, because each cut costs the provider's cache.
    """
    if conversation_tokens(messages) <= _FULL * tokens:
        return messages
    kept = list(messages)
    for number, message in enumerate(messages):
        is_latest = all(isinstance(later, ToolMessage) or later.type == "human" for later in messages[number:])
        if conversation_tokens(kept) <= (_FULL if is_latest else _AFTERWARDS) * tokens:
            break
        if isinstance(message, ToolMessage) and message.artifact is not None:
            kept[number] = message.model_copy(update={"content": _put_away(message), "artifact": None})
    return kept


def _put_away(message: ToolMessage) -> str:
    headings = [line for line in message.text.splitlines() if line.startswith("#")][:_NAMED]
    refs = " ".join(f"[^{ref}]" for ref in message.artifact[:_NAMED])
    return "\n".join([*headings, f"Put away to make room. Read it again before you cite it. {refs}"])
