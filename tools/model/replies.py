"""What a model meant, when it wraps its answer in thinking, fences or chatter, or writes a tool call as text."""

import json
import re
import secrets
from collections.abc import Collection
from typing import Any

from langchain_core.messages import AIMessage, ToolCall

from domain.decoding import clean
from domain.text import squeeze

_THINKING = re.compile(r"\A\s*<think(?:ing)?>.*?(?:</think(?:ing)?>\s*|\Z)|\A[^{#`]*?</think>\s*", re.DOTALL)
_THINKING_BLOCKS = {"thinking", "redacted_thinking", "reasoning_content"}  # the last is Bedrock's
_CUT_OFF = {"length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"}
_REFUSED = {"refusal", "content_filter", "content_filtered", "guardrail_intervened"}
_DECODER = json.JSONDecoder(strict=False)
LONGEST_CHATTER = 400  # with more words than this around it, a call is an example in a draft


def tidy_reply(reply: AIMessage, tools: Collection[str]) -> AIMessage:
    """Return the reply without its thinking, and with tool calls that were written as text made real.

    Its metadata gains `cut_off` and `refusal`.
    """
    text = _THINKING.sub("", reply.text)
    calls = reply.tool_calls
    if tools and not calls and not reply.invalid_tool_calls and (calls := _find_tool_calls(text, tools)):
        text = ""
    content = reply.content
    if text != reply.text:
        others = [block for block in content if isinstance(block, dict) and block.get("type") != "text"]
        content = [*others, *([{"type": "text", "text": text}] if text else [])] if others else text
    facts = reply.response_metadata
    ends = {facts.get(name) for name in ("finish_reason", "stop_reason", "stopReason")}
    ends = {str(end).partition(":")[0] for end in ends | {(facts.get("incomplete_details") or {}).get("reason")}}
    facts = facts | {"cut_off": bool(ends & _CUT_OFF), "refusal": _describe_refusal(reply, bool(ends & _REFUSED))}
    return reply.model_copy(update={"content": content, "tool_calls": calls, "response_metadata": facts})


def drop_thinking(reply: AIMessage) -> AIMessage:
    """Return the reply without the signed thinking that would go back to its provider with it."""
    content = reply.content
    if isinstance(content, list):
        content = [block for block in content if isinstance(block, str) or block.get("type") not in _THINKING_BLOCKS]
    others = {name: value for name, value in reply.additional_kwargs.items() if name != "sent_back"}
    return reply.model_copy(update={"content": content, "additional_kwargs": others})


def _describe_refusal(reply: AIMessage, stopped: bool) -> str | None:
    blocks = (block.get("refusal") for block in reply.content if isinstance(block, dict))
    words = reply.additional_kwargs.get("refusal") or next(filter(None, blocks), None)
    if words:
        return f'it refused, saying "{squeeze(clean(words))[:200]}"'
    return "it refused, or the provider's content filter stopped its reply" if stopped else None


def find_json(text: str) -> str | None:
    """Return the first JSON object in the text, whatever surrounds it, or None."""
    start = re.search(r'\{\s*["}]', text)
    try:
        return json.dumps(_DECODER.raw_decode(text, start.start())[0]) if start else None
    except (ValueError, RecursionError):
        return None


def make_call_id() -> str:
    return secrets.token_hex(5)[:9]  # Mistral takes nine letters and digits, and nothing else


def _find_tool_calls(text: str, tools: Collection[str]) -> list[ToolCall]:
    calls: list[ToolCall] = []
    chatter, position = len(text), 0
    while (start := text.find("{", position)) >= 0:
        try:
            value, position = _DECODER.raw_decode(text, start)
            found = [_parse_tool_call(each) for each in value.get("tool_calls", [value])]
        except (ValueError, RecursionError, AttributeError, TypeError):
            position = start + 1
            continue
        if found and all(call["name"] in tools for call in found):
            calls += found
            chatter -= position - start
    return calls if chatter <= LONGEST_CHATTER and not re.search(r"(?m)^#+ ", text) else []


def _parse_tool_call(written: Any) -> ToolCall:
    call = written["function"] if isinstance(written.get("function"), dict) else written
    arguments: Any = next((call[name] for name in ("arguments", "parameters", "args", "input") if name in call), {})
    arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    return ToolCall(
        name=str(call.get("name") or call.get("tool")), args={**arguments}, id=make_call_id(), type="tool_call"
    )
