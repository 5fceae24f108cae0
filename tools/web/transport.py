"""One GET, bounded in time and size.

It uses httpcore, the layer under httpx, because httpx cannot choose the address to connect to, limits neither the whole
time nor the decompressed size, and logs URLs, which can hold keys.
"""

import socket
import ssl
import time
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpcore
import httpx
from socksio import SOCKSError

from domain.errors import UnreadableError
from domain.settings import Settings
from tools.web.addresses import RefusedError, Resolver, parse_url, resolve
from tools.web.network import find_proxy, ssl_context

AGENT = "Sourcebook"
_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 8
_CONNECT_SECONDS = 6
_FAILURES = (httpcore.NetworkError, httpcore.ProtocolError, httpcore.ProxyError, SOCKSError, OSError, UnicodeError)


class NetworkError(UnreadableError):
    """The server cannot be reached, or cannot answer just now."""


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
    headers: Mapping[str, str] | None = None,
) -> Reply:
    """GET the URL, following redirects with their cookies. Raises `UnreadableError`, but never for an HTTP status."""
    deadline, cookies = time.monotonic() + settings.web_timeout_seconds, httpx.Cookies()
    for _ in range(_MOST_REDIRECTS + 1):
        request = httpx.Request(
            "GET", url, headers=_build_headers(url, settings) | dict(headers or {}), cookies=cookies
        )
        reply = _exchange(request, settings, resolver, deadline)
        if reply.status not in _REDIRECTS or "location" not in reply.headers:
            return reply
        cookies.extract_cookies(httpx.Response(reply.status, headers=reply.headers, request=request))
        try:
            url = parse_url(str(url.join(reply.headers["location"])))
        except (httpx.InvalidURL, ValueError) as error:
            raise UnreadableError("it redirects to a malformed address") from error
        if check_redirect:
            check_redirect(url)
    raise UnreadableError("it redirects too often")


def _exchange(request: httpx.Request, settings: Settings, resolver: Resolver, deadline: float) -> Reply:
    url, proxy = request.url, find_proxy(request.url)
    route = f" through the proxy {proxy.netloc.decode()}" if proxy else ""
    try:
        with (
            _open_pool(url, proxy, resolver, deadline) as pool,
            pool.stream("GET", _convert_url(url), headers=request.headers.raw) as response,
        ):
            headers = httpx.Headers(response.headers)
            body = _read_body(response.iter_stream(), headers, settings) if response.status == 200 else b""
            return Reply(url, response.status, headers, body)
    except httpcore.TimeoutException as error:
        raise NetworkError(f"{url.host} did not answer in time{route} (SOURCEBOOK_WEB_TIMEOUT_SECONDS)") from error
    except _FAILURES as error:
        if error.args and isinstance(cause := error.args[0], ssl.SSLCertVerificationError):
            cure = "if your network has its own authority, add it to the system or name it in SSL_CERT_FILE"
            raise NetworkError(
                f"the certificate of {url.host} is not trusted ({cause.verify_message}); {cure}"
            ) from error
        raise NetworkError(f"{url.host} cannot be reached{route} ({str(error)[:100]})") from error


def _open_pool(url: httpx.URL, proxy: httpx.URL | None, resolver: Resolver, deadline: float) -> httpcore.ConnectionPool:
    context = ssl_context() if url.scheme == "https" else None
    if not proxy:
        return httpcore.ConnectionPool(context, network_backend=_Network(resolver, deadline))
    # The resolver refuses a private address. Behind a proxy, it may know no outside name at all.
    with suppress(socket.gaierror):
        resolver(url.raw_host.decode())
    login = (proxy.username.encode(), proxy.password.encode()) if proxy.userinfo else None
    via = httpcore.Proxy(_convert_url(proxy), login, ssl_context=ssl_context() if proxy.scheme == "https" else None)
    return httpcore.ConnectionPool(context, proxy=via, network_backend=_Network(resolve, deadline))


def _convert_url(url: httpx.URL) -> httpcore.URL:
    return httpcore.URL(scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path)


def _build_headers(url: httpx.URL, settings: Settings) -> dict[str, str]:
    headers = {
        "User-Agent": f"{AGENT}/1 ({settings.web_contact or 'personal research assistant'})",
        "Accept": "*/*",
        "Accept-Encoding": "gzip",
    }
    if url.userinfo:
        headers["Authorization"] = "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()
    return headers


def _read_body(chunks: Iterable[bytes], headers: httpx.Headers, settings: Settings) -> bytes:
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
