"""Getting one reply from one model: adapting to what its server refuses, waiting while it is busy, and counting."""

import itertools
import math
import re
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextvars import copy_context

from langchain_core.messages import AIMessage, BaseMessage, UsageMetadata

from domain.errors import OutageError
from domain.protocols import Journal
from domain.run import Json
from tools.model import failures
from tools.model.endpoint import Endpoint
from tools.model.failures import OverloadedError
from tools.model.providers import open_provider
from tools.model.providers.base import Request
from tools.model.replies import tidy_reply
from tools.model.status import StatusError
from tools.model.tokens import conversation_tokens

MOST_WAITS = 5  # doubling from 2 seconds, they outlast a limit by the minute
LEAST_LIMIT = 4000
_CANCEL_TICK = 0.5  # seconds
_LIMIT_TOO_HIGH = re.compile(r"max(imum)?[ _]?(\w+_)?tokens.*(>|large|exceed|less than|at most|range)", re.I)


class Client:
    def __init__(self, endpoint: Endpoint, journal: Journal | None, patience: float) -> None:
        self._endpoint, self._journal, self._patience = endpoint, journal, patience
        self._provider = open_provider(endpoint)
        self._refused: frozenset[str] = frozenset()
        self._limit = endpoint.longest_reply

    def send(self, messages: Sequence[BaseMessage], shape: Json | None = None, tools: Sequence[Json] = ()) -> AIMessage:
        estimate, waited = conversation_tokens(messages, tools), 0.0
        for waits in itertools.count():
            try:
                reply = self._send_adapting(messages, shape, tools, self._endpoint.reply_limit(estimate))
                break
            except OverloadedError as busy:
                waited += self._wait(busy, waits, waited)
        self._record_usage(reply, estimate)
        return tidy_reply(reply, [tool["function"]["name"] for tool in tools])

    def _send_adapting(
        self, messages: Sequence[BaseMessage], shape: Json | None, tools: Sequence[Json], limit: int
    ) -> AIMessage:
        while True:
            request, refused = Request(messages, min(limit, self._limit), tools, shape), self._refused
            try:
                return self._send_cancellably(request, refused)
            except StatusError as response:
                failure = failures.classify_response(self._endpoint, response)
                if not (isinstance(failure, OutageError) and self._drop_refused_option(response, request, refused)):
                    raise failure from None

    def _send_cancellably(self, request: Request, refused: frozenset[str]) -> AIMessage:
        """Make the call in a thread of its own, which is left to time out if the run is cancelled meanwhile."""
        reply: Future[AIMessage] = Future()

        def send() -> None:
            try:
                reply.set_result(self._provider.send(request, refused))
            except BaseException as error:  # noqa: BLE001 (`result` raises it in the caller's thread)
                reply.set_exception(error)

        # An executor's thread would keep the program from ending.
        threading.Thread(target=copy_context().run, args=[send], daemon=True).start()
        while not wait([reply], _CANCEL_TICK).done:
            if self._journal:
                self._journal.check_cancelled()
        return reply.result()

    def _drop_refused_option(self, response: StatusError, request: Request, refused: frozenset[str]) -> bool:
        """Drop the option, or halve the reply limit, that the server refused. Return whether to try again."""
        if response.status not in (400, 403, 404, 422):
            return False
        if _LIMIT_TOO_HIGH.search(response.body) and request.limit // 2 >= LEAST_LIMIT:
            self._limit = request.limit // 2
            return True
        sent = self._provider.options(request, refused)
        for name, sign in self._provider.optional.items():
            if re.search(sign, response.body, re.I) and self._provider.options(request, refused | {name}) != sent:
                self._refused |= {name}
                if name == "effort" and self._endpoint.effort and self._journal:
                    self._journal.warn(f"{self._endpoint.label} refused SOURCEBOOK_MODEL_EFFORT, and went without it.")
                return True
        return False

    def _wait(self, busy: OverloadedError, waits: int, waited: float) -> float:
        seconds = 2.0 ** (waits + 1) if busy.retry_after is None else busy.retry_after
        if waited + seconds > self._patience:
            raise OutageError(
                f"{busy} Waiting {math.ceil(seconds):,} s more would pass SOURCEBOOK_MODEL_WAIT_SECONDS "
                f"({self._patience:g}). Resume later, or raise it."
            ) from None
        if waits == MOST_WAITS:
            raise OutageError(f"{busy} It did so {waits + 1} times. Resume later, or change the model.") from None
        if self._journal:
            message = f"{busy} Trying again in {math.ceil(seconds)} s (at most {self._patience:g} s in all)."
            self._journal.emit("provider_error", message, provider=self._endpoint.provider, wait=seconds)
        steps = math.ceil(seconds / _CANCEL_TICK)
        for _ in range(steps):
            time.sleep(seconds / steps)
            if self._journal:
                self._journal.check_cancelled()
        return seconds

    def _record_usage(self, reply: AIMessage, estimate: int) -> None:
        """Add the reply's tokens and cost to the run's usage, estimating them if the server reports none."""
        usage = reply.usage_metadata or UsageMetadata(input_tokens=0, output_tokens=0, total_tokens=0)
        prompt = usage["input_tokens"] or estimate
        # Gemini bills for thinking, but counts it only in the total.
        completion = max(usage["output_tokens"], usage["total_tokens"] - prompt) or conversation_tokens([reply])
        usage.update({"input_tokens": prompt, "output_tokens": completion, "total_tokens": prompt + completion})
        reply.usage_metadata = usage
        if not self._journal:
            return
        cost = self._endpoint.cost(prompt, completion, usage.get("input_token_details", {}).get("cache_read", 0))
        self._journal.count(model_calls=1, prompt_tokens=prompt, completion_tokens=completion, cost=cost)
        if prompt + completion >= self._endpoint.window:  # our count was too low for this language or model
            self._journal.warn(
                f"A call filled the window of {self._endpoint.label}, and the server may have dropped part of it. "
                "Give the server a larger window than SOURCEBOOK_MODEL_WINDOW."
            )
