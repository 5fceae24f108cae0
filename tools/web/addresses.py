"""Which addresses may be fetched."""

import ipaddress
import re
import socket
from collections.abc import Callable, Iterable
from functools import lru_cache
from urllib.parse import unquote_plus

import httpx

from domain.errors import UnreadableError
from domain.settings import Settings

Resolver = Callable[[str], list[str]]

_TRACKING = ("utm_", "fbclid=", "gclid=", "mc_cid=", "mc_eid=")
_HOST = re.compile(r"[^\s%\[\]]+")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class RefusedError(UnreadableError):
    """A setting forbids it, so the refusal is never cached."""


@lru_cache(maxsize=1024)
def parse_url(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address.strip())
        valid = url.scheme in ("http", "https") and _HOST.fullmatch(url.host) and 0 < (url.port or 80) < 65536
    except (httpx.InvalidURL, ValueError):
        valid = False
    if not valid:
        raise RefusedError("it is not an http or https address")
    return url


@lru_cache(maxsize=1024)
def canonical(address: str) -> str:
    """Without fragment, password and tracking parameters, so that one page is fetched once."""
    url = parse_url(address)
    kept = [pair for pair in url.query.decode().split("&") if not unquote_plus(pair).startswith(_TRACKING)]
    return str(url.copy_with(fragment=None, userinfo=b"", query="&".join(kept).encode() or None))


def without_password(address: str) -> str:
    return re.sub(r"(?<=//)[^/?#]*@", "", address)


def domain_of(entry: str) -> str:
    """The host in a setting, which people also write as `*.example.org` or as a whole address."""
    bare = entry.strip().split("://")[-1].lstrip("*.")
    try:
        return httpx.URL(f"http://{bare}").host.rstrip(".")
    except (httpx.InvalidURL, ValueError):
        return bare.lower()


def _within(host: str, domains: Iterable[str]) -> bool:
    return any(f".{host.rstrip('.')}".endswith(f".{domain_of(domain)}") for domain in domains)


def check_domain(url: httpx.URL, settings: Settings) -> None:
    if _within(url.host, settings.blocked_domains):
        raise RefusedError(f"{url.host} is in SOURCEBOOK_BLOCKED_DOMAINS")
    if settings.allowed_domains and not _within(url.host, settings.allowed_domains):
        raise RefusedError(f"{url.host} is not in SOURCEBOOK_ALLOWED_DOMAINS")


def resolve(host: str) -> list[str]:
    return list(dict.fromkeys(str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def guarded(resolver: Resolver, allow_hosts: Iterable[str]) -> Resolver:
    """A resolver that refuses private addresses. Connections go only to what it returns, so DNS cannot switch them."""
    allowed = {domain_of(entry) for entry in allow_hosts}

    def resolve_public(host: str) -> list[str]:
        addresses = resolver(host)
        if host.rstrip(".") not in allowed and not all(is_public(one) or one in allowed for one in addresses):
            raise RefusedError(f"{host} is a private address; add it to SOURCEBOOK_ALLOW_HOSTS to read it")
        return addresses

    return resolve_public
