"""One call to one model: Instructor shapes the request and parses the reply, the provider's SDK carries it."""

import json
import logging
import re
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, cast

import httpx2
import instructor
from instructor.core import IncompleteOutputException, InstructorRetryException, ResponseParsingError
from pydantic import ValidationError

from domain.run import Json
from prompts.prompt import R
from tools.model import failures
from tools.model.endpoint import Endpoint
from tools.model.failures import AdaptedError, BadReplyError
from tools.model.tokens import count_tokens

Meter = Callable[[int, int], None]  # told the prompt and completion tokens of each answered call
_THINKING = re.compile(r"\A\s*<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)|\A[^{]*?</think>", re.DOTALL)
_certificates = cache(httpx2.create_ssl_context)  # slow to load, and each run has several clients

# It logs each failed attempt as an error, though most are mended by the next.
logging.getLogger("instructor").setLevel(logging.CRITICAL)


class Client:
    """Makes exactly one HTTP request for each call: neither Instructor nor the SDK may retry on its own."""

    provider: instructor.Provider
    mode: instructor.Mode
    sdk: Any  # the module; both have the same exception names

    def __init__(self, endpoint: Endpoint, meter: Meter) -> None:
        self.endpoint, self.meter = endpoint, meter

    def call(self, system: str, message: str, reply: type[R]) -> R:
        create = instructor.patch(create=self._exchange, mode=self.mode, provider=self.provider)
        messages = [{"role": "system", "content": system}, {"role": "user", "content": message}]
        try:
            # No `context=`: with it, Instructor would render the sources' text as a Jinja template.
            parsed = create(response_model=reply, model=self.endpoint.name, messages=messages, max_retries=0)
        except IncompleteOutputException:
            raise BadReplyError("it was cut off at the length limit; write much less") from None
        except InstructorRetryException as error:  # wraps every failure, and holds the prompt
            raise self._explained(error.__cause__ or error) from None
        return reply.model_validate(cast(Any, parsed).model_dump())

    def _exchange(self, **request: Any) -> Any:
        raise NotImplementedError

    def _options(self) -> Json:
        """The address and key are always given, or the SDKs would take others from the environment."""
        timeout = httpx2.Timeout(self.endpoint.timeout, connect=min(10, self.endpoint.timeout))
        http = httpx2.Client(timeout=timeout, verify=_certificates(), event_hooks={"response": [self._set_deadline]})
        key = self.endpoint.key or "none"
        return {
            "base_url": self.endpoint.url,
            "api_key": key,
            "max_retries": 0,
            "timeout": timeout,
            "http_client": http,
        }

    def _set_deadline(self, response: httpx2.Response) -> None:
        response.stream = _Deadline(cast(httpx2.SyncByteStream, response.stream), self.endpoint.timeout)

    def _count(self, request: Json, text: str, prompt_tokens: object, completion_tokens: object) -> None:
        """Some compatible servers report no usage; an estimate keeps the run's limits working."""
        sent = json.dumps([request.get("system"), request["messages"]], ensure_ascii=False)
        self.meter(
            prompt_tokens if isinstance(prompt_tokens, int) and prompt_tokens > 0 else count_tokens(sent),
            completion_tokens if isinstance(completion_tokens, int) and completion_tokens > 0 else count_tokens(text),
        )

    def _explained(self, error: BaseException) -> BaseException:
        if isinstance(error, ValidationError):
            problems = (f"{'.'.join(map(str, each['loc'])) or 'reply'}: {each['msg']}" for each in error.errors()[:3])
            return BadReplyError("; ".join(problems))
        if isinstance(error, ResponseParsingError):
            return BadReplyError("it held no JSON")
        if isinstance(error, self.sdk.APIStatusError):
            reply = error.response
            return failures.refusal(self.endpoint, reply.status_code, reply.text, reply.headers.get("retry-after"))
        if isinstance(error, self.sdk.APITimeoutError) and not isinstance(error.__cause__, httpx2.ConnectTimeout):
            return failures.too_slow(self.endpoint)
        if isinstance(error, self.sdk.APIConnectionError):
            return failures.unreachable(self.endpoint)
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
            return failures.not_a_model(self.endpoint)
        return error


class OpenAIClient(Client):
    """Also for Ollama and compatible servers. JSON_SCHEMA is the only mode that small models manage."""

    provider, mode = instructor.Provider.OPENAI, instructor.Mode.JSON_SCHEMA

    def __init__(self, endpoint: Endpoint, meter: Meter) -> None:
        import openai

        super().__init__(endpoint, meter)
        self.sdk, self._api = openai, openai.OpenAI(**self._options())
        # OpenAI's reasoning models refuse `max_tokens`, and Ollama ignores its successor.
        self._refused: set[str] = {"max_tokens"} if endpoint.official else set()

    def _exchange(self, **request: Any) -> Any:
        request = self._adapted(request)
        try:
            response = self._api.chat.completions.create(**request)
        except (self.sdk.BadRequestError, self.sdk.UnprocessableEntityError) as error:
            self._learn_from(error.response.text, request)
            raise
        if not getattr(response, "choices", None) or not getattr(response.choices[0], "message", None):
            raise failures.not_a_model(self.endpoint)
        choice, usage = response.choices[0], response.usage
        text = choice.message.content if isinstance(choice.message.content, str) else ""
        self._count(request, text, getattr(usage, "prompt_tokens", 0), getattr(usage, "completion_tokens", 0))
        response.usage = None  # counted above; Instructor trips over partial figures
        if whole := _json_in(text):
            choice.finish_reason = "stop"  # whatever was cut off came after the reply, such as endless spaces
        choice.message.content = whole or text
        return response

    def _adapted(self, request: Json) -> Json:
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        # In Ollama's small window, thinking would use up the reply before it began.
        local = {"temperature": 0, "reasoning_effort": "none"} if self.endpoint.provider == "ollama" else {}
        wanted = request | local | {limit: self.endpoint.reply_tokens}
        return {name: value for name, value in wanted.items() if name not in self._refused}

    def _learn_from(self, complaint: str, request: Json) -> None:
        """Compatible servers differ. Without `response_format`, the outline in the prompt still gives the shape."""
        signs = {
            "response_format": "response_format|schema|grammar|structured output",
            "max_tokens": "max_completion_tokens",
            "reasoning_effort": "reasoning|think",
        }
        if refused := {name for name, sign in signs.items() if name in request and re.search(sign, complaint, re.I)}:
            self._refused |= refused
            raise AdaptedError


class AnthropicClient(Client):
    provider, mode = instructor.Provider.ANTHROPIC, instructor.Mode.TOOLS

    def __init__(self, endpoint: Endpoint, meter: Meter) -> None:
        import anthropic

        super().__init__(endpoint, meter)
        self.sdk, self._api = anthropic, anthropic.Anthropic(**self._options())

    def _exchange(self, **request: Any) -> Any:
        response = self._api.messages.create(**request, max_tokens=self.endpoint.reply_tokens)  # takes no temperature
        if not isinstance(getattr(response, "content", None), list):
            raise failures.not_a_model(self.endpoint)
        usage, text = response.usage, str(response.content)
        self._count(request, text, getattr(usage, "input_tokens", 0), getattr(usage, "output_tokens", 0))
        response.usage = None
        return response


def connect(endpoint: Endpoint, meter: Meter) -> Client:
    failures.require_key(endpoint)
    return (AnthropicClient if endpoint.provider == "anthropic" else OpenAIClient)(endpoint, meter)


def _json_in(text: str) -> str | None:
    """The first JSON object after any thinking, whatever fence or chatter surrounds it."""
    answer = _THINKING.sub("", text)
    answer = answer[max(answer.find("{"), 0) :]
    try:
        return json.dumps(json.JSONDecoder(strict=False).raw_decode(answer)[0])
    except (ValueError, RecursionError):
        return None


class _Deadline(httpx2.SyncByteStream):
    """A read timeout starts again with every byte, so it never ends a reply that trickles for ever."""

    def __init__(self, stream: httpx2.SyncByteStream, seconds: float) -> None:
        self._stream, self._end = stream, time.monotonic() + seconds

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._end:
                raise httpx2.ReadTimeout("The reply did not end in time.")
            yield chunk

    def close(self) -> None:
        self._stream.close()
