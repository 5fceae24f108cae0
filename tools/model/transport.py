"""The HTTP client for model servers: proxies, a deadline, and errors however they are sent."""

import json
import ssl
import time
from collections.abc import Iterator
from functools import partial
from typing import cast

import httpx
import httpx2

from domain.errors import OutageError
from tools.model import failures
from tools.model.endpoint import Endpoint
from tools.model.status import StatusError
from tools.web.network import find_proxy, ssl_context


def open_http_client(endpoint: Endpoint) -> httpx2.Client:
    timeout = httpx2.Timeout(endpoint.timeout, connect=min(10, endpoint.timeout))
    proxy = None if endpoint.local else find_proxy(httpx.URL(endpoint.url))
    # Loading the authorities takes time and memory, and a server such as Ollama has no certificate to check.
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if endpoint.url.startswith("http://") else ssl_context()
    return httpx2.Client(timeout=timeout, verify=trust, proxy=str(proxy) if proxy else None, trust_env=False)


def open_model_client(endpoint: Endpoint) -> httpx2.Client:
    """Return an HTTP client that raises on any response that is not a model's reply, before the SDK sees it."""
    client = open_http_client(endpoint)
    client.event_hooks = {"response": [partial(_inspect, endpoint)]}
    return client


def translate_error(endpoint: Endpoint, error: BaseException | None) -> Exception | None:
    """Return our own error for the HTTP failure among the causes of an SDK's exception, or None if there is none."""
    match error:
        case None | StatusError() | OutageError():
            return error
        case httpx2.ReadTimeout() | httpx2.WriteTimeout():
            return failures.make_timeout_error(endpoint)
        case httpx2.RemoteProtocolError() | httpx2.ReadError() | httpx2.WriteError():
            return failures.make_dropped_error(endpoint)
        case httpx2.RequestError():
            return failures.make_unreachable_error(endpoint)
    return translate_error(endpoint, error.__cause__)


def _inspect(endpoint: Endpoint, response: httpx2.Response) -> None:
    response.stream = _Deadline(cast(httpx2.SyncByteStream, response.stream), endpoint.timeout)
    response.read()
    if not response.is_success:
        raise StatusError(response.status_code, response.text, response.headers)
    try:
        body = response.json()
        reply = (body.get("choices") or [body])[0]
        error = body.get("error") or reply.get("error")
    except (ValueError, AttributeError, LookupError, TypeError):
        raise failures.make_protocol_error(endpoint) from None
    if error:  # OpenRouter has sent its 200 before it learns that the call failed
        code = str(error.get("code")) if isinstance(error, dict) else ""
        raise StatusError(int(code) if code.isdecimal() else response.status_code, json.dumps(error), response.headers)
    has_reply = any(isinstance(reply.get(name), dict | list) for name in ("message", "content", "output"))
    if not has_reply and not reply.get("finish_reason"):  # Gemini sends no message when its filter objects
        raise failures.make_protocol_error(endpoint)


class _Deadline(httpx2.SyncByteStream):
    """A response body with a deadline for all of it. A read timeout would start again with every byte."""

    def __init__(self, stream: httpx2.SyncByteStream, seconds: float) -> None:
        self._stream, self._end = stream, time.monotonic() + seconds

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._end:
                raise httpx2.ReadTimeout("The reply did not end in time.")
            yield chunk

    def close(self) -> None:
        self._stream.close()
