"""OpenAI, and all that speak its protocol: Ollama, Gemini, Azure and compatible servers."""

import json
from collections.abc import Set
from typing import Any
from urllib.parse import parse_qsl

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatResult
from langchain_openai.chat_models.base import BaseChatOpenAI

from domain.run import Json
from tools.model.endpoint import Endpoint
from tools.model.providers.base import Provider, Request
from tools.model.replies import make_call_id
from tools.model.transport import open_model_client

# Gemini, DeepSeek and OpenRouter refuse a tool's result unless the thinking behind the call comes back with it.
_SENT_BACK = ("extra_content", "reasoning_content", "reasoning_details")


class OpenAI(Provider):
    optional = {
        "chat": "v1/responses",  # OpenAI's newer models think and call tools at once only through its Responses API
        "schema": "response_format|schema|grammar|structured output",
        "max_tokens": "max_completion_tokens",
        **Provider.optional,
    }

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        http, query = open_model_client(endpoint), dict(parse_qsl(endpoint.query))
        # The address and key are always given, or others would be taken from the environment.
        self.chat = _Chat(
            model=endpoint.name,
            base_url=endpoint.url,
            api_key=endpoint.key or "none",
            default_query=query,
            default_headers={"api-key": endpoint.key} if "api-version" in query else None,  # Azure's older routes
            http_client=http,
            async_client=object(),  # never used, and building one would read the proxy settings
            openai_proxy=None,
            timeout=http.timeout,
            max_retries=0,
            disable_streaming=True,
        )

    def options(self, request: Request, refused: Set[str]) -> Json:
        ollama = self.endpoint.provider == "ollama"
        # In Ollama's small window, thinking would use up the reply before it began.
        effort = None if "effort" in refused else self.endpoint.effort or ("none" if ollama else None)
        shape = None if "schema" in refused else request.shape
        options: Json = {"reasoning_effort": effort} if effort else {}
        if "chat" in refused:
            options |= {"text": {"format": {"type": "json_schema", "strict": False} | shape}} if shape else {}
            return options | {"max_tokens": request.limit, "store": False, "include": ["reasoning.encrypted_content"]}
        if shape:  # as `response_format`, the SDK would parse the reply itself, and raise on one that we can mend
            options["extra_body"] = {"response_format": {"type": "json_schema", "json_schema": shape}}
        if not request.shape and "cache" not in refused and self.endpoint.name.lstrip("~").startswith("anthropic/"):
            options["extra_body"] = {"cache_control": {"type": "ephemeral"}}  # OpenRouter caches Claude only if asked
        if ollama and request.shape:
            options["temperature"] = 0
        # OpenAI's reasoning models refuse `max_tokens`, and Ollama ignores its successor.
        modern = "max_tokens" in refused or (self.endpoint.official and self.endpoint.provider == "openai")
        return options | {"max_completion_tokens" if modern else "max_tokens": request.limit}


class _Chat(BaseChatOpenAI):
    """LangChain reads OpenAI's own fields only. This reads other servers' replies, and sends back what they need."""

    def _create_chat_result(self, response: Any, generation_info: Json | None = None) -> ChatResult:
        body = response.model_dump(warnings=False)
        choice = body["choices"][0]
        reply: Json = (choice["message"] or {"content": None}) | {"role": "assistant"}
        if isinstance(reply["content"], list):  # Mistral sends chunks, some of them thinking
            reply["content"] = "".join(chunk.get("text") or "" for chunk in reply["content"])
        calls = reply.get("tool_calls") or []
        for call in calls:
            call["id"] = call["id"] or make_call_id()
            if not isinstance(arguments := call["function"]["arguments"], str):
                call["function"]["arguments"] = json.dumps(arguments or {})
        if not (reply["content"] or "").strip() and not calls and choice["finish_reason"] != "length":
            reply["content"] = reply.get("reasoning_content") or reply.get("reasoning")  # LM Studio's answer is here
        result = super()._create_chat_result(body | {"choices": [choice | {"message": reply}]}, generation_info)
        kept = {"message": _pick_sent_back(reply), "calls": {call["id"]: _pick_sent_back(call) for call in calls}}
        result.generations[0].message.additional_kwargs["sent_back"] = kept
        return result

    def _get_request_payload(self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any) -> Json:
        payload = super()._get_request_payload(input_, stop=stop, **kwargs)
        for message, sent in zip(self._convert_input(input_).to_messages(), payload.get("messages", []), strict=False):
            if isinstance(message, AIMessage):
                kept = message.additional_kwargs.get("sent_back", {"message": {}, "calls": {}})
                sent |= kept["message"] | {"content": str(message.text)}
                broken = {call["id"] for call in message.invalid_tool_calls}
                for call in sent.get("tool_calls", []):
                    call |= kept["calls"].get(call["id"], {})
                    if call["id"] in broken:  # servers parse earlier calls again, and would refuse every later turn
                        call["function"]["arguments"] = "{}"
        return payload


def _pick_sent_back(part: Json) -> Json:
    return {name: part[name] for name in _SENT_BACK if part.get(name) is not None}
