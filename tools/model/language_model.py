"""Asking a model for a structured reply or its next turn: within its window and the run's limits, and never twice."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from domain.errors import InputError
from domain.protocols import Cache, Journal
from domain.records import Table
from domain.run import Json
from domain.settings import Settings
from domain.text import digest
from prompts.catalogue import PROMPTS, read_overrides
from prompts.prompt import Prompt, R, Role, as_message
from tools.model.endpoint import TEMPLATE_TOKENS, Endpoint
from tools.model.failures import BadReplyError, ModelError, TooLongError
from tools.model.ollama import fit_window
from tools.model.tokens import clip, conversation_tokens, count_tokens, unpack_message

if TYPE_CHECKING:
    from langchain_core.messages import AIMessage, BaseMessage
    from langchain_core.tools import BaseTool

    from tools.model.client import Client

MAX_CALLS = 3
CORRECTION_TOKENS = 80
RESERVED_TOKENS = CORRECTION_TOKENS + TEMPLATE_TOKENS
LEAST_ROOM = 300


@dataclass(frozen=True)
class _Failure:
    calls: int = 0
    problem: str = ""
    refusal: str = ""


_FAILURES = Table("model_failure", _Failure)  # by request


class LanguageModel:
    """A light and a strong model, which may be the same one. Safe across threads."""

    def __init__(self, light: Endpoint, strong: Endpoint, settings: Settings, cache: Cache, journal: Journal | None):
        self.endpoints: dict[Role, Endpoint] = {"light": light, "strong": strong}
        self._settings, self._cache, self._journal = settings, cache, journal
        self._overrides = read_overrides(settings.prompt_folder)
        self._clients: dict[Endpoint, Client] = {}
        self._fitted: dict[Endpoint, Endpoint] = {}
        self._lock = threading.Lock()
        self._check_settings()

    def fit_endpoint(self, role: Role) -> Endpoint:
        """Return the role's endpoint with the window that its server really has. The first call may ask the server."""
        named = self.endpoints[role]
        if named not in self._fitted:
            self._fitted[named] = fit_window(named, self._settings)
        return self._fitted[named]

    def room(self, prompt: Prompt[Any], guidance: str = "") -> int:
        """Return how many tokens of the model's window are left for this prompt's data."""
        endpoint = self.fit_endpoint(prompt.role)
        return endpoint.window - endpoint.reply_tokens - RESERVED_TOKENS - self.overhead(prompt, guidance)

    def overhead(self, prompt: Prompt[Any], guidance: str = "") -> int:
        """Return how many tokens the prompt takes before any data."""
        return count_tokens(self._build_system_prompt(prompt, guidance))

    def ask(self, prompt: Prompt[R], data: Json, guidance: str = "") -> R:
        """Return the model's structured reply to the prompt and data, from the cache if it was asked before.

        Raises `ModelError` when the step must do without the model, and `OutageError` when the run must stop.
        """
        endpoint, system, message = (
            self.fit_endpoint(prompt.role),
            self._build_system_prompt(prompt, guidance),
            as_message(data),
        )
        key = digest(endpoint.label, endpoint.url, system, message, as_message(prompt.reply.model_json_schema()))
        if (cached := self._cache.get("reply", key)) is not None:
            return prompt.reply.model_validate(cached)
        if count_tokens(message) > self.room(prompt, guidance):
            raise _make_too_long_error(endpoint)
        reply = self._call_with_retries(endpoint, system, message, prompt.reply, digest(key, _format_budget(endpoint)))
        self._cache.put("reply", key, reply.model_dump(mode="json"))
        return reply

    def converse(self, messages: Sequence["BaseMessage"], tools: Sequence["BaseTool"]) -> "AIMessage":
        """Return the strong model's next turn. Within a run, the same conversation gets the same reply without a call.

        Raises `NoToolsError`, `TooLongError`, `ModelError` for a refusal or a spent limit, and `OutageError`.
        """
        from langchain_core.messages import AIMessage
        from langchain_core.utils.function_calling import convert_to_openai_tool

        endpoint, offered = self.fit_endpoint("strong"), [convert_to_openai_tool(tool) for tool in tools]
        request = as_message([offered, *map(unpack_message, messages)])
        key = self._journal and digest(
            self._journal.run_id, endpoint.label, endpoint.url, _format_budget(endpoint), request
        )
        if not (turn := key and self._cache.get("turn", key)):
            if conversation_tokens(messages, offered) > endpoint.window:  # Ollama would drop the start in silence
                raise _make_too_long_error(endpoint)
            self._check_may_call()
            turn = self._get_client(endpoint).send(messages, tools=offered).model_dump(mode="json")
            if key:
                self._cache.put("turn", key, turn)
        reply = AIMessage.model_validate(turn)
        if refusal := reply.response_metadata["refusal"]:
            raise ModelError(refusal)
        return reply

    def _build_system_prompt(self, prompt: Prompt[Any], guidance: str) -> str:
        own = replace(prompt, instructions=self._overrides.get(prompt.name, prompt.instructions))
        return own.system(guidance if prompt.guided else "")

    def _call_with_retries(self, endpoint: Endpoint, system: str, message: str, reply: type[R], key: str) -> R:
        """Call the model until its reply is valid, or raise `ModelError` after `MAX_CALLS` calls.

        Failures are recorded, so that a resumed run does not pay for them again.
        """
        from tools.model.structured import request_structured

        failed = (self._journal and self._journal.load(_FAILURES[key])) or _Failure()
        for call in range(failed.calls + 1, MAX_CALLS + 1):
            self._check_may_call()
            correction = f"\nYour last reply was refused: {failed.problem}" if failed.problem else ""
            try:
                send = self._get_client(endpoint).send
                return request_structured(send, system + clip(correction, CORRECTION_TOKENS), message, reply)
            except BadReplyError as error:
                failed = self._record(key, _Failure(call, problem=str(error)))
            except ModelError as error:
                failed = self._record(key, _Failure(MAX_CALLS, refusal=str(error)))
                break
        cure = "; raise SOURCEBOOK_MODEL_REPLY_TOKENS, since it was cut off" if "cut off" in failed.problem else ""
        raise ModelError(failed.refusal or f"it gave no valid reply in {MAX_CALLS} calls{cure}")

    def _record(self, key: str, failed: _Failure) -> _Failure:
        if self._journal:
            self._journal.save(_FAILURES[key], failed)
        return failed

    def _check_may_call(self) -> None:
        if not self._journal:
            return
        self._journal.check_cancelled()
        usage, tokens, cost = self._journal.usage(), self._settings.max_tokens, self._settings.max_cost
        if tokens is not None and usage.prompt_tokens + usage.completion_tokens >= tokens:
            raise ModelError("the run has spent SOURCEBOOK_MAX_TOKENS")
        if cost is not None and usage.cost >= cost:
            raise ModelError("the run has spent SOURCEBOOK_MAX_COST")

    def _get_client(self, endpoint: Endpoint) -> "Client":
        with self._lock:
            from tools.model.client import Client

            if endpoint not in self._clients:
                self._clients[endpoint] = Client(endpoint, self._journal, self._settings.model_wait_seconds)
            return self._clients[endpoint]

    def _check_settings(self) -> None:
        for name in self._overrides:
            if name in PROMPTS and self.room(PROMPTS[name]) < LEAST_ROOM:
                raise InputError(
                    f"Your {name} prompt in {self._settings.prompt_folder} leaves no room for its data. "
                    "Shorten it, or raise SOURCEBOOK_MODEL_WINDOW."
                )
        for endpoint in self.endpoints.values():
            if self._settings.max_cost is not None and endpoint.price is None:
                raise InputError(
                    f"SOURCEBOOK_MAX_COST needs a price. Add {endpoint.label}=PROMPT/REPLY to SOURCEBOOK_MODEL_PRICES, "
                    "in dollars for a million tokens."
                )


def _format_budget(endpoint: Endpoint) -> str:
    """Return the window, reply limit and effort as part of a cache key, so that changing one allows a new call."""
    return f"{endpoint.window} {endpoint.longest_reply} {endpoint.effort}"


def _make_too_long_error(endpoint: Endpoint) -> TooLongError:
    also = "OLLAMA_CONTEXT_LENGTH and " if endpoint.provider == "ollama" else ""
    return TooLongError(f"its input does not fit a window of {endpoint.window:,}; raise {also}SOURCEBOOK_MODEL_WINDOW")


def open_model(settings: Settings, cache: Cache, journal: Journal | None) -> LanguageModel | None:
    """Return the configured language model, or None if there is none. Nothing is contacted until the first prompt."""
    if not settings.model:
        return None
    strong = Endpoint.of(settings.model, "SOURCEBOOK_MODEL", settings)
    light = Endpoint.of(settings.light_model, "SOURCEBOOK_LIGHT_MODEL", settings) if settings.light_model else strong
    return LanguageModel(light, strong, settings, cache, journal)
