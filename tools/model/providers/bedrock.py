"""Amazon Bedrock's Converse API, which serves all its models."""

import json
import re
from collections.abc import Set

from botocore import exceptions
from botocore.config import Config
from langchain_aws import ChatBedrockConverse

from domain.errors import OutageError
from domain.run import Json
from tools.model import failures
from tools.model.endpoint import Endpoint
from tools.model.providers.base import Provider, Request
from tools.model.status import StatusError, redact_reason


class Bedrock(Provider):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        config = Config(
            connect_timeout=min(10, endpoint.timeout),
            read_timeout=endpoint.timeout,
            retries={"total_max_attempts": 1},
            proxies={} if endpoint.local else None,
        )
        key = {"bedrock_api_key": endpoint.key} if endpoint.key else {}
        # An ARN does not say whose model it is, and LangChain wants to be told something.
        maker = {"provider": "unknown"} if endpoint.name.startswith("arn:") else {}
        try:
            self.chat = ChatBedrockConverse(
                model_id=endpoint.name,
                region_name=endpoint.region,
                endpoint_url=endpoint.url or None,
                config=config,
                disable_streaming=True,
                **key | maker,
            )
        except (ValueError, exceptions.BotoCoreError, exceptions.ClientError) as error:
            raise self._make_setup_error(error.__cause__ or error) from None

    def options(self, request: Request, refused: Set[str]) -> Json:
        """Return the chat model's arguments. No schema is sent, as many models take none: the prompt describes it."""
        options: Json = {"max_tokens": request.limit}
        if not request.shape and "cache" not in refused and re.search("anthropic|nova", self.endpoint.name):
            options["cache_control"] = {"type": "ephemeral"}
        levels = (self.chat.profile or {}).get("reasoning_effort_levels") or ()
        if self.endpoint.effort in levels and "effort" not in refused:
            options["reasoning_effort"] = self.endpoint.effort
        return options

    def failure(self, error: Exception) -> Exception | None:
        match error:
            case exceptions.ClientError(response={"ResponseMetadata": http, "Error": said}):
                return StatusError(
                    http["HTTPStatusCode"], json.dumps({"message": said["Message"]}), http["HTTPHeaders"]
                )
            case exceptions.ReadTimeoutError():
                return failures.make_timeout_error(self.endpoint)
            case exceptions.ConnectionError():
                return failures.make_unreachable_error(self.endpoint)
            case exceptions.HTTPClientError():
                return failures.make_dropped_error(self.endpoint)
            case exceptions.BotoCoreError():
                return self._make_setup_error(error)
            case ValueError() if "No 'output' key" in str(error):
                return failures.make_protocol_error(self.endpoint)
        return None

    def _make_setup_error(self, error: BaseException) -> OutageError:
        return OutageError(
            f"Cannot use Bedrock: {redact_reason(str(error), self.endpoint)}. Check SOURCEBOOK_BEDROCK_REGION or "
            "AWS_REGION, and BEDROCK_API_KEY or your AWS credentials; then resume."
        )
