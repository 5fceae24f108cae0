"""What a failed call means for the run: do without the model, wait, or stop with the provider's reason."""

import re
from importlib.util import find_spec

from domain.errors import OutageError, SourcebookError
from domain.extras import describe_missing
from tools.model.endpoint import Endpoint
from tools.model.status import StatusError

# No status tells these apart: a spent quota comes as 400, 402, 403, 413 or 429, and 400 also means anything else.
_SPENT = re.compile(r"insufficient.(quota|balance)|credit|billing_|(usage|spend\w*) (limit|cap)|per.?day", re.I)
_LIMITED = re.compile(r"quota|budget|rate.?limit|key limit|per.(minute|month)", re.I)
_OVER_RATE = re.compile(r"request too large for", re.I)
_BAD_KEY = re.compile(r"(invalid|incorrect|valid)[ _-](x-)?api[ _-]key|api[ _-]key (is )?(not valid|invalid)", re.I)
_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input|message) (is )?too long|maximum prompt length"
    r"|input token count|too many (input )?tokens",
    re.I,
)
_NO_TOOLS = re.compile(
    r"(n.t|not) support (tool|function)|support tool use|tool.call.parser|tools param requires"
    r"|(tools?|functions?|(tool|function).(use|calling))\W* (is|are) (not |un)(supported|enabled)",
    re.I,
)
_STALE_THINKING = re.compile(r"invalid\W+signature\W+in\W+thinking", re.I)
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt|requires moderation", re.I)


class ModelError(SourcebookError):
    """The model could not do one step. The caller does without it; the message is a clause that says why."""


class NoToolsError(ModelError):
    """The server says that this model cannot call tools."""


class TooLongError(ModelError):
    """The prompt does not fit the model's window."""


class StaleThinkingError(ModelError):
    """Claude refuses its own earlier thinking, since what came before that in the conversation has changed."""


class BadReplyError(Exception):
    """The reply was not valid, and another call may be. The message tells the model what to correct."""


class OverloadedError(Exception):
    """The server is busy. The call is repeated after a wait, and becomes an outage if that lasts."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def classify_response(endpoint: Endpoint, response: StatusError) -> Exception:
    """Return the exception for a server's error response: an outage, a wait, or a `ModelError`.

    Only a fault of this one prompt is a `ModelError`, since skipping other faults would spoil the run in silence.
    """
    status, body = response.status, response.body
    said = f"The model server at {endpoint.host} answered HTTP {status}{response.quoted(endpoint)}."
    if _OVER_RATE.search(body):
        return OutageError(f"{said} Raise the account's rate limit or lower SOURCEBOOK_MODEL_WINDOW, then resume.")
    spent = OutageError(f"{said} Add credit, raise the limit or wait for it, then resume.")
    # Gemini names a wait of seconds even when the day's quota is gone.
    if status == 402 or (_SPENT.search(body) and (not response.retry_after or "PerDay" in body)):
        return spent
    if status != 429 and not _LIMITED.search(body) and (error := _find_prompt_error(response)):
        return error
    if status in (408, 409, 429) or status >= 500 or "tool_use_failed" in body:  # Groq's word for a garbled call
        return OverloadedError(said, response.retry_after)
    if _LIMITED.search(body):
        return spent
    if status in (401, 403) or _BAD_KEY.search(body):
        others = {"ollama": "SOURCEBOOK_MODEL_URL", "bedrock": "BEDROCK_API_KEY or your AWS credentials"}
        return OutageError(f"{said} Check {others.get(endpoint.provider, endpoint.key_setting)}, then resume.")
    missing = endpoint.provider == "ollama" and status == 404
    check = f"Run `ollama pull {endpoint.name}`, or check" if missing else "Check"
    return OutageError(f"{said} {check} {endpoint.setting} and SOURCEBOOK_MODEL_URL, then resume.")


def _find_prompt_error(response: StatusError) -> ModelError | None:
    if _STALE_THINKING.search(response.body):
        return StaleThinkingError("the server refused its earlier thinking")
    if response.status == 413 or _TOO_LONG.search(response.body):
        return TooLongError("the server found the prompt too long; lower SOURCEBOOK_MODEL_WINDOW")
    if _NO_TOOLS.search(response.body):
        return NoToolsError("the server says that it cannot call tools")
    if _FILTERED.search(response.body):
        return ModelError("the provider's content filter refused the prompt")
    return None


def make_unreachable_error(endpoint: Endpoint) -> OutageError:
    start = "Check the connection" if endpoint.local else "Check the connection and any proxy"
    start = "Start it with `ollama serve`" if endpoint.provider == "ollama" else start
    return OutageError(
        f"Cannot reach the model server at {endpoint.host}. {start}, or correct SOURCEBOOK_MODEL_URL; then resume."
    )


def make_dropped_error(endpoint: Endpoint) -> OverloadedError:
    return OverloadedError(f"The model server at {endpoint.host} closed the connection before its reply ended.")


def make_timeout_error(endpoint: Endpoint) -> OutageError:
    return OutageError(
        f"The model server at {endpoint.host} did not finish a reply in {endpoint.timeout:g} seconds. "
        "Check SOURCEBOOK_MODEL_URL or raise SOURCEBOOK_MODEL_TIMEOUT_SECONDS, then resume."
    )


def make_protocol_error(endpoint: Endpoint) -> OutageError:
    return OutageError(
        f"The server at {endpoint.host} does not answer as {endpoint.provider} does. "
        f"Check SOURCEBOOK_MODEL_URL and {endpoint.setting}, then resume."
    )


def require_usable(endpoint: Endpoint) -> None:
    """Raise `OutageError` if the endpoint lacks its package or a well-formed key. No call is made."""
    if endpoint.provider == "bedrock" and not find_spec("langchain_aws"):
        raise OutageError(f"{endpoint.label} needs {describe_missing('bedrock')}. Then resume.")
    if endpoint.official and not endpoint.key:
        raise OutageError(f"{endpoint.label} needs a key. Set {endpoint.key_setting}, then resume.")
    if not re.fullmatch(r"[!-~]*", endpoint.key):
        raise OutageError(f"{endpoint.key_setting} holds a space or a character that no key has. Paste it again.")
