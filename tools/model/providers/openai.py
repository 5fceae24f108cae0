"""OpenAI, and all that speak its protocol: Ollama, Gemini, Azure and compatible servers."""

import os
from collections.abc import Set
from functools import cached_property
from urllib.parse import parse_qsl

from langchain_core.language_models import BaseChatModel

from domain.run import Json
from tools.model.endpoint import Endpoint
from tools.model.providers.base import Provider, Request
from tools.model.providers.completions import ChatCompletions
from tools.model.transport import open_model_client

_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class OpenAI(Provider):
    optional = {
        # OpenAI's newer models think and call tools at once only through its Responses API, and some need it always.
        "chat": "v1/responses|not a chat model",
        "schema": "response_format|schema|grammar|structured output",
        "max_tokens": "max_completion_tokens",
        **Provider.optional,
    }

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._query = dict(parse_qsl(endpoint.query))
        self._headers = {"api-key": endpoint.key} if "api-version" in self._query else {}  # Azure's older routes
        http = open_model_client(endpoint)
        http.base_url, http.params = endpoint.url, self._query
        http.headers.update(self._headers | {"Authorization": f"Bearer {endpoint.key or 'none'}"})
        http.headers.update({name: os.environ[key] for name, key in _ACCOUNT_HEADERS.items() if os.environ.get(key)})
        self.chat = ChatCompletions(model=endpoint.name, http=http)

    def choose_chat(self, refused: Set[str]) -> BaseChatModel:
        return self._responses if "chat" in refused else self.chat

    @cached_property
    def _responses(self) -> BaseChatModel:
        from langchain_openai.chat_models.base import BaseChatOpenAI

        http = open_model_client(self.endpoint)
        # The address and key are always given, or others would be taken from the environment.
        return BaseChatOpenAI(
            model=self.endpoint.name,
            base_url=self.endpoint.url,
            api_key=self.endpoint.key or "none",
            default_query=self._query,
            default_headers=self._headers,
            http_client=http,
            async_client=object(),  # never used, and building one would read the proxy settings
            openai_proxy=None,
            timeout=http.timeout,
            max_retries=0,
            disable_streaming=True,
            use_responses_api=True,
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
        if shape:
            options["response_format"] = {"type": "json_schema", "json_schema": shape}
        if not request.shape and "cache" not in refused and self.endpoint.name.lstrip("~").startswith("anthropic/"):
            options["cache_control"] = {"type": "ephemeral"}  # OpenRouter caches Claude only if asked
        if ollama and request.shape:
            options["temperature"] = 0
        # OpenAI's reasoning models refuse `max_tokens`, and Ollama ignores its successor.
        modern = "max_tokens" in refused or (self.endpoint.official and self.endpoint.provider == "openai")
        return options | {"max_completion_tokens" if modern else "max_tokens": request.limit}
