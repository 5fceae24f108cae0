"""Asking a model for a structured reply: within its window, the run's limits and three calls, and never twice."""

import threading
import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from domain.errors import InputError
from domain.protocols import Cache, Journal
from domain.run import Json
from domain.settings import Settings
from domain.text import digest
from prompts.catalogue import PROMPTS, read_overrides
from prompts.prompt import Prompt, R, Role, as_message
from tools.model.endpoint import Endpoint
from tools.model.failures import AdaptedError, BadReplyError, ModelError, OverloadedError
from tools.model.tokens import clip, count_tokens

if TYPE_CHECKING:
    from tools.model.client import Client

MAX_CALLS = 3
CORRECTION_TOKENS = 80
RESERVED_TOKENS = CORRECTION_TOKENS + 60  # and the server's chat template
LEAST_ROOM = 300


class LanguageModel:
    """A light and a strong model, which may be the same one. Safe across threads."""

    def __init__(self, light: Endpoint, strong: Endpoint, settings: Settings, cache: Cache, journal: Journal | None):
        self.endpoints: dict[Role, Endpoint] = {"light": light, "strong": strong}
        self._settings, self._cache, self._journal = settings, cache, journal
        self._overrides = read_overrides(settings.prompt_folder)
        self._clients: dict[Endpoint, Client] = {}
        self._lock = threading.Lock()
        self._check_settings()

    def room(self, prompt: Prompt[Any], guidance: str = "") -> int:
        """Tokens left for the data of this prompt."""
        endpoint = self.endpoints[prompt.role]
        return endpoint.window - endpoint.reply_tokens - RESERVED_TOKENS - self.overhead(prompt, guidance)

    def overhead(self, prompt: Prompt[Any], guidance: str = "") -> int:
        """Tokens that the prompt takes before any data."""
        return count_tokens(self._system(prompt, guidance))

    def ask(self, prompt: Prompt[R], data: Json, guidance: str = "") -> R:
        """Raises `ModelError` when the step must do without the model, and `OutageError` when the run must stop."""
        endpoint, system, message = self.endpoints[prompt.role], self._system(prompt, guidance), as_message(data)
        key = digest(endpoint.label, endpoint.url, system, message, as_message(prompt.reply.model_json_schema()))
        if (cached := self._cache.get("reply", key)) is not None:
            return prompt.reply.model_validate(cached)
        if count_tokens(message) > self.room(prompt, guidance):
            raise ModelError(f"its input does not fit a window of {endpoint.window:,}; raise SOURCEBOOK_MODEL_WINDOW")
        reply = self._obtain(endpoint, system, message, prompt.reply, digest(key, str(endpoint.reply_tokens)))
        self._cache.put("reply", key, reply.model_dump(mode="json"))
        return reply

    def _system(self, prompt: Prompt[Any], guidance: str) -> str:
        own = replace(prompt, instructions=self._overrides.get(prompt.name, prompt.instructions))
        return own.system(guidance if prompt.guided else "")

    def _obtain(self, endpoint: Endpoint, system: str, message: str, reply: type[R], key: str) -> R:
        """Failed calls go on the run's record: a resumed run does not pay for them again, but a new run may try."""
        failed = (self._journal and self._journal.load("model_failure", key)) or {"calls": 0, "problem": ""}
        for call in range(failed["calls"] + 1, MAX_CALLS + 1):
            self._check_may_call()
            correction = f"\nYour last reply was refused: {failed['problem']}" if failed["problem"] else ""
            try:
                return self._client(endpoint).call(system + clip(correction, CORRECTION_TOKENS), message, reply)
            except AdaptedError:
                continue
            except OverloadedError as busy:
                if call == MAX_CALLS:
                    raise
                time.sleep(2.0**call if busy.wait is None else busy.wait)
            except BadReplyError as error:
                failed = self._record(key, {"calls": call, "problem": str(error)})
            except ModelError as error:
                failed = self._record(key, {"calls": MAX_CALLS, "problem": "", "refusal": str(error)})
                break
        cure = "; raise SOURCEBOOK_MODEL_REPLY_TOKENS, since it was cut off" if "cut off" in failed["problem"] else ""
        raise ModelError(failed.get("refusal") or f"it gave no valid reply in {MAX_CALLS} calls{cure}")

    def _record(self, key: str, failed: Json) -> Json:
        if self._journal:
            self._journal.save("model_failure", key, failed)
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

    def _client(self, endpoint: Endpoint) -> "Client":
        with self._lock:
            from tools.model.client import connect  # over a second of imports

            if endpoint not in self._clients:
                self._clients[endpoint] = connect(endpoint, partial(_count, self._journal, endpoint))
            return self._clients[endpoint]

    def _check_settings(self) -> None:
        for name in self._overrides:
            if self.room(PROMPTS[name]) < LEAST_ROOM:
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


def _count(journal: Journal | None, endpoint: Endpoint, prompt_tokens: int, completion_tokens: int) -> None:
    if journal:
        cost = endpoint.cost(prompt_tokens, completion_tokens)
        journal.count(model_calls=1, prompt_tokens=prompt_tokens, completion_tokens=completion_tokens, cost=cost)
        if prompt_tokens + completion_tokens >= endpoint.window:  # our count was too low for this language or model
            journal.warn(
                f"A call filled the window of {endpoint.label}, and the server may have dropped part of it. "
                "Give the server a larger window than SOURCEBOOK_MODEL_WINDOW."
            )


def open_model(settings: Settings, cache: Cache, journal: Journal | None) -> LanguageModel | None:
    """None unless the user has named a model. Nothing is contacted until the first prompt."""
    if not settings.model:
        return None
    strong = Endpoint.of(settings.model, "SOURCEBOOK_MODEL", settings)
    light = Endpoint.of(settings.light_model, "SOURCEBOOK_LIGHT_MODEL", settings) if settings.light_model else strong
    return LanguageModel(light, strong, settings, cache, journal)
