"""Anthropic's Messages API."""

from collections.abc import Set

from langchain_anthropic import ChatAnthropic

from domain.run import Json
from tools.model.endpoint import Endpoint
from tools.model.providers.base import Provider, Request
from tools.model.transport import open_model_client


class Anthropic(Provider):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        http = open_model_client(endpoint)
        # The address and key are always given, or others would be taken from the environment.
        self.chat = ChatAnthropic(
            model=endpoint.name,
            base_url=endpoint.url,
            api_key=endpoint.key or "none",
            http_client=http,
            timeout=http.timeout,
            max_retries=0,
            disable_streaming=True,
        )

    def options(self, request: Request, refused: Set[str]) -> Json:
        options: Json = {"max_tokens": request.limit}
        if request.shape:  # offered, never forced: models that think refuse that, and JSON as text is read as well
            options["tools"] = [{"name": request.shape["name"], "input_schema": request.shape["schema"]}]
        elif "cache" not in refused:  # the mark moves to the end of the conversation as it grows
            options["cache_control"] = {"type": "ephemeral"}
        if (effort := self.endpoint.effort) and "effort" not in refused:
            options["reasoning_effort"] = "low" if effort in ("none", "minimal") else effort
        return options
