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
_VPN_RANGE = ipaddress.ip_network("198.18.0.0/15")  # some VPNs answer every name from it, and resolve the name later
_LOCAL_ENDINGS = ("localhost", "localdomain", "local", "internal", "intranet", "lan", "home", "corp", "arpa")


class RefusedError(UnreadableError):
    """The address or its size is not allowed, usually by a setting."""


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
def canonicalize_url(address: str, keep_anchor: bool = False) -> str:
    """Return the URL without login, tracking parameters and anchor. A route such as `#/a` or `#!a` is no anchor."""
    url = parse_url(address)
    kept = [pair for pair in url.query.decode().split("&") if not unquote_plus(pair).startswith(_TRACKING)]
    if not (url.fragment.startswith(("/", "!")) or (keep_anchor and url.fragment)):
        url = url.copy_with(fragment=None)
    return str(url.copy_with(userinfo=b"", query="&".join(kept).encode() or None))


def parse_domain(entry: str) -> str:
    """Return the host in a setting's entry, which may be written as `*.example.org` or as a whole address."""
    bare = entry.strip().split("://")[-1].lstrip("*.")
    try:
        return httpx.URL(f"http://{bare}").host.rstrip(".")
    except (httpx.InvalidURL, ValueError):
        return bare.lower()


def _is_in_domains(host: str, domains: Iterable[str]) -> bool:
    return any(f".{host.rstrip('.')}".endswith(f".{parse_domain(domain)}") for domain in domains)


def check_domain(url: httpx.URL, settings: Settings) -> None:
    if _is_in_domains(url.host, settings.blocked_domains):
        raise RefusedError(f"{url.host} is in SOURCEBOOK_BLOCKED_DOMAINS")
    if settings.allowed_domains and not _is_in_domains(url.host, settings.allowed_domains):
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


def is_public_name(host: str) -> bool:
    """Return whether the host is a name on the internet, and neither an IP address nor a local network's name."""
    domain, _, ending = host.rstrip(".").rpartition(".")
    return bool(domain) and ending[:1].isalpha() and ending not in _LOCAL_ENDINGS


def guard_resolver(resolver: Resolver, allow_hosts: Iterable[str]) -> Resolver:
    """Wrap a resolver so that it refuses private addresses, except `allow_hosts`.

    Connections go only to the addresses that it returns, so DNS cannot switch them afterwards.
    """
    allowed = {parse_domain(entry) for entry in allow_hosts}

    def is_allowed(host: str, address: str) -> bool:
        through_vpn = ipaddress.ip_address(address) in _VPN_RANGE and is_public_name(host)
        return is_public(address) or address in allowed or through_vpn

    def resolve_public(host: str) -> list[str]:
        if host.rstrip(".") in allowed:
            return resolver(host)
        refusal = RefusedError(f"{host} is a private address; add it to SOURCEBOOK_ALLOW_HOSTS to read it")
        try:
            addresses = resolver(host)
        except socket.gaierror:
            if is_public_name(host):
                raise
            raise refusal from None  # a proxy might know this name
        if not all(is_allowed(host, address) for address in addresses):
            raise refusal
        return addresses

    return resolve_public
