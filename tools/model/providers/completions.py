"""OpenAI's Chat Completions as a LangChain chat model. It is one POST, and the SDK takes over a second to import."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import httpx2
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    InvalidToolCall,
    ToolCall,
    ToolMessage,
    UsageMetadata,
    convert_to_openai_messages,
)
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable

from domain.run import Json
from tools.model.replies import make_call_id

# Gemini, DeepSeek and OpenRouter refuse a tool's result unless the thinking behind the call comes back with it.
_SENT_BACK = ("extra_content", "reasoning_content", "reasoning_details")


class ChatCompletions(BaseChatModel):
    """Reads the replies of OpenAI and of the servers that imitate it, and sends back what each needs."""

    model: str
    http: httpx2.Client  # with the base address and the key

    @property
    def _llm_type(self) -> str:
        return "chat-completions"

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> Runnable[LanguageModelInput, AIMessage]:
        return self.bind(tools=list(tools), **options)

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: object = None, **options: Any
    ) -> ChatResult:
        request = {"model": self.model, "messages": list(map(_write_message, messages)), "stream": False, **options}
        reply = _read_reply(self.http.post("chat/completions", json=request).json())
        return ChatResult(generations=[ChatGeneration(message=reply)])


def _write_message(message: BaseMessage) -> Json:
    if isinstance(message, ToolMessage):
        return {"role": "tool", "tool_call_id": message.tool_call_id, "content": str(message.text)}
    if not isinstance(message, AIMessage):
        return dict(convert_to_openai_messages(message))
    kept = message.additional_kwargs.get("sent_back", {"message": {}, "calls": {}})
    # A broken call goes back with no arguments: servers parse earlier calls again, and would refuse every later turn.
    made = [(call["id"], call["name"], call["args"]) for call in message.tool_calls]
    broken = [(call["id"], call["name"], dict[str, Any]()) for call in message.invalid_tool_calls]
    calls = [
        {"type": "function", "id": key, "function": {"name": name, "arguments": json.dumps(given, ensure_ascii=False)}}
        | kept["calls"].get(key, {})
        for key, name, given in (*made, *broken)
    ]
    sent: Json = {"role": "assistant", "content": str(message.text), **kept["message"]}
    return sent | {"tool_calls": calls} if calls else sent


def _read_reply(body: Json) -> AIMessage:
    choice = body["choices"][0]
    reply, reason = choice.get("message") or {}, choice.get("finish_reason")
    text, calls = reply.get("content") or "", reply.get("tool_calls") or []
    if isinstance(text, list):  # Mistral sends chunks, some of them thinking
        text = "".join(chunk.get("text") or "" for chunk in text)
    if not text.strip() and not calls and reason != "length":
        text = reply.get("reasoning_content") or reply.get("reasoning") or ""  # LM Studio's answer is here
    read = list(map(_read_call, calls))
    thinking = {call["id"]: _pick_sent_back(given) for call, given in zip(read, calls, strict=True)}
    return AIMessage(
        text,
        tool_calls=[call for call in read if "error" not in call],
        invalid_tool_calls=[call for call in read if "error" in call],
        additional_kwargs={
            "sent_back": {"message": _pick_sent_back(reply), "calls": thinking},
            "refusal": reply.get("refusal"),
        },
        response_metadata={"finish_reason": reason},
        usage_metadata=_read_usage(body.get("usage") or {}),
    )


def _read_call(call: Json) -> ToolCall | InvalidToolCall:
    """Read a tool call. Some servers give it no id, or send its arguments as an object or with raw line breaks."""
    key, name = call.get("id") or make_call_id(), call["function"].get("name") or ""
    given = call["function"].get("arguments") or {}
    with suppress(ValueError):
        arguments = (json.loads(given, strict=False) or {}) if isinstance(given, str) else given
        if isinstance(arguments, dict):
            return ToolCall(type="tool_call", id=key, name=name, args=arguments)
    return InvalidToolCall(type="invalid_tool_call", id=key, name=name, args=str(given), error="not a JSON object")


def _read_usage(usage: Json) -> UsageMetadata:
    return UsageMetadata(
        input_tokens=usage.get("prompt_tokens") or 0,
        output_tokens=usage.get("completion_tokens") or 0,
        total_tokens=usage.get("total_tokens") or 0,
        input_token_details={"cache_read": (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0},
    )


def _pick_sent_back(part: Json) -> Json:
    return {name: part[name] for name in _SENT_BACK if part.get(name) is not None}
