"""One GET, bounded in time and size.

It uses httpcore, the layer under httpx, because httpx cannot choose the address to connect to, limits neither the whole
time nor the decompressed size, and logs URLs, which can hold keys.
"""

import ssl
import time
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpcore
import httpx

from domain.errors import UnreadableError
from domain.settings import Settings
from tools.web.addresses import RefusedError, Resolver, parse_url, resolve

AGENT = "Sourcebook"
_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 8
_CONNECT_SECONDS = 6


class NetworkError(UnreadableError):
    """The server cannot be reached, or cannot answer just now. Never cached."""


@dataclass(frozen=True)
class Reply:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    body: bytes


def get(
    url: httpx.URL,
    settings: Settings,
    resolver: Resolver = resolve,
    check_redirect: Callable[[httpx.URL], None] | None = None,
) -> Reply:
    """Follows redirects. Raises `UnreadableError` or one of its kinds, but never for a status."""
    network = _Network(resolver, time.monotonic() + settings.web_timeout_seconds)
    for _ in range(_MOST_REDIRECTS + 1):
        reply = _exchange(url, settings, network)
        if reply.status not in _REDIRECTS or "location" not in reply.headers:
            return reply
        try:
            url = parse_url(str(url.join(reply.headers["location"])))
        except (httpx.InvalidURL, ValueError) as error:
            raise UnreadableError("it redirects to a malformed address") from error
        if check_redirect:
            check_redirect(url)
    raise UnreadableError("it redirects too often")


def _exchange(url: httpx.URL, settings: Settings, network: "_Network") -> Reply:
    target = httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)
    context = _ssl_context() if url.scheme == "https" else None
    try:
        with (
            httpcore.ConnectionPool(ssl_context=context, network_backend=network) as pool,
            pool.stream("GET", target, headers=_headers(url, settings)) as response,
        ):
            headers = httpx.Headers(response.headers)
            body = _body(response.iter_stream(), headers, settings) if response.status == 200 else b""
            return Reply(url, response.status, headers, body)
    except httpcore.TimeoutException as error:
        raise NetworkError(f"{url.host} did not answer in time (SOURCEBOOK_WEB_TIMEOUT_SECONDS)") from error
    except (httpcore.NetworkError, httpcore.ProtocolError, OSError, UnicodeError) as error:
        raise NetworkError(f"{url.host} cannot be reached ({str(error)[:100]})") from error


@cache
def _ssl_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _headers(url: httpx.URL, settings: Settings) -> list[tuple[str, str]]:
    headers = {
        "Host": url.netloc.decode(),
        "User-Agent": f"{AGENT}/1 ({settings.web_contact or 'personal research assistant'})",
        "Accept": "*/*",
        "Accept-Encoding": "gzip",
    }
    if url.userinfo:
        headers["Authorization"] = "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()
    return list(headers.items())


def _body(chunks: Iterable[bytes], headers: httpx.Headers, settings: Settings) -> bytes:
    limit = int(settings.max_document_mb * 1_000_000)
    too_large = RefusedError(settings.too_large)
    length = headers.get("content-length", "")
    if length.isdecimal() and int(length) > limit:
        raise too_large
    packed = headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    unpacker, body, received = zlib.decompressobj(zlib.MAX_WBITS | 32), bytearray(), 0
    for chunk in chunks:
        received += len(chunk)
        try:
            body += unpacker.decompress(chunk, limit + 1 - len(body)) if packed else chunk
        except zlib.error as error:
            raise UnreadableError("its compressed body is damaged") from error
        if max(received, len(body)) > limit:
            raise too_large
    if packed and received and not unpacker.eof:
        raise NetworkError("its body was cut short")
    return bytes(body)


@dataclass
class _Network(httpcore.NetworkBackend):
    resolver: Resolver
    deadline: float

    def remaining(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise httpcore.TimeoutException
        return left

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        failure: Exception = httpcore.ConnectError("it has no address")
        for address in self.resolver(host):
            seconds = min(self.remaining(), _CONNECT_SECONDS)
            try:
                return _TimedStream(httpcore.SyncBackend().connect_tcp(address, port, seconds), self.remaining)
            except (httpcore.ConnectError, httpcore.ConnectTimeout) as error:
                failure = error
        raise failure


@dataclass
class _TimedStream(httpcore.NetworkStream):
    """Gives each operation only the time that is left, so a server cannot hold us by trickling bytes."""

    stream: httpcore.NetworkStream
    remaining: Callable[[], float]

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self.stream.read(max_bytes, self.remaining())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self.stream.write(buffer, self.remaining())

    def close(self) -> None:
        self.stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _TimedStream(self.stream.start_tls(ssl_context, server_hostname, self.remaining()), self.remaining)

    def get_extra_info(self, info: str) -> Any:
        return self.stream.get_extra_info(info)
