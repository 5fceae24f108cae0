"""How much of a window a text fills, without the model's tokenizer."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from domain.run import Json
from prompts.prompt import as_message

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage

T = TypeVar("T")

# Errs high for English, even in small vocabularies, which split long words and spend a token on each digit and sign.
_PIECE = re.compile(r"(?<![^\W_])[A-Z]?[a-z]{1,6}|[A-Z]?[a-z]{1,3}|[A-Z]{1,2}|\n| {2,4}| (?=\d)|[!-~\t]")


def count_tokens(text: str) -> int:
    beyond_ascii = len(text.encode("utf-8", "replace")) - len(text)  # one for a Cyrillic letter, two for a Chinese one
    return len(_PIECE.findall(text)) + beyond_ascii


def size(data: object) -> int:
    """Estimate the tokens that the data takes in a prompt, with the comma that follows it."""
    return count_tokens(as_message(data)) + 1


def unpack_message(message: "BaseMessage") -> tuple[str, str, list[Json]]:
    """Return a message's role, text and tool calls, without the ids, which differ when a run is resumed."""
    calls = [*getattr(message, "tool_calls", ()), *getattr(message, "invalid_tool_calls", ())]
    return message.type, str(message.text), [{"name": call["name"], "args": call["args"]} for call in calls]


def conversation_tokens(messages: Sequence["BaseMessage"], tools: Sequence[Json] = ()) -> int:
    return size(tools) + sum(
        count_tokens(text) + size([role, *calls]) for role, text, calls in map(unpack_message, messages)
    )


def clip(text: str, tokens: int) -> str:
    """Return as much of the start of the text as fits in that many tokens of a prompt."""
    while text and (needed := size(text)) > tokens:
        text = text[: min(len(text) - 1, len(text) * max(tokens, 0) // needed)]
    return text


def fitting(items: Iterable[T], tokens: int, shown: Callable[[T], object]) -> list[T]:
    """Return the earliest items that fit in `tokens` together, skipping any that is too large for what is left."""
    kept = []
    for item in items:
        if (needed := size(shown(item))) <= tokens:
            kept.append(item)
            tokens -= needed
    return kept


def batch_by_tokens(items: Iterable[T], tokens: int, shown: Callable[[T], object], most: int) -> list[list[T]]:
    """Split the items, in order, into groups of at most `most` that fit in `tokens`. An oversized one comes alone."""
    groups: list[list[T]] = []
    left = 0
    for item in items:
        needed = size(shown(item))
        if needed > left or len(groups[-1]) == most:
            groups.append([])
            left = tokens
        groups[-1].append(item)
        left -= needed
    return groups
