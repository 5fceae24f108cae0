"""What a failed call means for the run. A server's own words can echo keys and prompts, so none is passed on."""

import re

from domain.errors import OutageError, SourcebookError
from tools.model.endpoint import Endpoint

LONGEST_WAIT = 30.0
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|billing_", re.IGNORECASE)
_BAD_KEY = re.compile(r"(invalid|incorrect|valid)[ _-](x-)?api[ _-]key|api[ _-]key (is )?(not valid|invalid)", re.I)
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown|not a valid) model|model (does )?not exist", re.IGNORECASE)
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too long|too many tokens", re.IGNORECASE)


class ModelError(SourcebookError):
    """The model could not do one step. The caller does without it; the message is a clause that says why."""


class BadReplyError(Exception):
    """Worth another call. The message tells the model what to correct."""


class AdaptedError(Exception):
    """The server refused an optional parameter, which the next call leaves out."""


class OverloadedError(OutageError):
    """Worth another call after a wait; an outage if it lasts."""

    def __init__(self, message: str, wait: float | None) -> None:
        super().__init__(message)
        self.wait = wait


def refusal(endpoint: Endpoint, status: int, body: str, retry_after: str | None) -> SourcebookError:
    who = f"The model server at {endpoint.host}"
    if status == 402 or _NO_CREDIT.search(body):
        return OutageError(f"{who} says that the account of {endpoint.key_setting} has no credit. Add some and resume.")
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
        setting = "SOURCEBOOK_MODEL_URL" if endpoint.provider == "ollama" else endpoint.key_setting
        return OutageError(f"{who} refused access (HTTP {status}). Check {setting}, then resume.")
    if status in (404, 405) or status < 400 or _NO_MODEL.search(body):
        pull = f"run `ollama pull {endpoint.name}`, or " if endpoint.provider == "ollama" else ""
        cure = f"{pull}check {endpoint.setting} and SOURCEBOOK_MODEL_URL"
        return OutageError(f"{who} does not serve {endpoint.name} (HTTP {status}): {cure}, then resume.")
    if status == 413 or (status != 429 and _TOO_LONG.search(body)):
        return ModelError("the server found the prompt too long; lower SOURCEBOOK_MODEL_WINDOW")
    if status in (408, 409, 429) or status >= 500:
        message = f"{who} is busy or failing (HTTP {status}). Resume later, or change {endpoint.setting}."
        wait = float(retry_after) if retry_after and re.fullmatch(r"\d+(\.\d+)?", retry_after) else None
        return OutageError(message) if wait and wait > LONGEST_WAIT else OverloadedError(message, wait)
    return ModelError(f"the server refused the request with HTTP {status}")


def unreachable(endpoint: Endpoint) -> OutageError:
    start = "Start it with `ollama serve`" if endpoint.provider == "ollama" else "Check the connection"
    return OutageError(
        f"Cannot reach the model server at {endpoint.host}. {start}, or correct SOURCEBOOK_MODEL_URL; then resume."
    )


def too_slow(endpoint: Endpoint) -> OutageError:
    return OutageError(
        f"The model server at {endpoint.host} did not finish a reply in {endpoint.timeout:g} seconds. "
        "Check SOURCEBOOK_MODEL_URL or raise SOURCEBOOK_MODEL_TIMEOUT_SECONDS, then resume."
    )


def not_a_model(endpoint: Endpoint) -> OutageError:
    return OutageError(
        f"The server at {endpoint.host} does not answer as {endpoint.provider} does. "
        f"Check SOURCEBOOK_MODEL_URL and {endpoint.setting}, then resume."
    )


def require_key(endpoint: Endpoint) -> None:
    if endpoint.official and not endpoint.key:
        raise OutageError(f"{endpoint.label} needs a key. Set {endpoint.key_setting}, then resume.")
    if not re.fullmatch(r"[!-~]*", endpoint.key):
        raise OutageError(f"{endpoint.key_setting} holds a space or a character that no key has. Paste it again.")
